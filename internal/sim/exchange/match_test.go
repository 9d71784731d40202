package exchange

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func drawSide(t *rapid.T, low, high int) (levels []Level) {
	for _, cents := range rapid.SliceOfNDistinct(rapid.IntRange(low, high), 1, 5, rapid.ID).Draw(t, "prices") {
		levels = append(levels, Level{Num(cents) * Cent, Num(rapid.IntRange(1, 9).Draw(t, "size")) * One})
	}
	return levels
}

func drawBook(t *rapid.T) (bids, asks []Level) {
	split := rapid.IntRange(45, 55).Draw(t, "split")
	return drawSide(t, split-6, split), drawSide(t, split+1, split+7)
}

func TestReplaceShowsNoThirdBestPrice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := &Market{Observe: func(Update) {}}
		m.Replace(drawBook(t))
		seen := [2][]Num{{m.Best(Bid).Price}, {m.Best(Ask).Price}}
		m.Observe = func(update Update) {
			if len(update.Fills) > 0 {
				t.Fatalf("other traders traded with each other: %v", update.Fills)
			}
			for side := range seen {
				seen[side] = slices.Compact(append(seen[side], m.Best(Side(side)).Price))
			}
		}
		m.Replace(drawBook(t))
		if len(seen[Bid]) > 2 || len(seen[Ask]) > 2 {
			t.Fatalf("the best prices went through %v", seen)
		}
	})
}

func TestChangesRebuildTheBook(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mirror := [2]map[Num]Num{{}, {}}
		m := &Market{Observe: func(update Update) {
			for _, c := range update.Changes {
				if mirror[c.Side][c.Price] += c.Delta; mirror[c.Side][c.Price] != c.Size {
					t.Fatalf("%+v does not add up", c)
				}
				maps.DeleteFunc(mirror[c.Side], func(_, size Num) bool { return size == 0 })
			}
		}}
		for range 20 {
			if rapid.Bool().Draw(t, "replace") {
				m.Replace(drawBook(t))
			}
			level := drawSide(t, 40, 60)[0]
			m.Submit(&Order{
				Side: Side(rapid.IntRange(0, 1).Draw(t, "side")), Price: level.Price, Left: level.Size, Own: true,
				Rests: rapid.Bool().Draw(t, "rests"), Self: SelfTrade(rapid.IntRange(0, 2).Draw(t, "self")),
			})
			for side, sizes := range mirror {
				levels := m.Levels(Side(side))
				if len(levels) != len(sizes) || slices.ContainsFunc(levels, func(l Level) bool { return sizes[l.Price] != l.Size }) {
					t.Fatalf("the book has %v, and its changes gave %v", levels, sizes)
				}
			}
			if m.Best(Bid).Price >= m.Best(Ask).Price {
				t.Fatal("the book is crossed")
			}
		}
	})
}

func TestBudgetIsNeverExceeded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		budget, price := Num(rapid.IntRange(1, 500).Draw(t, "budget"))*Cent, Num(rapid.IntRange(10, 90).Draw(t, "price"))*Cent
		m := &Market{Observe: func(Update) {}}
		nearlyAll := budget.Over(price) - Num(rapid.IntRange(0, 3).Draw(t, "short"))
		m.Replace(nil, []Level{{price, nearlyAll}, {price + Cent, 100 * One}})
		var spent Num
		for _, fill := range m.Plan(Order{Side: Bid, Price: 99 * Cent, Left: budget, Budget: budget}).Fills {
			if spent += Cost(fill.Size, fill.Price); fill.Size <= 0 {
				t.Fatalf("a fill of %v", fill.Size)
			}
		}
		if spent != budget {
			t.Fatalf("spent %v of %v", spent, budget)
		}
	})
}

func TestPrintFillsTheAccountOnlyAtTheFront(t *testing.T) {
	m := &Market{Observe: func(Update) {}}
	m.SetLevel(Bid, Level{40 * Cent, 10 * One})
	own := &Order{Side: Bid, Price: 40 * Cent, Left: 5 * One, Rests: true, Own: true}
	m.Submit(own)
	m.SetLevel(Bid, Level{40 * Cent, 30 * One})
	sale := Order{Side: Ask, Price: 40 * Cent, Left: 2 * One}
	if m.Print(sale); own.Left != 5*One {
		t.Errorf("filled from behind the queue, leaving %v", own.Left)
	}
	m.SetLevel(Bid, Level{40 * Cent, 20 * One})
	if m.Print(sale); own.Left != 3*One {
		t.Errorf("%v left at the front, want 3", own.Left)
	}
}
