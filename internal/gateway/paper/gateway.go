// Package paper is a gateway that fills orders from the books and trades that the
// feeds show, and sends nothing. Like the core it is deterministic, so paper
// trading and backtests share it.
package paper

import (
	"slices"
	"strconv"
	"time"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/market"
)

// DefaultLatency is how long an order or a cancel takes to reach the venue.
const DefaultLatency = 50 * time.Millisecond

// Report is a report with the venue that it stands in for.
type Report struct {
	Venue market.Venue
	market.Report
}

// Gateway stands in for every venue. It is not safe for concurrent use.
type Gateway struct {
	venues  []*venue // by market.Key; nil where we have never had an order
	reports []Report

	core    *engine.Engine
	latency time.Duration
	now     market.Time
	flying  []request // in order of arrival
	trades  int64
}

type request struct {
	arrives market.Time
	action  engine.Action
	held    bool // it has waited out its market's taker delay
}

// venue is one market as it would be with our orders in it.
type venue struct {
	id      string
	book    *book.Book
	resting []*order // in price-time priority within each side
	// taken is what we have traded with that the real book, which never saw us,
	// still shows. It is not there for us a second time.
	taken [2][]market.Level
}

type order struct {
	market.Order
	filled market.Size
	queue  queue
	rested bool // it has met a live book; until then, what it crosses it takes
}

func (o *order) remaining() market.Size { return o.Size - o.filled }

// New returns a gateway that reads books and terms from core.
func New(core *engine.Engine, latency time.Duration) *Gateway {
	return &Gateway{core: core, latency: latency}
}

// Submit takes a Send or a Cancel, which acts after the latency.
func (g *Gateway) Submit(now market.Time, a *engine.Action) {
	if a.Kind == engine.Send || a.Kind == engine.Cancel {
		g.launch(request{arrives: now.Add(g.latency), action: *a})
	}
}

func (g *Gateway) launch(r request) {
	at := len(g.flying)
	for at > 0 && g.flying[at-1].arrives > r.arrives {
		at--
	}
	g.flying = slices.Insert(g.flying, at, r)
}

// NextTimer is when the next request arrives, or market.Never.
func (g *Gateway) NextTimer() market.Time {
	if len(g.flying) == 0 {
		return market.Never
	}
	return g.flying[0].arrives
}

// OnTimer acts on the requests that have arrived.
func (g *Gateway) OnTimer(now market.Time) {
	g.now = now
	for g.NextTimer() <= now {
		r := &g.flying[0]
		a := &r.action
		g.flying = g.flying[1:]
		if v := g.venueOf(a); a.Kind == engine.Send {
			g.arrive(v, r)
		} else if i := slices.IndexFunc(v.resting, func(o *order) bool { return o.ID == a.Order.ID }); i >= 0 {
			g.report(v, v.resting[i], market.ReportDone, "")
			v.resting = slices.Delete(v.resting, i, i+1)
		}
	}
}

// arrive places an order, after the market's taker delay if it would trade at once.
func (g *Gateway) arrive(v *venue, r *request) {
	o, delay := &order{Order: r.action.Order}, r.action.Market.TakerDelay
	if delay > 0 && !r.held && !o.PostOnly && v.available(o) > 0 {
		g.launch(request{arrives: r.arrives.Add(delay), action: r.action, held: true})
		return
	}
	g.place(v, o)
}

func (g *Gateway) venueOf(a *engine.Action) *venue {
	for len(g.venues) <= int(a.Key) {
		g.venues = append(g.venues, nil)
	}
	if g.venues[a.Key] == nil {
		g.venues[a.Key] = &venue{id: a.Market.ID, book: g.core.Book(a.Key)}
	}
	return g.venues[a.Key]
}

// Follows reports whether a market's ticks matter to the gateway.
func (g *Gateway) Follows(key market.Key) bool {
	return int(key) < len(g.venues) && g.venues[key] != nil
}

// HasReports reports whether TakeReports would return any.
func (g *Gateway) HasReports() bool { return len(g.reports) > 0 }

// TakeReports returns what has happened since the last call. The slice is valid
// until the gateway is next told of a tick or the time.
func (g *Gateway) TakeReports() []Report {
	reports := g.reports
	g.reports = g.reports[:0]
	return reports
}

func (g *Gateway) report(v *venue, o *order, kind market.ReportKind, reason string) *market.Report {
	g.reports = append(g.reports, Report{
		Venue: g.core.Market(v.id).Venue, Kind: kind, Order: o.Order, Matched: o.filled, Reason: reason, Refusal: market.RefusedMissed,
	})
	return &g.reports[len(g.reports)-1].Report
}

// fill trades size of an order at a price. A fee that is unknown is not charged.
func (g *Gateway) fill(v *venue, o *order, p market.Price, size market.Size, taker bool) {
	o.filled += size
	g.trades++
	f := market.Fill{
		TradeID:      strconv.FormatInt(int64(g.now), 36) + "-" + strconv.FormatInt(g.trades, 36),
		VenueOrderID: o.VenueID, MarketID: v.id, Time: g.now, Direction: o.Direction,
		Price: p, Size: size, Value: o.Value(p, size), Taker: taker, Status: market.Confirmed,
	}
	switch fees := &g.core.Market(v.id).Fees; {
	case fees.Known && taker:
		f.Fee = fees.Taking(o.Side, p, size)
	case fees.Known && fees.Maker != 0:
		f.Fee = fees.Making(o.Side, p, size)
	}
	g.report(v, o, market.ReportFill, "").Fill = f
}
