// Package kalshi trades on the primary subaccount of a Kalshi account. Kalshi
// signs only a request's time, method and path, so both the signature and the
// body of an order are ready before the tick that sends it.
package kalshi

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/sf-engine/sf/engine"
	kalshifeed "github.com/sf-engine/sf/feeds/kalshi"
	"github.com/sf-engine/sf/internal/gateway"
	"github.com/sf-engine/sf/internal/gateway/wire"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/signer"
)

// Routes, under the REST address.
const (
	ordersRoute  = "/portfolio/events/orders"
	cancelsRoute = ordersRoute + "/batched" // unlike a single cancel's, its path is known ahead
	groupsRoute  = "/portfolio/order_groups"
	statusRoute  = "/exchange/status"
)

// Config describes a Gateway.
type Config struct {
	REST   string // ends in /trade-api/v2
	UserWS string
	Key    *signer.Kalshi // not needed for Describe
	Host   gateway.Host   // not needed for Describe or Statement
	Log    *slog.Logger   // may be nil
}

// Gateway is the gateway.Gateway for Kalshi.
type Gateway struct {
	cfg   Config
	base  *url.URL
	clock wire.Clock
	pool  *wire.Pool

	notary           *notary
	creates, cancels *stock
	restock          gateway.Signal
	// Preparing a guarded order may wait for Kalshi, and an exit must not wait behind it.
	plain, guarded *gateway.Shelf[*order]

	fuses   fuses
	resting restingTerms
	reader  *reader
}

var _ gateway.Gateway = (*Gateway)(nil)

// New returns a gateway that connects when it is run.
func New(cfg Config) *Gateway {
	cfg.Log = cmp.Or(cfg.Log, slog.New(slog.DiscardHandler))
	base, _ := url.Parse(cfg.REST) // a bad address fails each request, with its reason
	g := &Gateway{cfg: cfg, base: cmp.Or(base, new(url.URL)), restock: gateway.NewSignal()}
	g.pool = wire.NewPool(wire.Config{Probe: g.url(statusRoute), Clock: &g.clock})
	g.notary = &notary{key: cfg.Key, clock: &g.clock}
	g.creates = &stock{notary: g.notary, method: http.MethodPost, target: g.url(ordersRoute), size: createsInStock}
	g.cancels = &stock{notary: g.notary, method: http.MethodDelete, target: g.url(cancelsRoute), size: 1} // until an order can rest
	g.plain, g.guarded = gateway.NewShelf(cfg.Host, g.prepare), gateway.NewShelf(cfg.Host, g.prepare)
	g.reader = newReader(cfg.REST, g.notary)
	return g
}

func (g *Gateway) url(route string) *url.URL { return g.base.JoinPath(route) }

// ClockOffset is how far Kalshi's clock is ahead of ours, as last measured.
func (g *Gateway) ClockOffset() time.Duration { return g.clock.Offset() }

// Run implements gateway.Gateway. As it ends it deletes its order groups, which
// cancels any guarded order that is left.
func (g *Gateway) Run(ctx context.Context) {
	g.cfg.Host.Stream(false, "")
	var transport, workers sync.WaitGroup
	defer transport.Wait()
	connected, disconnect := context.WithCancel(context.WithoutCancel(ctx))
	defer disconnect()
	transport.Go(func() { g.pool.Run(connected) })
	for _, work := range []func(context.Context){g.plain.Run, g.guarded.Run, g.keepStocked, g.stream} {
		workers.Go(func() { work(ctx) })
	}
	workers.Wait()
	g.deleteGroups(connected)
}

func (g *Gateway) stream(ctx context.Context) {
	kalshifeed.StreamPrivate(ctx, kalshifeed.PrivateConfig{
		URL: g.cfg.UserWS,
		Auth: func(method, path string) (http.Header, error) {
			// A refused handshake does not tell us the time, which may be why it was refused.
			if err := g.clock.Measure(ctx, g.url(statusRoute)); err != nil {
				g.cfg.Log.Debug("cannot read Kalshi's clock", "error", err)
			}
			g.restock.Flush()
			return g.notary.authorize(method, path, nil)
		},
		Ours: g.clock.Ours,
		OnReport: func(r *market.Report) {
			g.resting.note(r)
			g.cfg.Host.Report(r)
		},
		OnState: g.cfg.Host.Stream,
	})
}

// Submit implements gateway.Gateway. Kalshi has no heartbeat: leases do its job.
func (g *Gateway) Submit(a *engine.Action) gateway.Flusher {
	switch a.Kind {
	case engine.Prepare:
		return g.shelf(&a.Order.Request).Prepare(a)
	case engine.Discard:
		g.shelf(&a.Order.Request).Take(a.Order.ID)
	case engine.Send:
		return g.send(a)
	case engine.Cancel:
		return g.pool.Submit(wire.Cancels, g.newCancel(a))
	case engine.Extend:
		return g.extend(a)
	}
	return nil
}

func (g *Gateway) shelf(r *market.Request) *gateway.Shelf[*order] {
	if r.Guarded {
		return g.guarded
	}
	return g.plain
}
