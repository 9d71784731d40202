package polymarket

import (
	"encoding/json"
	"fmt"
	"slices"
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
	stall  chan struct{} // if it holds a token, the sink waits for release
	resume chan struct{}
}

func withFeed(t *testing.T, markets int, test func(t *testing.T, f *liveFeed)) {
	synctest.Test(t, func(t *testing.T) {
		f := &liveFeed{t: t, server: feedtest.NewServer(t), stall: make(chan struct{}, 1), resume: make(chan struct{})}
		f.Feed = NewFeed(f.server.Config(f.sink))
		for n := range markets {
			f.Watch(market.Key(n), numbered(n))
		}
		feedtest.Run(t, f.Run)
		test(t, f)
	})
}

func (f *liveFeed) sink(received market.Time, ticks []market.Tick) {
	f.Health() // a sink may call the feed
	f.books.Sink(received, ticks)
	select {
	case <-f.stall:
		<-f.resume
	default:
	}
}

// answer sends a snapshot for every subscription asked for, and lists the assets.
func (f *liveFeed) answer() (assets []string) {
	for _, conn := range f.server.Conns() {
		for _, text := range conn.Commands() {
			var c command
			if err := json.Unmarshal([]byte(text), &c); err != nil || len(c.Assets) > 100 {
				f.t.Fatalf("%v: %s", err, text)
			}
			if c.Operation == "unsubscribe" || conn.Closed() {
				continue
			}
			var books []string
			for _, asset := range c.Assets {
				books, assets = append(books, bookOf(asset)), append(assets, asset)
			}
			conn.Send("[%s]\n", strings.Join(books, ","))
		}
	}
	return assets
}

func (f *liveFeed) live(want int) {
	f.t.Helper()
	if got := f.books.Live(); got != want {
		f.t.Fatalf("%d books are live, want %d; the first is %+v", got, want, f.books.Book(0))
	}
}

func TestPMFeedSilentFreeze(t *testing.T) {
	withFeed(t, 1, func(t *testing.T, f *liveFeed) {
		feedtest.Pass(11 * time.Second)
		if reason := f.books.Book(0).Reason; len(f.server.Conns()) != 2 || !strings.Contains(reason, "no snapshot") {
			t.Fatalf("%d connections, %q", len(f.server.Conns()), reason)
		}
		f.answer()
		feedtest.Pass(10 * time.Minute) // a quiet market is not a frozen one
		f.live(1)

		f.Reconnect(0) // as the core does when REST disagrees
		feedtest.Pass(time.Second)
		f.live(0)
		f.answer()
		f.live(1)
		if h := f.Health(); h.Reconnects != 2 {
			t.Errorf("%+v", h)
		}
	})
}

func TestPMFeedReconnectLoop(t *testing.T) {
	withFeed(t, 225, func(t *testing.T, f *liveFeed) {
		for range 2 {
			feedtest.Pass(2 * time.Second)
			assets := f.answer()
			if slices.Sort(assets); len(assets) != 450 || len(slices.Compact(assets)) != 450 {
				t.Fatalf("subscribed to %d assets", len(assets))
			}
			f.live(225)
			for _, conn := range f.server.Conns() {
				conn.Close(1000, "")
			}
			f.live(0)
		}
	})
	withFeed(t, 1, func(t *testing.T, f *liveFeed) {
		redial := func() time.Duration {
			start, before := time.Now(), len(f.server.Conns())
			for f.server.Last().Close(1008, ""); len(f.server.Conns()) == before; {
				feedtest.Pass(feeds.Beat)
			}
			return time.Since(start)
		}
		for range 5 {
			f.server.Last().Send("PONG")
			redial()
		}
		without := redial()
		f.answer()
		if with := redial(); without < 5*time.Second || with > time.Second {
			t.Errorf("waited %s without data, %s with", without, with)
		}
	})
}

func TestPMFeedMissingSnapshots(t *testing.T) {
	withFeed(t, 600, func(t *testing.T, f *liveFeed) {
		feedtest.Pass(2 * time.Second)
		for _, conn := range f.server.Conns() {
			conn.Send("%s", changeOf(yesEntry, noEntry))
		}
		f.live(0)
		f.answer()
		f.live(600)
		attempts := f.server.Attempts()
		if len(attempts) != 6 || attempts[5].At.Sub(attempts[0].At) < time.Second {
			t.Errorf("dials: %v", attempts)
		}
	})
}

func TestPMFeedLostMessages(t *testing.T) {
	withFeed(t, 1, func(t *testing.T, f *liveFeed) {
		f.answer()
		conn := f.server.Last()
		f.stall <- struct{}{}
		conn.Send("%s", changeOf(yesEntry))
		feedtest.Pass(10*time.Second + feeds.Beat)
		if conn.Pings() != 1 || len(f.stall) != 0 {
			t.Errorf("%d pings while stalled, %+v", conn.Pings(), f.Health())
		}
		close(f.resume)
		for _, reason := range []string{"held up", "slow consumer"} {
			f.server.Last().Close(1013, "slow consumer")
			if b := f.books.Book(0); b.Whole || !strings.Contains(b.Reason, reason) {
				t.Fatalf("%+v", b)
			}
			feedtest.Pass(time.Second)
			f.answer()
			f.live(1)
		}
	})
}

// The hashes in these frames are all wrong.
func TestPMBookHash(t *testing.T) {
	withFeed(t, 1, func(t *testing.T, f *liveFeed) {
		f.answer()
		for range 600 {
			f.server.Last().Send("%s", changeOf(yesEntry, noEntry))
			f.live(1)
		}
		for range 600 {
			f.Resync(0)
			feedtest.Pass(feeds.Beat)
			f.answer()
		}
		if h := f.Health(); h.Resyncs < 2 || h.Resyncs > 8 || h.Reconnects != 0 {
			t.Errorf("after a minute of calls to Resync: %+v", h)
		}
	})
}

func TestPMRulesTickChange(t *testing.T) {
	withFeed(t, 1, func(t *testing.T, f *liveFeed) {
		conn := f.server.Last()
		conn.Send("%s", bookOf("y0"))
		for _, asset := range []string{"y0", "n0"} {
			conn.Send("%s", wire("tick_size_change", asset, `"new_tick_size":"0.001"`))
		}
		feedtest.Pass(time.Second)
		f.live(0)
		want := []string{
			`{"type":"market","assets_ids":["y0","n0"],"custom_feature_enabled":true}`,
			`{"operation":"unsubscribe","assets_ids":["y0","n0"]}`,
			`{"operation":"subscribe","assets_ids":["y0","n0"],"custom_feature_enabled":true}`,
		}
		if got := conn.Commands(); !slices.Equal(got, want) {
			t.Errorf("sent %s", got)
		}
		conn.Send("%s", bookOf("n0"))
		f.live(1)
	})
}

func TestTapSeesCommandsAndFramesInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, seen := feedtest.NewServer(t), make(chan string, 2)
		cfg := server.Config(func(market.Time, []market.Tick) {})
		cfg.Tap = func(_ market.Time, sent bool, frame []byte) { seen <- fmt.Sprintf("%t %.16s", sent, frame) }
		feed := NewFeed(cfg)
		feed.Watch(0, numbered(0))
		feedtest.Run(t, feed.Run)
		server.Last().Send("PONG")
		if got := <-seen + "; " + <-seen; got != `true {"type":"market"; false PONG` {
			t.Error(got)
		}
	})
}
