package simulation

import (
	"slices"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/market"
)

// read takes a statement. It is no snapshot: orders, fills and holdings are each
// read at their own moment, and all may trail the venue.
func (v *venue) read(q *market.Inquiry) {
	w := v.w
	st := &market.Statement{Began: w.clock(), AsOf: w.clock(), Terms: v.terms}
	lag, took := w.delay(worstReadLag), w.delay(4*second)
	if v.netted {
		lag = w.delay(12 * second)
		st.AsOf = st.AsOf.Add(-lag)
	}
	from := w.now.Add(-lag)
	w.tell(took, func(e *engine.Engine, now market.Time) {
		if w.chance(w.odds.lose) {
			e.OnStatementFailed(now, v.name, "timed out")
			return
		}
		after := func(t market.Time) market.Time { return t.Add(w.between(0, w.now.Sub(t)-1)) }
		ordersAt := after(from)
		fillsAt, holdingsAt := after(ordersAt), after(from)
		for _, m := range v.markets {
			m.list(st, q, ordersAt)
		}
		st.Reports = append(st.Reports, v.fillsAt(q.Since, fillsAt)...)
		for _, m := range v.markets {
			if held := m.booksAt(holdingsAt).held; held != [2]market.Size{} {
				cost := [2]market.Cash{worth(market.Yes, m.mid, held[market.Yes]), worth(market.No, m.mid, held[market.No])}
				st.Holdings = append(st.Holdings, market.Holding{MarketID: m.ID, Held: held, Cost: cost})
			}
		}
		st.Balances = []market.Balance{{Cash: v.cashAt(holdingsAt)}}
		if w.trace != nil {
			w.log("< statement of %s as of %.3f: %d reports, %v, %v", v.name, ordersAt.Sub(start).Seconds(), len(st.Reports), st.Holdings, st.Balances)
		}
		e.OnStatement(now, v.name, st)
	})
}

// list reports the orders that are open or asked for. The netted venue forgets
// some that ended without a trade.
func (m *listing) list(st *market.Statement, q *market.Inquiry, at market.Time) {
	for _, o := range m.orders {
		if o.placed == 0 || o.placed > at {
			continue
		}
		asked := slices.ContainsFunc(q.Orders, func(l market.Lookup) bool {
			return l.Order.VenueID == o.VenueID || l.Order.VenueID == "" && l.Order.Identity == o.Identity
		})
		forgotten := m.Netted && o.matched == 0 && o.ID%4 == 0
		if o.ended == 0 || o.ended > at || asked && !forgotten {
			st.Reports = append(st.Reports, o.reportAt(at))
		}
	}
}

func (v *venue) fillsAt(since, at market.Time) (reports []market.Report) {
	const margin = 30 * second // by which gateways widen the question
	for _, m := range v.markets {
		for _, t := range m.trades {
			if status, exists := t.statusAt(at); exists && since != 0 && t.time() >= since.Add(-margin) {
				reports = append(reports, t.report(status, false))
			}
		}
	}
	return reports
}
