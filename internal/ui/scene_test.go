package ui

import (
	"errors"
	"fmt"
	"time"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/edge"
	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/internal/runner"
	"github.com/sf-engine/sf/market"
)

var (
	noon = market.At(time.Date(2027, 1, 5, 12, 0, 0, 0, time.UTC))
	refs = []engine.MarketRef{
		{MarketID: "a", Venue: "kalshi", Name: "KXFED-27MAR-T4.00", Title: "Will the Fed's rate be above 4% after March?"},
		{MarketID: "b", Venue: "polymarket", Name: "fed-rate-above-4-percent-after-march-2027", Title: "Fed rate above 4% after March?"},
		{MarketID: "c", Venue: "kalshi", Name: "KXRAIN-27JAN06", Title: "Will it rain in 東京 tomorrow?"},
		{MarketID: "d", Venue: "polymarket", Name: "bitcoin-above-150k", Title: "Bitcoin above $150,000 in June?"},
		{MarketID: "e", Venue: "kalshi", Name: "KXCPI-27FEB-T0.3", Title: "Will prices rise more than 0.3%?"},
	}
)

func level(cents, size int) market.Level {
	return market.Level{Price: market.Price(cents) * market.Cent, Size: market.Size(size) * market.Contract}
}

// calmScene is five paper quotes on a good day.
func calmScene() *scene {
	s := &scene{ticksPerSecond: 412}
	s.Started, s.Now, s.Fills = noon.Add(-72*time.Second), noon, 17
	s.Latency.TickToEdge = runner.Percentiles{Samples: 9, P50: 312, P99: 2143}
	s.Feeds = []feeds.Health{{Venue: "kalshi", Connected: true, Lag: 2 * time.Millisecond}, {Venue: "polymarket", Connected: true, Gaps: 1}}
	for i, ref := range refs {
		mid := 30 + 10*i
		b := engine.BookView{MarketRef: ref}
		for depth := range 12 {
			b.Bids = append(b.Bids, level(mid-2-depth, 100+(depth*370+i*90)%1500))
			b.Asks = append(b.Asks, level(mid+1+depth, 40+(depth*530+i*70)%1900))
		}
		b.Liquidity = edge.Liquidity{Bid: &b.Bids[0].Price, Ask: &b.Asks[0].Price, Spread: new(3 * market.Cent), Score: edge.Medium}
		s.Books = append(s.Books, b)
		s.Quotes = append(s.Quotes, engine.QuoteView{
			MarketRef: ref, Paper: true, Status: engine.QuoteActive, Fills: i + 1, Position: market.Size(10-5*i) * market.Contract,
			Bids: []market.Level{level(mid-1, 5)}, Asks: []market.Level{level(mid+1, 5)},
			Total: new(market.Cash(1_234_567 - 500_000*i)),
		})
		s.RecentFills = append(s.RecentFills, engine.FillView{
			MarketRef: ref, Time: noon.Add(-time.Duration(i*i) * 7 * time.Second), Action: "buy", Side: market.Outcome(i % 2),
			Price: b.Bids[0].Price.Cents(), Size: 5 * market.Contract, Fee: 20_000,
		})
	}
	gap := edge.Edge{Fair: 550_000, Mid: new(market.Cents(340_000)), Net: new(market.Cents(184_075)), MaxSize: new(500 * market.Contract)}
	s.Edges = []engine.EdgeView{{MarketRef: refs[2], Edge: gap}, {MarketRef: refs[0], Edge: gap, Pair: &engine.PairedView{MarketRef: refs[1]}}}
	s.Events = []engine.Event{
		{Time: noon, Kind: engine.Filled, Name: refs[0].Name, Text: "bought 5"},
		{Time: noon.Add(-9 * time.Second), Kind: engine.BookLive, Name: refs[1].Name, Text: "the book is live again"},
	}
	return s
}

// runtimeScene has intents and no quotes: a bracket in one market, and a NO stop in another.
func runtimeScene() *scene {
	s := calmScene()
	s.Quotes, s.Edges, s.Runtime, s.IntentCount = nil, nil, true, 30
	add := func(ref int, d market.Direction, kind intents.Kind, cents market.Price, status engine.IntentStatus, reason string) {
		s.Intents = append(s.Intents, engine.IntentView{
			ID: market.ID(len(s.Intents)+1) * 0x1e3779b97f4a7c15, MarketRef: refs[ref], Trade: engine.TradeOf(d), Paper: true, Status: status, Reason: reason,
			Trigger: intents.Trigger{Kind: kind, Cents: cents * market.Cent}, Level: new(cents * market.Cent), Quantity: 50 * market.Contract,
		})
	}
	add(0, market.Buying(market.Yes), intents.Below, 27, engine.IntentArmed, "waiting for its trigger")
	add(0, market.Selling(market.Yes), intents.Above, 60, engine.IntentPending, "waiting for the intent before it")
	add(1, market.Selling(market.No), intents.Below, 58, engine.IntentExecuting, "its order is pending")
	s.Positions = []engine.PositionView{{MarketRef: refs[1], Paper: true, Position: -50 * market.Contract, Total: new(-2 * market.Dollar)}}
	return s
}

// troubledScene has real money, and everything wrong at once for the given reason.
func troubledScene(reason string) *scene {
	s := calmScene()
	s.Intents = runtimeScene().Intents[:1]
	s.Intents[0].Reason = reason
	s.failure = errors.New(reason)
	s.Risk = []engine.RiskView{{Halted: true, Reason: reason}}
	s.Feeds[1].Connected, s.Feeds[1].Reason = false, reason
	s.Accounts = []engine.AccountView{{Venue: "kalshi", Reason: reason, Cash: 1000 * market.Dollar}}
	s.Books[1].State, s.Books[1].Reason = book.Stale, reason
	s.Books = s.Books[:4]
	s.Quotes[0].Paper, s.Quotes[0].Asks = false, []market.Level{level(60, 5)}
	for _, i := range []int{0, 2} {
		s.Quotes[i].Bids, s.Quotes[i].BidReason = nil, reason
	}
	s.Quotes[3].Status, s.Quotes[3].Reason, s.Quotes[3].Total = "stopped", reason, nil
	s.Quotes[1].Name, s.Quotes[1].Title = reason, reason
	s.RecentFills[0].Name, s.Edges[0].Name = reason, reason
	s.Events[0] = engine.Event{Time: noon, Kind: engine.OrderRefused, Name: refs[0].Name, Text: fmt.Sprint("the venue refused an order: ", reason)}
	return s
}
