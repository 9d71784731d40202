package engine

import (
	"cmp"
	"time"

	"github.com/sf-engine/sf/market"
)

func (it *intent) orderFilled(o *order, f *Fill) {
	step := Step{Kind: StepFill, Price: f.Outcome().Price(f.Price), Size: f.Size, Order: o.ID}
	sign := int64(1)
	if f.Status == market.Failed {
		step.Kind, sign = StepReversed, -1
	}
	it.Filled += market.Size(sign) * f.Size
	it.Paid += market.Cash(sign) * f.Value
	it.Fees += market.Cash(sign) * f.Fee
	it.note(step)
	it.tellKin()
	if entry := it.parent; entry != nil && it.Sell && it.IsStop() && !entry.Sell && !entry.complete() {
		// It would only buy more for the stop to sell at a loss.
		entry.end(IntentCancelled, "its stop has fired")
	}
}

// Retries of an order that got nothing are spaced ever wider, and end. An exit is
// given longer: failing leaves a position unprotected.
const (
	firstIntentRetry = 100 * time.Millisecond
	maxIntentRetry   = 30 * time.Second
	maxEntryAttempts = 10
	maxExitAttempts  = 25
)

func (it *intent) orderChanged(o *order) {
	e := it.stake.e
	e.wake(&it.task)
	if it.partner != nil {
		e.wake(&it.partner.task)
	}
	if o.State.unsent() && !o.Refused {
		return
	}
	if it.orders = without(it.orders, o); !o.Final() && !o.State.unsent() {
		// One that had been given up may have come back, so its intent must too.
		it.orders, e.intents[it.ID] = append(it.orders, o), it
	}
	if o.yielding && o.Booked() {
		o.yielding, it.retryAt = false, max(it.retryAt, e.now.Add(yieldTime))
	}
	if !o.judged && (o.Final() || o.Refused) {
		o.judged = true
		it.judge(o)
	}
}

// judge counts an order that has ended toward the bound on retries.
func (it *intent) judge(o *order) {
	switch {
	case o.Filled > 0:
		it.Fruitless = 0
		return
	case it.End != "", o.State.unsent() && !o.urgent: // one signed ahead was no attempt
		return
	case o.Refused || o.Presumed || o.Reversed > 0 || o.TimeInForce == market.GTC:
		it.tried = market.Level{} // the book was not the cause, so it need not change
	}
	it.note(Step{Kind: StepMissed, Order: o.ID, Note: o.Reason})
	if o.TimeInForce == market.GTC && o.CancelWanted || o.Recovered {
		return // our own doing, or an order that was only ever prepared
	}
	it.retryAt = it.stake.e.now.Add(min(firstIntentRetry<<min(it.Fruitless, 16), maxIntentRetry))
	if it.Sell && o.Refused && !o.Presumed && o.refusal == market.RefusedBusy {
		return // an exit outlasts any pause of the venue, which says how long to wait each time
	}
	it.Fruitless++
	if it.Fruitless >= maxExitAttempts || it.Fruitless >= maxEntryAttempts && !it.Sell {
		it.end(IntentFailed, "too many orders in a row got nothing; the last: "+cmp.Or(o.Reason, "it missed"))
	}
}

// OnWritten tells the core how long after its tick an order was written, for the
// history of the intent that sent it.
func (e *Engine) OnWritten(id market.ID, afterTick time.Duration) {
	o := e.orders.byID[id]
	if o == nil || e.intents[o.Owner] == nil {
		return
	}
	it := e.intents[o.Owner]
	for i := range it.History {
		if step := &it.History[i]; step.Kind == StepOrder && step.Order == id {
			step.TickToOrder += afterTick
			e.touchLightly(it)
		}
	}
}
