package benchmark

import (
	"cmp"
	"slices"

	"github.com/google/btree"

	"github.com/sf-engine/sf/feeds/kalshi"
	"github.com/sf-engine/sf/market"
)

// The baselines do the least that gives the right books. They read no clock, take
// no lock and check no sequence. Polymarket sends everything for both of a
// market's tokens, and they pass over the second.

type level[N any] struct{ price, size N }

// treeBook is a book's levels by Side, in ascending order.
type treeBook[N any] [2]*btree.BTreeG[level[N]]

// treeBooks is a baseline's books, in its own type of number.
type treeBooks[N any] struct {
	*workload
	byName     map[string]*treeBook[N] // by ticker or YES token
	millionths func(N) int64
	isKalshi   bool
}

func newTreeBooks[N any](w *workload, less btree.LessFunc[level[N]], millionths func(N) int64) treeBooks[N] {
	const degree = 32
	books := treeBooks[N]{workload: w, byName: map[string]*treeBook[N]{}, millionths: millionths, isKalshi: w.venue == kalshi.Venue}
	for _, m := range w.markets {
		books.byName[wireName(m)] = &treeBook[N]{btree.NewG(degree, less), btree.NewG(degree, less)}
	}
	return books
}

func wireName(m *market.Market) string { return cmp.Or(m.Tokens[market.Yes], m.ID) }

func (*treeBooks[N]) receive(*batch) {}

func (t *treeBooks[N]) levels(key market.Key, side market.Side) (levels []market.Level) {
	t.byName[wireName(t.markets[key])][side].Ascend(func(l level[N]) bool {
		levels = append(levels, market.Level{Price: market.Cents(t.millionths(l.price)).Price(market.Down), Size: market.Size(t.millionths(l.size))})
		return true
	})
	if side == market.Bid {
		slices.Reverse(levels)
	}
	return levels
}

func (b *treeBook[N]) clear() {
	const keepNodes = true
	b[market.Bid].Clear(keepNodes)
	b[market.Ask].Clear(keepNodes)
}

func (b *treeBook[N]) set(side market.Side, l level[N], empty bool) {
	if empty {
		b[side].Delete(l)
	} else {
		b[side].ReplaceOrInsert(l)
	}
}

// sideOf reads either venue's name for a side.
func sideOf[T string | []byte](name T) market.Side {
	if string(name) == "no" || string(name) == "SELL" {
		return market.Ask
	}
	return market.Bid
}
