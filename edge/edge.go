package edge

import "github.com/sf-engine/sf/market"

// Edge is what a book offers against a fair price. Prices are YES prices
// whatever the direction, and nil means unknown.
type Edge struct {
	// Direction is YES if the fair price is at or above the mid. In a one-sided
	// book it is whichever can be bought.
	Direction market.Outcome `json:"direction"`
	Mid       *market.Cents  `json:"marketPrice"`
	Fair      market.Cents   `json:"thesisPrice"`
	// Edge is the distance between the two.
	Edge *market.Cents `json:"edge"`
	// Executable is the distance from the fair price to the price one would pay.
	Executable market.Cents `json:"executableEdge"`
	// Size is the part of the tracked size that the book can fill, and Net the
	// edge per contract on it, after each level's taker fee.
	Size market.Size   `json:"size"`
	Net  *market.Cents `json:"netEdge"`
	// MaxSize is on all the levels that have an edge after their fee.
	MaxSize   *market.Size `json:"maxSize"`
	Liquidity Liquidity    `json:"orderbook"`
}

// Edge is the edge now. There is none without a fair price and a live book with
// an order in it.
func (t *Tracker) Edge() (Edge, bool) {
	direction := t.figures.direction
	taken := t.taken(direction)
	if !t.hasFair || !t.book.Live() || taken.best == 0 {
		return Edge{}, false
	}
	return Edge{
		Direction:  direction,
		Mid:        known(t.mid(), t.twoSided()),
		Fair:       t.fair.Cents(),
		Edge:       known(market.Abs(t.fair.Cents()-t.mid()), t.twoSided()),
		Executable: (direction.Price(t.fair) - direction.Price(taken.best)).Cents(),
		Size:       taken.sweep.Size,
		Net:        known(t.figures.net, t.fees.Known),
		MaxSize:    known(taken.gainful, t.fees.Known),
		Liquidity:  t.Liquidity(),
	}, true
}
