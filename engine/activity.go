package engine

import "github.com/sf-engine/sf/market"

// Activity counts what an account has done since the engine was made. Each order
// that is Sent ends as one of Filled, Cancelled and Rejected, and on the way there
// may have been Unknown.
type Activity struct {
	Venue                             market.Venue
	Sent, Filled, Cancelled, Rejected int64
	Unknown                           int64
	Fills                             int64
}

// Activity lists that of each of a mode's accounts.
func (e *Engine) Activity(mode Mode) (all []Activity) {
	for _, a := range e.desks[mode].accounts {
		all = append(all, a.activity)
	}
	return all
}

func (o *order) countSent() {
	o.outcomeDue = true
	o.stake.account.activity.Sent++
}

func (o *order) countOutcome() {
	if !o.outcomeDue || !o.Booked() {
		return
	}
	o.outcomeDue = false
	switch activity := &o.stake.account.activity; o.status() {
	case StatusFilled:
		activity.Filled++
	case StatusRejected:
		activity.Rejected++
	default:
		activity.Cancelled++
	}
}

// StoreFault is why the store cannot be written, or "".
func (e *Engine) StoreFault() string { return e.storeFault }
