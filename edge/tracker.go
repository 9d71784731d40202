package edge

import (
	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/market"
)

// DefaultSize is the size for which net edge and round-trip cost are given
// unless another is asked for.
const DefaultSize = 100 * market.Contract

// depthLevels is how many of the best levels count as depth.
const depthLevels = 3

// Tracker keeps one book's liquidity, and its edge against a fair price, current.
// It remembers how deep each figure read, so that most changes cost a few
// comparisons and an addition.
type Tracker struct {
	sides   [2]sideSummary
	figures figures
	book    *book.Book
	fees    *market.Fees
	size    market.Size
	fair    market.Price
	hasFair bool
}

// sideSummary is what has been read from one side. Each end is the worst price
// that still affects its figure.
type sideSummary struct {
	depthEnd, sweepEnd, gainEnd market.Price

	depth   market.Size
	gainful market.Size // on the levels with an edge after their fee
	best    market.Price
	sweep   Sweep
}

// figures is what follows from both summaries.
type figures struct {
	score     Score
	direction market.Outcome
	net       market.Cents
	roundTrip market.Cents
}

// NewTracker follows b, for trades of the given size. Call Update for each
// change to b, Recompute after anything larger, and Reprice when fees change.
func NewTracker(b *book.Book, fees *market.Fees, size market.Size) *Tracker {
	t := &Tracker{book: b, fees: fees, size: size}
	t.Reprice()
	return t
}

// SetFair sets the YES price against which edge is measured.
func (t *Tracker) SetFair(fair market.Price) {
	t.fair, t.hasFair = fair, true
	t.Reprice()
}

// ClearFair leaves the tracker with liquidity only.
func (t *Tracker) ClearFair() {
	t.hasFair = false
	t.Reprice()
}

// Reprice starts again from the fee schedule and the fair price.
func (t *Tracker) Reprice() {
	for _, side := range market.Sides {
		outcome := side.Opposite().Buys()
		t.sides[side].gainEnd = outcome.Price(0)
		if t.hasFair && t.fees.Known {
			t.sides[side].gainEnd = WorstPrice(t.fees, outcome, outcome.Price(t.fair).Cents())
		}
	}
	t.Recompute()
}

// Recompute reads the book afresh.
func (t *Tracker) Recompute() {
	for _, side := range market.Sides {
		t.readDepth(side)
		t.readSweep(side)
		t.readGainful(side)
	}
	t.derive()
}

// Update takes in one change, and reports whether it moved a best price.
func (t *Tracker) Update(c book.Change) (moved bool) {
	s := &t.sides[c.Side&1]
	delta, best := c.New-c.Old, s.best
	if delta == 0 {
		return false
	}
	s.gainful += delta & within(c, s.gainEnd)
	s.depth += delta & within(c, s.depthEnd)
	s.sweep.Spare += delta & within(c, s.sweepEnd)
	if (c.Old == 0 || c.New == 0) && within(c, s.depthEnd) != 0 {
		t.readDepth(c.Side)
	}
	if s.sweep.Spare < 0 || c.Side.Better(c.Price, s.sweepEnd) {
		t.readSweep(c.Side)
		t.derive()
		return s.best != best
	}
	t.figures.score = t.score()
	return false
}

// within has every bit set if a change is at end or better, and otherwise none. Which
// it is cannot be predicted, and a branch that guesses wrong costs more than the update.
func within(c book.Change, end market.Price) market.Size {
	return ^market.Size(int64(c.Price-end) * c.Side.Sign() >> 63)
}

// everything is the end of a figure that any price on the side would affect.
func everything(side market.Side) market.Price { return market.Price(side) * market.Payout }

func (t *Tracker) readDepth(side market.Side) {
	s := &t.sides[side]
	s.best, s.depth, s.depthEnd = 0, 0, everything(side)
	count := 0
	for level := range t.book.Walk(side) {
		if count == 0 {
			s.best = level.Price
		}
		s.depth += level.Size
		if count++; count == depthLevels {
			s.depthEnd = level.Price
			break
		}
	}
}

func (t *Tracker) readSweep(side market.Side) {
	s := &t.sides[side]
	s.sweep = Buy(t.book, t.fees, side.Opposite().Buys(), t.size)
	s.sweepEnd = everything(side)
	if s.sweep.Size == t.size {
		s.sweepEnd = s.sweep.Last
	}
}

func (t *Tracker) readGainful(side market.Side) {
	s := &t.sides[side]
	s.gainful = 0
	for level := range t.book.Walk(side) {
		if side.Better(s.gainEnd, level.Price) {
			break
		}
		s.gainful += level.Size
	}
}

func (t *Tracker) derive() {
	bids, asks := &t.sides[market.Bid], &t.sides[market.Ask]
	f := figures{score: t.score()}
	if bids.sweep.Size == t.size && asks.sweep.Size == t.size {
		// Buying YES and then NO is a round trip that returns the payout.
		f.roundTrip = -bids.sweep.with(asks.sweep).Gain(market.Payout)
	}
	if asks.best == 0 || bids.best != 0 && 2*t.fair < bids.best+asks.best {
		f.direction = market.No
	}
	if t.hasFair {
		f.net = t.taken(f.direction).sweep.Gain(f.direction.Price(t.fair))
	}
	t.figures = f
}

// taken is the side of the book that buying an outcome takes from.
func (t *Tracker) taken(outcome market.Outcome) *sideSummary {
	return &t.sides[outcome.BuySide().Opposite()]
}

// Best is the other traders' best price on a side, or zero if there is none.
func (t *Tracker) Best(side market.Side) market.Price { return t.sides[side].best }
