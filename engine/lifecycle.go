package engine

import "github.com/sf-engine/sf/market"

// Prepared reports whether a market can be traded in a mode as far as connections
// go: its book has arrived and its account is reconciled.
func (e *Engine) Prepared(mode Mode, marketID string) bool {
	m := e.byID[marketID]
	return (m.book.Seeded() || e.over(m.terms)) && e.accountAt(mode, m.terms.Venue).admit(false) == nil
}

// ReconciledSince reports whether a live account is in step with its venue, by a
// statement that began no earlier than since.
func (e *Engine) ReconciledSince(venue market.Venue, since market.Time) bool {
	a := e.accountAt(Live, venue)
	return a.synced && a.Read >= since
}

// ReadAt is when a live account was last read, in this run or an earlier one.
func (e *Engine) ReadAt(venue market.Venue) market.Time { return e.accountAt(Live, venue).Read }

// Shutdown stops all trading and discards every prepared order, so that the next
// start need not wonder whether one has left.
func (e *Engine) Shutdown(now market.Time) {
	e.SetQuoting(now, false)
	e.SetIntents(now, false)
	e.SetAlerting(now, false)
	e.AllowLive(now, false)
	for _, d := range e.desks {
		for s := range d.eachStake {
			s.discardPrepared()
		}
	}
}

// Drained reports whether every order that was sent has had its answer.
func (e *Engine) Drained() bool {
	for _, d := range e.desks {
		for s := range d.eachStake {
			for _, o := range s.orders {
				if o.State == Sent || o.State == Open && o.cancelSent != 0 {
					return false
				}
			}
		}
	}
	return true
}
