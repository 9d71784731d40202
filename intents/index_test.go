package intents

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/sf-engine/sf/internal/proptest"
	"github.com/sf-engine/sf/market"
)

func TestMain(m *testing.M) { proptest.Main(m) }

// threshold is an entry as a plain list would hold it.
type threshold struct {
	kind            string // "" if it is not entered
	price, distance market.Price
}

// shortOf is how far best is from meeting it; at zero or less it is met.
func (h threshold) shortOf(side market.Side, best market.Price) market.Price {
	gain := best - h.price
	if side == market.Ask {
		gain = -gain
	}
	if h.kind == "better" {
		return -gain
	}
	return gain + h.distance
}

func TestIndexAgreesWithAList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		side := proptest.Side(t)
		index, list, entries := NewIndex[int](side), make([]threshold, 8), make([]Entry[int], 8)
		cents := func(low, high int) market.Price {
			return market.Price(rapid.IntRange(low, high).Draw(t, "cents")) * market.Cent
		}
		expect := func(got []int, best, distance market.Price) {
			var want []int
			for owner, h := range list {
				if h.kind != "" && h.shortOf(side, best) <= distance {
					want = append(want, owner)
				}
			}
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Fatalf("within %s of %s are %v, want %v of %v", distance, best, got, want, list)
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"enter": func(t *rapid.T) {
				owner := rapid.IntRange(0, len(list)-1).Draw(t, "owner")
				e, h := &entries[owner], threshold{kind: rapid.SampledFrom([]string{"retreat", "better", "worse", ""}).Draw(t, "kind"), price: cents(40, 60)}
				switch e.Owner = owner; h.kind {
				case "better":
					index.AwaitBetter(e, h.price)
				case "worse":
					index.AwaitWorse(e, h.price)
				case "retreat":
					h.distance = cents(1, 8)
					index.AwaitRetreat(e, h.price, h.distance)
				default:
					index.Remove(e)
				}
				list[owner] = h
			},
			"tick": func(t *rapid.T) {
				best, moved := cents(35, 65), false
				for i := range list {
					if list[i].kind == "retreat" && side.Better(best, list[i].price) {
						list[i].price, moved = best, true
					}
				}
				index.MarksMoved = false
				if expect(index.Advance(best, nil), best, 0); index.MarksMoved != moved {
					t.Fatalf("MarksMoved is %v", index.MarksMoved)
				}
			},
			"nearest": func(*rapid.T) {
				best, distance := cents(35, 65), cents(0, 10)
				expect(index.Nearest(best, distance, len(list), nil), best, distance)
			},
			"": func(t *rapid.T) { checkEntries(t, index, entries, list) },
		})
	})
}

func checkEntries(t *rapid.T, index *Index[int], entries []Entry[int], list []threshold) {
	for i, h := range list {
		mark, trailing := index.Mark(&entries[i])
		if entries[i].Entered() != (h.kind != "") || trailing != (h.kind == "retreat") || trailing && mark != h.price {
			t.Fatalf("entry %d has mark %s (%v), want %v", i, mark, trailing, h)
		}
	}
}

func TestAQuietTickAllocatesNothing(t *testing.T) {
	index, entries := NewIndex[int](market.Ask), make([]Entry[int], 1000)
	for i := range entries {
		index.AwaitBetter(&entries[i], market.Price(1+i))
	}
	if allocations := testing.AllocsPerRun(100, func() { index.Advance(50*market.Cent, nil) }); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
