package market_test

import (
	"testing"

	"github.com/sf-engine/sf/market"
)

func TestKalshiFeesAreRoundedToTheBalanceUnit(t *testing.T) {
	for _, c := range []struct {
		maker bool
		price market.Price
		size  market.Size
		want  [3]string // the trade fee; the total at a unit of $0.0001, and of $0.01
	}{
		{false, 550, market.Contract, [3]string{"0.003639", "0.0037", "0.005"}},
		{false, 3700, market.Contract, [3]string{"0.016317", "0.0164", "0.02"}},
		{false, 3700, 3 * market.Contract, [3]string{"0.048951", "0.049", "0.05"}},
		{false, 5000, 100 * market.Contract, [3]string{"1.75", "1.75", "1.75"}},
		{true, 5000, 100 * market.Contract, [3]string{"0.4375", "0.4375", "0.44"}},
		{false, 3301, 30_000, [3]string{"0.000465", "0.000497", "0.010097"}},
		{false, 5000, 200 * market.Contract, [3]string{"3.5", "3.5", "3.5"}},
	} {
		for i, unit := range []market.Cash{0, 100, 10_000} {
			fees := market.Fees{Known: true, Taker: 70_000, Maker: 17_500, Exponent: 1, BalanceUnit: unit}
			charge := fees.Taking
			if c.maker {
				charge = fees.Making
			}
			yes, no := charge(market.Bid, c.price, c.size), charge(market.Ask, c.price.Complement(), c.size)
			if yes.String() != c.want[i] || no != yes {
				t.Errorf("%s at %sc, unit %s: YES pays %s and NO %s, want %s", c.size, c.price, unit, yes, no, c.want[i])
			}
		}
	}
}

func TestPolymarketFeesOnAHundredShares(t *testing.T) {
	prices := []market.Price{100, 500, 1000, 2500, 3000, 4500, 5000}
	for rate, want := range map[market.Rate][]string{
		70_000: {"0.0693", "0.3325", "0.63", "1.3125", "1.47", "1.7325", "1.75"},
		50_000: {"0.0495", "0.2375", "0.45", "0.9375", "1.05", "1.2375", "1.25"},
		40_000: {"0.0396", "0.19", "0.36", "0.75", "0.84", "0.99", "1"},
	} {
		fees := market.Fees{Known: true, Taker: rate, Exponent: 1, FeeUnit: 10}
		for i, p := range prices {
			for _, p := range []market.Price{p, p.Complement()} {
				if got := fees.Taking(market.Bid, p, 100*market.Contract); got.String() != want[i] {
					t.Errorf("rate %s at %sc: %s, want %s", rate, p, got, want[i])
				}
			}
		}
	}
}

func TestOtherFees(t *testing.T) {
	const hundred = 100 * market.Contract
	fees := market.Fees{Known: true, Taker: 50_000, Exponent: 1, FeeUnit: 10}
	squared := market.Fees{Known: true, Taker: 250_000, Exponent: 2}
	for name, c := range map[string][2]market.Cash{
		"rounded up to five decimals":   {fees.Taking(market.Bid, 1300, 25*market.Contract), 141_380},
		"makers pay nothing":            {fees.Making(market.Bid, 1300, hundred), 0},
		"exponent 2":                    {squared.Taking(market.Bid, 5000, hundred), 1_562_500},
		"a bid at 90 can trade at 50":   {fees.WorstTaking(market.Bid, 9000, hundred), 1_250_000},
		"an ask at 90 trades no lower":  {fees.WorstTaking(market.Ask, 9000, hundred), 450_000},
		"the largest size is not lossy": {fees.Taking(market.Bid, 5000, market.MaxSize), 11_250_000 * market.Dollar},
	} {
		if c[0] != c[1] {
			t.Errorf("%s: got %s, want %s", name, c[0], c[1])
		}
	}
}
