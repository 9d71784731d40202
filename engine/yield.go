package engine

import (
	"slices"
	"time"

	"github.com/sf-engine/sf/market"
)

// yieldTime is how long a quote or an intent stays away once its orders are gone, however long
// that took, so that the order for which it made way can be signed and sent.
const yieldTime = time.Second

// makeWay takes the stake's quote off the book for another order of ours. Both sides
// go: one can hold the contracts that an exit needs, and the other be in its way.
func (s *stake) makeWay() {
	q := s.quote
	if q == nil {
		return
	}
	// Two quotes that hedge in each other's markets would otherwise wake each other for ever.
	if s.e.now >= q.asideUntil {
		s.e.wake(&q.task)
	}
	q.asideUntil = market.Never
}

// clearWay cancels every standing order with which an exit would trade.
func (s *stake) clearWay(exit *market.Request) {
	for o := s.crossedBy(exit, (*order).standing); o != nil; o = s.crossedBy(exit, (*order).standing) {
		o.yielding = true
		o.cancel(urgentCancels, "it was in the way of an exit")
	}
}

func (q *quote) standsAside() bool {
	s := q.stake
	if q.asideUntil == market.Never && !slices.ContainsFunc(s.orders, func(o *order) bool { return o.owner == q }) {
		q.asideUntil = s.e.now.Add(yieldTime)
	}
	return s.e.now < q.asideUntil
}
