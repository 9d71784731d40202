package market_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sf-engine/sf/internal/proptest"
	"github.com/sf-engine/sf/market"
)

func TestGridEqualsItsListOfPrices(t *testing.T) {
	combos := market.Grid{{From: 0, To: 100, Step: 1}, {From: 100, To: 9900, Step: 10}, {From: 9900, To: 10_000, Step: 1}}
	for _, grid := range []market.Grid{nil, market.UniformGrid(25), proptest.Tapered(100, 10), proptest.Tapered(50, 20), combos} {
		var prices []market.Price
		for _, band := range grid {
			for p := band.From; p <= band.To; p += band.Step {
				prices = append(prices, p)
			}
		}
		prices = slices.DeleteFunc(slices.Compact(prices), func(p market.Price) bool { return !p.Tradable() })
		for p := -market.Cent; p <= market.Payout+market.Cent; p++ {
			above, listed := slices.BinarySearch(prices, p)
			below := above - 1
			if listed {
				below = above
			}
			floor, hasFloor := grid.Floor(p)
			ceil, hasCeil := grid.Ceil(p)
			if grid.Has(p) != listed || hasFloor != (below >= 0) || hasCeil != (above < len(prices)) ||
				hasFloor && floor != prices[below] || hasCeil && ceil != prices[above] {
				t.Fatalf("%v at %s: floor %s %t, ceil %s %t", grid, p, floor, hasFloor, ceil, hasCeil)
			}
		}
	}
}

func TestOffGridPriceNamesItsNeighbours(t *testing.T) {
	tapered := proptest.Tapered(100, 10)
	for _, c := range []struct {
		grid  market.Grid
		price market.Price
		terms market.Outcome
		want  string
	}{
		{market.UniformGrid(50), 70, market.Yes, "0.7c is not on this market's price grid; use 0.5c or 1c"},
		{tapered, 995, market.Yes, "use 9.9c or 10c"},
		{tapered, 1010, market.Yes, "use 10c or 11c"},
		{tapered, 8990, market.Yes, "use 89c or 90c"},
		{tapered, 9005, market.Yes, "use 90c or 90.1c"},
		{tapered, 9005, market.No, "9.95c is not on this market's price grid; use 9.9c or 10c"},
		{tapered, 0, market.Yes, "nearest valid price is 0.1c"},
		{tapered, market.Payout, market.Yes, "nearest valid price is 99.9c"},
		{nil, 5000, market.Yes, "grid is unknown"},
	} {
		if err := c.grid.Check(c.price, c.terms); err == nil || !strings.HasSuffix(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.price, err, c.want)
		}
	}
	if err := tapered.Check(9010, market.Yes); err != nil {
		t.Error(err)
	}
}
