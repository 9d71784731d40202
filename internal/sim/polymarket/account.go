package polymarket

import (
	"net/http"

	"github.com/sf-engine/sf/internal/sim/exchange"
)

type account struct{}

func newAccount() account { return account{} }

func (v *Venue) book(*market, exchange.Update) {}
func (v *Venue) mountAccount(*http.ServeMux)   {}
func (v *Venue) cancelMarket(*market)          {}

// Statement is the account as the venue knows it.
func (v *Venue) Statement() exchange.Statement { return exchange.Statement{} }
