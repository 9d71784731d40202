package engine

import (
	"slices"
	"time"

	"github.com/sf-engine/sf/market"
)

const (
	inquiryPeriod = 30 * time.Second
	// inquiryGap spaces readings that are asked for, to spare the read budget.
	inquiryGap = time.Second
	// inquiryLimit is when a reading that has not come back is asked for again.
	inquiryLimit = time.Minute
	// cashLife is how long a balance is not read again. Kalshi allows one reading a
	// second, and commands in a row would each wait for theirs.
	cashLife = 1100 * time.Millisecond
	// fillOverlap is how late a venue may list a fill. That much is read twice.
	fillOverlap = 5 * time.Minute

	// An order is given up once two statements this far apart show no trace of it.
	missGap = 5 * time.Second
)

// inquiry is the schedule of an account's reconciliations.
type inquiry struct {
	task    task
	wanted  market.Time // when the next should begin
	last    market.Time // when the latest was asked for
	pending bool
	fault   string
}

func (a *account) inquireBy(at market.Time) {
	if a.inquiry.wanted == 0 || at < a.inquiry.wanted {
		a.inquiry.wanted = max(at, 1)
	}
	a.e.wake(&a.inquiry.task)
}

func (a *account) inquire() {
	e, q := a.e, &a.inquiry
	if a.Mode == Paper {
		a.Horizon = e.now
		a.forgetFills()
		e.wakeIn(&q.task, orderMemory)
		return
	}
	if !a.connected {
		return
	}
	due := max(q.wanted, q.last.Add(inquiryGap))
	if q.pending {
		due = max(q.last, a.streamSince).Add(inquiryLimit)
	}
	if e.now < due {
		e.wakeBy(&q.task, due)
		return
	}
	q.pending, q.last, q.wanted = true, e.now, e.now.Add(inquiryPeriod)
	e.actions = append(e.actions, Action{Kind: Reconcile, Venue: a.Venue, Inquiry: a.questions()})
	e.wakeIn(&q.task, inquiryLimit)
}

func (a *account) questions() *market.Inquiry {
	q := &market.Inquiry{Since: min(a.Horizon, a.forgetFills()), KnowsCash: a.e.now.Sub(a.CashRead) < cashLife}
	for _, s := range a.stakes {
		if !s.Flat() || len(s.orders) > 0 {
			q.Markets = append(q.Markets, s.m.terms)
		}
		for _, o := range s.orders {
			q.Orders = append(q.Orders, o.lookup())
			for _, suspect := range o.suspects() {
				q.Orders = append(q.Orders, suspect.lookup())
			}
			if o.Source != Elsewhere && (o.State != Open || o.awaited() > 0) {
				q.Since = min(q.Since, o.Created.Add(-fillOverlap))
			}
		}
	}
	return q
}

func (o *order) lookup() market.Lookup {
	return market.Lookup{Order: o.Order.Order, Market: o.stake.m.terms, NotBefore: o.Created}
}

// Reconcile asks for a fresh reading of a live account.
func (e *Engine) Reconcile(now market.Time, venue market.Venue) {
	e.begin(now)
	// One that is still connecting is read as soon as it has.
	if a := e.accountAt(Live, venue); a.streaming || a.streamFault != "" {
		a.inquireBy(e.now)
	}
	e.finish()
}

// ForgetCash makes the next reading of each live account include its balance.
func (e *Engine) ForgetCash() {
	for _, a := range e.desks[Live].accounts {
		a.CashRead = 0
	}
}

// OnStatementFailed says that an account could not be read. It is tried again.
func (e *Engine) OnStatementFailed(now market.Time, venue market.Venue, reason string) {
	e.begin(now)
	a := e.accountAt(Live, venue)
	a.inquiry.pending, a.inquiry.fault = false, reason
	a.inquiry.wanted = 0
	a.inquireBy(e.now.Add(missGap))
	e.finish()
}

// OnStatement merges a reading of a live account. Every market that it names
// must have been added.
func (e *Engine) OnStatement(now market.Time, venue market.Venue, st *market.Statement) {
	e.begin(now)
	defer e.finish()
	a := e.accountAt(Live, venue)
	a.setTerms(st.Terms)
	if a.Horizon == 0 {
		a.Horizon = st.Began.Add(-clockSlack)
	}
	for _, s := range a.stakes {
		s.unreadable = ""
	}
	seen := map[*order]bool{}
	for i := range st.Reports {
		if o := a.report(&st.Reports[i]); o != nil && st.Reports[i].Kind != market.ReportFill {
			seen[o], o.misses = true, 0
		}
	}
	a.compareHoldings(st)
	for _, s := range a.stakes {
		for _, o := range slices.Clone(s.orders) {
			if !seen[o] {
				o.miss(st)
			}
			if o.State != Open || o.awaited() > 0 {
				a.inquireBy(st.Began.Add(missGap))
			}
		}
	}
	if st.Balances != nil {
		a.mergeBalances(st)
	}
	a.merged(st)
}

func (a *account) merged(st *market.Statement) {
	a.Horizon = max(a.Horizon, min(st.Began, st.AsOf).Add(-fillOverlap))
	a.e.touch(a)
	a.inquiry.pending, a.Read, a.inquiry.fault = false, st.Began, ""
	if st.Began < a.streamSince {
		a.inquireBy(a.e.now)
	} else if !a.synced {
		a.synced = true
		if a.streaming {
			a.e.announce(Event{Kind: AccountReady}, nil, "the %s account is reconciled", a.Venue)
		}
	}
	a.e.wake(&a.inquiry.task)
	a.stir()
}

// miss notes that a statement showed no trace of an order. Absence proves little,
// so the order keeps its risk until that has happened twice, in readings newer
// than the order, with no fill or position that it could account for.
func (o *order) miss(st *market.Statement) {
	s := o.stake
	if o.State == Sent || o.State == Done || min(st.Began, st.AsOf) <= o.Updated {
		return
	}
	s.account.inquireBy(st.Began.Add(missGap))
	if s.difference.since != 0 && s.difference.couldBe(o) || len(o.suspects()) > 0 || s.unreadable != "" {
		o.misses = 0
		return
	}
	if o.misses > 0 && st.Began.Sub(o.missedAt) < missGap {
		return
	}
	if o.misses, o.missedAt = o.misses+1, st.Began; o.misses < 2 {
		return
	}
	if o.State == Unknown && o.Filled == 0 {
		o.Refused, o.Reason, o.refusal = true, "the venue has no trace of it: it was never placed", market.RefusedBusy
	}
	o.State, o.Presumed = Done, true
	o.changed()
}

// couldBe reports whether a fill of o would explain the difference.
func (d *difference) couldBe(o *order) bool {
	net := func(held [2]market.Size) market.Size { return held[market.Yes] - held[market.No] }
	return (net(d.venue.Held)-net(d.ours))*market.Size(o.Side.Sign()) > 0
}

// suspects are the orders known only from their fills that could be o. Looking them
// up tells.
func (o *order) suspects() (nameless []*order) {
	if o.VenueID != "" {
		return nil
	}
	for _, f := range o.stake.account.fillLog {
		by := f.order
		if f.stake == o.stake && f.Side == o.Side && by != nil && by.Nameless && by.Created >= o.Created && !slices.Contains(nameless, by) {
			nameless = append(nameless, by)
		}
	}
	return nameless
}
