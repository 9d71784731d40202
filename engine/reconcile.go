package engine

import (
	"fmt"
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
	// Reads trail writes, so a position differs only after this long.
	lastingDifference = 10 * time.Second
)

// inquiry is the schedule of an account's reconciliations.
type inquiry struct {
	task    task
	wanted  market.Time // when the next should begin
	last    market.Time // when the latest was asked for
	pending bool
	fault   string
}

// difference is a disagreement between the ledger and the venue in one market.
type difference struct {
	venue   market.Holding
	ours    [2]market.Size
	since   market.Time // zero if they agree
	lasting bool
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

func (a *account) compareHoldings(st *market.Statement) {
	listed := map[*stake]market.Holding{}
	for _, h := range st.Holdings {
		if m := a.e.byID[h.MarketID]; m != nil {
			listed[a.e.stakeIn(m, Live)] = h
		}
	}
	for _, s := range a.stakes {
		s.compare(listed[s], st.Began)
	}
}

func (s *stake) compare(venue market.Holding, began market.Time) {
	d := &s.difference
	if s.m.terms.Status == market.Settled || s.agrees(venue.Held) {
		*d = difference{}
		return
	}
	// Where we have neither traded nor can have, the venue's figures are all there is.
	follows := !s.Traded && !slices.ContainsFunc(s.orders, func(o *order) bool { return o.Source != Elsewhere })
	filledLately := slices.ContainsFunc(s.account.fillLog, func(f *fill) bool { return f.stake == s && began.Sub(f.Time) < lastingDifference })
	// Later, a difference may be a fill on its way to us, or a settlement, and must last.
	firstLook := !s.account.synced && (s.Flat() || venue.Held != [2]market.Size{})
	switch {
	case s.e.over(s.m.terms) && venue.Held == [2]market.Size{}:
		// The venue has paid it out; the result is on its way.
		*d = difference{}
		s.e.askFeed(Refresh, s.m)
	case follows && !filledLately && (firstLook || d.since != 0 && d.ours == s.Held && began.Sub(d.since) >= lastingDifference):
		s.adopt(venue)
	case d.since == 0 || d.ours != s.Held:
		// A ledger that has moved since is compared afresh: the venue may only be behind.
		*d = difference{venue: venue, ours: s.Held, since: began, lasting: d.lasting}
		if venue.Held == [2]market.Size{} {
			s.e.askFeed(Refresh, s.m) // it may have settled unheard
		}
		s.account.inquireBy(began.Add(missGap))
	case d.lasting:
		d.venue = venue
	case began.Sub(d.since) < lastingDifference:
		s.account.inquireBy(began.Add(missGap))
	default:
		d.venue, d.lasting = venue, true
		s.e.announce(Event{Kind: PositionDiffers}, s.m, "%s", s.describeDifference())
	}
}

// agrees allows for dust, and for trades that the venue has yet to settle.
func (s *stake) agrees(venue [2]market.Size) bool {
	if venue == s.Held {
		return true
	}
	low, high := s.Held, s.Held
	for _, f := range s.account.fillLog {
		if f.stake != s || f.Status.Final() {
			continue
		}
		if f.Sell {
			high[f.Outcome()] += f.Size
		} else {
			low[f.Outcome()] -= f.Size
		}
	}
	for o, held := range venue {
		if held < low[o]-dust || held > high[o]+dust {
			return false
		}
	}
	return true
}

func (s *stake) adopt(venue market.Holding) {
	s.replace(venue)
	s.difference = difference{}
	s.ledgerChanged(false)
}

func (s *stake) describeDifference() string {
	venue := s.difference.venue.Held
	return fmt.Sprintf("the ledger holds %s YES and %s NO, but the venue shows %s YES and %s NO",
		s.Held[market.Yes], s.Held[market.No], venue[market.Yes], venue[market.No])
}

// AcceptVenuePosition ends a difference by taking the venue's figures, as is
// right after a transfer, a merge or a trade that we could not see.
func (e *Engine) AcceptVenuePosition(now market.Time, marketID string) error {
	e.begin(now)
	defer e.finish()
	m, err := e.known(marketID)
	if err != nil {
		return err
	}
	s := m.stakes[Live]
	if s == nil || s.difference.since == 0 {
		return invalid("the ledger and the venue agree on %s", m.terms.Name)
	}
	s.adopt(s.difference.venue)
	return nil
}
