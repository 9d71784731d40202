package venues

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/must"
	"github.com/sf-engine/sf/internal/sim"
	"github.com/sf-engine/sf/market"
)

const ticker, slug = "KXFEDCUT-JUN-CUT", "fed-cuts-rates-in-june"

func simulated(t *testing.T, options sim.Options) (*sim.Server, *config.Config) {
	options.Still = true
	server := must.Get(sim.Start(options))
	t.Cleanup(func() { server.Close() })
	env := maps.Clone(server.Info().Env)
	env["SF_HOME"] = t.TempDir()
	return server, must.Get(config.Load(func(name string) string { return env[name] }))
}

func wantFault(t *testing.T, err error, code fault.Code, text string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %s", code)
	}
	if f := fault.From(err); f.Code != code || f.Hint == "" || !strings.Contains(f.Message+f.Hint, text) {
		t.Errorf("got %s %q (%s), want %s with %q", f.Code, f.Message, f.Hint, code, text)
	}
}

func TestEveryMarketResolvesByEveryName(t *testing.T) {
	server, cfg := simulated(t, sim.Options{})
	v := New(cfg, nil)
	for _, listed := range server.Info().Markets {
		m := must.Get(v.Resolve(t.Context(), listed.Name)).Market
		if m.ID != listed.ID || m.Status != market.Open || !m.Fees.Known || len(m.Grid) == 0 || m.CloseTime == 0 || m.Title == "" {
			t.Errorf("incomplete terms: %+v", m)
		}
		if again := must.Get(v.Terms(t.Context(), m)); !reflect.DeepEqual(again, m) {
			t.Errorf("%+v became %+v", m, again)
		}
		names := map[string]market.Outcome{strings.ToLower(m.ID): market.Yes, strings.ToUpper(" " + listed.Venue + ":" + m.Name): market.Yes}
		if listed.Venue == sim.Polymarket {
			names[m.Tokens[market.Yes]], names[m.Tokens[market.No]] = market.Yes, market.No
			names["https://polymarket.com/event/e/"+m.Name] = market.Yes
		}
		for name, want := range names {
			match, err := v.Resolve(t.Context(), name)
			outcome, ok := Matches(m, name)
			if err != nil || match.Market.ID != m.ID || match.Outcome != want || !ok || outcome != want {
				t.Errorf("%s: resolved to %v, %v; matched %v, %v", name, match, err, outcome, ok)
			}
			server.Advance(time.Second)
		}
		for _, other := range []string{"", m.Name + "x", "kalshi:" + slug, "polymarket:" + ticker} {
			if _, ok := Matches(m, other); ok {
				t.Errorf("%q matches %s", other, m.Name)
			}
		}
	}
}

func TestResolveFailures(t *testing.T) {
	_, cfg := simulated(t, sim.Options{})
	v := New(cfg, nil)
	for _, c := range []struct {
		name string
		code fault.Code
		text string
	}{
		{"kalshi: ", fault.Usage, "no market"},
		{"kxhoops-final", fault.Usage, "KXHOOPS-FINAL-DEN"},
		{"basketball-champion", fault.Usage, "miami-wins"},
		{"KXFEDCUT-JUN-CUTT", fault.NotFound, "sf scan"},
		{"polymarket:" + ticker, fault.NotFound, ticker},
		{"0x" + strings.Repeat("1", 64), fault.NotFound, "0x11"},
		{strings.Repeat("7", 77), fault.NotFound, "77"},
		{"a\x1b[2Jb", fault.NotFound, `a\x1b`},
	} {
		_, err := v.ResolveAll(t.Context(), []string{slug, c.name, "also-absent"})
		wantFault(t, err, c.code, c.text)
	}
}

func TestOneVenueDown(t *testing.T) {
	_, cfg := simulated(t, sim.Options{})
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer down.Close()
	cfg.Endpoints.KalshiREST = down.URL
	v := New(cfg, nil)
	if _, err := v.Resolve(t.Context(), strings.ToUpper(slug)); err != nil {
		t.Error(err)
	}
	_, err := v.Resolve(t.Context(), "absent")
	wantFault(t, err, fault.Unreachable, "kalshi")
	if result := must.Get(v.Search(t.Context(), "fed", "", 0)); len(result.Listings) != 1 || len(result.Notes) != 1 {
		t.Errorf("got %+v", result)
	}
	_, err = v.Search(t.Context(), "absent", "", 0)
	wantFault(t, err, fault.Unreachable, "502")
}

func TestSearch(t *testing.T) {
	server, cfg := simulated(t, sim.Options{PageSize: 2})
	if err := server.SetMarket(sim.MarketChange{Market: "KXHOOPS-FINAL-MIA", Status: "closed"}); err != nil {
		t.Fatal(err)
	}
	v := New(cfg, nil)
	for _, c := range []struct {
		words       string
		venue       market.Venue
		limit, want int
	}{
		{"WIN basketball", "", 0, 5},
		{"basketball", "polymarket", 0, 3},
		{"basketball", "", 2, 2},
		{"inflation", "", 0, 2},
		{"basketball moon", "", 0, 0},
	} {
		if result := must.Get(v.Search(t.Context(), c.words, c.venue, c.limit)); len(result.Listings) != c.want || len(result.Notes) != 0 {
			t.Errorf("%v: got %+v", c, result)
		}
	}
}

func TestBooksKeepTheirOrderWithAndWithoutAKey(t *testing.T) {
	server, cfg := simulated(t, sim.Options{})
	names := []string{slug, ticker, "inflation-above-3-percent-in-may", ticker}
	var markets []*market.Market
	for _, match := range must.Get(New(cfg, nil).ResolveAll(t.Context(), names)) {
		markets = append(markets, match.Market)
	}
	keyless := *cfg
	keyless.KalshiKeyID, keyless.KalshiPrivateKeyPath = "", ""
	for _, cfg := range []*config.Config{cfg, &keyless} {
		books := must.Get(New(cfg, nil).Books(t.Context(), markets))
		for i, name := range names {
			want := must.Get(server.Book(name))
			if got, want := fmt.Sprint(books[i]), fmt.Sprint([2][]sim.Level{want.Bids, want.Asks}); got != want {
				t.Errorf("%s: got %s, want %s", name, got, want)
			}
		}
	}
}

func TestFeedsReachTheirVenues(t *testing.T) {
	_, cfg := simulated(t, sim.Options{KalshiKey: "rsa"})
	v := New(cfg, nil)
	for _, match := range must.Get(v.ResolveAll(t.Context(), []string{ticker, slug})) {
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		snapshot := false
		feed := must.Get(v.NewFeed(match.Market.Venue, feeds.Config{Sink: func(_ market.Time, ticks []market.Tick) {
			if ticks[0].Kind == market.TickSnapshot {
				snapshot = true
				stop()
			}
		}}))
		feed.Watch(0, match.Market)
		feed.Run(ctx)
		if stop(); !snapshot {
			t.Errorf("no snapshot: %+v", feed.Health())
		}
	}
}

func TestKalshiFeedNeedsAUsableKey(t *testing.T) {
	_, cfg := simulated(t, sim.Options{})
	wallet := filepath.Join(t.TempDir(), "wallet")
	if err := os.WriteFile(wallet, []byte(strings.Repeat("ab", 32)), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ id, path, want string }{
		{"", "", "KALSHI_API_KEY_ID"},
		{"id", "", "not the path"},
		{"", cfg.KalshiPrivateKeyPath, "key id is missing"},
		{"id", wallet + ".absent", "cannot read"},
		{"id", wallet, "wallet key"},
	} {
		cfg.KalshiKeyID, cfg.KalshiPrivateKeyPath = c.id, c.path
		_, err := New(cfg, nil).NewFeed("kalshi", feeds.Config{})
		wantFault(t, err, fault.NotSetUp, c.want)
	}
}
