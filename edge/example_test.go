package edge_test

import (
	"encoding/json"
	"fmt"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/edge"
	"github.com/sf-engine/sf/market"
)

func Example() {
	b := book.New()
	_ = b.Replace([2][]market.Level{
		market.Bid: {{Price: 33 * market.Cent, Size: 814 * market.Contract}},
		market.Ask: {{Price: 35 * market.Cent, Size: 500 * market.Contract}},
	})
	fees := market.TakerFees(70_000)
	tracker := edge.NewTracker(b, &fees, edge.DefaultSize)
	tracker.SetFair(55 * market.Cent)

	current, _ := tracker.Edge()
	text, _ := json.Marshal(current)
	fmt.Println(string(text))
	// Output:
	// {"direction":"yes","marketPrice":34,"thesisPrice":55,"edge":21,"executableEdge":20,"size":100,"netEdge":18.4075,"maxSize":500,"orderbook":{"bidPrice":33,"askPrice":35,"spread":2,"bidDepth":814,"askDepth":500,"liquidityScore":"high","roundTripCost":5.1402}}
}
