package venues

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/sf-engine/sf/feeds/kalshi"
	"github.com/sf-engine/sf/feeds/polymarket"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/market"
)

const polymarketKeyHint = "Export your wallet's private key to a file. Then run `sf setup`, or set " +
	"POLYMARKET_PRIVATE_KEY_PATH, POLYMARKET_WALLET_ADDRESS and POLYMARKET_SIGNATURE_TYPE."

// AccountName names the live account on a venue, with its endpoint, or is empty
// if none is set up. Stored positions and orders are kept under it.
func (v *Venues) AccountName(venue market.Venue) string {
	switch {
	case venue == kalshi.Venue && v.hasKalshiKey():
		return label(string(venue), v.cfg.Endpoints.KalshiREST, strings.ToLower(v.cfg.KalshiKeyID))
	case venue == polymarket.Venue && v.cfg.PolymarketPrivateKeyPath != "":
		return label(string(venue), v.cfg.Endpoints.PolymarketCLOB, strings.ToLower(v.funder()))
	}
	return ""
}

// Accounts lists the venues that have keys.
func (v *Venues) Accounts() []market.Venue {
	return slices.DeleteFunc(Names(), func(venue market.Venue) bool { return v.AccountName(venue) == "" })
}

// Identity lists the endpoints and accounts in use, without giving them away.
func (v *Venues) Identity() []string {
	names := []string{label("endpoints", fmt.Sprint(v.cfg.Endpoints))}
	for _, venue := range v.Accounts() {
		names = append(names, v.AccountName(venue))
	}
	return names
}

func label(kind string, parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\n")))
	return fmt.Sprintf("%s %x", kind, sum[:8])
}

// NoAccount is the error for trading on a venue that has no keys.
func NoAccount(venue market.Venue) error {
	hint := kalshiKeyHint
	if venue == polymarket.Venue {
		hint = polymarketKeyHint
	}
	return fault.New(fault.NotSetUp, "no %s account is set up", venue).WithHint("%s", hint)
}
