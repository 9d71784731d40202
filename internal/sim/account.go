package sim

import "github.com/sf-engine/sf/internal/sim/exchange"

// Account is the venues' own record of the account, against which a client can be checked.
type Account struct {
	Orders    []Order           `json:"orders"`    // by venue, oldest first
	Positions map[string]Number `json:"positions"` // YES less NO, for each market that has traded
	Cash      map[string]Number `json:"cash"`      // by venue, in dollars
	Fees      map[string]Number `json:"fees"`      // paid so far, by venue
	// SelfTrades counts the times that one order of the account met another.
	SelfTrades int `json:"selfTrades"`
}

// Order is an order of the account, in YES cents whichever way it was entered.
type Order struct {
	Venue  string `json:"venue"`
	ID     string `json:"id"`
	Market string `json:"market"`
	Side   string `json:"side"` // "bid" or "ask"
	Price  Number `json:"price"`
	Size   Number `json:"size"` // including what has filled
	Filled Number `json:"filled"`
	Status string `json:"status"` // "resting", "filled" or "cancelled"
}

// Account returns the orders, positions and cash on both venues.
func (s *Server) Account() Account {
	account := Account{Orders: []Order{}, Positions: map[string]Number{}, Cash: map[string]Number{}, Fees: map[string]Number{}}
	s.world.Do(func() {
		for _, v := range s.venues() {
			statement := v.Statement()
			for _, o := range statement.Orders {
				account.Orders = append(account.Orders, Order{
					v.name, o.ID, o.MarketID, o.Side.String(), inCents(o.Price), o.Size.Number(), o.Filled.Number(), status(o),
				})
			}
			for market, position := range statement.Positions {
				account.Positions[market] = position.Number()
			}
			account.Cash[v.name], account.Fees[v.name] = statement.Cash.Number(), statement.Fees.Number()
			account.SelfTrades += statement.SelfTrades
		}
	})
	return account
}

func status(o exchange.Ticket) string {
	switch {
	case o.Live:
		return "resting"
	case o.Complete:
		return "filled"
	}
	return "cancelled"
}

// Resting returns the orders that can still trade.
func (a Account) Resting() (resting []Order) {
	for _, o := range a.Orders {
		if o.Status == "resting" {
			resting = append(resting, o)
		}
	}
	return resting
}
