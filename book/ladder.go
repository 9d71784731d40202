package book

import (
	"github.com/google/btree"

	"github.com/sf-engine/sf/market"
)

// treeDegree lets one node hold a whole side of nearly any book, so that levels
// come and go without a split.
const treeDegree = 128

// ladder is one side of a book. The B-tree owns the order of the levels, and
// their sizes sit in an array indexed by price: most ticks only resize a level,
// and so need no descent.
type ladder struct {
	sizes  []market.Size // at price / stride
	stride uint32        // the coarsest step that fits every price seen, so 5,000 books stay small
	// inverse is 2³¹/stride, rounded up: multiplying by it divides any price
	// exactly, in a quarter of the time.
	inverse uint32
	side    market.Side
	top     market.Price
	own     ownLevels
	prices  btree.BTreeG[rank] // held, not pointed to, which saves a cache miss
}

// rank is a price as a key that ascends from the best level. It is narrow so that
// a side of 60 levels fits in two cache lines.
type rank int16

func newLadder(side market.Side) ladder {
	l := ladder{side: side, prices: *btree.NewOrderedG[rank](treeDegree)}
	l.top = l.emptyTop()
	l.restride(uint32(market.Cent))
	return l
}

func (l *ladder) rank(p market.Price) rank { return rank(-int64(p) * l.side.Sign()) }

func (r rank) price() market.Price { return market.Abs(market.Price(r)) }

func (l *ladder) emptyTop() market.Price { return market.Price(l.side) * market.Payout }

func (l *ladder) size(p market.Price) market.Size {
	if i, indexed := l.index(p); indexed && p.Tradable() {
		return l.sizes[i]
	}
	return 0
}

// index is a tradable price's place in sizes, if the stride gives it one.
func (l *ladder) index(p market.Price) (uint64, bool) {
	i := uint64(p) * uint64(l.inverse) >> 31
	return i, i*uint64(l.stride) == uint64(p)
}

func (l *ladder) others(p market.Price) market.Size { return l.size(p) - l.own.shown(p) }

// slot is where the size at a tradable price is kept, if the stride gives it a place.
func (l *ladder) slot(p market.Price) *market.Size {
	if i, indexed := l.index(p); indexed {
		return &l.sizes[i]
	}
	return nil
}

// admit is slot for any tradable price.
func (l *ladder) admit(p market.Price) *market.Size {
	if l.slot(p) == nil {
		l.restride(uint32(p))
	}
	return l.slot(p)
}

// restride makes the index fine enough for multiples of step as well.
func (l *ladder) restride(step uint32) {
	for rest := l.stride; rest != 0; {
		step, rest = rest, step%rest
	}
	sizes := make([]market.Size, uint32(market.Payout)/step)
	for i, size := range l.sizes {
		sizes[uint32(i)*l.stride/step] = size
	}
	l.sizes, l.stride, l.inverse = sizes, step, (1<<31+step-1)/step
}

func (l *ladder) store(slot *market.Size, p market.Price, size market.Size) {
	if (*slot == 0) != (size == 0) {
		l.toggle(p, size != 0)
	}
	*slot = size
}

// toggle puts a level that has appeared into the tree, or takes one out.
func (l *ladder) toggle(p market.Price, present bool) {
	if present {
		l.prices.ReplaceOrInsert(l.rank(p))
		if l.side.Better(p, l.top) {
			l.top = p
		}
		return
	}
	l.prices.Delete(l.rank(p))
	if p == l.top {
		l.top = l.emptyTop()
		if best, ok := l.prices.Min(); ok {
			l.top = best.price()
		}
	}
}

// priceSet has one bit for each price.
type priceSet [market.Payout/64 + 1]uint64

func (s *priceSet) has(p market.Price) bool { return s[uint(p)/64]>>(uint(p)%64)&1 != 0 }
func (s *priceSet) add(p market.Price)      { s[uint(p)/64] |= 1 << (uint(p) % 64) }

func (l *ladder) replace(levels []market.Level) (changed bool, err error) {
	var listed priceSet
	count := 0
	for _, level := range levels {
		switch {
		case !level.Price.Tradable():
			return true, ErrPrice
		case level.Size < 0 || level.Size > market.MaxSize:
			return true, ErrSize
		case level.Size == 0:
			continue
		case !listed.has(level.Price):
			listed.add(level.Price)
			count++
		}
		if l.size(level.Price) != level.Size {
			l.resize(level.Price, level.Size)
			changed = true
		}
	}
	if count != l.prices.Len() {
		l.keepOnly(&listed)
		changed = true
	}
	return changed, nil
}

func (l *ladder) keepOnly(listed *priceSet) {
	for i, size := range l.sizes {
		if p := market.Price(uint32(i) * l.stride); size != 0 && !listed.has(p) {
			l.resize(p, 0)
		}
	}
}

func (l *ladder) resize(p market.Price, size market.Size) {
	slot := l.admit(p)
	l.own.follow(p, *slot, size)
	l.store(slot, p, size)
}

func (l *ladder) equal(levels []market.Level) bool {
	var listed priceSet
	count := 0
	for _, level := range levels {
		if l.size(level.Price) != level.Size {
			return false
		}
		if level.Size != 0 && !listed.has(level.Price) {
			listed.add(level.Price)
			count++
		}
	}
	return count == l.prices.Len()
}
