package metrics

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/daemon"
	"github.com/sf-engine/sf/internal/demo"
	"github.com/sf-engine/sf/internal/must"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/market"
)

// trading is a daemon at work on the simulator.
func trading(t *testing.T) (hosted *app.App, client *daemon.Client) {
	t.Helper()
	stage := must.Get(demo.Start())
	t.Cleanup(func() { stage.Close() })
	d := must.Get(daemon.Host(t.Context(), app.Options{Config: stage.Config}, func(_ context.Context, a *app.App) http.Handler {
		hosted = a
		return http.NotFoundHandler()
	}))
	t.Cleanup(func() { d.Close() })
	if err := stage.Populate(t.Context(), d.Client); err != nil {
		t.Fatal(err)
	}
	must.Get(daemon.Call(t.Context(), d.Client, ops.Start, app.Quoting))
	if !hosted.Within(t.Context(), time.Minute, func(e *engine.Engine) bool { return len(e.Orders(engine.Live)) > 0 }) {
		t.Fatal("nothing is quoted")
	}
	return hosted, d.Client
}

func get(h http.Handler, path string) (code int, body string) {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
	return w.Code, w.Body.String()
}

// total adds up the series that begin with prefix.
func total(scrape, prefix string) (sum float64) {
	for line := range strings.Lines(scrape) {
		if strings.HasPrefix(line, prefix) {
			sum += must.Get(strconv.ParseFloat(strings.Fields(line)[1], 64))
		}
	}
	return sum
}

func TestDeployNamesOnlyMetricsThatExist(t *testing.T) {
	a, _ := trading(t)
	_, scrape := get(Handler(a), "/metrics")
	for _, file := range []string{"deploy/alerts.yml", "deploy/grafana.json", "docs/operating.md"} {
		names := regexp.MustCompile(`\bsf_\w+`).FindAllString(string(must.Get(os.ReadFile("../../"+file))), -1)
		if len(names) == 0 {
			t.Errorf("%s names no metric", file)
		}
		for _, name := range names {
			if !regexp.MustCompile(`(?m)^(# TYPE )?` + name + `[ {]`).MatchString(scrape) {
				t.Errorf("%s names %s, which is not served", file, name)
			}
		}
	}
}

func TestEveryOrderSentIsCountedOnceAsEnded(t *testing.T) {
	a, client := trading(t)
	must.Get(daemon.Call(t.Context(), client, ops.Halt, ops.Nothing{}))
	_, scrape := get(Handler(a), "/metrics")
	sent, ended := total(scrape, "sf_orders_sent_total{"), total(scrape, "sf_orders_ended_total{")
	if sent == 0 || sent != ended || total(scrape, "sf_working_orders{") != 0 || total(scrape, `sf_halted{mode="live"}`) != 1 {
		t.Errorf("%v sent and %v ended in:\n%s", sent, ended, scrape)
	}
	if code, body := get(Handler(a), "/healthz"); code != http.StatusServiceUnavailable || !strings.Contains(body, "live trading is halted") {
		t.Errorf("%d %s", code, body)
	}
}

func TestAStoreThatFailsIsUnhealthy(t *testing.T) {
	a, _ := trading(t)
	a.Store.Close()
	if a.Step(func(now market.Time, e *engine.Engine) error { e.Resume(now); return nil }) == nil {
		t.Fatal("a closed store was written")
	}
	_, scrape := get(Handler(a), "/metrics")
	code, body := get(Handler(a), "/healthz")
	if total(scrape, "sf_store_failing ") != 1 || total(scrape, "sf_store_failures_total ") == 0 || code != http.StatusServiceUnavailable || !strings.Contains(body, "store") {
		t.Errorf("%d %s\n%s", code, body, scrape)
	}
}

func TestHistogramBuckets(t *testing.T) {
	h := hdrhistogram.New(1, int64(time.Minute), 2)
	for _, d := range []time.Duration{90, 100, 300, 40 * time.Microsecond, 10 * time.Second} {
		_ = h.RecordValue(int64(d))
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) { page{out: out}.histogram("x", "X.", h) }))
	_, scrape := get(promhttp.HandlerFor(registry, promhttp.HandlerOpts{}), "/")
	for bound, want := range map[string]float64{"1e-07": 2, "2.5e-07": 2, "5e-07": 3, "2.5e-05": 3, "5e-05": 4, "5": 4, "+Inf": 5} {
		if got := total(scrape, `x_bucket{le="`+bound+`"}`); got != want {
			t.Errorf("%v are at most %s, want %v", got, bound, want)
		}
	}
	if sum := total(scrape, "x_sum"); sum < 9.9 || sum > 10.1 {
		t.Errorf("the sum is %v", sum)
	}
}

func TestRequestsDoNotPileUpBehindAHungEngine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hung := make(chan struct{})
		defer close(hung)
		h := limited(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-hung }))
		for range maxReaders {
			go get(h, "/")
		}
		synctest.Wait()
		if code, _ := get(h, "/"); code != http.StatusServiceUnavailable {
			t.Error(code)
		}
	})
}
