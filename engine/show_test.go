package engine_test

import (
	"fmt"
	"strings"

	"github.com/sf-engine/sf/engine"
)

func (r *rig) show(c *command) {
	switch what := c.next(); what {
	case "positions":
		for _, p := range r.e.Positions(engine.Live) {
			r.say("%s", because(fmt.Sprintf("%s: %s yes, %s no, cost %s, realised %s, fees %s", p.MarketID, p.Yes, p.No, p.Cost.Money(), p.Realised.Money(), p.Fees.Money()), p.Difference))
		}
	case "risk":
		risk := r.e.Risk(engine.Live)
		r.say("%s", because(fmt.Sprintf("exposure %s, day %s, drawdown %s", risk.Exposure.Money(), risk.DayProfit.Money(), risk.Drawdown.Money()), risk.Reason))
	case "accounts":
		for _, a := range r.e.Accounts(engine.Live) {
			r.say("%s", because(fmt.Sprintf("%s: cash %s", a.Venue, a.Cash.Money()), a.Reason))
		}
	case "edges":
		for _, edge := range r.e.Edges() {
			r.say("%s: %s, %sc net on %s", edge.MarketID, edge.Direction, edge.Net, edge.Size)
		}
	default:
		r.showNamed(what)
	}
	if len(r.output) == 0 {
		r.say("none")
	}
}

func (r *rig) showNamed(name string) {
	switch id := r.ids[name]; name[0] {
	case 'o':
		o, _ := r.e.Order(id)
		r.say("%s", because(fmt.Sprintf("%s, %s of %s filled", o.Status, o.Filled, o.Size), o.Reason))
	case 'i':
		for _, record := range r.load().Intents {
			if it := r.e.DescribeIntent(&record); record.ID == id {
				r.say("%s", because(fmt.Sprintf("%s, %s of %s filled", it.Status, it.Filled, it.Quantity), it.Reason))
			}
		}
	case 'q':
		q, _ := r.e.Quote(id)
		r.say("%s", because(fmt.Sprintf("%s, %d fills, realised %s", q.Status, q.Fills, q.Realised.Money()), q.Reason))
		r.say("%s; %s", because(fmt.Sprint("bids ", q.Bids), q.BidReason), because(fmt.Sprint("asks ", q.Asks), q.AskReason))
		if q.Unhedged != nil {
			r.say("%s", because("unhedged "+q.Unhedged.String(), q.HedgeReason))
		}
	default:
		key, _ := r.e.Key(name)
		state, reason := r.e.Book(key).State()
		r.say("%s", because(state.String(), reason))
	}
}

func because(text, reason string) string { return strings.TrimSuffix(text+": "+reason, ": ") }
