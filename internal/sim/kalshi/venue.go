// Package kalshi is the simulator's Kalshi: its REST API and WebSocket over the shared matching engine.
package kalshi

import (
	"crypto"
	"net/http"
	"strings"
	"time"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/wire"
)

// Key is the account's API key.
type Key struct {
	ID     string
	Public crypto.PublicKey
}

// Venue is a simulated Kalshi with one account.
type Venue struct {
	*wire.Host
	key Key

	markets    []*market
	byTicker   map[string]*market
	events     []*event
	series     []*series
	feeChanges []feeChange
	tape       []trade
	sessions   map[*session]bool
	account
}

// New returns a venue with no markets.
func New(world *exchange.World, key Key, pageSize int) *Venue {
	return &Venue{
		Host: wire.NewHost(world, pageSize, errTooMany.reply()), key: key,
		byTicker: map[string]*market{}, sessions: map[*session]bool{}, account: newAccount(),
	}
}

// Listing describes a market. Its series is the first part of its ticker, and its event all but the
// last; the first listing of a series or event decides their fields.
type Listing struct {
	Ticker, Title, Outcome, EventTitle, Category string
	Grid                                         exchange.Grid
	Closes                                       time.Time
	Shard                                        int
	MakerFees                                    bool
	EventFeeMultiplier                           exchange.Num // if set, overrides the series' 1
}

type series struct {
	ticker, title, category, feeType string
	shard                            int
}

type event struct {
	ticker, title string
	series        *series
	markets       []*market
	multiplier    *exchange.Num // overrides the series' 1
}

type market struct {
	*exchange.Market
	uuid, outcome string
	event         *event
	listed        time.Time
	clock         int64
	closing       *exchange.Timer
	position      *position // nil until the account trades
}

func (m *market) shard() int { return m.event.series.shard }

// List opens a market.
func (v *Venue) List(l Listing) *exchange.Market {
	m := &market{
		Market: &exchange.Market{
			ID: l.Ticker, Name: l.Ticker, Title: l.Title, Grid: l.Grid, Status: exchange.Open, Closes: l.Closes,
		},
		uuid:    uuidOf(l.Ticker),
		outcome: l.Outcome, event: v.eventFor(l), listed: v.Now().Add(-24 * time.Hour),
	}
	m.Observe = func(update exchange.Update) { v.observe(m, update) }
	m.event.markets = append(m.event.markets, m)
	v.markets = append(v.markets, m)
	v.byTicker[l.Ticker] = m
	return m.Market
}

func (v *Venue) eventFor(l Listing) *event {
	ticker := l.Ticker
	if strings.Count(ticker, "-") > 1 {
		ticker = ticker[:strings.LastIndex(ticker, "-")]
	}
	e := v.findEvent(ticker)
	if e == nil {
		e = &event{ticker: ticker, title: l.EventTitle, series: v.seriesFor(l)}
		if l.EventFeeMultiplier != 0 {
			e.multiplier = &l.EventFeeMultiplier
		}
		v.events = append(v.events, e)
	}
	return e
}

func (v *Venue) seriesFor(l Listing) *series {
	ticker, _, _ := strings.Cut(l.Ticker, "-")
	s := v.findSeries(ticker)
	if s == nil {
		s = &series{ticker: ticker, title: l.EventTitle, category: l.Category, feeType: "quadratic", shard: l.Shard}
		if l.MakerFees {
			s.feeType = makerFeeType
		}
		v.series = append(v.series, s)
	}
	return s
}

func (v *Venue) findEvent(ticker string) *event {
	for _, e := range v.events {
		if e.ticker == ticker {
			return e
		}
	}
	return nil
}

func (v *Venue) findSeries(ticker string) *series {
	for _, s := range v.series {
		if s.ticker == ticker {
			return s
		}
	}
	return nil
}

// Markets lists the markets in the order of their listing.
func (v *Venue) Markets() []*exchange.Market {
	return wire.Map(v.markets, func(m *market) *exchange.Market { return m.Market })
}

// Find returns the market with a ticker in any letter case, or nil.
func (v *Venue) Find(name string) *exchange.Market {
	if m := v.byTicker[strings.ToUpper(name)]; m != nil {
		return m.Market
	}
	return nil
}

func (v *Venue) observe(m *market, update exchange.Update) {
	v.publishChanges(m, update)
	tradeIDs := wire.Map(update.Fills, func(fill exchange.Fill) string { return v.publishTrade(m, update.Taker, fill) })
	v.book(update, tradeIDs)
}

const restRoot = "/trade-api/v2"

// Mount adds the venue's routes to mux.
func (v *Venue) Mount(mux *http.ServeMux) {
	for path, handle := range map[string]wire.Handler{
		"/markets":                      v.listMarkets,
		"/markets/{ticker}":             v.getMarket,
		"/markets/{ticker}/orderbook":   v.getOrderbook,
		"/markets/orderbooks":           v.listOrderbooks,
		"/markets/trades":               v.listTrades,
		"/events":                       v.listEvents,
		"/events/{ticker}":              v.getEvent,
		"/events/fee_changes":           v.listEventFeeChanges,
		"/series":                       v.listSeries,
		"/series/{ticker}":              v.getSeries,
		"/series/fee_changes":           listSeriesFeeChanges,
		"/exchange/status":              v.getStatus,
		"/exchange/schedule":            getSchedule,
		"/exchange/user_data_timestamp": v.getUserDataTimestamp,
	} {
		mux.Handle("GET "+restRoot+path, v.Serve(v.public(handle)))
	}
	v.mountAccount(mux)
	mux.Handle("GET /trade-api/ws/v2", v.ServeSocket(manners, v.admit, v.begin))
	mux.Handle("/trade-api/", v.Serve(func(*wire.Request) wire.Reply { return errNotFound.reply() }))
}
