package engine

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/edge"
	"github.com/sf-engine/sf/market"
)

// marketState is one market. What a tick touches comes first, to share cache lines.
type marketState struct {
	pair  *pair
	heard market.Time // when the feed last spoke of it
	live  bool        // the book's state when its traders last looked
	// depthReaders counts those that want every change, not only moves of the top.
	depthReaders int
	stakes       [2]*stake // by Mode; nil until it is traded
	alerts       *alertSet // nil unless some are watching
	// A tick reaches these without the cache miss of following book and tracker to them.
	heldTracker edge.Tracker
	heldBook    book.Book
	fees        market.Fees // the tracker's view of terms.Fees

	book    *book.Book
	tracker *edge.Tracker
	key     market.Key
	terms   *market.Market // replaced, never changed: actions share it
	fair    *Fair
	fetched market.Time // when the terms were read from the venue

	pins     int
	watchID  market.ID // of its entry on the watchlist, or zero
	watched  bool
	reported string // the last trouble with the book that was announced
	watchdog watchdog
	ownMoves []ownMove
	task     task
	unsaved
}

// AddMarket makes a market known, or updates its terms, and returns its key. It
// is not streamed until something needs it: see Pin.
func (e *Engine) AddMarket(now market.Time, terms *market.Market) market.Key {
	e.begin(now)
	defer e.finish()
	m := e.byID[terms.ID]
	if m == nil {
		m = e.newMarket(terms)
	}
	fresh := *terms
	fresh.Rules = "" // long, and of no use to trading
	if e.now.Sub(m.watchdog.regridded) < streamedGridLife {
		fresh.Grid = m.terms.Grid // REST answers are cached, and can trail the stream
	}
	m.fetched, m.watchdog.refreshed = e.now, e.now
	e.setTerms(m, &fresh)
	return m.key
}

func (e *Engine) newMarket(terms *market.Market) *marketState {
	m := &marketState{heldBook: *book.New(), key: market.Key(len(e.markets)), terms: terms}
	m.book, m.tracker = &m.heldBook, &m.heldTracker
	m.heldTracker = *edge.NewTracker(m.book, &m.fees, e.config.EdgeSize)
	m.task.run = func() { e.tendMarket(m) }
	e.markets = append(e.markets, m)
	e.byID[terms.ID] = m
	return m
}

// amend changes a copy of a market's terms.
func (e *Engine) amend(m *marketState, change func(*market.Market)) {
	terms := *m.terms
	change(&terms)
	e.setTerms(m, &terms)
}

func (e *Engine) setTerms(m *marketState, terms *market.Market) {
	if m.terms.Status == market.Settled && m.terms.Settlement != nil {
		terms.Status, terms.Settlement = market.Settled, m.terms.Settlement
	}
	regridded := !slices.Equal(m.terms.Grid, terms.Grid)
	repriced := regridded || m.fees != terms.Fees || e.over(terms)
	m.terms, m.fees = terms, terms.Fees
	m.tracker.Reprice()
	wasClosed := !m.book.Live()
	m.book.SetClosed(e.closure(terms))
	if e.config.Supervise && wasClosed && m.book.Live() && e.now.Sub(m.heard) > auditAfter {
		e.resync(m, "the market has reopened, and its feed has been silent") // a closed book is not audited
	}
	e.touch(m)
	for s := range m.eachStake {
		if regridded {
			s.discardPrepared()
		}
		if repriced {
			s.wakeIntents(func(*intent) bool { return true })
		}
		s.settle()
		s.stir()
	}
	e.bookReplaced(m)
	e.wake(&m.task)
}

// closure is why a market is not trading, or "".
func (e *Engine) closure(terms *market.Market) string {
	switch {
	case terms.Status == market.Paused:
		return "trading in this market is paused"
	case terms.Status == market.Settled:
		return "the market has settled"
	case e.over(terms):
		return "the market has closed"
	}
	return ""
}

// over reports whether a market has stopped trading for good.
func (e *Engine) over(terms *market.Market) bool {
	return terms.Status == market.Closed || terms.Status == market.Settled ||
		terms.ClosesOnTime && terms.CloseTime != 0 && e.now >= terms.CloseTime
}

func (m *marketState) eachStake(yield func(*stake) bool) {
	for _, s := range m.stakes {
		if s != nil && !yield(s) {
			return
		}
	}
}

// Pin keeps a market streamed although nothing trades it, until a call with
// pinned false. Calls nest.
func (e *Engine) Pin(now market.Time, key market.Key, pinned bool) {
	e.begin(now)
	m := e.markets[key]
	if pinned {
		m.pins++
	} else {
		m.pins--
	}
	e.wake(&m.task)
	e.finish()
}

func (m *marketState) needed() bool {
	if m.pins > 0 {
		return true
	}
	if m.terms.Status == market.Settled {
		return false
	}
	for s := range m.eachStake {
		if s.active() {
			return true
		}
	}
	return m.fair != nil || m.pair != nil
}

// Market is the terms of a known market, or nil. They must not be changed.
func (e *Engine) Market(id string) *market.Market {
	if m := e.byID[id]; m != nil {
		return m.terms
	}
	return nil
}

// Key is the key of a known market.
func (e *Engine) Key(id string) (market.Key, bool) {
	if m := e.byID[id]; m != nil {
		return m.key, true
	}
	return 0, false
}

// TermsAge is how long ago a market's terms were read from its venue.
func (e *Engine) TermsAge(key market.Key) time.Duration { return e.now.Sub(e.markets[key].fetched) }

// Markets yields every known market, in order of key.
func (e *Engine) Markets(yield func(market.Key, *market.Market) bool) { e.MarketsFrom(0)(yield) }

// MarketsFrom is Markets for the keys from first on.
func (e *Engine) MarketsFrom(first market.Key) iter.Seq2[market.Key, *market.Market] {
	return func(yield func(market.Key, *market.Market) bool) {
		for _, m := range e.markets[first:] {
			if !yield(m.key, m.terms) {
				return
			}
		}
	}
}

// Book is a market's book, for reading only.
func (e *Engine) Book(key market.Key) *book.Book { return e.markets[key].book }

func (e *Engine) known(id string) (*marketState, error) {
	if m := e.byID[id]; m != nil {
		return m, nil
	}
	return nil, fmt.Errorf("market %s: %w", id, ErrNotFound)
}
