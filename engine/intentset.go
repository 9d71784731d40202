package engine

import (
	"slices"
	"time"

	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/market"
)

// intentSet is a stake's intents, by what each waits for.
type intentSet struct {
	index   [2]intents.Index[*intent] // by the side that is watched
	wasLive bool
	empty   [2]bool
	readers []*intent // wait for any change to the book
	parked  []*intent // wait for a change to the stake
	met     []*intent // scratch

	all    []*intent // those that have been let go of are weeded out now and then
	count  int
	ahead  []*intent // signed ahead for being near their triggers
	review task
}

func (s *stake) watchIntent(it *intent) {
	if s.intents == nil {
		s.intents = &s.heldIntents
		s.intents.review.run = s.signAhead
		for _, side := range market.Sides {
			s.intents.index[side] = *intents.NewIndex[*intent](side)
		}
	}
	s.intents.all = append(s.intents.all, it)
	s.intents.count++
}

func (s *stake) dropIntent() {
	w := s.intents
	if w.count = max(w.count-1, 0); w.count <= len(w.all)/2 {
		w.all = slices.DeleteFunc(w.all, func(it *intent) bool { return it.End != "" })
		w.count = len(w.all)
	}
	s.e.wakeNext(&s.m.task)
}

func (s *stake) park(it *intent) {
	if !it.parked {
		it.parked, s.intents.parked = true, append(s.intents.parked, it)
	}
}

func (s *stake) read(it *intent) {
	if it.reading {
		return
	}
	if len(s.intents.readers) == 0 {
		s.m.depthReaders++
	}
	it.reading, s.intents.readers = true, append(s.intents.readers, it)
}

// checkTriggers is the intents' part of a tick.
func (s *stake) checkTriggers() {
	w := s.intents
	met := w.met[:0]
	if s.m.live {
		for side := range w.index {
			index := &w.index[side]
			best := s.m.tracker.Best(market.Side(side))
			if best != 0 {
				met = index.Advance(best, met)
			} else if !w.empty[side] {
				met = index.Advance(market.Outcome(side).Price(0), met) // so that the stops can say so
			}
			w.empty[side] = best == 0
		}
	}
	if len(w.readers) > 0 {
		for _, it := range w.readers {
			it.reading = false
		}
		met, w.readers = append(met, w.readers...), w.readers[:0]
		s.m.depthReaders--
	}
	s.wakeInOrder(met)
	if w.met = met; w.wasLive != s.m.live {
		w.wasLive = s.m.live
		s.wakeParked()
	}
	s.reviewIntents()
}

func (s *stake) wakeInOrder(met []*intent) {
	if len(met) > 1 {
		slices.SortFunc(met, exitsFirst)
	}
	for _, it := range met {
		s.e.wake(&it.task)
	}
}

func (s *stake) wakeParked() {
	w := s.intents
	for _, it := range w.parked {
		it.parked = false
	}
	s.wakeInOrder(w.parked)
	w.parked = w.parked[:0]
}

// wakeIntents has those that chosen accepts look again, wherever they wait.
func (s *stake) wakeIntents(chosen func(*intent) bool) {
	if s.intents == nil {
		return
	}
	s.wakeInOrder(slices.DeleteFunc(slices.Clone(s.intents.all), func(it *intent) bool { return it.End != "" || !chosen(it) }))
}

func leansOnFair(it *intent) bool { return it.Trigger.Kind == intents.Edge }

// Signing ahead is spent on the intents nearest their triggers: in each market the
// first few of each kind, as far out as a reach that shrinks while too many are
// signed in all.
const (
	aheadPerKind = 8
	aheadTarget  = 256
	reviewDelay  = 20 * time.Millisecond
	reviewPeriod = 5 * time.Second
	// markCost spaces the storing of trailing marks by how many there may be.
	markCost = 50 * time.Microsecond
)

// reviewIntents has signAhead run soon, if it can have anything to do.
func (s *stake) reviewIntents() {
	w := s.intents
	switch {
	case w.index[market.Bid].MarksMoved || w.index[market.Ask].MarksMoved:
		s.e.wakeIn(&w.review, time.Duration(w.count)*markCost)
	case s.Mode == Live && s.e.firing && w.count > 0 && s.account.synced:
		s.e.wakeIn(&w.review, min(time.Duration(len(s.e.intents))*time.Microsecond, reviewDelay))
	}
}

func (s *stake) signAhead() {
	e, w := s.e, s.intents
	s.storeMarks()
	if s.Mode == Paper {
		return
	}
	var near []*intent
	for side := range w.index {
		index := &w.index[side]
		best := s.m.tracker.Best(market.Side(side))
		if best == 0 {
			best = market.Payout / 2
		}
		near = index.Nearest(best, e.reach, aheadPerKind, near)
	}
	for _, it := range w.ahead {
		if it.ahead = slices.Contains(near, it); !it.ahead {
			it.restock()
		}
	}
	e.signedAhead -= len(w.ahead)
	w.ahead = near[:min(len(near), max(2*aheadTarget-e.signedAhead, 0))]
	e.signedAhead += len(w.ahead)
	for _, it := range w.ahead {
		it.ahead = true
		it.restock()
	}
	e.adjustReach()
	if e.firing && w.count > 0 {
		e.wakeIn(&w.review, reviewPeriod)
	}
}

func (e *Engine) adjustReach() {
	if e.now.Sub(e.reachSet) < reviewPeriod {
		return
	}
	if e.signedAhead > aheadTarget {
		e.reach, e.reachSet = e.reach/2, e.now
	} else if e.signedAhead < aheadTarget/2 && e.reach < market.Payout {
		e.reach, e.reachSet = 2*e.reach+1, e.now
	}
}

func (s *stake) storeMarks() {
	bids, asks := &s.intents.index[market.Bid], &s.intents.index[market.Ask]
	if !bids.MarksMoved && !asks.MarksMoved {
		return
	}
	bids.MarksMoved, asks.MarksMoved = false, false
	for _, it := range s.intents.all {
		if mark := it.mark(); mark != it.Mark {
			it.Mark = mark
			s.e.touch(it)
		}
	}
}
