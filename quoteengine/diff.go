package quoteengine

import (
	"slices"

	"github.com/sf-engine/sf/market"
)

// Verdict is what should become of a resting order.
type Verdict uint8

// The verdicts.
const (
	// Keep leaves it in its place in the queue.
	Keep Verdict = iota
	// Replace marks one that is only too far away. It is harmless, and can stay
	// until there is rate budget for its successor.
	Replace
	// Pull marks one that is endangered: too aggressive, too large or unwanted.
	Pull
)

// NoLayer in Resting.Layer makes an order stay only if its very price is wanted.
const NoLayer = -1

// Resting is one of our orders that is not already being cancelled.
type Resting struct {
	market.Level // its price, and what is left of it
	// Layer and Aim are those of the rung for which it was placed.
	Layer int
	Aim   market.Cents

	Verdict Verdict // set by Diff
}

// Missing has, by Side, a flag for each rung that needs a new order.
type Missing [2][MaxLayers]bool

// Diff gives each resting order its verdict, and returns the rungs that none of
// them serves. An order that moves to another rung has its Layer and Aim updated.
func (l *Ladder) Diff(s *Settings, m *market.Market, resting [2][]*Resting) Missing {
	var missing Missing
	for _, side := range market.Sides {
		l.Sides[side].match(side, s.Threshold, m.Grid, resting[side], &missing[side])
	}
	for _, side := range market.Sides {
		l.clearOpposite(side, m, resting[side.Opposite()], &missing)
	}
	return missing
}

func (l *Side) match(side market.Side, threshold market.Price, grid market.Grid, resting []*Resting, missing *[MaxLayers]bool) {
	rungs := l.Rungs()
	if l.remnant.Size > 0 {
		rungs = append(rungs, l.remnant)
		defer func() { missing[l.count] = false }()
	}
	for layer := range rungs {
		missing[layer] = true
	}
	serves := func(r *Resting, layer int) bool {
		return missing[layer] && r.Size <= rungs[layer].Size && !side.Better(r.Price, rungs[layer].Limit)
	}
	for _, r := range resting {
		r.Verdict = Pull
		if r.Layer == NoLayer || r.Layer >= len(rungs) || !serves(r, r.Layer) || !grid.Has(r.Price) {
			continue
		}
		if rung := rungs[r.Layer]; r.Price == rung.Price || market.Abs(rung.Aim-r.Aim) < threshold.Cents() {
			r.Verdict, missing[r.Layer] = Keep, false
		}
	}
	// An order at the very price of a missing rung takes it, even if the threshold had
	// kept it for another, which is then missing in turn: no two layers share a price.
	for layer := 0; layer < len(rungs); layer++ {
		rung := rungs[layer]
		i := slices.IndexFunc(resting, func(r *Resting) bool { return r.Price == rung.Price && serves(r, layer) })
		if i < 0 {
			continue
		}
		r, next := resting[i], layer
		if r.Verdict == Keep {
			missing[r.Layer], next = true, min(layer, r.Layer-1)
		}
		r.Verdict, r.Layer, r.Aim, missing[layer] = Keep, layer, rung.Aim, false
		layer = next
	}
	// Each rung still missing can leave one order behind it standing in.
	for layer, rung := range rungs {
		for _, r := range resting {
			if r.Verdict == Pull && layer < l.count && side.Better(rung.Price, r.Price) && serves(r, layer) {
				r.Verdict = Replace
				break
			}
		}
	}
}

// clearOpposite pulls the orders that the threshold has left too near a rung that
// is about to be placed on side: the two must be at least both maker fees apart.
func (l *Ladder) clearOpposite(side market.Side, m *market.Market, opposite []*Resting, missing *Missing) {
	for layer, rung := range l.Sides[side].Rungs() {
		if !missing[side][layer] {
			continue
		}
		for _, r := range opposite {
			apart := (r.Price - rung.Price).Cents() * market.Cents(side.Sign())
			fees := m.Fees.PerContract(m.Fees.Maker, r.Price) + m.Fees.PerContract(m.Fees.Maker, rung.Price)
			if r.Verdict == Keep && apart < max(fees, 1) && r.Price != l.Sides[side.Opposite()].rungs[r.Layer].Price {
				r.Verdict, missing[side.Opposite()][r.Layer] = Pull, r.Layer < l.Sides[side.Opposite()].count
			}
		}
		return
	}
}
