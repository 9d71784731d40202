package engine

import (
	"fmt"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/market"
)

// WatchView is an entry of the watchlist. Its prices are nil unless the book is live.
type WatchView struct {
	ID market.ID `json:"id"`
	MarketRef
	Bid    *market.Price `json:"bidPrice"`
	Ask    *market.Price `json:"askPrice"`
	State  book.State    `json:"state"`
	Reason string        `json:"reason,omitempty"`
}

// maxWatchlist bounds the markets that are streamed only to be looked at. Another is refused.
const maxWatchlist = 1000

// AddToWatchlist has a known market streamed while alerting is on. One that is
// already on the list keeps its id.
func (e *Engine) AddToWatchlist(now market.Time, marketID string) error {
	e.begin(now)
	defer e.finish()
	m, err := e.known(marketID)
	switch {
	case err != nil || m.watchID != 0:
		return err
	case len(e.watchlist()) >= maxWatchlist:
		return invalid("the watchlist already has %d markets, which is the limit; remove some", maxWatchlist)
	}
	e.setWatchID(m, e.newID())
	return nil
}

// RemoveFromWatchlist takes a market off the list, and returns the entry that it
// had. Its alerts stay.
func (e *Engine) RemoveFromWatchlist(now market.Time, marketID string) (WatchView, error) {
	e.begin(now)
	defer e.finish()
	entry, err := e.WatchEntry(marketID)
	if err == nil {
		e.setWatchID(e.byID[marketID], 0)
	}
	return entry, err
}

func (e *Engine) setWatchID(m *marketState, id market.ID) {
	m.watchID = id
	e.touch(m)
	e.wake(&m.task)
}

// WatchedMarket is the market of the entry whose id starts with prefix.
func (e *Engine) WatchedMarket(prefix string) (*market.Market, error) {
	m, err := byPrefix("watchlist entry", prefix, e.watchlist(), func(m *marketState) market.ID { return m.watchID })
	if err != nil {
		return nil, err
	}
	return m.terms, nil
}

// WatchEntry is a market's entry on the watchlist.
func (e *Engine) WatchEntry(marketID string) (WatchView, error) {
	m := e.byID[marketID]
	if m == nil || m.watchID == 0 {
		return WatchView{}, errNotWatched
	}
	return m.watchView(), nil
}

var errNotWatched = fmt.Errorf("a watchlist entry for that market: %w", ErrNotFound)

// Watchlist lists the entries.
func (e *Engine) Watchlist() []WatchView {
	views := []WatchView{}
	for _, m := range e.watchlist() {
		views = append(views, m.watchView())
	}
	return views
}

func (e *Engine) watchlist() (listed []*marketState) {
	for _, m := range e.markets {
		if m.watchID != 0 {
			listed = append(listed, m)
		}
	}
	return listed
}

func (m *marketState) watchView() WatchView {
	v := WatchView{ID: m.watchID, MarketRef: RefTo(m.terms)}
	if v.State, v.Reason = m.book.State(); v.State == book.Live {
		top := m.tracker.Liquidity()
		v.Bid, v.Ask = top.Bid, top.Ask
	}
	return v
}

// followed reports whether the watchlist or an alert needs a market streamed.
func (e *Engine) followed(m *marketState) bool {
	return e.alerting.on && m.terms.Status != market.Settled && (m.watchID != 0 || m.alerts != nil)
}
