package venues

import (
	"context"
	"fmt"
	"time"

	"github.com/sf-engine/sf/feeds/kalshi"
	"github.com/sf-engine/sf/internal/gateway"
	kalshigateway "github.com/sf-engine/sf/internal/gateway/kalshi"
	polymarketgateway "github.com/sf-engine/sf/internal/gateway/polymarket"
	"github.com/sf-engine/sf/market"
)

// NewGateway returns the gateway of a venue's live account. It connects when it
// is run; Describe and Statement need no host.
func (v *Venues) NewGateway(venue market.Venue, host gateway.Host) (gateway.Gateway, error) {
	if err := v.CheckAccount(venue); err != nil {
		return nil, err
	}
	if venue == kalshi.Venue {
		return v.kalshiGateway(host), nil
	}
	return v.polymarketGateway(host), nil
}

func (v *Venues) kalshiGateway(host gateway.Host) *kalshigateway.Gateway {
	key, _ := v.kalshiKey() // CheckAccount has vouched for it
	at := &v.cfg.Endpoints
	return kalshigateway.New(kalshigateway.Config{REST: at.KalshiREST, UserWS: at.KalshiUserWS, Key: key, Host: host, Log: v.log})
}

func (v *Venues) polymarketGateway(host gateway.Host) *polymarketgateway.Gateway {
	wallet, _ := v.wallet() // CheckAccount has vouched for it
	at := &v.cfg.Endpoints
	return polymarketgateway.New(polymarketgateway.Config{
		CLOB: at.PolymarketCLOB, Data: at.PolymarketData, UserWS: at.PolymarketUserWS, Geoblock: at.PolymarketGeoblock,
		Wallet: wallet, Host: host, Log: v.log,
	})
}

// PaperTerms holds paper trading to the rate limits of a venue's lowest tier.
func PaperTerms(venue market.Venue) market.AccountTerms {
	terms := polymarketgateway.DefaultTerms()
	if venue == kalshi.Venue {
		terms = kalshigateway.DefaultTerms()
	}
	terms.PreparedLife, terms.Lease, terms.Heartbeat = 0, 0, 0
	return terms
}

// Preflight is a live account as its venue sees it, before any order.
type Preflight struct {
	Venue market.Venue `json:"venue"`
	// Facts are what a user would check against the venue's site.
	Facts    []Fact           `json:"facts"`
	Balances []market.Balance `json:"balances"`
	// ClockOffset is how far the venue's clock is ahead of this machine's.
	ClockOffset time.Duration `json:"clockOffsetNs"`
	// Problems would make orders fail, and Notes are worth knowing.
	Problems []gateway.Finding `json:"problems"`
	Notes    []gateway.Finding `json:"notes"`
}

// Fact is one named value.
type Fact struct {
	Topic gateway.Topic `json:"topic"`
	Name  string        `json:"name"`
	Value string        `json:"value"`
}

// Preflight checks a venue's keys against the venue. It places no order.
func (v *Venues) Preflight(ctx context.Context, venue market.Venue) (*Preflight, error) {
	if err := v.CheckAccount(venue); err != nil {
		return nil, err
	}
	if venue == kalshi.Venue {
		return v.kalshiPreflight(ctx)
	}
	found, err := v.polymarketGateway(nil).Preflight(ctx)
	if err != nil {
		return nil, err
	}
	p := &Preflight{
		Venue: venue, Balances: []market.Balance{{Cash: found.Balance}}, ClockOffset: found.ClockOffset,
		Problems: found.Problems, Notes: found.Notes,
		Facts: []Fact{
			{gateway.Wallet, "signer", found.Signer}, {gateway.Wallet, "funder", found.Funder}, {gateway.Wallet, "signature type", found.SignatureType.String()},
			{gateway.Geoblock, "geoblocked", fmt.Sprint(found.Geoblocked)}, {gateway.Account, "close-only", fmt.Sprint(found.ClosedOnly)},
		},
	}
	for _, allowance := range found.Allowances {
		p.Facts = append(p.Facts, Fact{gateway.Allowances, allowance.Exchange + " approved", fmt.Sprint(allowance.Approved)})
	}
	return p, nil
}

func (v *Venues) kalshiPreflight(ctx context.Context) (*Preflight, error) {
	g := v.kalshiGateway(nil)
	statement, err := g.Statement(ctx, &market.Inquiry{})
	if err != nil {
		return nil, err
	}
	terms := statement.Terms
	p := &Preflight{
		Venue: kalshi.Venue, Balances: statement.Balances, ClockOffset: g.ClockOffset(), Problems: []gateway.Finding{}, Notes: []gateway.Finding{},
		Facts: []Fact{
			{gateway.Account, "environment", v.cfg.KalshiEnvironment},
			{gateway.RateLimit, "rate limit", fmt.Sprintf("%d orders a second", terms.Orders.PerSecond/max(terms.OrderCost, 1))},
		},
	}
	for _, balance := range statement.Balances {
		if balance.Cash == 0 {
			p.Notes = append(p.Notes, gateway.Finding{
				Topic: gateway.Cash, Text: fmt.Sprintf("Shard %d has no cash, so its markets cannot be bought.", balance.Shard), Remedy: "Move some there on Kalshi's site.",
			})
		}
	}
	return p, nil
}
