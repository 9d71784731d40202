package backtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/internal/replay"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/quoteengine"
)

// tape writes a Kalshi capture in which KXA and KXB follow one random walk.
type tape struct {
	strings.Builder
	now  market.Time
	seqs [3]int // by subscription
}

func (p *tape) frame(kind string, sid int, format string, args ...any) {
	p.seqs[sid]++
	fmt.Fprintf(p, `{"t":%d,"venue":"kalshi","frame":{"type":%q,"sid":%d,"seq":%d,"msg":{%s}}}`+"\n", int64(p.now), kind, sid, p.seqs[sid], fmt.Sprintf(format, args...))
}

func (p *tape) book(ticker string, bid, ask int) {
	p.frame("orderbook_snapshot", 1, `"market_ticker":%q,"yes_dollars_fp":[["0.%02d00","500.00"]],"no_dollars_fp":[["0.%02d00","500.00"]]`, ticker, bid, 100-ask)
}

func (p *tape) walk(steps int) *tape {
	random, mid := rand.New(rand.NewPCG(1, 2)), 50
	p.now = max(p.now, 1e18)
	for range steps {
		p.book("KXB", mid-1, mid+1)
		p.book("KXA", mid-5, mid+5)
		p.now = p.now.Add(time.Second)
		side := random.IntN(2)
		price := mid + 5 - 10*side
		p.frame("trade", 2, `"market_ticker":"KXA","yes_price_dollars":"0.%02d00","no_price_dollars":"0.%02d00","count_fp":"%d.00","taker_side":%q`,
			price, 100-price, 1+random.IntN(7), market.Outcome(side))
		p.now = p.now.Add(time.Second)
		mid = min(max(mid+random.IntN(3)-1, 20), 80)
	}
	return p
}

func (p *tape) terms(t *testing.T, id string, change func(*market.Market)) {
	t.Helper()
	terms := market.Market{
		ID: id, Name: id, Venue: "kalshi", Status: market.Open, Grid: market.UniformGrid(market.Cent), MinSize: market.Contract, SizeStep: market.Contract,
		Fees: market.Fees{Known: true, Taker: 70_000, Maker: 17_500, Exponent: 1},
	}
	change(&terms)
	line, err := json.Marshal(terms)
	if err != nil {
		t.Fatal(err)
	}
	fmt.Fprintf(p, `{"t":%d,"venue":"kalshi","market":%s}`+"\n", int64(max(p.now, 1e18)), line)
}

func (p *tape) save(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "capture.ndjson")
	if err := os.WriteFile(path, []byte(p.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func quoting(change func(*quoteengine.Settings)) Strategy {
	settings := quoteengine.Defaults()
	settings.Spread = 6 * market.Cent
	if change != nil {
		change(&settings)
	}
	return Strategy{Quote: &settings}
}

func run(t *testing.T, path string, plan Plan, strategies ...Strategy) *Report {
	t.Helper()
	player, err := replay.Open(path, replay.Options{FeeRate: new(market.Rate(70_000))})
	if err != nil {
		t.Fatal(err)
	}
	defer player.Close()
	plan.Strategies, plan.Latency = strategies, 50*time.Millisecond
	test := New(player, plan)
	if err := player.Play(test.Apply, t.Context().Err); err != nil {
		t.Fatal(err)
	}
	report, err := test.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func everyOutput(t *testing.T, r *Report) string {
	t.Helper()
	var out bytes.Buffer
	r.Print(&out)
	if err := errors.Join(json.NewEncoder(&out).Encode(r), r.WritePage(&out)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// checkAgainstFills works out P&L and position from the JSON's fills alone, given
// what YES is worth at the end in each market.
func checkAgainstFills(t *testing.T, r *Report, worth map[string]string) {
	t.Helper()
	var printed struct {
		PnL, Position decimal.Decimal
		Fills         []struct {
			MarketID, Action, Side string
			Price, Size, Fee       decimal.Decimal
		}
	}
	document, err := json.Marshal(r)
	if err = errors.Join(err, json.Unmarshal(document, &printed)); err != nil || len(printed.Fills) == 0 {
		t.Fatalf("%d fills: %v", len(printed.Fills), err)
	}
	var pnl, position decimal.Decimal
	for _, f := range printed.Fills {
		size, end := f.Size, decimal.RequireFromString(worth[f.MarketID])
		if f.Action == "sell" {
			size = size.Neg()
		}
		yes := size
		if f.Side == "no" {
			yes, end = size.Neg(), decimal.NewFromInt(100).Sub(end)
		}
		if pnl = pnl.Add(size.Mul(end.Sub(f.Price)).Shift(-2)).Sub(f.Fee); f.MarketID == r.MarketID {
			position = position.Add(yes)
		}
	}
	if !pnl.Equal(printed.PnL) || !position.Equal(printed.Position) {
		t.Errorf("P&L %s and position %s, but the fills give %s and %s", printed.PnL, printed.Position, pnl, position)
	}
}

func TestResultRepeatsAndFollowsFromItsFills(t *testing.T) {
	walk := func(prepare func(*tape), finish func(*tape)) string {
		var p tape
		prepare(&p)
		p.walk(400).book("KXA", 30, 41)
		p.book("KXB", 35, 37)
		finish(&p)
		return p.save(t)
	}
	nothing := func(*tape) {}
	bare, marks := walk(nothing, nothing), map[string]string{"KXA": "35.5", "KXB": "36"}
	settled := walk(func(p *tape) { p.terms(t, "KXA", func(*market.Market) {}) }, func(p *tape) {
		p.terms(t, "KXA", func(m *market.Market) { m.Status, m.Settlement = market.Settled, new(market.Payout) })
	})
	hedged := quoting(func(s *quoteengine.Settings) { s.Hedge, s.Center = true, quoteengine.Pair })
	bracket := Strategy{Intents: []Intent{
		{Spec: intents.Spec{Direction: market.Buying(market.No), Quantity: 40 * market.Contract, Trigger: intents.Trigger{Kind: intents.Below, Cents: 54 * market.Cent}}},
		{Spec: intents.Spec{Direction: market.Selling(market.No), Quantity: 15 * market.Contract, Trigger: intents.Trigger{Kind: intents.Above, Cents: 52 * market.Cent}}, After: 1},
	}}
	for _, c := range []struct {
		name, path string
		plan       Plan
		strategy   Strategy
		worth      map[string]string
	}{
		{"marked", bare, Plan{Market: "kxa"}, quoting(nil), marks},
		{"result given", bare, Plan{Market: "KXA", Settle: new(market.Price(0))}, quoting(nil), map[string]string{"KXA": "0"}},
		{"result captured, with maker fees", settled, Plan{Market: "KXA", Settle: new(market.Price(0))}, quoting(nil), map[string]string{"KXA": "100"}},
		{"hedged", bare, Plan{Market: "KXA", Pair: "KXB"}, hedged, marks},
		{"hedged and settled", bare, Plan{Market: "KXA", Pair: "KXB", Settle: new(market.Payout)}, hedged, map[string]string{"KXA": "100", "KXB": "100"}},
		{"intents", bare, Plan{Market: "KXA"}, bracket, marks},
		{"real traffic", "../../../shared/captures/kalshi-nba-2026-03-18.ndjson.gz", Plan{Market: "KXNBAGAME-26MAR18LACNOP-LAC"},
			quoting(func(s *quoteengine.Settings) { s.Spread, s.Layers = market.Cent, 2 }), map[string]string{"KXNBAGAME-26MAR18LACNOP-LAC": "29.5"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			if _, err := os.Stat(c.path); err != nil {
				t.Skip("the recorded traffic is not here:", err)
			} else if testing.Short() && c.name == "real traffic" {
				t.Skip("it is six hours of frames")
			}
			r := run(t, c.path, c.plan, c.strategy)
			checkAgainstFills(t, r, c.worth)
			if c.plan.Pair != "" && !slices.ContainsFunc(r.Fills, func(f engine.FillView) bool { return f.Source == engine.ByHedge && f.Fee > 0 }) {
				t.Error("no hedge paid a fee")
			}
			if everyOutput(t, r) != everyOutput(t, run(t, c.path, c.plan, c.strategy)) {
				t.Error("a second run differs")
			}
		})
	}
}

func TestSweepEqualsSeparateRuns(t *testing.T) {
	path, plan := new(tape).walk(200).save(t), Plan{Market: "KXA"}
	strategies := []Strategy{quoting(func(s *quoteengine.Settings) { s.Spread = market.Cent }), quoting(nil)}
	strategies[0].Label, strategies[1].Label = "narrow", "wide"
	swept := run(t, path, plan, strategies...)
	for i, s := range strategies {
		if alone := run(t, path, plan, s); !reflect.DeepEqual(alone.Run, swept.Runs[i]) {
			t.Errorf("%s differs in a sweep", s.Label)
		}
	}
	if swept.Label != "wide" || *swept.PnL <= *swept.Runs[0].PnL {
		t.Errorf("the best is %s", swept.Label)
	}
}

func TestGapSeenInAnotherMarketSpoilsTheBook(t *testing.T) {
	p := new(tape).walk(5)
	p.seqs[1]++
	p.frame("orderbook_delta", 1, `"market_ticker":"KXB","price_dollars":"0.1000","delta_fp":"1.00","side":"yes"`)
	r := run(t, p.save(t), Plan{Market: "KXA"}, quoting(nil))
	if len(r.Quote.Bids)+len(r.Quote.Asks) > 0 || !strings.Contains(strings.Join(r.Assumptions, ""), "KXA ends unusable") {
		t.Errorf("bids %v, assumptions %q", r.Quote.Bids, r.Assumptions)
	}
}

func TestRiskLimitThatBindsIsNoted(t *testing.T) {
	r := run(t, new(tape).walk(5).save(t), Plan{Market: "KXA"}, quoting(func(s *quoteengine.Settings) {
		s.Size, s.MaxLong, s.MaxShort, s.MaxExposure = 900*market.Contract, 900*market.Contract, 900*market.Contract, 900*market.Dollar
	}))
	if len(r.Fills) > 0 || len(r.Notes) == 0 || !strings.Contains(r.Notes[0], "risk limit held an order back") {
		t.Errorf("%d fills, notes %q", len(r.Fills), r.Notes)
	}
}

func TestPageIsSmallAndKeepsTitlesAsText(t *testing.T) {
	var p tape
	p.terms(t, "KXA", func(m *market.Market) { m.Title, m.Name = `</title><script>alert(1)</script>`, "KXA" })
	r := run(t, p.walk(6000).save(t), Plan{Market: "KXA"}, quoting(func(s *quoteengine.Settings) { s.StopLoss = 1000 * market.Dollar }))
	var page strings.Builder
	if err := r.WritePage(&page); err != nil {
		t.Fatal(err)
	}
	if n := len(r.series.points); len(r.Fills) < 3000 || n > mostPoints || n < mostPoints/3 || page.Len() > 150_000 {
		t.Errorf("%d fills, %d points, %d bytes", len(r.Fills), n, page.Len())
	}
	if html := page.String(); !strings.HasPrefix(html, PageStart) || !strings.Contains(html, "&lt;script&gt;") || strings.Contains(html, "<script") || strings.Contains(html, "://") {
		t.Errorf("%.2000s", html)
	}
}
