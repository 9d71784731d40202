package engine

import (
	"testing"

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/sf-engine/sf/internal/proptest"
	"github.com/sf-engine/sf/market"
)

// decimalLedger keeps the books as one would on paper, in dollars and contracts.
type decimalLedger struct {
	held, cost [2]decimal.Decimal
	cash       decimal.Decimal
}

func millionths[N ~int64](n N) decimal.Decimal { return decimal.New(int64(n), -6) }

func (d *decimalLedger) buy(o market.Outcome, size, price decimal.Decimal) {
	d.held[o], d.cost[o], d.cash = d.held[o].Add(size), d.cost[o].Add(size.Mul(price)), d.cash.Sub(size.Mul(price))
}

func (d *decimalLedger) sell(o market.Outcome, size, price decimal.Decimal) {
	d.cost[o] = d.cost[o].Sub(d.cost[o].Mul(size).Div(d.held[o]))
	d.held[o], d.cash = d.held[o].Sub(size), d.cash.Add(size.Mul(price))
}

// trade on a netted market first closes the opposite holding, and opens with the rest.
func (d *decimalLedger) trade(f *market.Fill, netted bool) {
	size, price := millionths(f.Size), decimal.New(int64(f.Side.Buys().Price(f.Price)), -4)
	var closed decimal.Decimal
	if opposite := f.Side.Buys().Opposite(); netted || f.Sell {
		if closed = decimal.Min(size, d.held[opposite]); closed.IsPositive() {
			d.sell(opposite, closed, decimal.NewFromInt(1).Sub(price))
		}
	}
	d.buy(f.Side.Buys(), size.Sub(closed), price)
	d.cash = d.cash.Sub(millionths(f.Fee))
}

func drawLedgerFill(t *rapid.T, l *Ledger) market.Fill {
	f := market.Fill{
		Side: proptest.Side(t), Size: proptest.Size(t),
		Price: market.Price(rapid.IntRange(1, 9999).Draw(t, "price")), Fee: market.Cash(rapid.IntRange(0, 50_000).Draw(t, "fee")),
	}
	if held := l.Held[f.Side.Buys().Opposite()]; held > 0 && rapid.Bool().Draw(t, "sell") {
		f.Sell, f.Size = true, min(f.Size, held)
	}
	f.Value = f.Direction.Value(f.Price, f.Size)
	return f
}

func TestLedgerAgreesWithDecimals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		netted := rapid.Bool().Draw(t, "netted")
		var l Ledger
		var want decimalLedger
		for n := range rapid.IntRange(1, 20).Draw(t, "fills") {
			f := drawLedgerFill(t, &l)
			l.book(f, netted)
			want.trade(&f, netted)
			for o := range l.Held {
				// Each sale rounds its share of the cost, by less than a millionth.
				if !millionths(l.Held[o]).Equal(want.held[o]) || millionths(l.Cost[o]).Sub(want.cost[o]).Abs().GreaterThan(millionths(int64(n+1))) {
					t.Fatalf("the ledger is %+v, want %+v", l, want)
				}
			}
			if !millionths(l.Flow - l.Fees).Equal(want.cash) {
				t.Fatalf("the ledger is %+v, want cash of %s", l, want.cash)
			}
		}
		winner := proptest.Side(t).Buys()
		if l.payOut(winner.Price(market.Payout)); !l.Flat() || !millionths(l.Realised()).Equal(want.cash.Add(want.held[winner])) {
			t.Fatalf("once %s has won the ledger is %+v, from %+v", winner, l, want)
		}
	})
}

func TestAFailedFillLeavesNoTrace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		netted := rapid.Bool().Draw(t, "netted")
		var l Ledger
		for range rapid.IntRange(0, 6).Draw(t, "fills") {
			l.book(drawLedgerFill(t, &l), netted)
		}
		want, f := l, drawLedgerFill(t, &l)
		if l.reverse(f, l.book(f, netted), netted); netted {
			want.Cost = l.Cost // there it is undone by the opposite trade, which averages the cost anew
		}
		if l != want {
			t.Fatalf("the ledger is %+v, want %+v", l, want)
		}
	})
}
