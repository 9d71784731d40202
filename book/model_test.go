package book_test

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/internal/proptest"
	"github.com/sf-engine/sf/market"
)

func TestMain(m *testing.M) { proptest.Main(m) }

type sizes map[market.Price]market.Size

func (s sizes) levels(side market.Side) (levels []market.Level) {
	for _, p := range slices.Sorted(maps.Keys(s)) {
		if s[p] > 0 {
			levels = append(levels, market.Level{Price: p, Size: s[p]})
		}
	}
	if side == market.Bid {
		slices.Reverse(levels)
	}
	return levels
}

// model is a book in plain maps, beside the real one.
type model struct {
	book        *book.Book
	others, own [2]sizes
	disputed    bool
}

func (m *model) total(side market.Side) []market.Level {
	total := maps.Clone(m.others[side])
	for p, size := range m.own[side] {
		total[p] += size
	}
	return total.levels(side)
}

func (m *model) top(side market.Side) market.Price {
	if levels := m.total(side); len(levels) > 0 {
		return levels[0].Price
	}
	return market.Price(side) * market.Payout
}

// drawPrice favours a few prices, so that changes meet, but reaches every one.
func drawPrice(t *rapid.T, side market.Side) market.Price {
	step := rapid.SampledFrom([]market.Price{100, 100, 100, 50, 20, 25, 1}).Draw(t, "step")
	steps := market.Price(rapid.IntRange(0, int(5100/step)-2).Draw(t, "steps"))
	return side.Ahead(5000, market.Cent-steps*step)
}

func (m *model) change(t *rapid.T) {
	side := proptest.Side(t)
	p := drawPrice(t, side)
	want := book.Change{Side: side, Price: p, Old: m.others[side][p]}
	if rapid.Bool().Draw(t, "stays") {
		want.New = proptest.Size(t)
	}
	apply, amount := m.book.Add, want.New-want.Old
	if rapid.Bool().Draw(t, "absolute") {
		apply, amount = m.book.Set, want.New+m.own[side][p]
	}
	if got, err := apply(side, p, amount); got != want || err != nil {
		t.Fatalf("got %+v, %v; want %+v", got, err, want)
	}
	m.others[side][p] = want.New
}

func (m *model) snapshot(t *rapid.T) {
	var levels [2][]market.Level
	for _, side := range market.Sides {
		m.others[side] = sizes{}
		for range rapid.OneOf(rapid.IntRange(0, 8), rapid.IntRange(0, 120)).Draw(t, "levels") {
			m.others[side][drawPrice(t, side)] = proptest.Size(t)
		}
		levels[side] = rapid.Permutation(m.total(side)).Draw(t, "order")
	}
	if err := m.book.Replace(levels); err != nil {
		t.Fatal(err)
	}
	m.disputed = false
}

// moveOwn changes an order of ours, which the feed shows before or after we note it.
func (m *model) moveOwn(t *rapid.T) {
	side := proptest.Side(t)
	p := drawPrice(t, side)
	delta := market.Size(rapid.IntRange(0, 2).Draw(t, "ours"))*market.Contract - m.own[side][p]
	m.own[side][p] += delta
	if rapid.Bool().Draw(t, "noted first") {
		m.book.AddOwn(side, p, delta)
		if change, _ := m.book.Add(side, p, delta); change.Old != change.New {
			t.Fatalf("our own order was taken for another's: %+v", change)
		}
		return
	}
	_, _ = m.book.Add(side, p, delta)
	m.book.AddOwn(side, p, delta)
	if change := m.book.SettleOwn(side, p); change.New != m.others[side][p] {
		t.Fatalf("settled as %+v", change)
	}
}

func (m *model) confirm(t *rapid.T) {
	side := proptest.Side(t)
	best := [2]market.Price{market.Unstated, market.Unstated}
	best[side] = drawPrice(t, side)
	if pruned := m.book.Confirm(best); pruned != side.Better(m.top(side), best[side]) {
		t.Fatalf("pruned is %t", pruned)
	}
	for _, level := range m.total(side) {
		if p := level.Price; side.Better(p, best[side]) {
			m.book.AddOwn(side, p, -m.own[side][p])
			m.others[side][p], m.own[side][p] = 0, 0
		}
	}
	m.disputed = m.top(side) != best[side]
}

func (m *model) check(t *rapid.T) {
	for _, side := range market.Sides {
		others := m.others[side].levels(side)
		if got, want := m.book.Levels(side, 0), m.total(side); !slices.Equal(got, want) || m.book.Top(side) != m.top(side) {
			t.Fatalf("%ss are %v with top %s, want %v", side, got, m.book.Top(side), want)
		}
		var stepped []market.Level
		for level, ok := m.book.Best(side); ok; level, ok = m.book.Next(side, level.Price) {
			stepped = append(stepped, level)
		}
		if walked := slices.Collect(m.book.Walk(side)); !slices.Equal(walked, others) || !slices.Equal(stepped, others) {
			t.Fatalf("others' %ss: walked %v, stepped %v, want %v", side, walked, stepped, others)
		}
	}
	if !m.book.Equal([2][]market.Level{m.total(market.Bid), m.total(market.Ask)}) {
		t.Fatal("the book does not equal its own levels")
	}
	if want := !m.disputed && m.top(market.Bid) < m.top(market.Ask); m.book.Live() != want {
		t.Fatalf("live is not %t", want)
	}
}

func TestBookEqualsPlainMaps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := model{book: proptest.BookOf(nil, nil), others: [2]sizes{{}, {}}, own: [2]sizes{{}, {}}}
		t.Repeat(map[string]func(*rapid.T){
			"change": m.change, "change again": m.change, "snapshot": m.snapshot, "own": m.moveOwn, "confirm": m.confirm, "": m.check,
		})
	})
}
