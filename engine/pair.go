package engine

import (
	"fmt"
	"slices"

	"github.com/sf-engine/sf/edge"
	"github.com/sf-engine/sf/market"
)

// Pair declares two markets to be the same question. If Inverse, YES on one is
// NO on the other.
type Pair struct {
	A       string `json:"a"`
	B       string `json:"b"`
	Inverse bool   `json:"inverse"`
}

type pair struct {
	gap  *edge.Gap
	legs [2]*marketState
	Pair
}

func (p *pair) other(m *marketState) *marketState {
	if m == p.legs[0] {
		return p.legs[1]
	}
	return p.legs[0]
}

// AddPair joins two known markets. A market is in at most one pair.
func (e *Engine) AddPair(now market.Time, declared Pair) error {
	e.begin(now)
	defer e.finish()
	return e.addPair(declared)
}

func (e *Engine) addPair(declared Pair) error {
	if declared.A == declared.B {
		return invalid("a market cannot be paired with itself")
	}
	p := &pair{Pair: declared}
	for leg, id := range []string{declared.A, declared.B} {
		m, err := e.known(id)
		if err != nil {
			return err
		}
		if m.pair != nil {
			return invalid("%s is already paired with %s; remove that pair first", m.terms.Name, m.pair.other(m).terms.Name)
		}
		p.legs[leg] = m
	}
	p.gap = edge.NewGap(p.legs[0].tracker, p.legs[1].tracker, p.Inverse)
	e.pairs = append(e.pairs, p)
	e.setPair(p.legs, p)
	return nil
}

// RemovePair parts a market from its pair.
func (e *Engine) RemovePair(now market.Time, marketID string) error {
	e.begin(now)
	defer e.finish()
	m := e.byID[marketID]
	if m == nil || m.pair == nil {
		return fmt.Errorf("pair with %s: %w", marketID, ErrNotFound)
	}
	p := m.pair
	for _, q := range e.quotes {
		if q.Settings.Hedge && q.stake.m.pair == p {
			return invalid("quote %s hedges on this pair; cancel it first", q.ID.Short())
		}
	}
	e.pairs = slices.DeleteFunc(e.pairs, func(other *pair) bool { return other == p })
	e.setPair(p.legs, nil)
	return nil
}

// Pairs lists the declared pairs.
func (e *Engine) Pairs() []Pair {
	pairs := []Pair{}
	for _, p := range e.pairs {
		pairs = append(pairs, p.Pair)
	}
	return pairs
}

func (e *Engine) setPair(legs [2]*marketState, p *pair) {
	for _, m := range legs {
		m.pair = p
		e.touch(m)
		e.wake(&m.task)
		for s := range m.eachStake {
			s.stir()
		}
	}
}
