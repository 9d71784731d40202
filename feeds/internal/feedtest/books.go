// Package feedtest holds what the feeds' tests share: plain books to apply
// ticks to, recorded traffic, a reference reader and a scripted venue.
package feedtest

import (
	"fmt"
	"strings"
	"sync"

	"github.com/sf-engine/sf/market"
)

// Book is the simplest book that works.
type Book struct {
	Levels         [2]map[market.Price]market.Size
	Whole, Lagging bool
	Reason         string
}

// Books applies ticks. It is safe for concurrent use.
type Books struct {
	mu    sync.Mutex
	books map[market.Key]Book
}

// Sink is a feeds.Sink.
func (bs *Books) Sink(_ market.Time, ticks []market.Tick) {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	if bs.books == nil {
		bs.books = map[market.Key]Book{}
	}
	for _, t := range ticks {
		b := bs.books[t.Market]
		b.apply(t)
		bs.books[t.Market] = b
	}
}

func (b *Book) apply(t market.Tick) {
	switch t.Kind {
	case market.TickSnapshot:
		b.Whole, b.Levels = true, [2]map[market.Price]market.Size{{}, {}}
		for side, levels := range t.Detail.Levels {
			for _, l := range levels {
				b.Levels[side][l.Price] = l.Size
			}
		}
	case market.TickDelta, market.TickLevel:
		if !b.Whole {
			panic("a change was passed on for a book that awaits a snapshot")
		}
		if t.Kind == market.TickDelta {
			t.Size += b.Levels[t.Side][t.Price]
		}
		if b.Levels[t.Side][t.Price] = t.Size; t.Size == 0 {
			delete(b.Levels[t.Side], t.Price)
		}
	case market.TickInvalid:
		b.Whole, b.Reason = false, t.Detail.Reason
	case market.TickLagging:
		b.Lagging, b.Reason = true, t.Detail.Reason
	case market.TickCaughtUp:
		b.Lagging = false
	}
}

// Book returns the book under key.
func (bs *Books) Book(key market.Key) Book {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	return bs.books[key]
}

// Live counts the books that could be traded on.
func (bs *Books) Live() (n int) {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	for _, b := range bs.books {
		if b.Whole && !b.Lagging {
			n++
		}
	}
	return n
}

// Describe spells ticks for comparison, as in "0 delta bid 42 -3; 1 invalid".
func Describe(ticks []market.Tick) string {
	lines := make([]string, len(ticks))
	for i, t := range ticks {
		lines[i] = fmt.Sprint(t.Market, " ", describe(t))
	}
	return strings.Join(lines, "; ")
}

func describe(t market.Tick) string {
	order := fmt.Sprintf("%s %s %s", t.Side, t.Price, t.Size)
	switch t.Kind {
	case market.TickDelta:
		return "delta " + order
	case market.TickLevel:
		return fmt.Sprintf("level %s best %d", order, t.Best)
	case market.TickTrade:
		return "trade " + order
	case market.TickSnapshot:
		return fmt.Sprint("snapshot ", t.Detail.Levels)
	case market.TickStatus:
		return fmt.Sprint(t.Detail.Status, " ", t.Price)
	case market.TickGrid:
		return fmt.Sprint("grid ", t.Detail.Grid)
	case market.TickCloseTime:
		return fmt.Sprint("closes ", t.Detail.CloseTime)
	case market.TickFeesChanged:
		return "fees"
	case market.TickInvalid:
		return "invalid"
	}
	return fmt.Sprint("kind ", t.Kind)
}
