package edge

import "github.com/sf-engine/sf/market"

// Score grades a book by its spread and depth.
type Score uint8

// The scores.
const (
	Low    Score = iota
	Medium       // spread at most 5 cents, and 100 contracts of depth on both sides
	High         // spread at most 2 cents, and 500
)

var scoreNames = []string{"low", "medium", "high"}

func (s Score) String() string { return scoreNames[s] }

// MarshalText writes the score's name.
func (s Score) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a score's name.
func (s *Score) UnmarshalText(text []byte) error { return market.ParseName(s, scoreNames, text) }

// Liquidity describes the top of a book. Nil means unknown.
type Liquidity struct {
	Bid      *market.Price `json:"bidPrice"`
	Ask      *market.Price `json:"askPrice"`
	Spread   *market.Price `json:"spread"`
	BidDepth market.Size   `json:"bidDepth"` // on the best three levels
	AskDepth market.Size   `json:"askDepth"`
	Score    Score         `json:"liquidityScore"`
	// RoundTripCost is what it costs a contract to buy the tracked size and
	// sell it again now, fees included.
	RoundTripCost *market.Cents `json:"roundTripCost"`
}

// score starts from High, and takes one off for each grade that is missed. A
// shortfall is negative, so its sign does that without a branch.
func (t *Tracker) score() Score {
	bids, asks := &t.sides[market.Bid], &t.sides[market.Ask]
	spread, depth := asks.best-bids.best, min(bids.depth, asks.depth)
	high := int64(2*market.Cent-spread) | int64(depth-500*market.Contract)
	medium := int64(5*market.Cent-spread) | int64(depth-100*market.Contract)
	return High + Score(high>>63+medium>>63)
}

// Liquidity is the book's liquidity now.
func (t *Tracker) Liquidity() Liquidity {
	bids, asks := &t.sides[market.Bid], &t.sides[market.Ask]
	fillable := bids.sweep.Size == t.size && asks.sweep.Size == t.size
	return Liquidity{
		Bid:           known(bids.best, bids.best != 0),
		Ask:           known(asks.best, asks.best != 0),
		Spread:        known(asks.best-bids.best, t.twoSided()),
		BidDepth:      bids.depth,
		AskDepth:      asks.depth,
		Score:         t.figures.score,
		RoundTripCost: known(t.figures.roundTrip, fillable && t.fees.Known && t.book.Live()),
	}
}

func (t *Tracker) twoSided() bool { return t.Best(market.Bid) != 0 && t.Best(market.Ask) != 0 }

func (t *Tracker) mid() market.Cents { return (t.Best(market.Bid) + t.Best(market.Ask)).Cents() / 2 }

func known[T ~int64](value T, ok bool) *T {
	if !ok {
		return nil
	}
	return &value
}
