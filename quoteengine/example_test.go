package quoteengine_test

import (
	"fmt"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/quoteengine"
)

func Example() {
	b := book.New()
	_ = b.Replace([2][]market.Level{
		market.Bid: {{Price: 47 * market.Cent, Size: 300 * market.Contract}},
		market.Ask: {{Price: 53 * market.Cent, Size: 100 * market.Contract}},
	})
	m := &market.Market{Grid: market.UniformGrid(market.Cent), Fees: market.TakerFees(70_000)}
	settings := quoteengine.Defaults()
	settings.Layers = 2

	var ladder quoteengine.Ladder
	ladder.Want(&settings, &quoteengine.Inputs{Market: m, Book: b})
	for _, side := range market.Sides {
		for _, rung := range ladder.Sides[side].Rungs() {
			fmt.Printf("%s %s at %sc\n", side, rung.Size, rung.Price)
		}
	}
	// Output:
	// bid 5 at 49c
	// bid 5 at 48c
	// ask 5 at 51c
	// ask 5 at 52c
}
