package thesis

import (
	"cmp"
	"slices"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/market"
)

// TrackRecord is how the markets have moved since they were linked. One that has
// neither a mid nor a settlement is left out.
type TrackRecord struct {
	// HitRate is the share of those that moved which moved toward the thesis.
	HitRate     *market.Rate  `json:"hitRate"`
	Tracked     int           `json:"edgesTracked"`
	MovedToward int           `json:"movedToward"`
	MovedAway   int           `json:"movedAway"`
	Average     *market.Cents `json:"avgMovement"`
	Best        *Movement     `json:"bestEdge"`
	Worst       *Movement     `json:"worstEdge"`
	Settled     int           `json:"edgesSettled"`
	// Realised is what one contract in each settled market made, bought at the mid
	// when it was linked, before fees.
	Realised market.Cents `json:"realisedReturn"`
}

// Movement is how far a market has gone toward the thesis.
type Movement struct {
	MarketID string       `json:"marketId"`
	Cents    market.Cents `json:"movement"`
}

func (t *Thesis) trackRecord(e *engine.Engine) (r TrackRecord) {
	var movements []Movement
	var total market.Cents
	for _, l := range t.Links {
		price, settlement := Mid(e, l.MarketID), e.Market(l.MarketID).Settlement
		if settlement != nil {
			price = new(settlement.Cents())
		}
		if price == nil {
			continue
		}
		moved := toward(l.Anchor.Price, l.Anchor.Mid, *price)
		movements, total = append(movements, Movement{l.MarketID, moved}), total+moved
		if moved > 0 {
			r.MovedToward++
		} else if moved < 0 {
			r.MovedAway++
		}
		if settlement != nil {
			r.Settled, r.Realised = r.Settled+1, r.Realised+moved
		}
	}
	if r.Tracked = len(movements); r.Tracked > 0 {
		slices.SortStableFunc(movements, func(a, b Movement) int { return cmp.Compare(b.Cents, a.Cents) })
		r.Average, r.Best, r.Worst = new(total/market.Cents(r.Tracked)), &movements[0], &movements[r.Tracked-1]
	}
	if moved := r.MovedToward + r.MovedAway; moved > 0 {
		r.HitRate = new(market.Whole * market.Rate(r.MovedToward) / market.Rate(moved))
	}
	return r
}
