package benchmark

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/market"
)

func wantCases(t *testing.T, options Options, want int) {
	t.Helper()
	options.Quick = true
	report, err := Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	if err := report.Print(&table); err != nil || len(report.Results) != want {
		t.Fatalf("want %d cases: %v\n%s", want, err, &table)
	}
	for _, name := range []string{kalshiDelta, polymarketChange, polymarketBook} {
		if i := slices.IndexFunc(report.Results, func(r Result) bool { return r.Name == name }); i < 0 || report.Results[i].Allocs > 0 {
			t.Errorf("%s is missing, or allocates:\n%s", name, &table)
		}
	}
}

func TestGeneratedTraffic(t *testing.T) { wantCases(t, Options{}, 10) }

func TestRealCaptures(t *testing.T) {
	paths, _ := filepath.Glob("../../../shared/captures/*.ndjson.gz")
	if len(paths) == 0 {
		t.Skip("there are no captures in ../shared")
	}
	wantCases(t, Options{Captures: slices.DeleteFunc(paths, func(path string) bool { return strings.Contains(path, "nba") })}, 3)
}

func TestUnusableCapturesFailTheRun(t *testing.T) {
	line := func(frame string) string { return `{"t":1,"venue":"kalshi","frame":` + frame + "}\n" }
	snapshot := line(`{"type":"orderbook_snapshot","sid":1,"seq":1,"msg":{"market_ticker":"A","yes_dollars_fp":[["0.40","5.00"]]}}`)
	delta := line(`{"type":"orderbook_delta","sid":1,"seq":3,"msg":{"market_ticker":"A","price_dollars":"0.40","delta_fp":"1.00","side":"yes"}}`)
	for want, content := range map[string]string{
		"different bids":  snapshot + delta, // after the gap, the engine applies nothing
		"no book traffic": snapshot,
		"line 2":          snapshot + strings.Replace(delta, "0.40", "1.40", 1),
	} {
		path := filepath.Join(t.TempDir(), "capture.ndjson")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Run(t.Context(), Options{Captures: []string{path}, Quick: true}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWhatIsTimedKeepsEdgesAndTheBaselineAllocatesNothing(t *testing.T) {
	for _, s := range shapes(true)[:2] {
		w, err := generate(s)
		if err != nil {
			t.Fatal(err)
		}
		path, _ := newTickPath(w, intentsPerMarket*len(w.markets))
		baseline := newFastjsonBooks(w)
		for _, b := range slices.Repeat(w.batches, 3) {
			path.play(b)
			baseline.play(b)
		}
		path.runner.Read(func(e *engine.Engine) {
			if edges := e.Edges(); len(edges) != s.markets || edges[s.markets-1].Net == nil {
				t.Errorf("%s: not every market has a net edge: %+v", s.venue, edges)
			}
		})
		if allocs := testing.AllocsPerRun(1, func() {
			for _, b := range w.batches {
				baseline.play(b)
			}
		}); allocs > float64(s.steps)/100 {
			t.Errorf("%s: the baseline made %v allocations", s.venue, allocs)
		}
	}
}

func TestAboutTwoPercentOfChangesMoveABestPrice(t *testing.T) {
	f := newFlow(market.Market{Grid: market.UniformGrid(market.Cent)}, rand.New(rand.NewPCG(1, 2)))
	changes, moves := 0, 0
	var tops [2]market.Price
	for changes < 10_000 {
		f.step(func(c book.Change) {
			if changes++; f.book.Top(c.Side) != tops[c.Side] {
				moves, tops[c.Side] = moves+1, f.book.Top(c.Side)
			}
		})
	}
	if moves < 150 || moves > 250 {
		t.Errorf("%d of %d changes moved a best price", moves, changes)
	}
}

// BenchmarkTickPath runs the engine alone, for profiles.
func BenchmarkTickPath(b *testing.B) {
	for _, s := range shapes(false) {
		b.Run(string(s.venue)+s.variant, func(b *testing.B) {
			w, err := generate(s)
			if err != nil {
				b.Fatal(err)
			}
			path, _ := newTickPath(w, intentsPerMarket*len(w.markets))
			for b.Loop() {
				for _, batch := range w.batches {
					path.play(batch)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*s.steps), "ns/step")
		})
	}
}
