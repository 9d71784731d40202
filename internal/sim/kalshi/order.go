package kalshi

import (
	"time"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/wire"
)

var selfTradeRules = []string{exchange.StopTaker: "taker_at_cross", exchange.CancelMaker: "maker"}

type order struct {
	exchange.Ticket
	market           *market
	group            *group
	clientID         string
	cancelOnPause    bool
	created, updated time.Time
	expires          time.Time
	expiry           *exchange.Timer
	taken, made      tally
	carry            exchange.Num // rounding fees not yet refunded
}

type tally struct{ cost, fees exchange.Num }

func (v *Venue) clientID(inner *exchange.Order) string {
	if o := v.orders.Of(inner); o != nil {
		return o.clientID
	}
	return ""
}

// expireAt makes an order end at a Unix time, or never for zero.
func (v *Venue) expireAt(o *order, seconds int64) {
	v.World.Cancel(o.expiry)
	o.expires, o.expiry = time.Time{}, nil
	if seconds != 0 {
		o.expires = time.Unix(seconds, 0).UTC()
		o.expiry = v.World.After(o.expires.Sub(v.Now()), func() { v.cancel(o, "ExpiryCancel") })
	}
}

// conclude announces a change to an order, which is over if nothing of it rests.
func (v *Venue) conclude(o *order, reason string) {
	if o.Left == 0 {
		v.finish(o, reason)
	} else {
		v.announceOrder(o, reason)
	}
}

func (v *Venue) finish(o *order, reason string) {
	v.World.Cancel(o.expiry)
	v.orders.Finish(o, o.Filled > 0 && o.Filled == o.Size)
	v.announceOrder(o, reason)
}

func (v *Venue) cancel(o *order, reason string) {
	o.market.Reduce(&o.Order, o.Left)
	v.finish(o, reason)
}

func (v *Venue) cancelWhere(reason string, doomed func(*order) bool) {
	for _, o := range wire.Filter(v.orders.Open, doomed) {
		v.cancel(o, reason)
	}
}

func (v *Venue) cancelMarket(m *market, reason string) {
	v.cancelWhere(reason, func(o *order) bool { return o.market == m })
}

func (v *Venue) pause(markets ...*market) {
	for _, m := range markets {
		v.cancelWhere("HaltCancel", func(o *order) bool { return o.market == m && o.cancelOnPause })
	}
}

// direction spells a side in each of the venue's ways. The first two are deprecated but still sent.
type direction struct {
	Side     string `json:"side"`
	Action   string `json:"action"`
	Outcome  string `json:"outcome_side"`
	BookSide string `json:"book_side"`
}

func directionOf(side exchange.Side) direction {
	return direction{outcome(side), "buy", outcome(side), side.String()}
}

// orderTerms is what the stream and REST say alike about an order.
type orderTerms struct {
	ID       string `json:"order_id"`
	User     string `json:"user_id"`
	ClientID string `json:"client_order_id"`
	Ticker   string `json:"ticker"`
	Shard    int    `json:"exchange_index"`
	Status   string `json:"status"`
	direction
	YesPrice   string `json:"yes_price_dollars"`
	Initial    string `json:"initial_count_fp"`
	Filled     string `json:"fill_count_fp"`
	Remaining  string `json:"remaining_count_fp"`
	TakerCost  string `json:"taker_fill_cost_dollars"`
	MakerCost  string `json:"maker_fill_cost_dollars"`
	TakerFees  string `json:"taker_fees_dollars"`
	MakerFees  string `json:"maker_fees_dollars"`
	Group      string `json:"order_group_id,omitempty"`
	SelfTrade  string `json:"self_trade_prevention_type"`
	Subaccount int    `json:"subaccount_number"`
}

func (o *order) status() string {
	switch {
	case o.Live:
		return "resting"
	case o.Complete:
		return "executed"
	}
	return "canceled"
}

func (o *order) terms() orderTerms {
	terms := orderTerms{
		ID: o.ID, User: userID, ClientID: o.clientID, Ticker: o.MarketID, Shard: o.market.shard(), Status: o.status(),
		direction: directionOf(o.Side), YesPrice: dollars(o.Price), SelfTrade: selfTradeRules[o.Self],
		Initial: contracts(o.Size), Filled: contracts(o.Filled), Remaining: contracts(o.Left),
		TakerCost: exact(o.taken.cost), MakerCost: exact(o.made.cost), TakerFees: exact(o.taken.fees), MakerFees: exact(o.made.fees),
	}
	if o.group != nil {
		terms.Group = o.group.id
	}
	return terms
}

func (v *Venue) announceOrder(o *order, reason string) {
	o.updated = v.Now()
	var expires int64
	if !o.expires.IsZero() {
		expires = o.expires.UnixMilli()
	}
	v.tell(orderChannel, o.market, "user_order", struct {
		orderTerms
		Created int64  `json:"created_ts_ms"`
		Updated int64  `json:"last_updated_ts_ms"`
		Expires int64  `json:"expiration_ts_ms,omitempty"`
		Reason  string `json:"last_update_reason,omitempty"`
	}{o.terms(), o.created.UnixMilli(), o.updated.UnixMilli(), expires, reason})
}

type orderJSON struct {
	orderTerms
	NoPrice       string    `json:"no_price_dollars"`
	Type          string    `json:"type"`
	CancelOnPause bool      `json:"cancel_order_on_pause"`
	Created       string    `json:"created_time"`
	Updated       string    `json:"last_update_time"`
	Expires       time.Time `json:"expiration_time,omitzero"`
}

func (o *order) render() orderJSON {
	return orderJSON{o.terms(), dollars(exchange.One - o.Price), "limit", o.cancelOnPause, moment(o.created), moment(o.updated), o.expires}
}
