package market

import "fmt"

// Band is a run of valid prices: From, From+Step, and so on up to To.
type Band struct {
	From Price `json:"from"`
	To   Price `json:"to"`
	Step Price `json:"step"`
}

// Grid is the prices at which a market takes orders. An empty grid is unknown
// and holds no price.
type Grid []Band

// UniformGrid has one step from end to end.
func UniformGrid(step Price) Grid { return Grid{{From: 0, To: Payout, Step: step}} }

// Floor is the highest valid price at or below p.
func (g Grid) Floor(p Price) (Price, bool) {
	var best Price
	for _, b := range g {
		if top := min(p, b.To, Payout-1); b.Step > 0 && top >= b.From {
			best = max(best, top-(top-b.From)%b.Step)
		}
	}
	return best, best.Tradable()
}

// Ceil is the lowest valid price at or above p.
func (g Grid) Ceil(p Price) (Price, bool) {
	best := Payout
	for _, b := range g {
		if b.Step <= 0 {
			continue
		}
		next := max(p, b.From, 1) + b.Step - 1
		if next -= (next - b.From) % b.Step; next <= b.To {
			best = min(best, next)
		}
	}
	return best, best.Tradable()
}

// Passive is the most aggressive valid price on side that is no more
// aggressive than p.
func (g Grid) Passive(side Side, p Price) (Price, bool) {
	if side == Bid {
		return g.Floor(p)
	}
	return g.Ceil(p)
}

// Behind is the next valid price that is less aggressive than p on side.
func (g Grid) Behind(side Side, p Price) (Price, bool) { return g.Passive(side, side.Ahead(p, -1)) }

// Has reports whether p is a valid price.
func (g Grid) Has(p Price) bool {
	floor, ok := g.Floor(p)
	return ok && floor == p
}

// Check returns nil if the YES price p is valid, and otherwise an error that
// names its valid neighbours in the given outcome's terms.
func (g Grid) Check(p Price, terms Outcome) error {
	if g.Has(p) {
		return nil
	}
	below, hasBelow := g.Floor(p)
	above, hasAbove := g.Ceil(p)
	p, below, above = terms.Price(p), terms.Price(below), terms.Price(above)
	switch {
	case hasBelow && hasAbove:
		return fmt.Errorf("%sc is not on this market's price grid; use %sc or %sc", p, min(below, above), max(below, above))
	case hasBelow:
		above = below
	case !hasAbove:
		return fmt.Errorf("%sc cannot be checked: this market's price grid is unknown", p)
	}
	return fmt.Errorf("%sc is not on this market's price grid; the nearest valid price is %sc", p, above)
}
