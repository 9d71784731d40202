package engine

import (
	"cmp"
	"time"

	"github.com/sf-engine/sf/market"
)

// OnReport takes in what the gateway of a mode and venue learned. Reports may
// come in any order, and more than once.
func (e *Engine) OnReport(now market.Time, mode Mode, venue market.Venue, r *market.Report) {
	e.begin(now)
	e.accountAt(mode, venue).report(r)
	e.finish()
}

// report returns the order that r was about, if there is one.
func (a *account) report(r *market.Report) *order {
	if r.Kind == market.ReportFill {
		return a.reportFill(r)
	}
	if m := a.e.byID[r.MarketID]; r.Kind == market.ReportUnreadable && m != nil {
		s := a.e.stakeIn(m, a.Mode)
		if s.unreadable = r.Reason; !a.inquiry.pending {
			a.inquireBy(a.e.now) // the stream's record may be readable in a list
		}
		s.stir()
		return nil
	}
	o := a.e.orders.find(a, &r.Order)
	switch {
	case o == nil && r.Kind == market.ReportOpen:
		o = a.orderFromElsewhere(r.MarketID, &r.Order)
	case o != nil && o.Nameless && r.Order.Size != 0:
		o.Nameless, o.fills, o.Request = false, nil, r.Order.Request
		if r.Kind == market.ReportOpen {
			o.State = Open
		}
		o.changed()
	}
	if o == nil {
		return nil
	}
	if o.State.unsent() {
		o.reportUnsent(r)
		return o
	}
	o.learnVenueID(r.Order.VenueID)
	o.apply(r)
	return o
}

func (o *order) reportUnsent(r *market.Report) {
	switch {
	case r.Kind == market.ReportSigned && o.State == Signing:
		o.signed(&r.Order)
	case r.Kind == market.ReportRefused:
		o.noteRefusal(r)
		o.end(r.Reason)
		o.Refused, o.Reason = true, r.Reason
		o.tellOwner()
	}
}

func (o *order) apply(r *market.Report) {
	before := o.Order
	switch r.Kind {
	case market.ReportOpen:
		o.reportOpen(r)
	case market.ReportDone:
		o.State, o.Presumed, o.Matched = Done, false, max(o.Matched, r.Matched)
		o.Refused, o.Reason = false, cmp.Or(o.Reason, r.Reason)
		o.stake.refusals = 0
	case market.ReportGone:
		o.State = max(o.State, Closing)
	case market.ReportRefused:
		if o.State == Sent || o.State == Unknown {
			// One venue refuses an IOC order that finds nothing; to us it is cancelled.
			missed := r.Refusal == market.RefusedMissed && o.TimeInForce == market.IOC
			o.State, o.Refused, o.Reason = Done, !missed, r.Reason
			o.noteRefusal(r)
		}
	case market.ReportUnknown:
		if o.State == Sent {
			o.becomeUnknown(r.Reason)
		}
	case market.ReportCancelFailed:
		if o.State == Open && o.cancelSent != 0 {
			o.cancelFailed(r)
		}
	case market.ReportExtended:
		o.leasedAt = o.stake.e.now
	case market.ReportSigned, market.ReportFill:
	}
	if before.State == Unknown && o.State != Unknown && o.Reason == before.Reason && !o.CancelWanted {
		o.Reason = r.Reason
	}
	if o.Order != before {
		o.changed()
	}
}

func (o *order) reportOpen(r *market.Report) {
	o.Matched = max(o.Matched, r.Matched)
	if o.State >= Closing && !o.Presumed {
		return
	}
	stray := o.Presumed
	if o.State == Sent {
		o.stake.refusals = 0
	}
	o.State, o.Refused, o.Presumed = Open, false, false
	if o.Mode == Live {
		o.resize(&r.Order.Request)
	}
	switch {
	case o.remaining() == 0:
		o.State = Done
	case o.Source == Elsewhere:
	case stray:
		o.CancelWanted, o.cancelLane, o.Reason = true, urgentCancels, "it turned up after it had been given up"
	case o.TimeInForce != market.GTC:
		// Where a venue has no immediate order of an exact size, one rests for a moment.
		o.CancelWanted, o.cancelLane = true, urgentCancels
	}
}

// resize follows an amendment made elsewhere.
func (o *order) resize(r *market.Request) {
	if r.Size == 0 || !r.Price.Tradable() || r.Size == o.Size && r.Price == o.Price {
		return
	}
	o.State = Done
	o.showInBook()
	o.State, o.Size, o.Price = Open, r.Size, r.Price
}

// A market stands back after each refusal, twice as long each time, so that a
// fault cannot become a storm of orders.
const (
	firstRefusalPause = 250 * time.Millisecond
	maxRefusalPause   = 5 * time.Minute
	// After this many in a row the pause starts from refusalsPause.
	refusalsBeforePause = 3
	refusalsPause       = 30 * time.Second
	defaultBusyWait     = time.Second
)

func (o *order) noteRefusal(r *market.Report) {
	s, a, e := o.stake, o.stake.account, o.stake.e
	o.refusal = r.Refusal
	switch r.Refusal {
	case market.RefusedMissed:
		s.retryAt = max(s.retryAt, e.now.Add(max(r.Wait, firstRefusalPause)))
		s.refusal = r.Reason
		return
	case market.RefusedBusy:
		a.holdOrders(cmp.Or(r.Wait, defaultBusyWait), r.Reason)
		return
	case market.RefusedFatal:
		a.stop(r.Reason)
	case market.RefusedInvalid, market.RefusedFunds:
		pause := firstRefusalPause << s.refusals
		if s.refusals+1 >= refusalsBeforePause {
			pause = min(refusalsPause<<min(s.refusals+1-refusalsBeforePause, 8), maxRefusalPause)
		}
		s.refusals++
		s.retryAt, s.refusal = e.now.Add(pause), r.Reason
		// The likeliest causes are terms or balances that have changed unheard.
		s.m.watchdog.refreshed = min(s.m.watchdog.refreshed, e.now.Add(blockedTermsLife-tradedTermsLife))
		e.wakeNext(&s.m.task)
		a.inquireBy(e.now.Add(lookupDelay))
	}
	e.announce(Event{Kind: OrderRefused, Mode: o.Mode, Subject: o.ID}, s.m, "the venue refused an order: %s", r.Reason)
}

// orderFromElsewhere starts to follow an order that we did not make. One in a
// market that is not yet known waits for the next statement.
func (a *account) orderFromElsewhere(marketID string, named *market.Order) *order {
	m := a.e.byID[marketID]
	if m == nil || named.VenueID == "" {
		a.inquireBy(a.e.now.Add(lookupDelay))
		return nil
	}
	o := a.e.stakeIn(m, a.Mode).newOrder(named.Request, Elsewhere)
	o.VenueID, o.State, o.SentAt = named.VenueID, Sent, a.e.now
	a.e.orders.add(o)
	a.e.wakeNext(&m.task)
	return o
}

// learnVenueID gives an order of ours the venue's id for it. Fills that came
// first, under that id alone, are claimed.
func (o *order) learnVenueID(id string) {
	if o.VenueID != "" || id == "" {
		return
	}
	e := o.stake.e
	double := e.orders.byName[orderName{o.stake.account, id}]
	o.VenueID = id
	e.touch(o)
	if double != nil {
		double.State, double.Matched = Done, 0
		double.changed()
		double.dropped = true
		e.orders.remove(double)
	}
	e.orders.add(o)
	if double != nil {
		for _, f := range double.fills {
			o.claim(f)
		}
	}
}
