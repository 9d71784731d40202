package polymarket

import (
	"net/http"
	"strings"
	"time"

	"github.com/sf-engine/sf/market"
)

const preparedLife = 30 * time.Second

// DefaultTerms is how the venue lets an account of the standard tier trade.
func DefaultTerms() market.AccountTerms { return tierTerms(40, 60) }

// tiers follow an account's volume over 30 days.
var tiers = map[string]market.AccountTerms{
	"standard": DefaultTerms(),
	"copper":   tierTerms(60, 90),
	"bronze":   tierTerms(80, 120),
	"silver":   tierTerms(200, 300),
	"gold":     tierTerms(400, 600),
	"platinum": tierTerms(450, 675),
	"diamond":  tierTerms(525, 787),
	"elite":    tierTerms(600, 900),
}

// tierTerms takes the bucket for orders. That for cancels refills twice as
// fast, and holds a second and a half of that.
func tierTerms(perSecond, burst int64) market.AccountTerms {
	return market.AccountTerms{
		Orders: market.Bucket{PerSecond: perSecond, Burst: burst}, Cancels: market.Bucket{PerSecond: 2 * perSecond, Burst: 3 * perSecond},
		OrderCost: 1, CancelCost: 1, PreparedLife: preparedLife, Heartbeat: 5 * time.Second,
	}
}

// noteTier learns the tier from a reply to an order or a cancel. The next
// statement passes it on.
func (g *Gateway) noteTier(header http.Header) {
	if terms, known := tiers[strings.ToLower(header.Get("Poly-RateLimit-Tier"))]; known {
		g.tier.Store(&terms)
	}
}
