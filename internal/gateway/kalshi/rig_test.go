package kalshi

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/must"
	"github.com/sf-engine/sf/internal/sim"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/signer"
)

const (
	restRoot = "/trade-api/v2"
	patience = 20 * time.Second
)

var (
	fed   = &market.Market{ID: "KXFEDCUT-JUN-CUT", Grid: market.UniformGrid(market.Cent)}
	hoops = &market.Market{ID: "KXHOOPS-FINAL-BOS", Grid: market.UniformGrid(market.Cent), Shard: 3}
)

// specification is nil where Kalshi's OpenAPI file is absent.
var specification = sync.OnceValue(func() routers.Router {
	const file = "../../../../shared/venues/kalshi/openapi.yaml"
	if _, err := os.Stat(file); err != nil {
		return nil
	}
	spec := must.Get(openapi3.NewLoader().LoadFromFile(file))
	spec.Servers = openapi3.Servers{{URL: restRoot}}
	return must.Get(gorillamux.NewRouter(spec))
})

func conform(r *http.Request) error {
	route, params, err := specification().FindRoute(r)
	if err != nil {
		return err
	}
	return openapi3filter.ValidateRequest(r.Context(), &openapi3filter.RequestValidationInput{
		Request: r, PathParams: params, Route: route,
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true},
	})
}

// rig is a gateway, its host, and a simulator behind a front that checks every
// request against the specification and can answer in the simulator's place.
type rig struct {
	*Gateway
	t     *testing.T
	venue *sim.Server
	front *httptest.Server
	stop  func()
	last  market.ID

	mu         sync.Mutex
	up         []bool
	reports    []market.Report
	requests   []string // "METHOD target body"
	signatures map[string]bool
	scripts    map[string]http.HandlerFunc // by a part of "METHOD target"
}

// idle returns a rig whose gateway is not running. Both markets are 40 bid, 44 offered.
func idle(t *testing.T, options sim.Options) *rig {
	options.Still = true
	specification()
	r := &rig{t: t, venue: must.Get(sim.Start(options)), signatures: map[string]bool{}, scripts: map[string]http.HandlerFunc{}}
	t.Cleanup(func() { r.ok(r.venue.Close()) })
	for _, m := range []*market.Market{fed, hoops} {
		r.ok(r.venue.SetBook(sim.Book{Market: m.ID, Bids: []sim.Level{{Price: "40", Size: "100"}}, Asks: []sim.Level{{Price: "44", Size: "100"}}}))
	}
	info := r.venue.Info()
	proxy := httputil.NewSingleHostReverseProxy(must.Get(url.Parse(info.URL)))
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	r.front = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.inspect(request, proxy).ServeHTTP(w, request)
	}))
	t.Cleanup(r.front.Close)
	r.Gateway = New(Config{
		REST: r.front.URL + restRoot, UserWS: "ws" + strings.TrimPrefix(r.front.URL, "http") + "/trade-api/ws/v2", Host: r,
		Key: must.Get(signer.ParseKalshiKey(info.Env["KALSHI_API_KEY_ID"], must.Get(os.ReadFile(info.Env["KALSHI_PRIVATE_KEY_PATH"])))),
	})
	return r
}

func start(t *testing.T) *rig { return idle(t, sim.Options{}).run() }

func (r *rig) run() *rig {
	r.background(r.Run)
	r.until("the stream and the connections", func() bool { return slices.Contains(r.up, true) && r.pool.Idle() > 3 })
	return r
}

func (r *rig) background(run func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { run(ctx) })
	r.stop = func() { cancel(); running.Wait() }
	r.t.Cleanup(r.stop)
}

func (r *rig) inspect(request *http.Request, venue http.Handler) http.Handler {
	body, _ := io.ReadAll(request.Body)
	request.Body = io.NopCloser(bytes.NewReader(body))
	line := request.Method + " " + strings.TrimPrefix(request.RequestURI, restRoot)
	if specification() != nil && strings.HasPrefix(request.RequestURI, restRoot) {
		if err := conform(request); err != nil {
			r.t.Errorf("%s %s breaks the specification: %v", line, body, err)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.requests = append(r.requests, line+" "+string(body))
	signature := request.Header.Get("KALSHI-ACCESS-SIGNATURE")
	if r.signatures[signature] {
		r.t.Errorf("%s reused a signature", line)
	}
	r.signatures[signature] = signature != ""
	for part, script := range r.scripts {
		if strings.Contains(line, part) {
			return script
		}
	}
	return venue
}

func (r *rig) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func (r *rig) script(part string, handler http.HandlerFunc) {
	r.locked(func() { r.scripts[part] = handler })
}

func (r *rig) answer(part string, status int, body string) {
	r.script(part, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

func (r *rig) Stream(up bool, _ string)     { r.locked(func() { r.up = append(r.up, up) }) }
func (r *rig) Market(string) *market.Market { return nil }
func (r *rig) Report(report *market.Report) {
	r.locked(func() { r.reports = append(r.reports, *report) })
}

func (r *rig) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

// until waits for a condition, which it tests under the lock.
func (r *rig) until(what string, holds func() bool) {
	r.t.Helper()
	for began, met := time.Now(), false; ; time.Sleep(time.Millisecond) {
		if r.locked(func() { met = holds() }); met {
			return
		}
		if time.Since(began) > patience {
			r.locked(func() { r.t.Fatalf("gave up waiting for %s, with %+v", what, r.reports) })
		}
	}
}

// take waits for a report and removes it.
func (r *rig) take(wanted func(market.Report) bool) (report market.Report) {
	r.t.Helper()
	r.until("a report", func() bool {
		at := slices.IndexFunc(r.reports, wanted)
		if at >= 0 {
			report = r.reports[at]
			r.reports = slices.Delete(r.reports, at, at+1)
		}
		return at >= 0
	})
	return report
}

// reply is the answer to an action. Reports from the stream do not carry our id.
func (r *rig) reply(o market.Order) market.Report {
	r.t.Helper()
	return r.take(func(report market.Report) bool { return report.Order.ID == o.ID })
}

func (r *rig) fill(o market.Order) market.Fill {
	r.t.Helper()
	return r.take(func(report market.Report) bool { return report.Fill.VenueOrderID == o.VenueID }).Fill
}

func (r *rig) submit(kind engine.ActionKind, m *market.Market, o market.Order) {
	if flusher := r.Submit(&engine.Action{Kind: kind, Market: m, Order: o}); flusher != nil {
		flusher.Flush()
	}
}

func (r *rig) do(kind engine.ActionKind, m *market.Market, o market.Order) market.Report {
	r.t.Helper()
	r.submit(kind, m, o)
	return r.reply(o)
}

func (r *rig) prepared(m *market.Market, request market.Request) market.Order {
	r.t.Helper()
	r.last++
	signed := r.do(engine.Prepare, m, market.Order{ID: r.last, Request: request})
	if signed.Kind != market.ReportSigned {
		r.t.Fatalf("not signed: %s", signed.Reason)
	}
	return signed.Order
}

func (r *rig) place(m *market.Market, request market.Request) market.Report {
	r.t.Helper()
	return r.do(engine.Send, m, r.prepared(m, request))
}

func (r *rig) rest(m *market.Market, request market.Request) market.Order {
	r.t.Helper()
	placed := r.place(m, request)
	if placed.Kind != market.ReportOpen {
		r.t.Fatalf("not resting: %+v", placed)
	}
	return placed.Order
}

func (r *rig) sent(part string) (requests []string) {
	r.locked(func() {
		requests = slices.DeleteFunc(slices.Clone(r.requests), func(line string) bool { return !strings.Contains(line, part) })
	})
	return requests
}

func (r *rig) fault(kind string, seconds float64) {
	r.ok(r.venue.Fault(sim.Fault{Venue: sim.Kalshi, Kind: kind, Seconds: seconds}))
}

func (r *rig) hitBids(m *market.Market, size sim.Number) {
	r.ok(r.venue.Trade(sim.Trade{Market: m.ID, Side: "sell", Price: "41", Size: size}))
}

func limit(d market.Direction, tif market.TimeInForce, cents market.Price, contracts market.Size) market.Request {
	return market.Request{Direction: d, TimeInForce: tif, Price: cents * market.Cent, Size: contracts * market.Contract}
}

func bid(contracts market.Size) market.Request {
	return limit(market.Buying(market.Yes), market.GTC, 41, contracts)
}

func quote(contracts market.Size) market.Request {
	r := bid(contracts)
	r.PostOnly, r.Guarded = true, true
	return r
}
