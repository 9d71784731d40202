// Package polymarket trades one live Polymarket account.
//
// It works under two API keys. The venue's dead-man switch cancels every order
// of a key, so guarded orders have one to themselves and everything else goes
// under the account's ordinary key. Streams, statements and cancels cover both.
package polymarket

import (
	"cmp"
	"context"
	"log/slog"
	"net/url"
	"sync"
	"sync/atomic"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/internal/gateway"
	"github.com/sf-engine/sf/internal/gateway/wire"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/signer"
)

// Config describes a Gateway.
type Config struct {
	// The venue's URLs, as config.Endpoints has checked them.
	CLOB, Data, UserWS, Geoblock string
	// Wallet is the key, the funder and the signature type. Describe needs no key.
	Wallet signer.Wallet
	// Host is needed by Run and Submit only.
	Host gateway.Host
	Log  *slog.Logger
}

// Gateway implements gateway.Gateway. It is safe for concurrent use.
type Gateway struct {
	cfg          Config
	root         *url.URL // of the CLOB
	public, data *feeds.REST

	clock   wire.Clock
	pool    *wire.Pool
	shelf   *gateway.Shelf[*placement]
	beatDue gateway.Signal

	signingIn sync.Mutex
	keys      atomic.Pointer[keyring]
	standing  atomic.Pointer[standing]
	tier      atomic.Pointer[market.AccountTerms]
	health    health
	strangers strangers
	balances  *balances
}

var _ gateway.Gateway = (*Gateway)(nil)

// New returns a gateway that has not yet touched the network.
func New(cfg Config) *Gateway {
	cfg.Log = cmp.Or(cfg.Log, slog.New(slog.DiscardHandler))
	root, _ := url.Parse(cfg.CLOB) // a bad URL fails the first request, with its reason
	g := &Gateway{
		cfg: cfg, root: cmp.Or(root, &url.URL{}), public: feeds.NewREST(cfg.CLOB, nil), data: feeds.NewREST(cfg.Data, nil),
		beatDue: gateway.NewSignal(), balances: newBalances(),
	}
	g.pool = wire.NewPool(wire.Config{Probe: g.url(timePath), Clock: &g.clock})
	g.shelf = gateway.NewShelf(cfg.Host, g.prepare)
	g.health.host = cfg.Host
	g.tier.Store(new(DefaultTerms()))
	return g
}

func (g *Gateway) url(path string) *url.URL {
	target := *g.root
	target.Path += path
	return &target
}

// Run keeps both private streams up and connections warm until ctx ends.
func (g *Gateway) Run(ctx context.Context) {
	g.cfg.Host.Stream(false, "")
	var work sync.WaitGroup
	defer work.Wait()
	for _, run := range []func(context.Context){g.pool.Run, g.shelf.Run, g.beat} {
		work.Go(func() { run(ctx) })
	}
	for r := range roles {
		work.Go(func() { g.listen(ctx, r) })
	}
}

// Submit takes an action under the core's lock. Sending a prepared order costs
// one HMAC and no allocation.
func (g *Gateway) Submit(a *engine.Action) gateway.Flusher {
	switch a.Kind {
	case engine.Prepare:
		return g.shelf.Prepare(a)
	case engine.Discard:
		g.shelf.Take(a.Order.ID)
	case engine.Send:
		if p, ready := g.shelf.Take(a.Order.ID); ready {
			return g.pool.Submit(wire.Orders, p)
		}
		return gateway.Answer(g.cfg.Host, gateway.Refuse(a.Order.ID, market.RefusedInvalid, "the order was never prepared"))
	case engine.Cancel:
		return g.cancel(&a.Order)
	case engine.Heartbeat:
		return g.beatDue
	default: // orders have no lease to extend here
	}
	return nil
}
