package book_test

import (
	"fmt"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/market"
)

func Example() {
	b := book.New()
	fmt.Println(b.State())

	_ = b.Replace([2][]market.Level{
		market.Bid: {{Price: 33 * market.Cent, Size: 814 * market.Contract}},
		market.Ask: {{Price: 35 * market.Cent, Size: 500 * market.Contract}},
	})
	// Our own bid shows in the book, but does not move the mid.
	b.AddOwn(market.Bid, 34*market.Cent, 5*market.Contract)
	_, _ = b.Add(market.Bid, 34*market.Cent, 5*market.Contract)
	mid, _ := b.Mid()
	fmt.Println(b.Levels(market.Bid, 0), mid)
	// Output:
	// waiting waiting for the first snapshot
	// [{34 5} {33 814}] 34
}
