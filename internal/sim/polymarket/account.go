package polymarket

import (
	"net/http"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/wire"
)

const startingCash = 10_000 * exchange.One

type account struct {
	keys   []*apiKey
	users  map[*user]bool
	orders exchange.Blotter[*order]
	trades []*trade

	// cash, fees and each market's holdings are as the chain has them. Matched trades that have not
	// reached it are pending.
	cash, fees exchange.Num
	pending    []*trade
	selfTrades int

	tier                      string
	orderBucket, cancelBucket *rate.Limiter
	postOnlyUntil             time.Time
}

func newAccount() account {
	return account{
		cash: startingCash, users: map[*user]bool{},
		tier: "standard", orderBucket: rate.NewLimiter(40, 60), cancelBucket: rate.NewLimiter(80, 120),
	}
}

// holding is the wallet's shares of one token.
type holding struct {
	size, cost, fees, realized exchange.Num
	traded                     bool
}

func (t token) holding() *holding { return &t.held[t.index()] }

// leg is what a trade does to the wallet through one order. Shares and cash are signed.
type leg struct {
	token
	shares, cash, fee exchange.Num
}

// fee is what a taker pays: five decimals, rounded down.
func (m *market) fee(fill exchange.Level) exchange.Num {
	fee, _ := exchange.Fee(m.feeRate, fill.Size, fill.Price)
	return fee.Floor(10)
}

func (o *order) leg(fill exchange.Level, fee exchange.Num) leg {
	price := o.token.price(fill.Price)
	if o.buys() {
		return leg{o.token, fill.Size, -exchange.Cost(fill.Size, price), fee}
	}
	return leg{o.token, -fill.Size, fill.Size.Times(price), fee}
}

func (v *Venue) settle(l leg) {
	h := l.holding()
	if l.shares > 0 {
		h.cost, h.fees = h.cost-l.cash, h.fees+l.fee
	} else {
		basis := h.cost.Scale(-l.shares, h.size)
		h.cost, h.realized = h.cost-basis, h.realized+l.cash-basis
	}
	h.size += l.shares
	v.cash, v.fees = v.cash+l.cash-l.fee, v.fees+l.fee
}

func (v *Venue) pendingLegs() []leg {
	return slices.Concat(wire.Map(v.pending, func(t *trade) []leg { return t.legs })...)
}

// spare is the cash, and the shares of a token, that neither an open order nor a pending trade has
// claimed. What a pending trade will bring cannot be spent yet.
func (v *Venue) spare(t token) (cash, shares exchange.Num) {
	cash, shares = v.cash, t.holding().size
	for _, l := range v.pendingLegs() {
		if cash += min(0, l.cash-l.fee); l.token == t {
			shares += min(0, l.shares)
		}
	}
	for _, o := range v.orders.Open {
		if o.buys() {
			cash -= o.notional()
		} else if o.token == t {
			shares -= o.Left
		}
	}
	return cash, shares
}

// Statement is the account as the venue knows it, with pending trades counted as done.
func (v *Venue) Statement() exchange.Statement {
	statement := exchange.Statement{
		Orders: v.orders.Tickets(), Positions: map[string]exchange.Num{}, Cash: v.cash, Fees: v.fees, SelfTrades: v.selfTrades,
	}
	for _, m := range v.markets {
		if m.held[0].traded || m.held[1].traded {
			statement.Positions[m.ID] = m.held[0].size - m.held[1].size
		}
	}
	for _, l := range v.pendingLegs() {
		statement.Positions[l.ID] += [...]exchange.Num{l.shares, -l.shares}[l.index()]
		statement.Cash, statement.Fees = statement.Cash+l.cash-l.fee, statement.Fees+l.fee
	}
	return statement
}

func (v *Venue) mountAccount(mux *http.ServeMux) {
	mux.Handle("POST /clob/order", v.ServeOrders(v.private(v.placeOne)))
	mux.Handle("POST /clob/orders", v.ServeOrders(v.private(v.placeBatch)))
	for pattern, handle := range map[string]wire.Handler{
		"POST /clob/auth/api-key":               v.createKey,
		"GET /clob/auth/derive-api-key":         v.deriveKey,
		"GET /clob/auth/ban-status/closed-only": v.private(v.getClosedOnly),
		"DELETE /clob/order":                    v.private(v.cancelOne),
		"DELETE /clob/orders":                   v.private(v.cancelBatch),
		"DELETE /clob/cancel-market-orders":     v.private(v.cancelByMarket),
		"DELETE /clob/cancel-all":               v.private(v.cancelAll),
		"POST /clob/v1/heartbeats":              v.private(v.heartbeat),
		"GET /clob/data/orders":                 v.private(v.listOrders),
		"GET /clob/data/order/{id}":             v.private(v.getOrder),
		"GET /clob/data/trades":                 v.private(v.listTrades),
		"GET /clob/balance-allowance":           v.private(v.getBalance),
		"GET /clob/balance-allowance/update":    v.private(v.getBalance),
		"GET /data/v2/positions":                v.listPositions,
		"GET /data/positions":                   v.listPositions,
	} {
		mux.Handle(pattern, v.Serve(handle))
	}
	mux.Handle("GET /ws/user", v.ServeSocket(manners, admitAnyone, v.beginUser))
}
