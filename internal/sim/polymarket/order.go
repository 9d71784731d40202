package polymarket

import (
	"strconv"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/wire"
)

type order struct {
	exchange.Ticket
	token      token
	key        *apiKey
	maker      common.Address
	kind       string       // GTC, GTD, FAK or FOK
	original   exchange.Num // shares, but the budget of a FAK or FOK buy
	expiration int64
	created    time.Time
	tradeIDs   []string
	expiry     *exchange.Timer
	hold       *exchange.Timer // set while a delay keeps the order from the book
	resolved   bool            // cancelled by its market's resolution
}

func (o *order) buys() bool { return o.token.side(o.Side) == exchange.Bid }

// notional is the cash that what is left of the order is worth at its limit.
func (o *order) notional() exchange.Num {
	if o.Budget > 0 {
		return o.Budget
	}
	return exchange.Cost(o.Left, o.token.price(o.Price))
}

func (o *order) status() string {
	switch {
	case o.hold != nil:
		return "DELAYED"
	case o.Live:
		return "LIVE"
	case o.Complete:
		return "MATCHED"
	case o.resolved:
		return "CANCELED_MARKET_RESOLVED"
	}
	return "CANCELED"
}

func (v *Venue) finish(o *order, complete bool) {
	v.World.Cancel(o.expiry)
	v.orders.Finish(o, complete)
}

func (v *Venue) cancel(o *order) {
	if o.hold == nil {
		o.token.Reduce(&o.Order, o.Left)
	}
	v.World.Cancel(o.hold)
	o.hold = nil
	v.finish(o, false)
	v.announceOrder(o, "CANCELLATION")
}

func (v *Venue) cancelMarket(m *market) {
	for _, o := range wire.Filter(v.orders.Open, func(o *order) bool { return o.token.market == m }) {
		o.resolved = m.Status == exchange.Settled
		v.cancel(o)
	}
}

// orderTerms is what the stream and REST say alike about an order.
type orderTerms struct {
	ID    string `json:"id"`
	Owner string `json:"owner"`
	assetHead
	Side       string   `json:"side"`
	Original   string   `json:"original_size"`
	Matched    string   `json:"size_matched"`
	Price      string   `json:"price"`
	Trades     []string `json:"associate_trades"`
	Outcome    string   `json:"outcome"`
	Expiration int64    `json:"expiration,string"`
	Kind       string   `json:"order_type"`
	Status     string   `json:"status"`
	Maker      string   `json:"maker_address"`
}

func (o *order) terms() orderTerms {
	return orderTerms{
		o.ID, o.key.Key, o.token.head(), o.token.action(o.Side), o.original.String(), o.Filled.String(),
		o.token.price(o.Price).String(), o.tradeIDs, o.token.label(), o.expiration, o.kind, o.status(), o.maker.Hex(),
	}
}

type orderJSON struct {
	orderTerms
	Created int64 `json:"created_at"`
}

func (o *order) render() orderJSON { return orderJSON{o.terms(), o.created.Unix()} }

type orderFrame struct {
	orderTerms
	OrderOwner string `json:"order_owner"`
	Type       string `json:"type"`
	Created    string `json:"created_at"`
	stamp
}

// announceOrder sends an order event, which the venue wraps in an array.
func (v *Venue) announceOrder(o *order, event string) {
	v.tell(o.key, o.token.market, []orderFrame{{
		o.terms(), o.key.Key, event, strconv.FormatInt(o.created.Unix(), 10), stamp{millis(v.Now()), "order"},
	}})
}
