package book_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/internal/proptest"
	"github.com/sf-engine/sf/market"
)

var levels = proptest.Levels

func wantState(t *testing.T, b *book.Book, want book.State) {
	t.Helper()
	if got, reason := b.State(); got != want || b.Live() != (want == book.Live) || b.Live() != (reason == "") {
		t.Fatalf("the book is %s (%q), want %s", got, reason, want)
	}
}

func TestStates(t *testing.T) {
	b := book.New()
	snapshot := func() { _ = b.Replace([2][]market.Level{levels(40, 1), levels(42, 1)}) }
	wantState(t, b, book.Waiting)
	for _, step := range []struct {
		do   func()
		want book.State
	}{
		{func() { _, _ = b.Add(market.Bid, 4000, 1) }, book.Waiting},
		{snapshot, book.Live},
		{func() { b.SetLagging("late") }, book.Stale},
		{snapshot, book.Stale},
		{func() { b.SetLagging("") }, book.Live},
		{func() { b.Invalidate("gap") }, book.Stale},
		{func() { b.SetClosed("paused") }, book.Closed},
		{func() { b.SetClosed("") }, book.Stale},
		{snapshot, book.Live},
	} {
		step.do()
		wantState(t, b, step.want)
	}
}

func TestImpossibleDataMakesTheBookStale(t *testing.T) {
	for _, c := range []struct {
		level market.Level
		want  error
	}{
		{market.Level{Price: 0, Size: 1}, book.ErrPrice},
		{market.Level{Price: market.Payout, Size: 1}, book.ErrPrice},
		{market.Level{Price: 4000, Size: -2 * market.Contract}, book.ErrSize},
		{market.Level{Price: 4000, Size: market.MaxSize + 1}, book.ErrSize},
	} {
		changed, replaced := proptest.BookOf(levels(40, 1), nil), book.New()
		_, changeErr := changed.Add(market.Bid, c.level.Price, c.level.Size)
		replaceErr := replaced.Replace([2][]market.Level{{c.level}})
		if !errors.Is(changeErr, c.want) || !errors.Is(replaceErr, c.want) {
			t.Errorf("%v: got %v and %v", c.level, changeErr, replaceErr)
		}
		wantState(t, changed, book.Stale)
		wantState(t, replaced, book.Stale)
	}
}

func TestBidAtTheRestingAsk(t *testing.T) {
	b := proptest.BookOf(levels(40, 10), levels(42, 10, 43, 10))
	_, _ = b.Set(market.Bid, 4200, market.Contract)
	wantState(t, b, book.Crossed)

	if !b.Confirm([2]market.Price{4200, 4300}) || !slices.Equal(b.Levels(market.Ask, 0), levels(43, 10)) {
		t.Fatalf("the ask that the venue says has gone is still in %v", b.Levels(market.Ask, 0))
	}
	wantState(t, b, book.Live)

	b.Confirm([2]market.Price{4250, 4300})
	wantState(t, b, book.Crossed)
}

func TestEqualIsNotFooledByARepeatedLevel(t *testing.T) {
	if proptest.BookOf(levels(40, 1, 39, 1), nil).Equal([2][]market.Level{levels(40, 1, 40, 1)}) {
		t.Error("a book equals a list that lacks one of its levels")
	}
}

func TestEveryPriceHasItsOwnLevelOnEveryGrid(t *testing.T) {
	for _, step := range []market.Price{100, 50, 25, 20, 10, 5, 4, 2, 1} {
		b := book.New()
		for p := step; p < market.Payout; p += step {
			_, _ = b.Set(market.Ask, p, market.Size(p))
		}
		for p := market.Price(-1); p <= market.Payout; p++ {
			var want market.Size
			if p.Tradable() && p%step == 0 {
				want = market.Size(p)
			}
			if got := b.Size(market.Ask, p); got != want {
				t.Fatalf("step %s: the size at %s is %s", step, p, got)
			}
		}
	}
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	b := book.New()
	snapshots := [][2][]market.Level{{levels(40, 1, 39, 2), levels(60, 1)}, {levels(41, 1), levels(61, 1, 62, 1)}}
	churn := func() {
		for _, size := range []market.Size{5, 7, 0} { // enough levels to split the tree's nodes, and join them
			for p := market.Price(10); p < 9000; p += 10 {
				_, _ = b.Set(market.Bid, p, size)
			}
			for level := range b.Walk(market.Bid) {
				b.Next(market.Bid, level.Price)
			}
		}
		for _, snapshot := range snapshots {
			_ = b.Replace(snapshot)
			b.Confirm([2]market.Price{3900, 6200})
		}
	}
	for range 50 { // the tree's spare nodes grow to their full size
		churn()
	}
	if allocs := testing.AllocsPerRun(1, churn); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}
