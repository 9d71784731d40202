package intents

import (
	"slices"

	"github.com/google/btree"

	"github.com/sf-engine/sf/market"
)

// rank is a price turned so that higher is better for whoever trades with the side.
type rank = market.Price

const beyond rank = 4 * market.Payout

// Index holds thresholds on the best price of one side of one book. It keeps the
// band of prices in which none is met, so a tick that meets none costs two
// comparisons however many there are.
type Index[T comparable] struct {
	low, high rank // the band, exclusive
	side      market.Side

	improving, worsening group[T]
	// trails has one group for each mark, best first. Trailing entries that a new
	// best price overtakes share their mark from then on, so it is moved once.
	trails []*group[T]
	serial uint64

	// MarksMoved is set when a trailing mark moves. Whoever stores them clears it.
	MarksMoved bool
}

// Entry is one owner's threshold. It is in at most one index at a time.
type Entry[T comparable] struct {
	Owner T
	group *group[T]
	item  item[T]
}

// Entered reports whether e is in an index.
func (e *Entry[T]) Entered() bool { return e.group != nil }

// item is met when its group's reach is at least key, so the least is the nearest.
type item[T comparable] struct {
	key    market.Price
	serial uint64
	entry  *Entry[T]
}

type group[T comparable] struct {
	tree *btree.BTreeG[item[T]]
	mark rank
}

func newGroup[T comparable](mark rank) group[T] {
	const degree = 16
	return group[T]{mark: mark, tree: btree.NewG(degree, func(a, b item[T]) bool {
		return a.key < b.key || a.key == b.key && a.serial < b.serial
	})}
}

func (g *group[T]) nearest() market.Price {
	if least, ok := g.tree.Min(); ok {
		return least.key
	}
	return beyond
}

// NewIndex returns an empty index for a side of a book.
func NewIndex[T comparable](side market.Side) *Index[T] {
	return &Index[T]{side: side, low: -beyond, high: beyond, improving: newGroup[T](0), worsening: newGroup[T](0)}
}

// rank turns a price into its rank, and back.
func (x *Index[T]) rank(p market.Price) rank { return p * market.Price(x.side.Sign()) }

// AwaitBetter enters e until the best price is p or more aggressive.
func (x *Index[T]) AwaitBetter(e *Entry[T], p market.Price) {
	x.Remove(e)
	x.insert(e, &x.improving, x.rank(p))
}

// AwaitWorse enters e until the best price is p or less aggressive.
func (x *Index[T]) AwaitWorse(e *Entry[T], p market.Price) {
	x.Remove(e)
	x.insert(e, &x.worsening, -x.rank(p))
}

// AwaitRetreat enters e until the best price is distance behind its mark, which
// starts at the one given and follows every better price.
func (x *Index[T]) AwaitRetreat(e *Entry[T], mark, distance market.Price) {
	x.Remove(e)
	at, found := slices.BinarySearchFunc(x.trails, x.rank(mark), func(g *group[T], r rank) int { return int(r - g.mark) })
	if !found {
		x.trails = slices.Insert(x.trails, at, new(newGroup[T](x.rank(mark))))
	}
	x.insert(e, x.trails[at], distance)
}

func (x *Index[T]) insert(e *Entry[T], g *group[T], key market.Price) {
	x.serial++
	e.group, e.item = g, item[T]{key: key, serial: x.serial, entry: e}
	g.tree.ReplaceOrInsert(e.item)
	x.reband()
}

// Remove takes e out, if it is in.
func (x *Index[T]) Remove(e *Entry[T]) {
	if e.group != nil {
		e.group.tree.Delete(e.item)
		e.group = nil
		x.reband()
	}
}

// Mark is a trailing entry's mark, while it is in the index as one.
func (x *Index[T]) Mark(e *Entry[T]) (market.Price, bool) {
	if e.group == nil || e.group.mark == 0 {
		return 0, false
	}
	return x.rank(e.group.mark), true
}

func (x *Index[T]) reband() {
	x.low, x.high = -x.worsening.nearest(), x.improving.nearest()
	x.trails = slices.DeleteFunc(x.trails, func(g *group[T]) bool { return g.tree.Len() == 0 })
	for _, g := range x.trails {
		x.low, x.high = max(x.low, g.mark-g.nearest()), min(x.high, g.mark+1)
	}
}

// Advance takes in a new best price, and appends the owners whose thresholds it
// meets to met. Their entries stay in until they are removed or entered anew.
func (x *Index[T]) Advance(best market.Price, met []T) []T {
	r := x.rank(best)
	if x.low < r && r < x.high {
		return met
	}
	x.raiseMarks(r)
	x.within(r, 0, maxMet, &met)
	return met
}

// maxMet is more entries than an index can hold.
const maxMet = 1 << 30

// Nearest appends to near the owners whose thresholds are within distance of a
// best price: of each kind, at most the n nearest.
func (x *Index[T]) Nearest(best, distance market.Price, n int, near []T) []T {
	x.within(x.rank(best), distance, n, &near)
	return near
}

func (x *Index[T]) within(r rank, slack market.Price, n int, owners *[]T) {
	x.improving.collect(r+slack, n, owners)
	x.worsening.collect(-r+slack, n, owners)
	for _, g := range x.trails {
		n -= g.collect(g.mark-r+slack, n, owners)
	}
}

func (g *group[T]) collect(reach market.Price, n int, owners *[]T) (count int) {
	g.tree.Ascend(func(i item[T]) bool {
		if i.key > reach || count >= n {
			return false
		}
		*owners, count = append(*owners, i.entry.Owner), count+1
		return true
	})
	return count
}

// raiseMarks moves every mark that r has passed up to it, merging the smaller
// group into the larger.
func (x *Index[T]) raiseMarks(r rank) {
	last := len(x.trails) - 1
	if last < 0 || x.trails[last].mark >= r {
		return
	}
	for ; last > 0 && x.trails[last-1].mark <= r; last-- {
		into, from := x.trails[last-1], x.trails[last]
		if from.tree.Len() > into.tree.Len() {
			into, from = from, into
		}
		from.tree.Ascend(func(i item[T]) bool {
			i.entry.group = into
			into.tree.ReplaceOrInsert(i)
			return true
		})
		x.trails[last-1] = into
	}
	x.trails = slices.Delete(x.trails, last+1, len(x.trails))
	x.trails[last].mark, x.MarksMoved = r, true
	x.reband()
}
