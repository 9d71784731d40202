package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/market"
)

// IntentStatus is where an intent is in its life.
//
//	pending ⇄ armed ⇄ executing → filled
//	any of the three → cancelled, expired or failed
type IntentStatus string

// The statuses.
const (
	IntentPending   IntentStatus = "pending"   // nothing watches it, or the intent before it has no fill for it
	IntentArmed     IntentStatus = "armed"     // it fires when it can
	IntentExecuting IntentStatus = "executing" // it has an order out
	IntentFilled    IntentStatus = "filled"
	IntentCancelled IntentStatus = "cancelled" // by the user or its partner, or there was nothing left to sell
	IntentExpired   IntentStatus = "expired"   // its time, or its market's, ran out
	IntentFailed    IntentStatus = "failed"    // the venue would not take what is left
)

// Intent is the durable record of a standing order.
type Intent struct {
	ID market.ID `json:"id"`
	Place
	intents.Spec
	Created market.Time `json:"createdAt"`
	// End is the status with which it ended, and empty until then.
	End    IntentStatus `json:"end,omitempty"`
	Reason string       `json:"reason,omitempty"`

	Filled market.Size `json:"filled"`
	Paid   market.Cash `json:"value"`
	Fees   market.Cash `json:"fees"`
	// Mark is a trailing trigger's best YES price since arming.
	Mark market.Price `json:"mark,omitempty"`
	// Fruitless counts the orders in a row that got nothing.
	Fruitless int  `json:"fruitless,omitempty"`
	WasArmed  bool `json:"wasArmed,omitempty"`

	// What it must know of its OCO partner and of the intent that it comes after is
	// kept here, so that they need not be loaded once they have ended.
	PartnerFilled market.Size `json:"partnerFilled,omitempty"`
	ParentFilled  market.Size `json:"parentFilled,omitempty"`
	ParentEnded   bool        `json:"parentEnded,omitempty"`

	History []Step `json:"history"`
}

// StepKind says what a step of an intent's history was.
type StepKind string

// The kinds of step.
const (
	StepArmed    StepKind = "armed"
	StepFired    StepKind = "fired"    // Price and Size are the best level of the tick
	StepOrder    StepKind = "order"    // Price and Size are the order's
	StepFill     StepKind = "fill"     // and here the fill's
	StepReversed StepKind = "reversed" // a fill that failed
	StepMissed   StepKind = "missed"   // an order that got nothing
	StepBlocked  StepKind = "blocked"  // an exit that was met and could not go
	StepAsked    StepKind = "asked"    // whether its soft condition holds
	StepAnswered StepKind = "answered"
	StepEnded    StepKind = "ended"
)

// Step is one entry of an intent's history. Price is in its outcome's own terms.
type Step struct {
	Time  market.Time  `json:"time"`
	Kind  StepKind     `json:"kind"`
	Price market.Price `json:"price,omitempty"`
	Size  market.Size  `json:"size,omitempty"`
	Order market.ID    `json:"orderId,omitempty"`
	// TickToOrder is from the condition's being met to the order's being written.
	TickToOrder time.Duration `json:"tickToOrderNs,omitempty"`
	Note        string        `json:"note,omitempty"`
}

// maxHistory bounds a history. Past it, the oldest steps but the first are dropped.
const maxHistory = 64

type intent struct {
	Intent
	stake  *stake
	task   task
	entry  intents.Entry[*intent]
	serial uint64 // order of creation

	partner, parent *intent
	children        []*intent

	orders  []*order // sent, and not yet final
	stock   stock
	ahead   bool // it is near enough to its trigger to be signed ahead
	waiting string

	metSince market.Time  // zero unless the condition holds
	tried    market.Level // the best level when it last fired, until that changes
	retryAt  market.Time
	warned   bool
	verdict  *verdict // nil until it asks about a soft condition

	parked, reading bool // in the stake's lists
	unsaved
}

func (it *intent) saveTo(c *Changes) { c.Intents = append(c.Intents, it.record()) }

func (it *intent) record() Intent {
	record := it.Intent
	record.Mark, record.History = it.mark(), slices.Clone(it.History)
	return record
}

func (it *intent) note(step Step) {
	if step.Time = it.stake.e.now; len(it.History) >= maxHistory {
		it.History = slices.Delete(it.History, 1, 2)
	}
	it.History = append(it.History, step)
	it.stake.e.touch(it)
}

// SetIntents turns the firing of intents on or off. Orders that they have left
// resting stay.
func (e *Engine) SetIntents(now market.Time, on bool) {
	e.begin(now)
	defer e.finish()
	if e.firing == on {
		return
	}
	e.firing = on
	for _, exits := range []bool{true, false} {
		for _, it := range e.intentLog {
			if it.Sell == exits && it.End == "" {
				e.wake(&it.task)
				e.wake(&it.stake.m.task)
			}
		}
	}
}

// exitsFirst is the order in which intents that are met together fire.
func exitsFirst(a, b *intent) int {
	switch {
	case a.Sell == b.Sell:
		return cmp.Compare(a.serial, b.serial)
	case a.Sell:
		return -1
	default:
		return 1
	}
}

func (e *Engine) newIntent(s *stake, record Intent) *intent {
	e.intentSerial++
	it := &intent{Intent: record, stake: s, serial: e.intentSerial}
	it.task.run, it.entry.Owner = it.tend, it
	it.stock = stock{stake: s, owner: it, ownerID: it.ID, source: ByIntent}
	e.intents[it.ID], e.intentLog = it, append(e.intentLog, it)
	s.watchIntent(it)
	if partner := e.intents[it.OCO]; partner != nil {
		it.partner, partner.partner = partner, it
	}
	if it.parent = e.intents[it.After]; it.parent != nil {
		it.parent.children = append(it.parent.children, it)
	}
	e.wake(&it.task)
	return it
}

// CancelIntent ends an intent at any stage, and cancels its order if it has one out.
func (e *Engine) CancelIntent(now market.Time, id market.ID) error {
	e.begin(now)
	defer e.finish()
	it := e.intents[id]
	if it == nil || it.End != "" || it.complete() {
		return invalid("intent %s has already ended", id.Short())
	}
	it.end(IntentCancelled, "cancelled on request")
	return nil
}

func (it *intent) overruled() { it.end(IntentCancelled, "its order was cancelled by hand") }

func (it *intent) end(status IntentStatus, reason string) {
	if it.End != "" {
		return
	}
	e := it.stake.e
	it.End, it.Reason = status, reason
	it.note(Step{Kind: StepEnded, Note: reason})
	kind := IntentEnded
	if status == IntentFailed || it.Sell && status == IntentCancelled && it.metSince != 0 && it.Filled == 0 {
		kind = IntentStuck
	}
	e.announce(Event{Kind: kind, Mode: it.Mode, Subject: it.ID}, it.stake.m, "intent %s has ended as %s: %s", it.ID.Short(), status, reason)
	for _, o := range it.orders {
		o.cancel(urgentCancels, "its intent ended")
	}
	e.wake(&it.task)
}

// retire lets go of an intent that has ended, once its orders can change no more.
func (it *intent) retire() {
	e := it.stake.e
	it.standDown()
	if len(it.orders) > 0 || e.intents[it.ID] == nil {
		return
	}
	delete(e.intents, it.ID)
	if len(e.intents) <= len(e.intentLog)/2 {
		e.intentLog = slices.DeleteFunc(e.intentLog, func(other *intent) bool { return e.intents[other.ID] == nil })
	}
	e.unschedule(&it.task)
	it.stake.dropIntent()
	it.tellKin()
}

// tellKin passes on what an intent's partner and children depend on.
func (it *intent) tellKin() {
	e := it.stake.e
	if p := it.partner; p != nil {
		if p.PartnerFilled != it.Filled {
			p.PartnerFilled = it.Filled
			e.touch(p)
		}
		e.wake(&p.task)
	}
	for _, child := range it.children {
		child.ParentFilled, child.ParentEnded = it.Filled, it.End != "" && len(it.orders) == 0
		e.touch(child)
		e.wake(&child.task)
	}
}
