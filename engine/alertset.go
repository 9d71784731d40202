package engine

import (
	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/market"
)

// alertSet is the alerts that watch one book. A market that has none has no set.
//
// Each gauge has a trigger index of its own, for bids, so that "better" is "higher".
type alertSet struct {
	index  [gauges]*intents.Index[*alert]
	counts [gauges]int
	met    []*alert // scratch
}

// checkAlerts is the alerts' part of a tick, in a market that has some.
func (e *Engine) checkAlerts(m *marketState) {
	s := m.alerts
	s.met = s.met[:0]
	for g := range gauges {
		if s.counts[g] == 0 {
			continue
		}
		if value, known := e.readGauge(m, g); known {
			s.met = s.index[g].Advance(market.Price(value), s.met)
		}
	}
	for _, a := range s.met {
		e.wake(&a.task)
	}
}

// await has the alert woken by whatever would next change its status.
func (a *alert) await() {
	if !a.watching() {
		a.leave()
		return
	}
	a.join()
	index, threshold := a.m.alerts.index[a.Condition.gauge()], market.Price(a.Condition.threshold())
	switch armed, above := a.Status == AlertArmed, alertRules[a.Condition.Type].above; {
	case armed && a.e.now < a.cooledAt():
		index.Remove(&a.entry)
		a.e.wakeBy(&a.task, a.cooledAt())
	case armed && above:
		index.AwaitBetter(&a.entry, threshold)
	case armed:
		index.AwaitWorse(&a.entry, threshold)
	case above:
		index.AwaitWorse(&a.entry, threshold-1)
	default:
		index.AwaitBetter(&a.entry, threshold+1)
	}
}

func (a *alert) join() {
	if a.joined {
		return
	}
	if a.m.alerts == nil {
		a.m.alerts = &alertSet{}
		for g := range gauges {
			a.m.alerts.index[g] = intents.NewIndex[*alert](market.Bid)
		}
	}
	a.count(1)
}

func (a *alert) leave() {
	if !a.joined {
		return
	}
	a.m.alerts.index[a.Condition.gauge()].Remove(&a.entry)
	if a.count(-1); a.m.alerts.counts == [gauges]int{} {
		a.m.alerts = nil
	}
}

func (a *alert) count(change int) {
	g := a.Condition.gauge()
	a.joined = change > 0
	a.m.alerts.counts[g] += change
	if g.readsDepth() {
		a.m.depthReaders += change
	}
	a.e.wake(&a.m.task)
}
