package engine_test

import (
	"fmt"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/market"
)

// A dip buy on paper. The engine only says what should be done; its caller does it.
func Example() {
	now := market.At(time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC))
	e := engine.New(engine.Config{Seed: 1})
	key := e.AddMarket(now, &market.Market{
		ID: "RAIN", Venue: "example", Status: market.Open, Grid: market.UniformGrid(market.Cent), Fees: market.TakerFees(70_000),
	})
	e.SetIntents(now, true)
	_, err := e.AddIntent(now, engine.Paper, "RAIN", intents.Spec{
		Direction: market.Buying(market.Yes), Quantity: 50 * market.Contract,
		Trigger: intents.Trigger{Kind: intents.Below, Cents: 28 * market.Cent},
	}, nil)
	if err != nil {
		fmt.Println(err)
		return
	}

	for _, ask := range []market.Price{29 * market.Cent, 28 * market.Cent} {
		fmt.Println("the ask is", ask)
		book := [2][]market.Level{market.Ask: {{Price: ask, Size: 100 * market.Contract}}}
		e.OnTicks(now, []market.Tick{{Kind: market.TickSnapshot, Market: key, Detail: &market.Detail{Levels: book}}})
		for _, action := range e.Actions() {
			if o := action.Order; action.Kind == engine.Send {
				fmt.Println("send:", o.Verb(), o.Size, o.Outcome(), "at", o.Price)
			}
		}
	}
	// Output:
	// the ask is 29
	// the ask is 28
	// send: buy 50 yes at 28
}
