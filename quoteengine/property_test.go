package quoteengine

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sf-engine/sf/internal/proptest"
	"github.com/sf-engine/sf/market"
)

func oneOf[N ~int64 | ~int | ~uint8](t *rapid.T, name string, choices ...N) N {
	return rapid.SampledFrom(choices).Draw(t, name)
}

func drawTerms(t *rapid.T) *market.Market {
	return &market.Market{
		Grid: proptest.Grid(t), Fees: proptest.Fees(t),
		MinSize: oneOf(t, "min size", contract/100, 5*contract), SizeStep: oneOf(t, "size step", contract/100, contract),
	}
}

func drawQuote(t *rapid.T) *quote {
	q, mid := plainQuote(), proptest.Mid(t)
	q.Spread, q.Size = oneOf(t, "spread", 1, 30, 2*cent, 7*cent), oneOf(t, "size", 5*contract, 20*contract, 120*contract)
	q.Layers, q.LayerSpacing = oneOf(t, "layers", 1, 3, MaxLayers), oneOf(t, "spacing", cent, 1, 3*cent)
	q.Center, q.Hedge = oneOf(t, "center", Mid, Micro, Fair, Pair), rapid.Bool().Draw(t, "hedge")
	q.Threshold, q.Bias, q.Skew = oneOf(t, "threshold", cent, 0, 3*cent), oneOf(t, "bias", 0, 37, -5*cent), oneOf(t, "skew", 0, 2*cent)
	q.MaxLong, q.MaxShort = oneOf(t, "max long", 500*contract, 50*contract, 0), oneOf(t, "max short", 500*contract, 50*contract)
	q.MaxExposure = oneOf(t, "max exposure", 1000*market.Dollar, 20*market.Dollar)

	in := &q.in
	in.Market, in.Fair, in.Pair = drawTerms(t), &mid, Paired{Market: drawTerms(t), Inverse: rapid.Bool().Draw(t, "inverse")}
	in.Book = proptest.Book(t, in.Market.Grid, mid)
	in.Pair.Book = proptest.Book(t, in.Pair.Market.Grid, in.Pair.Equivalent(market.Yes).Price(mid))
	in.Position = market.Size(rapid.IntRange(-120, 120).Draw(t, "half contracts held")) * contract / 2
	in.PositionCost = proptest.Mid(t).Times(market.Abs(in.Position), market.Up)
	for _, side := range market.Sides {
		if p, ok := proptest.Price(t, in.Market.Grid, side, mid); ok && rapid.Bool().Draw(t, "working") {
			in.Working[side], in.LastFill[side] = Working{Size: q.Size, Best: p}, noon.Add(-oneOf(t, "since the fill", 0, time.Minute))
		}
	}
	if err := q.Check(in.Market); err != nil {
		t.Fatal(err)
	}
	return q
}

// place rests an order for every rung.
func place(l *Ladder) (resting [2][]*Resting) {
	for side := range l.Sides {
		for layer, rung := range l.Sides[side].Rungs() {
			resting[side] = append(resting[side], &Resting{Level: rung.Level, Layer: layer, Aim: rung.Aim})
		}
	}
	return resting
}

func checkApart(t *rapid.T, fees *market.Fees, resting [2][]*Resting) {
	for _, bid := range resting[market.Bid] {
		for _, ask := range resting[market.Ask] {
			if both := fees.PerContract(fees.Maker, bid.Price) + fees.PerContract(fees.Maker, ask.Price); (ask.Price - bid.Price).Cents() < max(both, 1) {
				t.Fatalf("%sc and %sc do not leave the maker fees of %sc", bid.Price, ask.Price, both)
			}
		}
	}
}

// checkLimits fills every order on a side.
func (q *quote) checkLimits(t *rapid.T, side market.Side, orders []*Resting) {
	held, cost := q.in.Position*market.Size(side.Sign()), q.in.PositionCost
	if held < 0 {
		cost = 0
	}
	for _, o := range slices.Backward(orders) { // the cheapest close a position, and the dearest open one
		opened := min(o.Size, max(held+o.Size, 0))
		held, cost = held+o.Size, cost+side.Buys().Price(o.Price).Times(opened, market.Down)
		if held > []market.Size{q.MaxLong, q.MaxShort}[side] || opened > 0 && cost > q.MaxExposure {
			t.Fatalf("the %ss can take the position to %s at a cost of %s", side, held, cost.Money())
		}
	}
}

func TestRungsAreSafe(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		q := drawQuote(t)
		l, m := q.want(), q.in.Market
		resting := place(l)
		checkApart(t, &m.Fees, resting)
		for _, side := range market.Sides {
			if (len(resting[side]) == 0) == (l.Sides[side].Absent == "") {
				t.Fatalf("a side has either rungs or a reason: %s", describe(l))
			}
			ahead := q.in.Book.Top(side.Opposite())
			for _, r := range resting[side] {
				if !side.Better(ahead, r.Price) || !m.Grid.Has(r.Price) || m.CheckSize(r.Size) != nil || r.Size > q.Size {
					t.Fatalf("%s %v is not a valid order behind %sc", side, r.Level, ahead)
				}
				ahead = r.Price
			}
			q.checkLimits(t, side, resting[side])
			if w := q.in.Working[side]; w.Size > 0 && l.Sides[side].Room > 0 {
				q.checkLimits(t, side, []*Resting{{Price: w.Best, Size: l.Sides[side].Room}})
			}
		}
	})
}

func TestNarrowestSpreadPaysTheMakerFeesAtEveryPrice(t *testing.T) {
	q := plainQuote()
	q.Spread, q.Center, q.in.Book = 1, Fair, proptest.BookOf(nil, nil)
	q.in.Market.Grid, q.in.Market.Fees.Maker = market.UniformGrid(1), 35_000
	for fair := range market.Payout + 1 {
		q.in.Fair = &fair
		for _, orders := range place(q.want()) {
			for _, r := range orders {
				if fee := q.in.makerFee(r.Price); market.Abs(fair-r.Price).Cents() < fee {
					t.Fatalf("%sc around %sc does not pay its fee of %sc", r.Price, fair, fee)
				}
			}
		}
	}
}

func TestHedgedRungsNeverLose(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		q := drawQuote(t)
		q.Hedge = true
		here, there := &q.in.Market.Fees, &q.in.Pair.Market.Fees
		for side, orders := range place(q.want()) {
			bought := market.Side(side).Buys()
			offset := q.in.Pair.Equivalent(bought.Opposite())
			offers := slices.Collect(q.in.Pair.Book.Walk(offset.BuySide().Opposite()))
			for _, r := range orders {
				for left := r.Size; left > 0; {
					if len(offers) == 0 {
						t.Fatalf("%s of %v cannot be hedged", left, r.Level)
					}
					cost := (bought.Price(r.Price) + offset.Price(offers[0].Price)).Cents() +
						here.PerContract(here.Maker, r.Price) + there.PerContract(there.Taker, offers[0].Price)
					if cost > market.Payout.Cents() {
						t.Fatalf("%v and its hedge at %sc cost %sc", r.Level, offers[0].Price, cost)
					}
					take := min(left, offers[0].Size)
					if left, offers[0].Size = left-take, offers[0].Size-take; offers[0].Size == 0 {
						offers = offers[1:]
					}
				}
			}
		}
	})
}

func TestDiffKeepsOrdersThatAreStillRight(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		q := drawQuote(t)
		resting := place(q.want())
		for side := range resting {
			resting[side] = rapid.Permutation(resting[side]).Draw(t, "order")
			for _, r := range resting[side] {
				r.Size /= oneOf[market.Size](t, "partly filled", 1, 2)
				r.Layer = oneOf(t, "layer", r.Layer, NoLayer)
			}
		}
		wantAllKept(t, q, resting)
	})
}

func TestDiffMovesNothingBelowTheThreshold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		q := plainQuote()
		q.Layers, q.in.Market.Grid = oneOf(t, "layers", 1, 4), proptest.Grid(t)
		q.Threshold = market.Price(rapid.IntRange(1, 300).Draw(t, "threshold"))
		resting := place(q.want())
		q.Bias = market.Price(rapid.Int64Range(int64(1-q.Threshold), int64(q.Threshold-1)).Draw(t, "move"))
		wantAllKept(t, q, resting)
	})
}

func wantAllKept(t *rapid.T, q *quote, resting [2][]*Resting) {
	missing := q.want().Diff(&q.Settings, q.in.Market, resting)
	if missing != (Missing{}) || slices.ContainsFunc(slices.Concat(resting[:]...), func(r *Resting) bool { return r.Verdict != Keep }) {
		t.Fatalf("orders for %s were disturbed; missing %v", describe(q.want()), missing)
	}
}

// What the threshold leaves in place must be as safe as the ladder itself.
func TestWhatRestsAfterEachDiffIsSafe(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		q := drawQuote(t)
		var resting [2][]*Resting
		t.Repeat(map[string]func(*rapid.T){"move": func(t *rapid.T) {
			q.Bias += market.Price(rapid.IntRange(-15, 15).Draw(t, "move") * 10)
			for _, side := range market.Sides {
				q.in.Working[side] = Working{}
				resting[side] = slices.DeleteFunc(resting[side], func(*Resting) bool { return rapid.IntRange(0, 4).Draw(t, "gone") == 3 })
				if len(resting[side]) > 0 {
					q.in.Working[side] = Working{Size: q.Size, Best: resting[side][0].Price}
				}
			}
			l := q.want()
			missing, fresh := l.Diff(&q.Settings, q.in.Market, resting), place(l)
			for _, side := range market.Sides {
				resting[side] = append(
					slices.DeleteFunc(resting[side], func(r *Resting) bool { return r.Verdict != Keep }),
					slices.DeleteFunc(fresh[side], func(r *Resting) bool { return !missing[side][r.Layer] })...)
				slices.SortFunc(resting[side], func(a, b *Resting) int { return int(b.Price-a.Price) * int(side.Sign()) })
				if len(resting[side]) != len(l.Sides[side].Rungs()) {
					t.Fatalf("%d %ss for %s", len(resting[side]), side, describe(l))
				}
				q.checkLimits(t, side, resting[side])
			}
			checkApart(t, &q.in.Market.Fees, resting)
		}})
	})
}
