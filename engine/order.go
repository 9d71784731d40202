package engine

import (
	"time"

	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/quoteengine"
)

// OrderState is where an order is in its life.
//
//	Signing → Storing → Ready → Sent → Open → Closing → Done
//	   any of these three   │     └─ Unknown ─┘ (or straight to Done)
//	   may be discarded ────┘
type OrderState uint8

// The states.
const (
	// Signing waits for the gateway to give it an identity.
	Signing OrderState = iota
	// Storing waits for that identity to be durable. Found in the store after a
	// crash, such an order may have been sent, and is restored as Unknown.
	Storing
	// Ready can go in one write.
	Ready
	// Sent waits for the venue's answer.
	Sent
	// Unknown got none. It keeps its risk reserved, is looked up by its identity,
	// and is never sent again.
	Unknown
	// Open is held by the venue.
	Open
	// Closing is off the book, but how much of it traded is not yet known.
	Closing
	// Done traded exactly Matched. Its fills may still be on their way.
	Done
)

var orderStateNames = []string{"signing", "storing", "ready", "sent", "unknown", "open", "closing", "done"}

func (s OrderState) String() string { return orderStateNames[s] }

// MarshalText writes the state's name.
func (s OrderState) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads it.
func (s *OrderState) UnmarshalText(text []byte) error {
	return market.ParseName(s, orderStateNames, text)
}

func (s OrderState) unsent() bool  { return s < Sent }
func (s OrderState) working() bool { return s >= Sent && s <= Open }

// Source is who asked for an order.
type Source string

// The sources.
const (
	Manual    Source = "manual"
	ByQuote   Source = "quote"
	ByHedge   Source = "hedge"
	ByIntent  Source = "intent"
	Elsewhere Source = "elsewhere" // not made by us: it counts, but is never cancelled unasked
)

// Order is the durable record of one order.
type Order struct {
	market.Order
	Place
	Source Source     `json:"source"`
	Owner  market.ID  `json:"owner,omitempty"` // the quote or intent
	State  OrderState `json:"state"`
	// Refused is set if it is Done without ever having been placed.
	Refused      bool   `json:"refused,omitempty"`
	Reason       string `json:"reason,omitempty"` // why it ended, or is being cancelled
	CancelWanted bool   `json:"cancelWanted,omitempty"`
	// Rule is that of the risk gate, if the gate stopped it just before it would have left.
	Rule string `json:"rule,omitempty"`
	// Presumed is set if it is Done only because the venue had no trace of it.
	Presumed bool `json:"presumed,omitempty"`
	// Recovered is set if a restart found it prepared, so that it may never have left.
	Recovered bool `json:"recovered,omitempty"`
	// Nameless is set if it is known only from a fill, and may yet prove to be ours.
	Nameless bool `json:"nameless,omitempty"`

	Matched  market.Size `json:"matched"`            // the most that the venue has said traded
	Filled   market.Size `json:"filled"`             // the fills in the ledger
	Reversed market.Size `json:"reversed,omitempty"` // fills that later failed
	Paid     market.Cash `json:"value"`
	Fees     market.Cash `json:"fees"`
	// Unconfirmed counts its fills that can still fail.
	Unconfirmed int `json:"unconfirmed,omitempty"`

	Created market.Time `json:"createdAt"`
	SentAt  market.Time `json:"sentAt"`
	Updated market.Time `json:"updatedAt"`
}

// dust is the most by which a venue's order and trade reports disagree through
// rounding. It is less than any venue lets one trade.
const dust = market.Contract/100 - 1

// remaining is what has not traded.
func (o *Order) remaining() market.Size { return max(o.Size-max(o.Matched, o.Filled+o.Reversed), 0) }

// awaited is what the venue says has traded, but no fill has yet shown.
func (o *Order) awaited() market.Size {
	if size := o.Matched - o.Filled - o.Reversed; size > dust {
		return size
	}
	return 0
}

// atRisk is how many more contracts this order could yet add to the ledger.
func (o *Order) atRisk() market.Size {
	switch {
	case o.State.unsent():
		return 0
	case o.State == Done:
		return o.awaited()
	}
	return max(o.Size-o.Filled-o.Reversed, 0)
}

// Booked reports whether the order is done and all its fills are in the ledger.
func (o *Order) Booked() bool { return o.State == Done && o.awaited() == 0 }

// Final reports whether nothing about the order can change any more.
func (o *Order) Final() bool { return o.Booked() && o.Unconfirmed == 0 }

// owner is the quote or intent that an order works for.
type owner interface {
	// orderChanged follows any change of state.
	orderChanged(o *order)
	// orderFilled follows each fill, and again if that fill fails.
	orderFilled(o *order, f *Fill)
	// overruled follows the user's cancelling one of its orders by hand.
	overruled()
}

type order struct {
	Order
	stake *stake
	owner owner // nil for manual orders and those made elsewhere
	task  task

	urgent   bool // being waited for, not prepared ahead
	rung     quoteengine.Resting
	refusal  market.Refusal
	inBook   market.Size
	leasedAt market.Time

	cancelLane  lane
	cancelSent  market.Time
	cancelAfter market.Time
	cancelTries int
	yielding    bool // to an exit, which must be given time to go

	misses   int // statements in a row, far enough apart, with no trace of it
	missedAt market.Time
	fills    []*fill // kept only while Nameless
	judged   bool    // by its intent
	stored   bool
	dropped  bool
	// outcomeDue is set from its sending until its end has been counted.
	outcomeDue bool
	unsaved
}

const (
	// answerLimit is when an order with no answer becomes unknown, and a cancel
	// with none is sent again. Gateways give up sooner.
	answerLimit = 15 * time.Second
	// lookupDelay gives the private stream its chance before REST is asked.
	lookupDelay = time.Second
	// orderMemory is how long a final order is remembered, for late reports.
	orderMemory = 15 * time.Minute
)

func (o *order) saveTo(c *Changes) {
	if o.dropped {
		c.Discarded = append(c.Discarded, o.ID)
		return
	}
	c.Orders = append(c.Orders, o.Order)
}

// changed follows any change to an order that has been sent.
func (o *order) changed() {
	s, e := o.stake, o.stake.e
	o.Updated = e.now
	e.touch(o)
	o.countOutcome()
	o.showInBook()
	if s.orders = without(s.orders, o); !o.Booked() {
		s.orders = insertByAge(s.orders, o)
	}
	s.recount()
	e.wake(&o.task)
	o.tellOwner()
	s.stir()
}

func insertByAge(orders []*order, o *order) []*order {
	orders = append(orders, o)
	for i := len(orders) - 1; i > 0 && orders[i-1].SentAt > o.SentAt; i-- {
		orders[i], orders[i-1] = orders[i-1], o
	}
	return orders
}

func (o *order) tellOwner() {
	if o.owner != nil {
		o.owner.orderChanged(o)
	} else {
		o.stake.e.wake(&o.task)
	}
}

// tend does whatever an order's state and the time call for.
func (o *order) tend() {
	e := o.stake.e
	switch {
	case o.dropped:
	case o.State.unsent():
		o.tendUnsent()
	case o.State == Sent && e.now.Sub(o.SentAt) < answerLimit:
		e.wakeBy(&o.task, o.SentAt.Add(answerLimit))
	case o.State == Sent:
		o.becomeUnknown("the venue did not answer")
	case o.State == Open && o.CancelWanted:
		o.sendCancel()
	case o.State == Open:
		o.extendLease()
	case o.State == Unknown || !o.Booked() && e.now.Sub(o.Updated) >= lookupDelay:
		o.stake.account.inquireBy(o.Updated.Add(lookupDelay))
	case !o.Booked():
		e.wakeBy(&o.task, o.Updated.Add(lookupDelay))
	case !o.Final():
	case e.now.Sub(o.Updated) < orderMemory:
		e.unschedule(&o.task)
		e.wakeBy(&o.task, o.Updated.Add(orderMemory))
	default:
		e.orders.remove(o)
	}
}

func (o *order) becomeUnknown(reason string) {
	o.State, o.Reason = Unknown, reason
	o.stake.account.activity.Unknown++
	o.stake.e.announce(Event{Kind: OrderUnknown, Mode: o.Mode, Subject: o.ID}, o.stake.m,
		"the outcome of order %s is unknown (%s); it is being looked up", o.ID.Short(), reason)
	o.changed()
}

// extendLease renews a guarded order with half its life left, which leaves time
// to wait for rate budget and to try again.
func (o *order) extendLease() {
	e, a := o.stake.e, o.stake.account
	if !o.Guarded || a.Terms.Lease == 0 {
		return
	}
	if due := o.leasedAt.Add(a.Terms.Lease / 2); e.now < due {
		e.wakeBy(&o.task, due)
	} else if a.spend(renewals, &o.task) {
		o.leasedAt = o.leasedAt.Add(a.Terms.Lease / 6)
		e.askGateway(Extend, o)
		e.wakeIn(&o.task, a.Terms.Lease/6)
	}
}
