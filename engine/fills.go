package engine

import (
	"cmp"
	"time"

	"github.com/sf-engine/sf/market"
)

// Fill is the durable record of one fill.
type Fill struct {
	market.Fill
	Mode    Mode         `json:"mode"`
	Venue   market.Venue `json:"venue"`
	OrderID market.ID    `json:"orderId"`
	Source  Source       `json:"source"`
	Owner   market.ID    `json:"owner,omitempty"`
	// Basis is the cost of what a sale gave up, kept in case the sale fails.
	Basis market.Cash `json:"basis,omitempty"`
	// Concluded is when we heard that it was final, which can be long after the match.
	Concluded market.Time `json:"concludedAt,omitempty"`
}

type fill struct {
	Fill
	order   *order // nil once the order has been forgotten
	stake   *stake
	flagged bool
	unsaved
}

type fillName struct{ trade, order string }

func (f *fill) saveTo(c *Changes) { c.Fills = append(c.Fills, f.Fill) }

// hangingAfter is when a trade that has neither settled nor failed is flagged.
const hangingAfter = 5 * time.Minute

func (a *account) reportFill(r *market.Report) *order {
	named := r.Order
	named.VenueID = r.Fill.VenueOrderID
	o := a.e.orders.find(a, &named)
	if o != nil && !o.State.unsent() {
		o.learnVenueID(named.VenueID)
	}
	if f := a.fills[fillName{r.Fill.TradeID, named.VenueID}]; f != nil {
		f.advance(r.Fill.Status)
		return o
	}
	if o == nil {
		if a.accountsFor(&r.Fill) {
			return nil // it is in the holdings that we started from, or was counted long ago
		}
		named.Request = market.Request{Direction: r.Fill.Direction, Price: r.Fill.Price}
		if o = a.orderFromElsewhere(r.Fill.MarketID, &named); o == nil {
			return nil
		}
		o.State, o.Nameless = Done, true
	} else if o.Source == Elsewhere && a.accountsFor(&r.Fill) || o.State.unsent() {
		return o
	}
	o.book(r.Fill)
	return o
}

// clockSlack is how far two reports of one fill can disagree about its time, since
// each is converted by the latest estimate of the venue's clock.
const clockSlack = 30 * time.Second

// accountsFor reports whether a fill that is not remembered is too old to be new.
// Fills are remembered from the horizon on, so none is near enough to be in doubt.
func (a *account) accountsFor(f *market.Fill) bool {
	return a.Horizon == 0 || f.Time < a.Horizon.Add(clockSlack)
}

// book enters a fill in the ledger, at first sight and whatever its size: what
// the venue says has traded has traded.
func (o *order) book(reported market.Fill) {
	s, a := o.stake, o.stake.account
	f := &fill{stake: s, Fill: Fill{Fill: reported, Mode: o.Mode, Venue: o.Venue}}
	f.MarketID, f.Status = s.MarketID, market.Matched
	a.remember(f)
	a.activity.Fills++
	f.Basis = s.enter(reported, o)
	f.count(1)
	o.claim(f)
	s.e.announce(Event{Kind: Filled, Mode: o.Mode, Subject: o.ID, Fill: new(s.e.DescribeFill(&f.Fill))}, s.m, "%s", f.describe())
	f.advance(reported.Status)
	s.settle()
	s.ledgerChanged(true)
}

func (f *Fill) describe() string {
	verb := "bought "
	if f.Sell {
		verb = "sold "
	}
	return verb + f.Size.String() + " " + f.Outcome().String() + " at " + f.Outcome().Price(f.Price).String() + "c, fee " + f.Fee.Money()
}

// count adds a fill's effect on cash and on undelivered shares; with -1 it takes
// it back.
func (f *fill) count(sign int64) {
	flow := -f.Value
	if f.Sell {
		flow = f.Value
	}
	f.moveCash(market.Cash(sign) * (flow - f.Fee))
	f.countUndelivered(sign)
}

func (f *fill) countUndelivered(sign int64) {
	if !f.Sell && f.Status == market.Matched && !f.stake.m.terms.Netted {
		f.stake.unsettled[f.Outcome()] += market.Size(sign) * f.Size
	}
}

// claim makes a fill that is in the ledger this order's.
func (o *order) claim(f *fill) {
	s := o.stake
	if s.m.terms.Netted && f.Sell != o.Sell {
		// The venue reports every trade as a purchase. The pair that it completed
		// has paid out, so the cash is that of a sale.
		f.count(-1)
		f.Mirror()
		f.count(1)
	}
	f.order, f.OrderID, f.Source, f.Owner = o, o.ID, o.Source, o.Owner
	o.Filled += f.Size
	o.Paid += f.Value
	o.Fees += f.Fee
	if !f.Status.Final() {
		o.Unconfirmed++
	}
	if o.Nameless {
		o.Size, o.fills = o.Filled, append(o.fills, f)
	}
	o.traded()
	s.Traded = s.Traded || o.Source != Elsewhere
	s.e.touch(s)
	s.e.touch(f)
	if o.owner != nil {
		o.owner.orderFilled(o, &f.Fill)
	}
	o.changed()
}

// traded draws what follows from a fill: the order was placed, and is done if
// nothing is left of it.
func (o *order) traded() {
	switch {
	case o.Filled+o.Reversed >= o.Size:
		o.State, o.Refused, o.Presumed = Done, false, false
	case o.Presumed:
		o.State, o.Refused, o.Presumed, o.misses = Unknown, false, false, 0
		o.CancelWanted, o.cancelLane = true, urgentCancels
	}
	o.Matched = max(o.Matched, o.Filled+o.Reversed)
}

// advance moves a fill toward a final status, and reverses it if it failed.
func (f *fill) advance(status market.FillStatus) {
	if status <= f.Status || f.Status.Final() {
		return
	}
	s, o := f.stake, f.order
	if status == market.Failed {
		f.count(-1)
	} else {
		f.countUndelivered(-1)
	}
	if f.Status = status; status.Final() {
		f.Concluded = s.e.now
	}
	s.e.touch(f)
	if status == market.Failed {
		f.reverse()
	}
	if o != nil && status.Final() {
		o.Unconfirmed--
		o.changed()
	}
	s.stir()
}

func (f *fill) reverse() {
	s := f.stake
	if price := s.m.terms.Settlement; price != nil && s.Flat() {
		// The holding has been paid out, so undo the trade in cash.
		var paidOut Ledger
		paidOut.book(f.Fill.Fill, true)
		paidOut.payOut(*price)
		s.Flow, s.Fees = s.Flow-paidOut.Flow, s.Fees-paidOut.Fees
	} else {
		s.takeBack(&f.Fill)
	}
	if o := f.order; o != nil {
		o.Filled, o.Reversed = o.Filled-f.Size, o.Reversed+f.Size
		o.Reason = cmp.Or(o.Reason, "a trade of it failed after matching")
		o.Paid, o.Fees = o.Paid-f.Value, o.Fees-f.Fee
		if o.owner != nil {
			o.owner.orderFilled(o, &f.Fill)
		}
	}
	s.ledgerChanged(true)
	s.e.announce(Event{Kind: FillFailed, Mode: f.Mode, Subject: f.OrderID, Fill: new(s.e.DescribeFill(&f.Fill))}, s.m, "a trade failed after matching and was reversed: %s", f.describe())
}

func (a *account) remember(f *fill) {
	a.fills[fillName{f.TradeID, f.VenueOrderID}] = f
	a.fillLog = append(a.fillLog, f)
}

// forgetFills drops the fills that no statement will list again, and flags those
// that hang. It returns the time of the oldest that can still fail.
func (a *account) forgetFills() (oldestOpen market.Time) {
	oldestOpen = market.Never
	kept := a.fillLog[:0]
	for _, f := range a.fillLog {
		if !f.Status.Final() {
			oldestOpen = min(oldestOpen, f.Time)
			if !f.flagged && a.e.now.Sub(f.Time) >= hangingAfter {
				f.flagged = true
				a.e.announce(Event{Kind: FillHanging, Mode: a.Mode, Subject: f.OrderID}, f.stake.m, "a trade has neither settled nor failed; it still counts: %s", f.describe())
			}
		} else if f.Time < a.Horizon && a.e.orders.byID[f.OrderID] == nil {
			delete(a.fills, fillName{f.TradeID, f.VenueOrderID})
			continue
		}
		kept = append(kept, f)
	}
	clear(a.fillLog[len(kept):])
	a.fillLog = kept
	return oldestOpen
}
