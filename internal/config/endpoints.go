package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"github.com/sf-engine/sf/internal/fault"
)

// Endpoints is every URL that sf talks to, each without a trailing slash.
type Endpoints struct {
	KalshiREST   string `json:"kalshiRest,omitempty"` // ends in /trade-api/v2
	KalshiWS     string `json:"kalshiWs,omitempty"`
	KalshiUserWS string `json:"kalshiUserWs,omitempty"` // serves only fills and orders

	PolymarketCLOB     string `json:"polymarketClob,omitempty"`
	PolymarketGamma    string `json:"polymarketGamma,omitempty"`
	PolymarketData     string `json:"polymarketData,omitempty"` // its routes begin with /v2
	PolymarketMarketWS string `json:"polymarketMarketWs,omitempty"`
	PolymarketUserWS   string `json:"polymarketUserWs,omitempty"`
	PolymarketGeoblock string `json:"polymarketGeoblock,omitempty"`
}

type endpoint struct {
	value    *string
	key      string // in config.json
	scheme   string // the plain one; adding "s" gives the secure one
	standard string // the venue's own URL, after the scheme
	route    string // under SF_VENUE_URL
}

func (e *Endpoints) list(kalshiEnvironment string) []endpoint {
	const rest, ws = "/trade-api/v2", "/trade-api/ws/v2"
	kalshi := "kalshi.com"
	if kalshiEnvironment == Demo {
		kalshi = "demo.kalshi.co"
	}
	return []endpoint{
		{&e.KalshiREST, "kalshiRest", "http", "external-api." + kalshi + rest, rest},
		{&e.KalshiWS, "kalshiWs", "ws", "external-api-ws." + kalshi + ws, ws},
		{&e.KalshiUserWS, "kalshiUserWs", "ws", "user-ws." + kalshi + ws, ws},
		{&e.PolymarketCLOB, "polymarketClob", "http", "clob.polymarket.com", "/clob"},
		{&e.PolymarketGamma, "polymarketGamma", "http", "gamma-api.polymarket.com", "/gamma"},
		{&e.PolymarketData, "polymarketData", "http", "data-api.polymarket.com", "/data"},
		{&e.PolymarketMarketWS, "polymarketMarketWs", "ws", "ws-subscriptions-clob.polymarket.com/ws/market", "/ws/market"},
		{&e.PolymarketUserWS, "polymarketUserWs", "ws", "ws-subscriptions-clob.polymarket.com/ws/user", "/ws/user"},
		{&e.PolymarketGeoblock, "polymarketGeoblock", "http", "polymarket.com/api/geoblock", "/api/geoblock"},
	}
}

// resolveEndpoints fills in what the file left out. venueURL, if set, replaces
// everything, so that no request can slip past it to a real venue.
func resolveEndpoints(endpoints Endpoints, kalshiEnvironment, venueURL string) (Endpoints, error) {
	if venueURL != "" {
		server, err := checkURL(venueURL, "http")
		if err != nil {
			return endpoints, fault.New(fault.NotSetUp, "SF_VENUE_URL %w", err).
				WithHint("Set it to the URL that `sf sim` prints, such as http://127.0.0.1:8080, or unset it.")
		}
		for _, e := range endpoints.list(kalshiEnvironment) {
			*e.value = e.scheme + strings.TrimPrefix(server, "http") + e.route
		}
		return endpoints, nil
	}
	for _, e := range endpoints.list(kalshiEnvironment) {
		checked, err := checkURL(cmp.Or(*e.value, e.scheme+"s://"+e.standard), e.scheme)
		if err != nil {
			return endpoints, fault.New(fault.NotSetUp, "endpoints.%s in config.json %w", e.key, err).
				WithHint("Correct it, or remove it to use %ss://%s.", e.scheme, e.standard)
		}
		*e.value = checked
	}
	return endpoints, nil
}

// checkURL does not quote text, which may hold a password.
func checkURL(text, plain string) (string, error) {
	address, err := url.Parse(text)
	switch {
	case err != nil || address.Hostname() == "" || address.Scheme != plain && address.Scheme != plain+"s":
		return "", fmt.Errorf("is not a URL that begins with %ss://", plain)
	case address.User != nil || strings.ContainsAny(text, "?#"):
		return "", errors.New("cannot have a user name, a query or a fragment")
	case address.Scheme == plain && !isLoopback(address.Hostname()):
		return "", fmt.Errorf("would reach %s unencrypted; %s:// is accepted on loopback only", address.Hostname(), plain)
	}
	return strings.TrimRight(address.String(), "/"), nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}
