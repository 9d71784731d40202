package kalshi

import (
	"encoding/json"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/feeds/internal/feedtest"
	"github.com/sf-engine/sf/market"
)

// liveFeed is a feed and the venue behind it. A bubble fails if any goroutine outlives it.
type liveFeed struct {
	*Feed
	t      *testing.T
	server *feedtest.Server
	books  feedtest.Books
	seq    int
}

// withFeed runs test once the markets A, B and C are live.
func withFeed(t *testing.T, test func(t *testing.T, f *liveFeed)) {
	synctest.Test(t, func(t *testing.T) {
		f := &liveFeed{t: t, server: feedtest.NewServer(t)}
		f.Feed = NewFeed(f.server.Config(f.books.Sink), func(method, path string) (http.Header, error) {
			return http.Header{"Signed": {fmt.Sprint(time.Now().UnixMilli(), method, path)}}, nil
		})
		for key, ticker := range []string{"A", "B", "C"} {
			f.Watch(market.Key(key), &market.Market{ID: ticker})
		}
		feedtest.Run(t, f.Run)
		f.greet()
		test(t, f)
	})
}

// greet plays the venue's part at the start of a connection.
func (f *liveFeed) greet() {
	f.t.Helper()
	f.expect("subscribe [orderbook_delta] [A B C] in YES prices; subscribe [trade] [A B C]; subscribe [market_lifecycle_v2] []")
	for i, name := range []string{bookChannel, tradeChannel, lifecycleChannel} {
		f.server.Last().Send(`{"type":"subscribed","id":%d,"msg":{"channel":%q,"sid":%[1]d}}`, i+1, name)
	}
	f.seq = 0
	f.snapshots("A", "B", "C")
	f.live(3)
}

func (f *liveFeed) next() int { f.seq++; return f.seq }

func (f *liveFeed) snapshots(tickers ...string) {
	for _, ticker := range tickers {
		f.server.Last().Send("%s", snapshotOf(f.next(), ticker))
	}
}

func (f *liveFeed) delta(age time.Duration) {
	f.server.Last().Send("%s", deltaOf(f.next(), fmt.Sprintf(`%s,"ts_ms":%d`, deltaBody, time.Now().Add(-age).UnixMilli())))
}

// expect checks the commands sent by the next beat.
func (f *liveFeed) expect(want string) {
	f.t.Helper()
	feedtest.Pass(feeds.Beat)
	var got []string
	for _, text := range f.server.Last().Commands() {
		var c command
		if err := json.Unmarshal([]byte(text), &c); err != nil {
			f.t.Fatal(err)
		}
		line := fmt.Sprint(c.Params.Action, " ", c.Params.SID, " ", c.Params.Tickers)
		if c.Cmd == "subscribe" {
			line = fmt.Sprint("subscribe ", c.Params.Channels, c.Params.Tickers)
		}
		if c.Params.UseYesPrice {
			line += " in YES prices"
		}
		got = append(got, line)
	}
	if got := strings.Join(got, "; "); got != want {
		f.t.Fatalf("\nsent %s\nwant %s", got, want)
	}
}

func (f *liveFeed) live(want int) {
	f.t.Helper()
	if got := f.books.Live(); got != want {
		f.t.Fatalf("%d books are live, want %d; the first is %+v", got, want, f.books.Book(0))
	}
}

func TestKFeedSequenceGap(t *testing.T) {
	withFeed(t, func(t *testing.T, f *liveFeed) {
		f.server.Last().Send(`{"type":"ok","id":4,"sid":1,"seq":%d}`, f.next())
		f.server.Last().Send("%s", wire("trade", 2, 1, "B", tradeBody))
		f.delta(0)
		if size := f.books.Book(0).Levels[market.Ask][56*market.Cent]; size.String() != "13.75" {
			t.Fatalf("the ask has %s", size)
		}
		f.server.Last().Close(1000, "release")
		f.live(0)
		feedtest.Pass(time.Second)
		f.greet()

		f.next()
		f.delta(0)
		f.live(0)
		f.expect("get_snapshot 1 [A B C]")
		f.delta(0)
		f.snapshots("B")
		f.live(1)
		f.snapshots("A", "C")
		f.live(3)
		if h := f.Health(); h.Gaps != 1 || h.Resyncs != 3 || h.Reconnects != 1 || !h.Connected {
			t.Errorf("%+v", h)
		}
	})
}

func TestKFeedLag(t *testing.T) {
	const skew = -time.Hour
	withFeed(t, func(t *testing.T, f *liveFeed) {
		for _, step := range [][2]int{{0, 3}, {9, 3}, {0, 3}, {-60, 3}, {0, 3}, {2, 3}, {4, 3}, {5, 0}, {2, 0}, {0, 3}, {6, 3}, {7, 0}} {
			f.delta(skew + time.Duration(step[0])*time.Second)
			f.live(step[1])
		}
		if lag, reason := f.Health().Lag, f.books.Book(2).Reason; lag.Round(time.Second) != 7*time.Second || !strings.Contains(reason, "7s behind") {
			t.Errorf("lag %s, reason %q", lag, reason)
		}
		for seconds := 0; len(f.server.Conns()) == 1; seconds++ {
			f.delta(skew + 7*time.Second)
			if feedtest.Pass(time.Second); f.server.Conns()[0].Closed() != (seconds >= 30) {
				t.Fatalf("after %d s of lag, closed is %t", seconds+1, seconds < 30)
			}
		}
		f.greet()

		// The new connection is judged by the old baseline, and then falls silent.
		f.delta(skew + 7*time.Second)
		f.delta(skew + 7*time.Second)
		f.live(0)
		feedtest.Pass(6 * time.Second)
		f.greet()
	})
}

func TestKFeedConnections(t *testing.T) {
	withFeed(t, func(t *testing.T, f *liveFeed) {
		goroutines := runtime.NumGoroutine()
		for range 10 {
			for key := range market.Key(200) {
				f.Watch(key+3, &market.Market{ID: fmt.Sprint("KX-", key)})
			}
			feedtest.Pass(feeds.Beat)
			for key := range market.Key(200) {
				f.Unwatch(key + 3)
			}
			feedtest.Pass(feeds.Beat)
		}
		if commands := len(f.server.Last().Commands()); commands != 40 || len(f.server.Conns()) != 1 || runtime.NumGoroutine() > goroutines {
			t.Fatalf("%d commands, %d connections, %d more goroutines", commands, len(f.server.Conns()), runtime.NumGoroutine()-goroutines)
		}

		f.server.Refuse(http.StatusTooManyRequests)
		f.Reconnect(0)
		feedtest.Pass(time.Minute)
		attempts := f.server.Attempts()
		if h := f.Health(); len(attempts) > 10 || h.Connected || !strings.Contains(h.Reason, "429") || h.Reason != f.books.Book(0).Reason {
			t.Errorf("%d attempts, %+v", len(attempts), h)
		}
		for _, a := range attempts {
			if got := a.Header.Get("Signed"); got != fmt.Sprint(a.At.UnixMilli(), "GET/trade-api/ws/v2") {
				t.Errorf("signed %s at %s", got, a.At)
			}
		}
	})
}

func TestEndedSubscriptionsAreRenewed(t *testing.T) {
	withFeed(t, func(_ *testing.T, f *liveFeed) {
		conn := f.server.Last()
		conn.Send(`{"type":"error","sid":1,"seq":4,"msg":{"code":25,"msg":"Subscription buffer overflow"}}`)
		conn.Send(`{"type":"unsubscribed","sid":1,"seq":5}`)
		f.live(0)
		f.expect("subscribe [orderbook_delta] [A B C] in YES prices; add_markets 2 [A B C]")
		conn.Send(`{"type":"error","id":4,"msg":{"code":10,"msg":"Channel error"}}`)
		feedtest.Pass(time.Second)
		f.expect("subscribe [orderbook_delta] [A B C] in YES prices; add_markets 2 [A B C]")
		conn.Send(`{"type":"subscribed","id":6,"msg":{"channel":"orderbook_delta","sid":4}}`)
		conn.Send("%s", wire("orderbook_snapshot", 4, 1, "A", bookBody))
		f.live(1)

		conn.Send(`{"type":"error","sid":2,"seq":1,"msg":{"code":10,"msg":"Channel error"}}`)
		feedtest.Pass(channelRetry)
		f.expect("subscribe [trade] [A B C]")
		f.live(1)
	})
}

func TestOneDeadMarketLeavesTheOthersLive(t *testing.T) {
	withFeed(t, func(t *testing.T, f *liveFeed) {
		f.Watch(3, &market.Market{ID: "D"})
		f.expect("add_markets 1 [D]; add_markets 2 [D]")
		for range 5 {
			feedtest.Pass(10 * time.Second)
			f.expect("delete_markets 1 [D]; add_markets 1 [D]; delete_markets 2 [D]; add_markets 2 [D]")
		}
		f.live(3)
		if reason := f.books.Book(3).Reason; !strings.Contains(reason, "no snapshot") {
			t.Error(reason)
		}
	})
}

func TestNoConnectionWithoutMarkets(t *testing.T) {
	withFeed(t, func(t *testing.T, f *liveFeed) {
		for key := range market.Key(3) {
			f.Unwatch(key)
		}
		feedtest.Pass(time.Hour)
		if h := f.Health(); len(f.server.Conns()) != 1 || !f.server.Last().Closed() || h.Connections+h.Markets != 0 || h.Reconnects != 0 {
			t.Fatalf("%+v", h)
		}
		f.Watch(0, &market.Market{ID: "D"})
		feedtest.Pass(feeds.Beat)
		f.expect("subscribe [orderbook_delta] [D] in YES prices; subscribe [trade] [D]; subscribe [market_lifecycle_v2] []")
	})
}
