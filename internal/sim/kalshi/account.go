package kalshi

import (
	"net/http"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/wire"
)

const defaultCost = 10

type account struct{}

func newAccount() account { return account{} }

func (v *Venue) book(exchange.Update, []string)               {}
func (v *Venue) mountAccount(*http.ServeMux)                  {}
func (v *Venue) read(_ int, handle wire.Handler) wire.Handler { return v.signed(handle) }
func (v *Venue) clientID(*exchange.Order) string              { return "" }
func (v *Venue) cancelMarket(*market, string)                 {}
func (v *Venue) pause(...*market)                             {}
func (v *Venue) payOut(*market)                               {}

// Statement is the account as the venue knows it.
func (v *Venue) Statement() exchange.Statement { return exchange.Statement{} }
