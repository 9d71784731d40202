// Package book keeps one market's order book, priced in YES, and knows whether
// it can be trusted.
//
// A book has two views. Levels and Top show it as the venue does. Walk, Next
// and Best leave our own orders out, and are what prices are taken from.
package book

import (
	"errors"
	"iter"

	"github.com/sf-engine/sf/market"
)

// Errors from a change that no sound feed would send. The book is then stale.
var (
	ErrPrice = errors.New("the venue sent a price outside 0 to 100 cents")
	ErrSize  = errors.New("the venue's changes give a level an impossible size")
)

// Book is one market's resting orders. It is not safe for concurrent use.
type Book struct {
	sides [2]ladder
	trust
}

// Change is what happened to the other traders' size at one price.
type Change struct {
	Side     market.Side
	Price    market.Price
	Old, New market.Size
}

// New returns an empty book that waits for its first snapshot.
func New() *Book {
	return &Book{sides: [2]ladder{newLadder(market.Bid), newLadder(market.Ask)}}
}

// Add changes a level by a signed amount.
func (b *Book) Add(side market.Side, p market.Price, delta market.Size) (Change, error) {
	return b.change(side, p, delta, true)
}

// Set gives a level a new total; zero removes it.
func (b *Book) Set(side market.Side, p market.Price, size market.Size) (Change, error) {
	return b.change(side, p, size, false)
}

func (b *Book) change(side market.Side, p market.Price, size market.Size, relative bool) (Change, error) {
	if !p.Tradable() {
		return Change{}, b.spoil(ErrPrice)
	}
	l := &b.sides[side&1]
	slot := l.slot(p)
	if slot == nil {
		slot = l.admit(p)
	}
	old := *slot
	if relative {
		size += old
	}
	if size < 0 || size > market.MaxSize {
		return Change{}, b.spoil(ErrSize)
	}
	l.store(slot, p, size)
	if len(l.own) > 0 {
		old, size = l.own.follow(p, old, size)
	}
	return Change{Side: side, Price: p, Old: old, New: size}, nil
}

// Replace makes the book equal to a snapshot, and so usable again. Levels may
// come in any order. Only what differs is touched.
func (b *Book) Replace(levels [2][]market.Level) error {
	_, err := b.Match(levels)
	return err
}

// Match is Replace, and also reports whether any level may have changed. After
// a trade Polymarket repeats a book that its changes have already given.
func (b *Book) Match(levels [2][]market.Level) (changed bool, err error) {
	for side := range b.sides {
		differed, err := b.sides[side].replace(levels[side])
		if err != nil {
			return true, b.spoil(err)
		}
		changed = changed || differed
	}
	b.seed()
	return changed, nil
}

// Equal reports whether the book holds exactly these levels, in any order.
func (b *Book) Equal(levels [2][]market.Level) bool {
	return b.sides[market.Bid].equal(levels[market.Bid]) && b.sides[market.Ask].equal(levels[market.Ask])
}

// Top is the best price on a side as the venue shows it. An empty side reads 0
// for bids and market.Payout for asks.
func (b *Book) Top(side market.Side) market.Price { return b.sides[side&1].top }

// Levels copies the best levels of a side as the venue shows them, at most
// depth of them if that is positive. It is never nil.
func (b *Book) Levels(side market.Side, depth int) []market.Level {
	l := &b.sides[side]
	levels := []market.Level{}
	l.prices.Ascend(func(r rank) bool {
		p := r.price()
		levels = append(levels, market.Level{Price: p, Size: l.size(p)})
		return len(levels) != depth
	})
	return levels
}

// Size is what other traders have resting at a price.
func (b *Book) Size(side market.Side, p market.Price) market.Size { return b.sides[side].others(p) }

// Walk yields the other traders' levels on a side, best first.
func (b *Book) Walk(side market.Side) iter.Seq[market.Level] {
	return func(yield func(market.Level) bool) {
		l := &b.sides[side]
		l.prices.Ascend(func(r rank) bool {
			p := r.price()
			size := l.others(p)
			return size == 0 || yield(market.Level{Price: p, Size: size})
		})
	}
}

// Best is the other traders' best level on a side.
func (b *Book) Best(side market.Side) (market.Level, bool) {
	l := &b.sides[side]
	if size := l.others(l.top); size > 0 {
		return market.Level{Price: l.top, Size: size}, true
	}
	return b.Next(side, l.top)
}

// Next is the other traders' best level that is strictly worse than after.
func (b *Book) Next(side market.Side, after market.Price) (next market.Level, ok bool) {
	l := &b.sides[side]
	l.prices.AscendGreaterOrEqual(l.rank(min(max(after, 0), market.Payout))+1, func(r rank) bool {
		p := r.price()
		if size := l.others(p); size > 0 {
			next, ok = market.Level{Price: p, Size: size}, true
		}
		return !ok
	})
	return next, ok
}

// Mid is halfway between the other traders' best prices, if both exist.
func (b *Book) Mid() (market.Cents, bool) {
	bid, hasBid := b.Best(market.Bid)
	ask, hasAsk := b.Best(market.Ask)
	if !hasBid || !hasAsk {
		return 0, false
	}
	return (bid.Price + ask.Price).Cents() / 2, true
}
