// Package proptest holds what the property tests share: their seed, and random
// grids, fee schedules and books.
package proptest

import (
	"flag"
	"testing"

	"pgregory.net/rapid"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/market"
)

// Main is the TestMain of a package with property tests. It fixes their seed, so
// that every run tries the same cases; -rapid.seed=0 explores others.
func Main(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// Tapered is a grid with one step in its centre, and another below 10 and above 90 cents.
func Tapered(center, edges market.Price) market.Grid {
	return market.Grid{{From: 0, To: 1000, Step: edges}, {From: 1000, To: 9000, Step: center}, {From: 9000, To: market.Payout, Step: edges}}
}

// Grid draws one of the kinds of grid that the venues use.
func Grid(t *rapid.T) market.Grid {
	return rapid.SampledFrom([]market.Grid{
		market.UniformGrid(100), market.UniformGrid(25), market.UniformGrid(10), market.UniformGrid(1),
		Tapered(100, 10), Tapered(50, 20),
	}).Draw(t, "grid")
}

// Fees draws a known schedule, with any venue's rounding.
func Fees(t *rapid.T) market.Fees {
	fees := market.TakerFees(rapid.SampledFrom([]market.Rate{70_000, 50_000, 0, 250_000}).Draw(t, "rate"))
	fees.Maker = fees.Taker * rapid.SampledFrom([]market.Rate{0, 1, 2}).Draw(t, "maker quarters") / 4
	fees.FeeUnit = rapid.SampledFrom([]market.Cash{0, 10}).Draw(t, "fee unit")
	fees.BalanceUnit = rapid.SampledFrom([]market.Cash{0, 100, 10_000}).Draw(t, "balance unit")
	return fees
}

// Side draws a side.
func Side(t *rapid.T) market.Side { return rapid.SampledFrom(market.Sides[:]).Draw(t, "side") }

// Size draws up to 700 contracts, in lots as often as in fractions, so that sums
// often land exactly on a bound.
func Size(t *rapid.T) market.Size {
	if rapid.Bool().Draw(t, "whole lots") {
		return market.Size(rapid.IntRange(1, 14).Draw(t, "lots")) * 50 * market.Contract
	}
	return market.Size(rapid.IntRange(1, 20_000).Draw(t, "hundredths")) * market.Contract / 100
}

// Mid draws a price around which to build a book, anywhere in the range.
func Mid(t *rapid.T) market.Price {
	return market.Price(rapid.IntRange(0, 98).Draw(t, "mid")*37+49)%99*market.Cent + market.Cent
}

// Price draws a price on the grid, a few cents behind mid on a side.
func Price(t *rapid.T, grid market.Grid, side market.Side, mid market.Price) (market.Price, bool) {
	step := rapid.SampledFrom([]int{100, 30}).Draw(t, "step")
	return grid.Behind(side, side.Ahead(mid, -market.Price(step*rapid.IntRange(0, 7).Draw(t, "steps"))))
}

// Book draws a live book around mid. Either side may be empty.
func Book(t *rapid.T, grid market.Grid, mid market.Price) *book.Book {
	var levels [2][]market.Level
	for _, side := range market.Sides {
		for range (rapid.IntRange(0, 8).Draw(t, "levels") + 3) % 9 {
			if p, ok := Price(t, grid, side, mid); ok {
				levels[side] = append(levels[side], market.Level{Price: p, Size: Size(t)})
			}
		}
	}
	return BookOf(levels[market.Bid], levels[market.Ask])
}

// BookOf is a book that has had one sound snapshot.
func BookOf(bids, asks []market.Level) *book.Book {
	b := book.New()
	if err := b.Replace([2][]market.Level{bids, asks}); err != nil {
		panic(err)
	}
	return b
}

// Levels reads pairs of whole cents and whole contracts.
func Levels(pairs ...int64) (levels []market.Level) {
	for i := 0; i < len(pairs); i += 2 {
		levels = append(levels, market.Level{Price: market.Price(pairs[i]) * market.Cent, Size: market.Size(pairs[i+1]) * market.Contract})
	}
	return levels
}
