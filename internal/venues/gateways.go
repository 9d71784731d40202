package venues

import (
	"github.com/sf-engine/sf/internal/gateway"
	"github.com/sf-engine/sf/market"
)

func (v *Venues) NewGateway(venue market.Venue, host gateway.Host) (gateway.Gateway, error) {
	return nil, NoAccount(venue)
}
func PaperTerms(venue market.Venue) market.AccountTerms { return market.AccountTerms{} }
