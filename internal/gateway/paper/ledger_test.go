package paper_test

import (
	"testing"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/gateway/paper"
	"github.com/sf-engine/sf/internal/runner"
	"github.com/sf-engine/sf/market"
)

func TestPartialFillsGoThroughTheLedger(t *testing.T) {
	e := engine.New(engine.Config{})
	core := runner.NewCore(e, paper.DefaultLatency, func(*engine.Action) {})
	e.AddMarket(start, terms())
	core.OnTicks(start, []market.Tick{snapshot()})
	id, err := e.Place(start, engine.Paper, "M", limit(bid, 50, 10))
	if err != nil {
		t.Fatal(err)
	}
	core.Settle()
	now := start.Add(time.Second)
	core.AdvanceTo(now)

	var filled market.Size
	for _, contracts := range []int64{3, 3, 4} {
		if filled == 6*market.Contract { // the last fill beats a cancel
			e.CancelAll(now, engine.Paper, "", false)
			core.Settle()
		}
		core.OnTicks(now, []market.Tick{tick(market.TickDelta, bid, 48, -contracts), tick(market.TickTrade, ask, 48, contracts)})
		filled += market.Size(contracts) * market.Contract
		const makerFee = market.Cents(4375)
		if p := e.Positions(engine.Paper)[0]; p.Position != filled || p.Cost != market.Cash(filled/2) || p.Fees != makerFee.Times(filled, market.Up) {
			t.Fatalf("after %s contracts the position is %+v", filled, p)
		}
	}
	core.AdvanceTo(now.Add(time.Minute))
	if working := e.Orders(engine.Paper); len(working) != 0 {
		t.Errorf("order %s is filled, yet %+v is working", id, working)
	}
}
