// Package venues is the one place that names both venues. It joins their
// catalogs, feeds and keys to the configuration, and gives their errors a code
// and a remedy.
package venues

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/feeds/kalshi"
	"github.com/sf-engine/sf/feeds/polymarket"
	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/gateway/wire"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/signer"
)

type catalog interface {
	Resolve(ctx context.Context, text string) (*market.Market, market.Outcome, error)
	Terms(ctx context.Context, m *market.Market) (*market.Market, error)
	Search(ctx context.Context, words string) (listings []feeds.Listing, cutShort bool, err error)
	Books(ctx context.Context, markets []*market.Market) ([][2][]market.Level, error)
}

// Venues reaches both venues. It is safe for concurrent use.
type Venues struct {
	cfg             config.Config
	log             *slog.Logger
	catalogs        map[market.Venue]catalog
	kalshiKey       func() (*signer.Kalshi, error)
	kalshiClock     wire.Clock
	kalshiMeasuring rate.Sometimes
	wallet          func() (signer.Wallet, error)
}

// New does no I/O: a key is read when it is first needed. log may be nil.
func New(cfg *config.Config, log *slog.Logger) *Venues {
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	v := &Venues{cfg: *cfg, log: log, kalshiMeasuring: rate.Sometimes{Interval: time.Minute}}
	v.kalshiKey, v.wallet = sync.OnceValues(v.loadKalshiKey), sync.OnceValues(v.loadWallet)
	var signBooks feeds.Authorize
	if v.hasKalshiKey() {
		signBooks = func(method, path string, _ []byte) (http.Header, error) { return v.signKalshi(method, path) }
	}
	v.catalogs = map[market.Venue]catalog{
		kalshi.Venue:     kalshi.NewCatalog(cfg.Endpoints.KalshiREST, signBooks),
		polymarket.Venue: polymarket.NewCatalog(cfg.Endpoints.PolymarketGamma, cfg.Endpoints.PolymarketCLOB),
	}
	return v
}

// Names lists the venues.
func Names() []market.Venue { return []market.Venue{kalshi.Venue, polymarket.Venue} }

// ParseVenue reads a venue's name, in any letter case.
func ParseVenue(text string) (market.Venue, error) {
	venue := market.Venue(strings.ToLower(strings.TrimSpace(text)))
	if venue != kalshi.Venue && venue != polymarket.Venue {
		return "", unknownVenue(market.Venue(text))
	}
	return venue, nil
}

func unknownVenue(venue market.Venue) error {
	return fault.New(fault.Usage, "%.40q is not a venue", venue).WithHint("Use %s or %s.", kalshi.Venue, polymarket.Venue)
}

func (v *Venues) catalog(venue market.Venue) (catalog, error) {
	if c, ok := v.catalogs[venue]; ok {
		return c, nil
	}
	return nil, unknownVenue(venue)
}
