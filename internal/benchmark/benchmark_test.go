package benchmark

import (
	"context"
	"encoding/xml"
	"errors"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/market"
)

func wantCases(t *testing.T, options Options, want int) *Report {
	t.Helper()
	options.Quick = true
	report, err := Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	if report.Print(&table); len(report.Results) != want {
		t.Fatalf("want %d cases:\n%s", want, &table)
	}
	for _, name := range []string{kalshiDelta, polymarketChange, polymarketBook} {
		if i := slices.IndexFunc(report.Results, func(r Result) bool { return r.Name == name }); i < 0 || *report.Results[i].Allocs > 0 {
			t.Errorf("%s is missing, or allocates:\n%s", name, &table)
		}
	}
	return report
}

func TestMain(m *testing.M) {
	if !slices.Contains(os.Args, "--"+ClientFlag) {
		os.Exit(m.Run())
	}
	if err := Serve(context.Background(), os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func TestEveryCase(t *testing.T) {
	report := wantCases(t, Options{}, 21)
	for _, r := range report.Results {
		if r.Name == triggerCase && (r.Bytes > 200*megabyte || *r.Allocs > 0) {
			t.Errorf("100,000 intents take %d bytes, and a tick makes %v allocations", r.Bytes, *r.Allocs)
		}
	}
	svg, err := report.Chart()
	var chart struct {
		Curves []struct{} `xml:"g>polyline"`
	}
	if err = errors.Join(err, xml.Unmarshal(svg, &chart)); err != nil || len(chart.Curves) != 2*len(orderCases)*len(orderRoles) {
		t.Errorf("the chart has %d curves: %v", len(chart.Curves), err)
	}
}

func TestLoad(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("load is measured on Linux only")
	}
	report, err := Run(t.Context(), Options{Load: true, Quick: true})
	if err != nil {
		t.Fatal(err)
	}
	if l := report.Load; l.TickToEdge.Samples == 0 || len(l.ResidentBytes) != 4 || l.ResidentBytes[3] < megabyte {
		t.Errorf("got %+v", l)
	}
}

func TestRealCaptures(t *testing.T) {
	paths, _ := filepath.Glob("../../../shared/captures/*.ndjson.gz")
	if len(paths) == 0 {
		t.Skip("there are no captures in ../shared")
	}
	wantCases(t, Options{Captures: slices.DeleteFunc(paths, func(path string) bool { return strings.Contains(path, "nba") })}, 6)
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
			play(path, b)
			play(baseline, b)
		}
		path.runner.Read(func(e *engine.Engine) {
			if edges := e.Edges(); len(edges) != s.markets || edges[s.markets-1].Net == nil {
				t.Errorf("%s: not every market has a net edge: %+v", s.venue, edges)
			}
		})
		if allocs := testing.AllocsPerRun(1, func() {
			for _, b := range w.batches {
				play(baseline, b)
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

// BenchmarkTickPath is for tuning and profiles. It takes each batch at its
// fastest, so it is steady on a busy machine.
func BenchmarkTickPath(b *testing.B) {
	for _, s := range shapes(false) {
		b.Run(string(s.venue)+s.variant, func(b *testing.B) {
			w, err := generate(s)
			if err != nil {
				b.Fatal(err)
			}
			path, _ := newTickPath(w, intentsPerMarket*len(w.markets))
			players := []contender{path, newFastjsonBooks(w)}
			best := slices.Repeat([][2]time.Duration{{time.Hour, time.Hour}}, len(w.batches))
			for b.Loop() {
				for i, batch := range w.batches {
					for who, player := range players {
						warm(batch.data)
						start := time.Now()
						play(player, batch)
						best[i][who] = min(best[i][who], time.Since(start))
					}
				}
			}
			for _, name := range w.cases() {
				var sf, baseline, frames float64
				for i, batch := range w.batches {
					if batch.name == name {
						sf, baseline, frames = sf+float64(best[i][0]), baseline+float64(best[i][1]), frames+float64(len(batch.frames))
					}
				}
				b.ReportMetric(sf/frames, "ns/"+name)
				b.ReportMetric(baseline/sf, "ratio/"+name)
			}
		})
	}
}
