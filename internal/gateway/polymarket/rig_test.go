package polymarket

import (
	"context"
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

	"github.com/sf-engine/sf/engine"
	feed "github.com/sf-engine/sf/feeds/polymarket"
	"github.com/sf-engine/sf/internal/must"
	"github.com/sf-engine/sf/internal/sim"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/signer"
)

const (
	plainMarket   = "fed-cuts-rates-in-june" // fee rate 0.05
	negRiskMarket = "boston-wins-basketball-championship"
	v2Market      = "inflation-above-3-percent-in-may"

	patience = 20 * time.Second
	cent     = market.Cent
	share    = market.Contract
)

// rig is a gateway on the simulator, with the test in the core's place.
type rig struct {
	*testing.T
	sim    *sim.Server
	cfg    Config
	g      *Gateway
	m      *market.Market
	lastID market.ID

	mu      sync.Mutex
	reports []market.Report
	up      bool
	downs   []string
	markets map[string]*market.Market
}

// newRig starts the venue, with plainMarket bid at 40 and offered at 44.
func newRig(t *testing.T, options sim.Options) *rig {
	t.Parallel()
	options.Still = true
	r := &rig{T: t, sim: must.Get(sim.Start(options)), markets: map[string]*market.Market{}}
	t.Cleanup(func() { r.sim.Close() })
	info := r.sim.Info()
	key := must.Get(signer.ParseWalletKey(must.Get(os.ReadFile(info.Env["POLYMARKET_PRIVATE_KEY_PATH"])), signer.Secret{}))
	r.cfg = Config{Host: r, Wallet: must.Get(signer.NewWallet(key, info.Env["POLYMARKET_WALLET_ADDRESS"], signer.DepositWallet))}
	r.pointAt(info.URL)
	r.use(plainMarket)
	return r
}

func running(t *testing.T) *rig {
	r := newRig(t, sim.Options{})
	r.run()
	return r
}

func (r *rig) pointAt(server string) {
	r.cfg.CLOB, r.cfg.Data, r.cfg.Geoblock = server+"/clob", server+"/data", server+"/api/geoblock"
	r.cfg.UserWS = "ws" + strings.TrimPrefix(server, "http") + "/ws/user"
	r.g = New(r.cfg)
}

// intercept lets a test answer some requests in the simulator's place.
func (r *rig) intercept(answered func(w http.ResponseWriter, request *http.Request) bool) {
	venue := httputil.NewSingleHostReverseProxy(must.Get(url.Parse(r.sim.Info().URL)))
	venue.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if !answered(w, request) {
			venue.ServeHTTP(w, request)
		}
	}))
	r.Cleanup(server.Close)
	r.pointAt(server.URL)
}

func (r *rig) use(slug string) {
	server := r.sim.Info().URL
	m, _, err := feed.NewCatalog(server+"/gamma", server+"/clob").Resolve(r.Context(), slug)
	r.m = must.Get(m, err)
	r.mu.Lock()
	r.markets[m.ID] = m
	r.mu.Unlock()
	r.book(levels("40", "100"), levels("44", "100"))
}

func levels(pricesAndSizes ...sim.Number) (list []sim.Level) {
	for pair := range slices.Chunk(pricesAndSizes, 2) {
		list = append(list, sim.Level{Price: pair[0], Size: pair[1]})
	}
	return list
}

func (r *rig) book(bids, asks []sim.Level) {
	must.Get(0, r.sim.SetBook(sim.Book{Market: r.m.ID, Bids: bids, Asks: asks}))
}

func (r *rig) trade(side string, price, size sim.Number) {
	must.Get(0, r.sim.Trade(sim.Trade{Market: r.m.ID, Side: side, Price: price, Size: size}))
}

func (r *rig) fault(kind string, seconds float64) {
	must.Get(0, r.sim.Fault(sim.Fault{Venue: sim.Polymarket, Kind: kind, Seconds: seconds}))
}

// start runs the gateway until the test ends or stop is called.
func (r *rig) start() (stop func()) {
	ctx, cancel := context.WithCancel(r.Context())
	var run sync.WaitGroup
	g := r.g
	run.Go(func() { g.Run(ctx) })
	stop = func() { cancel(); run.Wait() }
	r.Cleanup(stop)
	return stop
}

func (r *rig) run() (stop func()) {
	r.locked(func() { r.up = false })
	stop = r.start()
	r.until("the stream is up and connections are warm", func() bool { return r.up && r.g.pool.Idle() > 5 })
	return stop
}

func (r *rig) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func (r *rig) Report(report *market.Report) {
	r.locked(func() { r.reports = append(r.reports, *report) })
}

func (r *rig) Stream(up bool, reason string) {
	r.locked(func() {
		if r.up = up; reason != "" {
			r.downs = append(r.downs, reason)
		}
	})
}

func (r *rig) Market(id string) (m *market.Market) {
	r.locked(func() { m = r.markets[id] })
	return m
}

// until waits for a condition, which is tested under the rig's lock.
func (r *rig) until(what string, holds func() bool) {
	r.Helper()
	deadline := time.Now().Add(patience)
	for done := false; ; time.Sleep(time.Millisecond) {
		if r.locked(func() { done = holds() }); done {
			return
		}
		if time.Now().After(deadline) {
			r.locked(func() { r.Fatalf("never: %s\nreports: %+v\nstream: %q", what, r.reports, r.downs) })
		}
	}
}

// take waits for a report and removes it.
func (r *rig) take(what string, wanted func(*market.Report) bool) (found market.Report) {
	r.Helper()
	r.until(what, func() bool {
		at := slices.IndexFunc(r.reports, func(report market.Report) bool { return wanted(&report) })
		if at >= 0 {
			found = r.reports[at]
			r.reports = slices.Delete(r.reports, at, at+1)
		}
		return at >= 0
	})
	return found
}

// answer is the reply to an action. The stream's reports never have our id.
func (r *rig) answer(o market.Order) market.Report {
	r.Helper()
	return r.take("an answer", func(report *market.Report) bool { return report.Order.ID == o.ID })
}

func (r *rig) ending(o market.Order) market.Report {
	r.Helper()
	return r.take("its last event", func(report *market.Report) bool {
		return report.Order.ID == 0 && report.Order.VenueID == o.VenueID && report.Kind == market.ReportDone
	})
}

func (r *rig) fill(o market.Order, status market.FillStatus) market.Fill {
	r.Helper()
	return r.take("a fill", func(report *market.Report) bool {
		return report.Fill.VenueOrderID == o.VenueID && report.Fill.Status == status
	}).Fill
}

func (r *rig) submit(kind engine.ActionKind, o market.Order) {
	if flusher := r.g.Submit(&engine.Action{Kind: kind, Market: r.m, Order: o}); flusher != nil {
		flusher.Flush()
	}
}

func (r *rig) do(kind engine.ActionKind, o market.Order) market.Report {
	r.Helper()
	r.submit(kind, o)
	return r.answer(o)
}

func (r *rig) named(request market.Request) market.Order {
	r.lastID++
	return market.Order{ID: r.lastID, Request: request}
}

func (r *rig) prepare(request market.Request) market.Order {
	r.Helper()
	o := r.named(request)
	signed := r.do(engine.Prepare, o)
	r.expect(signed, market.ReportSigned)
	o.Identity, o.VenueID = signed.Order.Identity, signed.Order.VenueID
	return o
}

// place expects the venue to take the order.
func (r *rig) place(request market.Request) market.Order {
	r.Helper()
	o := r.prepare(request)
	r.expect(r.do(engine.Send, o), market.ReportOpen)
	return o
}

func (r *rig) expect(report market.Report, kind market.ReportKind) {
	r.Helper()
	if report.Kind != kind {
		r.Fatalf("got %+v, want kind %d", report, kind)
	}
}

func (r *rig) expectRefusal(report market.Report, class market.Refusal, words string) {
	r.Helper()
	if report.Kind != market.ReportRefused || report.Refusal != class || !strings.Contains(report.Reason, words) {
		r.Fatalf("got %+v, want refusal %d saying %q", report, class, words)
	}
}

// settle lets the trades so far be mined and confirmed.
func (r *rig) settle() { r.sim.Advance(500 * time.Millisecond) }

func (r *rig) statement(q market.Inquiry) *market.Statement {
	r.Helper()
	st, err := r.g.Statement(r.Context(), &q)
	if err != nil {
		r.Fatal(err)
	}
	return st
}

func (r *rig) lookup(o market.Order) market.Lookup { return market.Lookup{Order: o, Market: r.m} }

func (r *rig) requests(path string) (matching []sim.Request) {
	return slices.DeleteFunc(r.sim.Requests(0).Requests, func(q sim.Request) bool { return !strings.HasSuffix(q.Path, path) })
}

func buy(o market.Outcome, price market.Price, shares market.Size) market.Request {
	return market.Request{Direction: market.Buying(o), Price: o.Price(price * cent), Size: shares * share}
}

func sell(o market.Outcome, price market.Price, shares market.Size) market.Request {
	return market.Request{Direction: market.Selling(o), Price: o.Price(price * cent), Size: shares * share}
}

func quote(r market.Request) market.Request {
	r.Guarded, r.PostOnly = true, true
	return r
}

func within(tif market.TimeInForce, r market.Request) market.Request {
	r.TimeInForce = tif
	return r
}
