package benchmark

import (
	"math/rand/v2"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/market"
)

// flow is one market's random order flow. As in recorded traffic, it is mostly
// near the top of the book, and about 2% of its changes move a best price.
type flow struct {
	market.Market
	random *rand.Rand
	book   *book.Book
}

// flowDepth is how many ticks a side reaches, which gives a book about 100 levels.
const flowDepth = 60

func newEmptyFlow(m market.Market, random *rand.Rand) *flow {
	return &flow{Market: m, random: random, book: book.New()}
}

func newFlow(m market.Market, random *rand.Rand) *flow {
	f := newEmptyFlow(m, random)
	mid := market.Price(12+random.IntN(77)) * market.Cent
	for _, side := range market.Sides {
		for p, n := mid, 0; n < flowDepth; n++ {
			var ok bool
			if p, ok = m.Grid.Behind(side, p); !ok {
				break
			}
			if random.IntN(20) > 0 {
				f.set(side, p, f.size())
			}
		}
	}
	return f
}

// size is from a few contracts to a few thousand, and sometimes fractional.
func (f *flow) size() market.Size {
	size := market.Size(1+f.random.IntN(10<<f.random.IntN(10))) * market.Contract
	if f.random.IntN(3) == 0 {
		size += market.Size(f.random.IntN(100)) * market.Contract / 100
	}
	return size
}

func (f *flow) set(side market.Side, p market.Price, size market.Size) book.Change {
	change, _ := f.book.Set(side, p, size) // p is on the grid
	return change
}

// step makes one trader's changes, and reports whether they were a sweep.
func (f *flow) step(changed func(book.Change)) (swept bool) {
	side := market.Side(f.random.IntN(2))
	inside, _ := f.Grid.Behind(side.Opposite(), f.book.Top(side))
	switch chance := f.random.IntN(1000); {
	case chance < 5:
		levels := f.book.Levels(side, 2+f.random.IntN(3))
		for _, level := range levels[:len(levels)-1] {
			changed(f.set(side, level.Price, 0))
		}
		return true
	case chance < 50 && side.Better(f.book.Top(side.Opposite()), inside):
		changed(f.set(side, inside, f.size()))
	default:
		changed(f.amend(side))
	}
	return false
}

// amend adds, resizes or removes a level, and leaves the best price as it is.
func (f *flow) amend(side market.Side) book.Change {
	ticks := int(f.random.ExpFloat64() * 3)
	if f.random.IntN(6) == 0 {
		ticks = f.random.IntN(flowDepth)
	}
	p := f.book.Top(side)
	for range ticks {
		if behind, ok := f.Grid.Behind(side, p); ok {
			p = behind
		}
	}
	old, size := f.book.Size(side, p), f.size()
	switch {
	case old > 0 && p != f.book.Top(side) && f.random.IntN(16) == 0:
		size = 0
	case old > size && f.random.IntN(3) > 0:
		size = old - size
	default:
		size += old
	}
	return f.set(side, p, size)
}
