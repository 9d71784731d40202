package engine

import (
	"cmp"
	"slices"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/edge"
	"github.com/sf-engine/sf/market"
)

// MarketRef names a market in a view.
type MarketRef struct {
	MarketID string       `json:"marketId"`
	Venue    market.Venue `json:"venue"`
	Name     string       `json:"name"`   // ticker or slug
	Title    string       `json:"market"` // the question
}

// In reports whether r names the market with this id.
func (r MarketRef) In(marketID string) bool { return r.MarketID == marketID }

// RefTo names m.
func RefTo(m *market.Market) MarketRef {
	return MarketRef{MarketID: m.ID, Venue: m.Venue, Name: cmp.Or(m.Name, m.ID), Title: cmp.Or(m.Title, m.Name, m.ID)}
}

// BookView is a copy of a book. Its levels are as the venue shows them, best
// first; Liquidity leaves our own orders out.
type BookView struct {
	MarketRef
	State     book.State     `json:"state"`
	Reason    string         `json:"reason,omitempty"`
	Bids      []market.Level `json:"bids"`
	Asks      []market.Level `json:"asks"`
	Liquidity edge.Liquidity `json:"orderbook"`
}

// BookView copies a market's book, to depth levels a side if that is positive.
func (e *Engine) BookView(key market.Key, depth int) BookView {
	m := e.markets[key]
	view := BookView{
		MarketRef: RefTo(m.terms), Liquidity: m.tracker.Liquidity(),
		Bids: m.book.Levels(market.Bid, depth), Asks: m.book.Levels(market.Ask, depth),
	}
	view.State, view.Reason = m.book.State()
	return view
}

// EdgeView is a market's edge against its fair price or, if Pair is set, against
// the paired market.
type EdgeView struct {
	MarketRef
	edge.Edge
	Pair *PairedView `json:"pair,omitempty"`
}

// PairedView is the other leg of a pair.
type PairedView struct {
	MarketRef
	Inverse bool `json:"inverse"`
}

// Edge is a market's edge against its fair price, if it has both that and a live book.
func (e *Engine) Edge(key market.Key) (EdgeView, bool) {
	m := e.markets[key]
	current, ok := m.tracker.Edge()
	return EdgeView{MarketRef: RefTo(m.terms), Edge: current}, ok
}

// EdgeAt is the edge that a market would have at some fair price, if its book is live.
func (e *Engine) EdgeAt(key market.Key, fair market.Price) (edge.Edge, bool) {
	m := e.markets[key]
	t := edge.NewTracker(m.book, &m.fees, e.config.EdgeSize)
	t.SetFair(fair)
	return t.Edge()
}

// Followed lists the unsettled markets that are priced, paired, traded or watched.
func (e *Engine) Followed() (ids []string) {
	for _, m := range e.markets {
		if m.terms.Status != market.Settled && (m.needed() || m.watchID != 0) {
			ids = append(ids, m.terms.ID)
		}
	}
	return ids
}

// EdgesOf lists a market's edge against its fair price, and that of its pair.
func (e *Engine) EdgesOf(key market.Key) (views []EdgeView) {
	if view, ok := e.Edge(key); ok {
		views = append(views, view)
	}
	if p := e.markets[key].pair; p != nil {
		views = p.appendEdge(views, p.gap)
	}
	return views
}

func (p *pair) appendEdge(views []EdgeView, tracked *edge.Gap) []EdgeView {
	gap, ok := tracked.Edge()
	if !ok {
		return views
	}
	other := &PairedView{MarketRef: RefTo(p.legs[1].terms), Inverse: p.Inverse}
	return append(views, EdgeView{MarketRef: RefTo(p.legs[0].terms), Edge: gap, Pair: other})
}

// Edges lists every edge, of fair prices and of pairs, ranked.
func (e *Engine) Edges() []EdgeView {
	views := []EdgeView{}
	for _, m := range e.markets {
		views = append(views, e.EdgesFor(m.key, e.config.EdgeSize)...)
	}
	RankEdges(views)
	return views
}

// trackerFor is the market's own tracker, or for another size a passing one.
func (e *Engine) trackerFor(m *marketState, size market.Size) *edge.Tracker {
	if size == e.config.EdgeSize {
		return m.tracker
	}
	t := edge.NewTracker(m.book, &m.fees, size)
	if fair := m.fairPrice(); fair != nil {
		t.SetFair(*fair)
	}
	return t
}

// EdgesFor is one market's part of Edges, for trades of any size: its edge against
// its fair price, and that of a pair in which it comes first.
func (e *Engine) EdgesFor(key market.Key, size market.Size) (views []EdgeView) {
	m := e.markets[key]
	if m.fairPrice() != nil {
		if current, ok := e.trackerFor(m, size).Edge(); ok {
			views = append(views, EdgeView{MarketRef: RefTo(m.terms), Edge: current})
		}
	}
	if p := m.pair; p != nil && p.legs[0] == m {
		tracked := p.gap
		if size != e.config.EdgeSize {
			tracked = edge.NewGap(e.trackerFor(m, size), e.trackerFor(p.legs[1], size), p.Inverse)
		}
		views = p.appendEdge(views, tracked)
	}
	return views
}

// RankEdges puts the best net edge first, and those whose fees are unknown last.
func RankEdges(views []EdgeView) {
	rank := func(v EdgeView) market.Cents {
		if v.Net == nil {
			return v.Executable - 4*market.Payout.Cents()
		}
		return *v.Net
	}
	slices.SortStableFunc(views, func(a, b EdgeView) int { return cmp.Compare(rank(b), rank(a)) })
}

// BookCounts is how many streamed books are in each book.State.
func (e *Engine) BookCounts() (counts [book.Closed + 1]int) {
	for _, m := range e.markets {
		if m.watched {
			state, _ := m.book.State()
			counts[state]++
		}
	}
	return counts
}
