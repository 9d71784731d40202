package polymarket

import (
	"slices"
	"time"
	"uuid"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/fault"
	"github.com/sf-engine/sf/internal/sim/wire"
)

// blockTime is how long a trade takes to move from one status to the next.
const blockTime = 250 * time.Millisecond

// trade is one match that the account had a part in.
type trade struct {
	id, status, transaction string
	market                  *market
	taker                   party
	makers                  []party
	legs                    []leg
	matched, updated        time.Time
}

// party is one order's part in a trade, in the terms of its own token.
type party struct {
	OrderID string `json:"order_id"`
	Owner   string `json:"owner"`
	Address string `json:"maker_address"`
	Size    string `json:"matched_amount"`
	Price   string `json:"price"`
	FeeRate string `json:"fee_rate_bps"`
	Asset   string `json:"asset_id"`
	Outcome string `json:"outcome"`
	Index   int    `json:"outcome_index"`
	Side    string `json:"side"`
}

func (v *Venue) party(m *market, inner *exchange.Order, part exchange.Level) party {
	t := token{m, inner.No}
	p := party{
		randomHash(), uuid.New().String(), randomHash()[:42], part.Size.String(), t.price(part.Price).String(),
		"0", t.id(), t.label(), t.index(), t.action(inner.Side),
	}
	if o := v.orders.Of(inner); o != nil {
		p.OrderID, p.Owner, p.Address = o.ID, o.key.Key, o.maker.Hex()
	}
	return p
}

// book enters the account's part in an action of the matching engine.
func (v *Venue) book(m *market, update exchange.Update) {
	if update.Taker == nil {
		return
	}
	taker := v.orders.Of(update.Taker)
	var t *trade
	if slices.ContainsFunc(update.Fills, func(f exchange.Fill) bool { return taker != nil || f.Maker.Own }) {
		t = v.newTrade(m, update)
	}
	if taker != nil {
		v.afterTaking(taker, update.Complete)
	}
	for _, fill := range update.Fills {
		if maker := v.orders.Of(fill.Maker); maker != nil {
			if maker.Left == 0 {
				v.finish(maker, true)
			}
			v.announceOrder(maker, "UPDATE")
		}
	}
	if t != nil {
		v.broadcast(t)
	}
}

func (v *Venue) afterTaking(o *order, complete bool) {
	if complete {
		v.finish(o, true)
	}
	v.announceOrder(o, "PLACEMENT")
	if !complete && !o.Rests {
		v.cancel(o)
	}
}

// newTrade records a match. The taker's price is that of its last fill, not an average.
func (v *Venue) newTrade(m *market, update exchange.Update) *trade {
	t := &trade{id: uuid.New().String(), market: m, matched: v.Now()}
	taker := v.orders.Of(update.Taker)
	var total exchange.Level
	for _, fill := range update.Fills {
		total = exchange.Level{Price: fill.Price, Size: total.Size + fill.Size}
		t.makers = append(t.makers, v.party(m, fill.Maker, fill.Level))
		t.fill(taker, fill.Level, m.fee(fill.Level))
		t.fill(v.orders.Of(fill.Maker), fill.Level, 0)
		if taker != nil && fill.Maker.Own {
			v.selfTrades++
		}
	}
	t.taker = v.party(m, update.Taker, total)
	return t
}

// fill enters a fill on an order, if that is one of the account's.
func (t *trade) fill(o *order, fill exchange.Level, fee exchange.Num) {
	if o == nil {
		return
	}
	if !slices.Contains(o.tradeIDs, t.id) {
		o.tradeIDs = append(o.tradeIDs, t.id)
	}
	o.Filled += fill.Size
	o.token.holding().traded = true
	t.legs = append(t.legs, o.leg(fill, fee))
}

// broadcast sends a matched trade to the chain, where it is mined, fails or hangs.
func (v *Venue) broadcast(t *trade) {
	v.trades, v.pending = wire.Keep(v.trades, t, exchange.HistoryLength), append(v.pending, t)
	v.advance(t, "MATCHED")
	course := []string{"MINED", "CONFIRMED"}
	if v.Faults.Take(fault.FailTrade) {
		course = []string{"RETRYING", "FAILED"}
	} else if v.Faults.Take(fault.HangTrade) {
		return
	}
	for i, status := range course {
		v.World.After(time.Duration(i+1)*blockTime, func() { v.advance(t, status) })
	}
}

func (v *Venue) advance(t *trade, status string) {
	t.status, t.updated = status, v.Now()
	if status == "MINED" || status == "FAILED" {
		v.pending = slices.DeleteFunc(v.pending, func(other *trade) bool { return other == t })
	}
	if status == "MINED" {
		t.transaction = randomHash()
		for _, l := range t.legs {
			v.settle(l)
		}
	}
	for _, key := range v.keys {
		for _, view := range t.views(key) {
			v.tell(key, t.market, tradeFrame{"TRADE", view, key.Key, stamp{millis(t.updated), "trade"}})
		}
	}
}

// tradeJSON has the taker's asset, side, price and size, whichever part its reader had.
type tradeJSON struct {
	ID      string `json:"id"`
	TakerID string `json:"taker_order_id"`
	assetHead
	Side        string  `json:"side"`
	Size        string  `json:"size"`
	FeeRate     string  `json:"fee_rate_bps"`
	Price       string  `json:"price"`
	Status      string  `json:"status"`
	Matched     int64   `json:"match_time,string"`
	Updated     int64   `json:"last_update,string"`
	Outcome     string  `json:"outcome"`
	Owner       string  `json:"owner"`
	Address     string  `json:"maker_address"`
	Transaction string  `json:"transaction_hash"`
	Bucket      int     `json:"bucket_index"`
	Makers      []party `json:"maker_orders"`
	Role        string  `json:"trader_side"`
}

type tradeFrame struct {
	Type string `json:"type"`
	tradeJSON
	TradeOwner string `json:"trade_owner"`
	stamp
}

// views renders a trade once for each role that a key had in it.
func (t *trade) views(key *apiKey) (views []tradeJSON) {
	view := func(role string) tradeJSON {
		return tradeJSON{
			t.id, t.taker.OrderID, assetHead{t.market.ID, t.taker.Asset}, t.taker.Side, t.taker.Size, "0", t.taker.Price, t.status,
			t.matched.Unix(), t.updated.Unix(), t.taker.Outcome, key.Key, t.taker.Address, t.transaction, 0, t.makers, role,
		}
	}
	if t.taker.Owner == key.Key {
		views = append(views, view("TAKER"))
	}
	if slices.ContainsFunc(t.makers, func(p party) bool { return p.Owner == key.Key }) {
		views = append(views, view("MAKER"))
	}
	return views
}
