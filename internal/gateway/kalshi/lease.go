package kalshi

import (
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/gateway"
	"github.com/sf-engine/sf/internal/gateway/wire"
	"github.com/sf-engine/sf/market"
)

// lease is how long a guarded order outlives us. Over REST, an expiry is the
// only way to have Kalshi remove it.
const lease = time.Minute

func (g *Gateway) leaseEnd() int64 { return g.clock.Now().Add(lease).Unix() }

type amendBody struct {
	orderBody
	Expires int64 `json:"expiration_time"`
}

// extend amends nothing but the expiry, which keeps the order's place. The count
// includes what has filled, so a fill on the way cannot enlarge the order, and
// one that has ended is not found.
func (g *Gateway) extend(a *engine.Action) gateway.Flusher {
	o, m := a.Order, a.Market
	failed := func(reason string) {
		g.cfg.Log.Warn("a quote's expiry was not extended", "order", o.ID, "market", m.ID, "reason", reason)
	}
	if g.resting.altered(&o) {
		return gateway.Later(func() { failed("it was changed elsewhere, and an amendment would undo that") })
	}
	return g.pool.Submit(wire.Upkeep, &errand{
		notary: g.notary, method: http.MethodPost, target: g.url(ordersRoute + "/" + url.PathEscape(o.VenueID) + "/amend"),
		body: func() []byte { return encode(amendBody{bodyOf(m, &o), g.leaseEnd()}) },
		done: func(result wire.Result) {
			if f := failureOf(result); f != nil && f.code != codeNoChange {
				failed(f.reason)
				return
			}
			g.cfg.Host.Report(&market.Report{Kind: market.ReportExtended, Order: o})
		},
	})
}

// restingTerms is the price and size that Kalshi has shown for each of our open
// orders, by its id. Each statement clears out those whose end we missed.
type restingTerms struct {
	mu    sync.Mutex
	shown map[string]market.Request
}

func (t *restingTerms) note(r *market.Report) {
	if r.Kind == market.ReportFill || !strings.HasPrefix(r.Order.Identity, identityPrefix) {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if r.Kind != market.ReportOpen {
		delete(t.shown, r.Order.VenueID)
		return
	}
	if t.shown == nil {
		t.shown = map[string]market.Request{}
	}
	// Reads trail writes, so a larger size may only be an older one.
	if earlier, ok := t.shown[r.Order.VenueID]; !ok || r.Order.Size <= earlier.Size {
		t.shown[r.Order.VenueID] = r.Order.Request
	}
}

func (t *restingTerms) keepOnly(orders []market.Report) {
	listed := make(map[string]bool, len(orders))
	for i := range orders {
		t.note(&orders[i])
		listed[orders[i].Order.VenueID] = true
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.shown, func(id string, _ market.Request) bool { return !listed[id] })
}

func (t *restingTerms) altered(o *market.Order) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	shown, ok := t.shown[o.VenueID]
	return ok && (shown.Price != o.Price || shown.Size != o.Size)
}
