package engine

import (
	"time"

	"github.com/sf-engine/sf/market"
)

// lane is a class of request, in the order in which they get rate budget.
type lane uint8

const (
	urgentCancels lane = iota // of orders that are in danger
	exits
	entries // manual orders, intents and hedges
	routineCancels
	renewals
	quotes
	laneCount
)

func (l lane) cancels() bool { return l == urgentCancels || l == routineCancels }

// bucket mirrors a venue's token bucket. Tokens are kept in billionths, so that
// it refills exactly with each nanosecond.
type bucket struct {
	market.Bucket
	tokens int64
	filled market.Time
}

const tokenUnit = int64(time.Second)

// usable leaves a tenth of a venue's figure spare, because requests that leave
// evenly spaced do not arrive so.
func usable(n int64) int64 { return max(n*9/10, 1) }

func (b *bucket) configure(venue market.Bucket, now market.Time) {
	if b.Bucket != venue {
		*b = bucket{Bucket: venue, tokens: usable(venue.Burst) * tokenUnit, filled: now}
	}
}

// readyAt is when the bucket will hold n tokens.
func (b *bucket) readyAt(n int64, now market.Time) market.Time {
	if b.PerSecond == 0 {
		return now
	}
	rate, capacity := usable(b.PerSecond), usable(b.Burst)*tokenUnit
	b.tokens = min(b.tokens+int64(min(now.Sub(b.filled), time.Hour))*rate, capacity)
	b.filled = now
	short := min(n*tokenUnit, capacity) - b.tokens
	return now + market.Time(max(short+rate-1, 0)/rate)
}

func (b *bucket) empty(now market.Time) { b.tokens, b.filled = 0, now }

// budget shares an account's rate limits: by lane, and within a lane in turn. A
// task that must wait is run again when its turn comes, and decides afresh what
// it wants, so a change that has been superseded is never sent.
type budget struct {
	orders, cancels bucket
	lanes           [laneCount][]*task
	granted         *task // whose turn it is
	refill          task
	heldUntil       market.Time // the venue has asked for no new orders
	heldFor         string
	release         task
}

func (a *account) bucketFor(l lane) *bucket {
	if l.cancels() && a.cancels.PerSecond != 0 {
		return &a.cancels
	}
	return &a.orders
}

func (a *account) cost(l lane) int64 {
	if l.cancels() {
		return a.Terms.CancelCost
	}
	return a.Terms.OrderCost
}

// turnAt is when a lane can next be served. Quotes never empty the bucket: a
// third is left for the cancel or the stop that cannot wait.
func (a *account) turnAt(l lane) market.Time {
	b, need := a.bucketFor(l), a.cost(l)
	if l >= renewals {
		need += b.Burst / 3
	}
	at := b.readyAt(need, a.e.now)
	if !l.cancels() {
		at = max(at, a.heldUntil)
	}
	return at
}

// spend takes the budget for one request, or queues t for its turn.
func (a *account) spend(l lane, t *task) bool {
	if at := a.turnAt(l); at > a.e.now || a.granted != t && a.contested(l) {
		if !t.queued {
			t.queued = true
			a.lanes[l] = append(a.lanes[l], t)
		}
		a.e.wakeBy(&a.refill, at)
		return false
	}
	a.granted = nil
	a.bucketFor(l).tokens -= a.cost(l) * tokenUnit
	return true
}

// contested reports whether anything with a better claim waits for l's bucket.
func (a *account) contested(l lane) bool {
	for other := range l + 1 {
		held := !other.cancels() && a.e.now < a.heldUntil
		if len(a.lanes[other]) > 0 && a.bucketFor(other) == a.bucketFor(l) && !held {
			return true
		}
	}
	return false
}

func (a *account) leaveLanes(t *task) {
	if t.queued {
		t.queued = false
		for l := range a.lanes {
			a.lanes[l] = without(a.lanes[l], t)
		}
	}
}

func (a *account) serveLanes() {
	for l := range laneCount {
		for turns := len(a.lanes[l]); len(a.lanes[l]) > 0; turns-- {
			if at := a.turnAt(l); at > a.e.now || turns == 0 {
				a.e.wakeBy(&a.refill, at)
				break
			}
			t := a.lanes[l][0]
			a.lanes[l], t.queued, a.granted = a.lanes[l][1:], false, t
			t.run()
			a.granted = nil
		}
	}
}

// whyWaiting is the reason to give for an order that spend has queued.
func (a *account) whyWaiting() string { return a.whyHeld("it is waiting for rate budget") }

// whyHeld is the venue's reason if it has asked us to wait.
func (a *account) whyHeld(otherwise string) string {
	if a.e.now < a.heldUntil {
		return a.heldFor
	}
	return otherwise
}

// holdOrders obeys a venue that has asked us to wait. Cancels still go.
func (a *account) holdOrders(wait time.Duration, reason string) {
	a.heldUntil, a.heldFor = max(a.heldUntil, a.e.now.Add(wait)), reason
	a.e.unschedule(&a.release)
	a.e.wakeBy(&a.release, a.heldUntil)
}
