package kalshi

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

const (
	catalogYes = `{"ticker":"KXA-1-T1.5","event_ticker":"KXA-1","exchange_index":2,"status":"active","yes_sub_title":"Above 1.5",
		"close_time":"2030-01-02T03:04:05Z","volume_fp":"5.50","yes_bid_dollars":"0.0000","yes_ask_dollars":"0.4400",
		"price_ranges":[{"start":"0.0000","end":"0.1000","step":"0.0010"},{"start":"0.1000","end":"1.0000","step":"0.0100"}]}`
	catalogEvent = `"event_ticker":"KXA-1","series_ticker":"KXA","title":"Rainfall"`
)

type catalogRoutes map[string]string

// serve answers each path, with the changes laid over a market that has fees.
func (changes catalogRoutes) serve(t *testing.T) *Catalog {
	routes := catalogRoutes{
		"/markets/KXA-1-T1.5": `{"market":` + catalogYes + `}`,
		"/events/KXA-1":       `{"event":{` + catalogEvent + `,"markets":[` + catalogYes + `]}}`,
		"/events":             `{"events":[{` + catalogEvent + `,"markets":[` + catalogYes + `]}]}`,
		"/series/KXA":         `{"series":{"fee_type":"quadratic_with_maker_fees","fee_multiplier":0.5}}`,
	}
	maps.Copy(routes, changes)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if routes[r.URL.Path] == "" {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, routes[r.URL.Path])
	}))
	t.Cleanup(server.Close)
	return NewCatalog(server.URL, nil)
}

func TestCatalogResolves(t *testing.T) {
	c := catalogRoutes{}.serve(t)
	for _, text := range []string{
		"kxa-1-t1.5", "KXA-1", "https://kalshi.com/markets/kxa/rain/kxa-1/", "kalshi.com/markets/kxa/rain#kxa-1",
		"https://www.kalshi.com/markets/kxb/other/kxb-2?op_market_ticker=KXA-1-T1.5",
	} {
		m, _, err := c.Resolve(t.Context(), text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		got := fmt.Sprintln(m.ID, m.Title, m.Status, m.Shard, m.CloseTime, m.ClosesOnTime, m.Grid, m.MinSize, m.Netted, m.Fees)
		if got != "KXA-1-T1.5 Rainfall - Above 1.5 open 2 2030-01-02T03:04:05Z true [{0 10 0.1} {10 100 1}] 0.01 true {true 0.035 0.00875 1 0 0.0001}\n" {
			t.Errorf("%s: %s", text, got)
		}
	}
	for _, text := range []string{"KXA-2", "..", "a b", "../events/KXA-1", "https://notkalshi.com/markets/KXA-1"} {
		if _, _, err := c.Resolve(t.Context(), text); !errors.Is(err, feeds.ErrNotFound) {
			t.Errorf("%s: %v", text, err)
		}
	}
	_, _, err := c.Resolve(t.Context(), "https://kalshi.com/markets/kxa/rain")
	if choice, ok := errors.AsType[*feeds.ChoiceError](err); !ok || choice.Markets[0].ID != "KXA-1-T1.5" {
		t.Errorf("a series: %v", err)
	}
}

func TestCatalogFees(t *testing.T) {
	series := func(fee string) catalogRoutes { return catalogRoutes{"/series/KXA": `{"series":{` + fee + `}}`} }
	const override = `{"event":{` + catalogEvent + `,"fee_multiplier_override":2}}`
	for name, c := range map[string]struct {
		routes catalogRoutes
		want   string
	}{
		"free":           {series(`"fee_type":"quadratic","fee_multiplier":0`), "true 0 0"},
		"combo":          {series(`"fee_type":"quadratic_with_combo_maker_fees","fee_multiplier":1`), "true 0.07 0.035"},
		"flat":           {series(`"fee_type":"flat","fee_multiplier":1`), "false 0 0"},
		"no multiplier":  {series(`"fee_type":"quadratic"`), "false 0 0"},
		"no series":      {catalogRoutes{"/series/KXA": ""}, "false 0 0"},
		"event override": {catalogRoutes{"/events/KXA-1": override}, "true 0.14 0.035"},
		"override cleared": {catalogRoutes{"/events/KXA-1": override, "/events/fee_changes": `{"event_fee_changes":[
			{"event_ticker":"KXA-1","series_ticker":"KXA","fee_multiplier_override":null,"scheduled_ts":"2020-01-01T00:00:00Z"}]}`}, "true 0.035 0.00875"},
		"last change due": {catalogRoutes{"/series/fee_changes": `{"series_fee_change_arr":[
			{"series_ticker":"KXA","fee_type":"quadratic","fee_multiplier":3,"scheduled_ts":"2200-01-01T00:00:00Z"},
			{"series_ticker":"KXB","fee_type":"quadratic","fee_multiplier":4,"scheduled_ts":"2022-01-01T00:00:00Z"},
			{"series_ticker":"KXA","fee_type":"quadratic","fee_multiplier":1,"scheduled_ts":"2021-01-01T00:00:00Z"},
			{"series_ticker":"KXA","fee_type":"quadratic","fee_multiplier":5,"scheduled_ts":"2020-01-01T00:00:00Z"}]}`}, "true 0.07 0"},
	} {
		m, err := c.routes.serve(t).Terms(t.Context(), &market.Market{ID: "KXA-1-T1.5"})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got := fmt.Sprint(m.Fees.Known, m.Fees.Taker, m.Fees.Maker); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestCatalogStates(t *testing.T) {
	for _, c := range []struct{ status, result, value, want string }{
		{"inactive", "", "", "paused <nil>"},
		{"something new", "", "", "paused <nil>"},
		{"determined", "yes", "1.0000", "closed <nil>"},
		{"finalized", "no", "", "settled 0"},
		{"finalized", "scalar", "0.3700", "settled 37"},
		{"finalized", "scalar", "", "closed <nil>"},
	} {
		status, paid := (&restMarket{Status: c.status, Result: c.result, Settlement: c.value}).state()
		if got := fmt.Sprint(status, " ", paid); got != c.want {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func TestCatalogSearchIsBounded(t *testing.T) {
	endless := catalogRoutes{"/events": `{"cursor":"more","events":[{` + catalogEvent + `,"markets":[` + catalogYes + `,{"ticker":"KXA-1-OLD above","status":"closed"}]}]}`}
	found, cutShort, err := endless.serve(t).Search(t.Context(), "ABOVE rain")
	if err != nil || !cutShort || len(found) != 1 || fmt.Sprint(found[0].Bid, found[0].Ask, found[0].Volume) != "<nil> 44 5.5" {
		t.Errorf("got %v, %v, %v", found, cutShort, err)
	}
}

func TestParseGridRefusesOddRanges(t *testing.T) {
	for _, odd := range []PriceRange{{"0", "1", "0"}, {"0.5", "0.1", "0.01"}, {"0", "2", "0.01"}, {"", "1", "0.01"}, {"0", "1", "0.00001"}} {
		if _, err := ParseGrid([]PriceRange{odd}); err == nil {
			t.Errorf("%v was accepted", odd)
		}
	}
}

func TestCatalogReadsRealReplies(t *testing.T) {
	sample := func(name string) string {
		text, err := os.ReadFile("../../../shared/captures/samples/kalshi-rest-" + name + ".json")
		if err != nil {
			t.Skip("no ../shared:", err)
		}
		return string(text)
	}
	const ticker = "KXNCAAFGAME-26SEP19MSUND-ND"
	c := catalogRoutes{
		"/markets/" + ticker:               sample("market"),
		"/events/KXNCAAFGAME-26SEP19MSUND": `{"event":{` + catalogEvent + `}}`,
		"/series/KXA":                      sample("series"),
		"/markets/orderbooks":              `{"orderbooks":[` + strings.Replace(sample("orderbook"), "{", `{"ticker":"`+ticker+`",`, 1) + `]}`,
	}.serve(t)
	m, _, err := c.Resolve(t.Context(), ticker)
	if err != nil {
		t.Fatal(err)
	}
	books, err := c.Books(t.Context(), []*market.Market{m})
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(m.ExpectedExpiry, m.Grid, m.Fees.Taker, books[0][market.Bid][0], books[0][market.Ask][0]); got != "2026-09-20T02:30:00Z [{0 100 1}] 0.035 {93 134442.8} {94 80642.01}" {
		t.Error(got)
	}
}
