package venues

import (
	"context"
	"encoding/json"
	"net/url"
	"time"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/feeds/kalshi"
	"github.com/sf-engine/sf/internal/gateway"
	"github.com/sf-engine/sf/internal/gateway/wire"
	"github.com/sf-engine/sf/market"
)

// Endpoint is where a venue takes orders.
func (v *Venues) Endpoint(venue market.Venue) string {
	if venue == kalshi.Venue {
		return v.cfg.Endpoints.KalshiREST
	}
	return v.cfg.Endpoints.PolymarketCLOB
}

// KeyPath is the file with a venue's private key, or "".
func (v *Venues) KeyPath(venue market.Venue) string {
	if venue == kalshi.Venue {
		return v.cfg.KalshiPrivateKeyPath
	}
	return v.cfg.PolymarketPrivateKeyPath
}

// Locked reports whether a venue's key is encrypted, and no passphrase has been given.
func (v *Venues) Locked(venue market.Venue) bool {
	return venue != kalshi.Venue && NeedsPassphrase(&v.cfg)
}

// Topics is what a venue's Preflight looks at, apart from the clock.
func Topics(venue market.Venue) []gateway.Topic {
	if venue == kalshi.Venue {
		return []gateway.Topic{gateway.Account, gateway.RateLimit, gateway.Cash}
	}
	return []gateway.Topic{gateway.Account, gateway.Geoblock, gateway.Wallet, gateway.Cash, gateway.Allowances}
}

// Reach is how a venue answers from this machine.
type Reach struct {
	RoundTrip time.Duration // on a connection that is already open
	// ClockOffset is how far the venue's clock is ahead of this machine's, to about a second.
	ClockOffset time.Duration
}

// Probe asks a venue for something public. It needs no key.
func (v *Venues) Probe(ctx context.Context, venue market.Venue) (reach Reach, err error) {
	path := "/time"
	if venue == kalshi.Venue {
		path = "/exchange/status"
	}
	rest := feeds.NewREST(v.Endpoint(venue), nil)
	for range 2 { // the first opens the connection
		sent := time.Now()
		if _, err := feeds.Get[json.RawMessage](ctx, rest, path, nil); err != nil {
			return reach, v.explain(venue, err)
		}
		reach.RoundTrip = time.Since(sent)
	}
	var clock wire.Clock
	probe, err := url.Parse(v.Endpoint(venue) + path)
	if err == nil {
		err = clock.Measure(ctx, probe)
	}
	reach.ClockOffset = clock.Offset()
	return reach, v.explain(venue, err)
}
