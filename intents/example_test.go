package intents_test

import (
	"fmt"

	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/market"
)

// A stop and a trailing stop, both watching the best bid.
func Example() {
	bids := intents.NewIndex[string](market.Bid)
	stop, trailing := &intents.Entry[string]{Owner: "stop"}, &intents.Entry[string]{Owner: "trailing"}
	bids.AwaitWorse(stop, 40*market.Cent)
	bids.AwaitRetreat(trailing, 50*market.Cent, 5*market.Cent)

	for _, cents := range []market.Price{60, 56, 55, 40} {
		fmt.Println(cents*market.Cent, bids.Advance(cents*market.Cent, nil))
	}
	// Output:
	// 60 []
	// 56 []
	// 55 [trailing]
	// 40 [stop trailing]
}
