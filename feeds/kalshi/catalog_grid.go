package kalshi

import (
	"errors"
	"fmt"

	"github.com/sf-engine/sf/market"
)

// PriceRange is one entry of a market's price_ranges, in dollars.
type PriceRange struct {
	Start string `json:"start"`
	End   string `json:"end"`
	Step  string `json:"step"`
}

// ParseGrid reads a market's price_ranges. No ranges give the unknown grid.
func ParseGrid(ranges []PriceRange) (market.Grid, error) {
	var grid market.Grid
	for _, r := range ranges {
		from, badStart := market.ParseDollars(r.Start)
		to, badEnd := market.ParseDollars(r.End)
		step, badStep := market.ParseDollars(r.Step)
		if errors.Join(badStart, badEnd, badStep) != nil || from < 0 || from > to || to > market.Payout || !step.Tradable() {
			return nil, fmt.Errorf("%.20q to %.20q in steps of %.20q is not a range of prices", r.Start, r.End, r.Step)
		}
		grid = append(grid, market.Band{From: from, To: to, Step: step})
	}
	return grid, nil
}
