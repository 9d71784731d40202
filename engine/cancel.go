package engine

import (
	"time"

	"github.com/sf-engine/sf/market"
)

// A failed cancel is tried again, ever more slowly but for ever: the order is at
// risk until it works.
const (
	firstCancelRetry = 250 * time.Millisecond
	maxCancelRetry   = 8 * time.Second
)

// cancel notes the wish to be rid of an order. The cancel itself waits for the
// outcome of the create, so that it cannot overtake it.
func (o *order) cancel(l lane, reason string) {
	if o.State >= Closing || o.CancelWanted && o.cancelLane <= l {
		return
	}
	if o.State.unsent() {
		o.end(reason)
		return
	}
	o.CancelWanted, o.cancelLane, o.Reason = true, l, reason
	o.stake.account.leaveLanes(&o.task)
	o.stake.e.touch(o)
	if o.State == Open {
		o.sendCancel()
	}
}

func (o *order) sendCancel() {
	e := o.stake.e
	if o.Mode == Live && !o.stake.account.connected {
		return // OnStream wakes it
	}
	if e.now < o.cancelAfter {
		e.wakeBy(&o.task, o.cancelAfter)
		return
	}
	if o.stake.account.spend(o.cancelLane, &o.task) {
		e.askGateway(Cancel, o)
		o.cancelSent, o.cancelAfter = e.now, e.now.Add(answerLimit)
		o.showInBook()
		e.wakeBy(&o.task, o.cancelAfter)
	}
}

func (o *order) cancelFailed(r *market.Report) {
	e := o.stake.e
	backoff := min(firstCancelRetry<<min(o.cancelTries, 8), maxCancelRetry)
	o.cancelTries++
	o.cancelSent, o.cancelAfter = 0, e.now.Add(max(backoff, r.Wait))
	if r.Refusal == market.RefusedBusy {
		o.stake.account.bucketFor(urgentCancels).empty(e.now)
	} else {
		o.stake.account.inquireBy(e.now)
	}
	// This is no news of the order: a statement that misses it must still count.
	o.showInBook()
	e.wake(&o.task)
}

// end closes an order that never left. Someone waits for a manual one, so its
// record stays.
func (o *order) end(reason string) {
	if o.Source != Manual {
		o.discard()
		return
	}
	o.stake.prepared = without(o.stake.prepared, o)
	if o.Mode == Live {
		o.stake.e.askGateway(Discard, o)
	}
	o.State, o.Refused, o.Reason = Done, true, reason
	o.changed()
}
