package paper_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/gateway/paper"
	"github.com/sf-engine/sf/internal/proptest"
	"github.com/sf-engine/sf/market"
)

const (
	bid, ask = market.Bid, market.Ask
	start    = market.Time(1e18)
)

func terms() *market.Market {
	return &market.Market{
		ID: "M", Venue: "venue", Status: market.Open, Netted: true, Grid: market.UniformGrid(market.Cent),
		Fees: market.Fees{Known: true, Taker: 70_000, Maker: 17_500, Exponent: 1},
	}
}

func tick(kind market.TickKind, side market.Side, cents, contracts int64) market.Tick {
	level := proptest.Levels(cents, contracts)[0]
	return market.Tick{Kind: kind, Side: side, Price: level.Price, Size: level.Size}
}

// snapshot is the book on which every test starts.
func snapshot() market.Tick {
	return market.Tick{Kind: market.TickSnapshot, Detail: &market.Detail{
		Levels: [2][]market.Level{proptest.Levels(48, 100, 47, 100), proptest.Levels(52, 10, 53, 20)},
	}}
}

func limit(side market.Side, cents, contracts int64) market.Request {
	level := proptest.Levels(cents, contracts)[0]
	return market.Request{Side: side, Price: level.Price, Size: level.Size}
}

func with(tif market.TimeInForce, r market.Request) market.Request {
	r.TimeInForce = tif
	return r
}

// script drives a gateway and reads back its reports. Orders are numbered from 1.
type script struct {
	t       *testing.T
	engine  *engine.Engine
	gateway *paper.Gateway
	now     market.Time
	orders  market.ID
}

func newScript(t *testing.T) *script {
	s := &script{t: t, engine: engine.New(engine.Config{}), now: start}
	s.gateway = paper.New(s.engine, paper.DefaultLatency)
	s.engine.AddMarket(s.now, terms())
	s.feed(snapshot())
	return s
}

func (s *script) feed(t market.Tick) {
	s.engine.OnTicks(s.now, []market.Tick{t})
	if s.gateway.Follows(t.Market) {
		s.gateway.OnTick(s.now, &t)
	}
}

func (s *script) add(side market.Side, cents, contracts int64) {
	s.feed(tick(market.TickDelta, side, cents, contracts))
}

// hit trades with resting orders as the venues show it: the delta, then the print.
func (s *script) hit(side market.Side, cents, contracts int64) {
	s.add(side, cents, -contracts)
	s.feed(tick(market.TickTrade, side.Opposite(), cents, contracts))
}

func (s *script) wait(d time.Duration) {
	s.now = s.now.Add(d)
	s.gateway.OnTimer(s.now)
}

func (s *script) submit(kind engine.ActionKind, o market.Order) {
	s.gateway.Submit(s.now, &engine.Action{Kind: kind, Market: terms(), Order: o})
}

func (s *script) send(r market.Request) {
	s.orders++
	s.submit(engine.Send, market.Order{ID: s.orders, Request: r})
}

func (s *script) place(r market.Request, want string) {
	s.t.Helper()
	s.send(r)
	s.wait(paper.DefaultLatency)
	s.want(want)
}

func (s *script) want(want string) {
	s.t.Helper()
	var got []string
	for _, r := range s.gateway.TakeReports() {
		text := map[market.ReportKind]string{
			market.ReportOpen: "open", market.ReportDone: "done " + r.Matched.String(), market.ReportRefused: "refused",
			market.ReportFill: fmt.Sprintf("%s %s@%s", map[bool]string{true: "took", false: "made"}[r.Fill.Taker], r.Fill.Size, r.Fill.Price),
		}[r.Kind]
		got = append(got, fmt.Sprintf("#%d %s", uint64(r.Order.ID), text))
	}
	if got := strings.Join(got, ", "); got != want {
		s.t.Fatalf("got %q, want %q", got, want)
	}
}

func TestOrderWaitsBehindTheQueueThatWasThereFirst(t *testing.T) {
	s := newScript(t)
	s.place(limit(bid, 48, 10), "#1 open")
	s.add(bid, 48, 50)
	s.hit(bid, 48, 60)
	s.hit(bid, 48, 40)
	s.want("")
	s.hit(bid, 48, 4)
	s.hit(bid, 48, 46)
	s.want("#1 made 4@48, #1 made 6@48")
}

func TestTakerDelayHoldsOnlyACrossingOrder(t *testing.T) {
	s, delayed := newScript(t), terms()
	delayed.TakerDelay = time.Second
	for id, r := range []market.Request{with(market.IOC, limit(bid, 53, 5)), limit(bid, 48, 5)} {
		s.gateway.Submit(s.now, &engine.Action{Kind: engine.Send, Market: delayed, Order: market.Order{ID: market.ID(id + 1), Request: r}})
	}
	s.wait(paper.DefaultLatency)
	s.want("#2 open")
	s.orders = 2
	s.place(limit(bid, 47, 5), "#3 open") // not kept behind the held order
	s.add(ask, 52, -10)
	s.wait(time.Second - paper.DefaultLatency)
	s.want("#1 took 5@53, #1 done 5")
}

func TestTradeThatEmptiesTheQueueAheadIsNotCountedTwice(t *testing.T) {
	s := newScript(t)
	s.place(limit(bid, 48, 10), "#1 open")
	s.hit(bid, 48, 100)
	s.want("")
}

func TestCancelsAreBehindUsWhileTheyCanBe(t *testing.T) {
	s := newScript(t)
	s.place(limit(bid, 48, 10), "#1 open")
	s.add(bid, 48, 50)
	s.add(bid, 48, -80) // at least 30 of these were ahead
	s.wait(2 * time.Second)
	s.add(bid, 48, 50)
	s.hit(bid, 48, 73)
	s.want("#1 made 3@48")
}

func TestTradeThroughIsSharedByPriceThenTime(t *testing.T) {
	s := newScript(t)
	s.place(limit(bid, 49, 10), "#1 open")
	s.place(limit(bid, 49, 10), "#2 open")
	s.place(limit(bid, 50, 10), "#3 open")
	s.hit(ask, 52, 5)
	s.want("")
	s.hit(bid, 48, 23)
	s.want("#3 made 10@50, #1 made 10@49, #2 made 3@49")
}

func TestBookThatCrossesARestingOrderFillsItOnce(t *testing.T) {
	s := newScript(t)
	s.place(limit(ask, 50, 10), "#1 open")
	s.add(bid, 51, 4)
	s.want("#1 made 4@50")
	s.add(bid, 47, 1)
	s.want("")
	s.add(bid, 51, 2)
	s.want("#1 made 2@50")
}

func TestLiquidityIsNotTakenTwice(t *testing.T) {
	s := newScript(t)
	s.place(with(market.IOC, limit(bid, 53, 15)), "#1 took 10@52, #1 took 5@53, #1 done 15")
	s.place(with(market.IOC, limit(bid, 53, 50)), "#2 took 15@53, #2 done 15")
	s.feed(snapshot())
	s.place(limit(bid, 52, 5), "#3 open")
	s.add(ask, 52, -10)
	s.add(ask, 52, 10)
	s.want("#3 made 5@52")
}

func TestKindsOfOrder(t *testing.T) {
	s := newScript(t)
	postOnly := limit(bid, 52, 5)
	postOnly.PostOnly = true
	s.place(postOnly, "#1 refused")
	s.place(with(market.IOC, limit(bid, 51, 5)), "#2 done 0")
	s.place(with(market.FOK, limit(bid, 53, 31)), "#3 refused")
	s.place(with(market.FOK, limit(ask, 47, 101)), "#4 took 100@48, #4 took 1@47, #4 done 101")
	s.place(limit(bid, 52, 15), "#5 took 10@52, #5 open")
	postOnly.Price = 51 * market.Cent
	s.place(postOnly, "#6 open")
}

func TestOrderMeetsTheBookAsItIsOnArrival(t *testing.T) {
	s := newScript(t)
	s.send(with(market.IOC, limit(bid, 52, 10)))
	s.wait(paper.DefaultLatency - 1)
	s.hit(ask, 52, 7)
	s.want("")
	s.wait(1)
	s.want("#1 took 3@52, #1 done 3")
}

func TestFillBeatsACancelOnItsWay(t *testing.T) {
	s := newScript(t)
	s.place(limit(bid, 50, 10), "#1 open")
	s.submit(engine.Cancel, market.Order{ID: 1})
	s.hit(bid, 48, 4)
	s.wait(paper.DefaultLatency)
	s.hit(bid, 48, 50)
	s.want("#1 made 4@50, #1 done 4")
}

func TestOrderThatArrivesOnAStaleBookIsStillATaker(t *testing.T) {
	s := newScript(t)
	s.feed(market.Tick{Kind: market.TickInvalid, Detail: &market.Detail{Reason: "a gap"}})
	s.place(with(market.IOC, limit(bid, 53, 5)), "#1 refused")
	s.place(limit(bid, 53, 5), "#2 open")
	s.feed(snapshot())
	s.want("#2 took 5@52")
}

func TestClosedMarketHoldsNoOrder(t *testing.T) {
	s := newScript(t)
	s.place(limit(bid, 40, 5), "#1 open")
	s.feed(market.Tick{Kind: market.TickStatus, Detail: &market.Detail{Status: market.Closed}})
	s.place(limit(bid, 40, 5), "#1 done 0, #2 refused")
}
