package kalshi

import (
	"net/http"
	"time"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/fault"
	"github.com/sf-engine/sf/internal/sim/wire"
)

const (
	userID       = "00000000-0000-4000-8000-000000000001"
	cashPerShard = 10_000 * exchange.One
	// balanceUnit is what a direct member's balance is rounded to.
	balanceUnit = exchange.Pip
)

type account struct {
	cash        [shards]exchange.Num
	orders      exchange.Blotter[*order]
	positions   []*position
	fills       []fillJSON
	settlements []settlementJSON
	groups      []*group
	selfTrades  int
	buckets
}

func newAccount() account {
	return account{cash: [shards]exchange.Num{cashPerShard, cashPerShard, cashPerShard, cashPerShard}, buckets: newBuckets()}
}

type position struct {
	market                   *market
	size                     exchange.Num // YES above zero, NO below
	cost, realized, fees     exchange.Num
	tradedCash, tradedVolume exchange.Num
	updated                  time.Time
}

func (v *Venue) positionIn(m *market) *position {
	if m.position == nil {
		m.position = &position{market: m}
		v.positions = append(v.positions, m.position)
	}
	return m.position
}

// closable is how much of the position in a market an order on this side would close.
func (m *market) closable(side exchange.Side) exchange.Num {
	switch {
	case m.position == nil:
		return 0
	case side == exchange.Bid:
		return max(0, -m.position.size)
	}
	return max(0, m.position.size)
}

// trade moves the position and returns the cash flow. A YES and a NO cancel out, and pay one dollar.
func (p *position) trade(side exchange.Side, fill exchange.Level) (flow exchange.Num) {
	closed, each := min(fill.Size, p.market.closable(side)), side.Pays(fill.Price)
	if closed > 0 {
		basis := p.cost.Scale(closed, p.size.Abs())
		p.realized += closed.Times(exchange.One-each) - basis
		p.cost -= basis
	}
	p.cost += (fill.Size - closed).Times(each)
	p.size += [...]exchange.Num{fill.Size, -fill.Size}[side]
	p.tradedCash += fill.Size.Times(each)
	p.tradedVolume += fill.Size
	return closed - fill.Size.Times(each)
}

func (m *market) fee(fill exchange.Level, taker bool) exchange.Num {
	rate := baseFeeRate
	if m.event.multiplier != nil {
		rate = rate.Times(*m.event.multiplier)
	}
	if !taker {
		if m.event.series.feeType != makerFeeType {
			return 0
		}
		rate /= 4
	}
	_, fee := exchange.Fee(rate, fill.Size, fill.Price)
	return fee
}

// round adds to a fee what keeps the balance a whole number of units. That excess is carried on the
// order, and comes back in whole units once a fill's fee can bear it.
func (o *order) round(flow, fee exchange.Num) exchange.Num {
	charged := flow - (flow - fee).Floor(balanceUnit)
	o.carry += charged - fee
	refund := min(o.carry, charged).Floor(balanceUnit)
	o.carry -= refund
	return charged - refund
}

// book enters the account's part in an action of the matching engine.
func (v *Venue) book(update exchange.Update, tradeIDs []string) {
	if update.Taker == nil {
		return
	}
	if v.selfTrades += len(update.Displaced); update.Stopped {
		v.selfTrades++
	}
	for _, displaced := range update.Displaced {
		v.finish(v.orders.Of(displaced), "SelfTradeCancel")
	}
	taker, filled := v.orders.Of(update.Taker), false
	for i, fill := range update.Fills {
		if taker != nil {
			v.fill(taker, fill.Level, true, tradeIDs[i])
			filled = true
		} else if maker := v.orders.Of(fill.Maker); maker != nil {
			v.fill(maker, fill.Level, false, tradeIDs[i])
			v.conclude(maker, "Trade")
			filled = true
		}
	}
	if taker != nil {
		v.conclude(taker, takerReason(update))
	}
	if filled {
		v.tripGroups()
	}
}

func takerReason(update exchange.Update) string {
	switch {
	case update.Stopped:
		return "SelfTradeCancel"
	case len(update.Fills) > 0:
		return "Trade"
	}
	return ""
}

func (v *Venue) fill(o *order, fill exchange.Level, taker bool, tradeID string) {
	m, p, now := o.market, v.positionIn(o.market), v.Now()
	flow := p.trade(o.Side, fill)
	fee := o.round(flow, m.fee(fill, taker))
	v.cash[m.shard()] += flow - fee
	p.fees, p.updated = p.fees+fee, now
	tally := &o.made
	if taker {
		tally = &o.taken
	}
	o.Filled += fill.Size
	tally.cost += fill.Size.Times(o.Side.Pays(fill.Price))
	tally.fees += fee
	if o.group != nil {
		o.group.count(now, fill.Size)
	}
	terms := fillTerms{
		TradeID: tradeID, OrderID: o.ID, MarketTicker: m.ID, Shard: m.shard(), Taker: taker, direction: directionOf(o.Side),
		YesPrice: dollars(fill.Price), Count: contracts(fill.Size), Fee: exact(fee), Seconds: now.Unix(),
	}
	v.fills = wire.Keep(v.fills, fillJSON{terms, tradeID, m.ID, dollars(exchange.One - fill.Price), moment(now), 0}, exchange.HistoryLength)
	v.tell(fillChannel, m, "fill", fillFrame{terms, o.clientID, contracts(p.size), now.UnixMilli(), 0})
	v.tell(positionChannel, m, "market_position", p.frame())
}

// tell sends the account a private event.
func (v *Venue) tell(channel string, m *market, kind string, msg any) {
	if !v.Faults.Active(fault.MutePrivate) {
		v.broadcast(channel, m.ID, kind, msg)
	}
}

// payOut settles the position in a market. A payout is rounded down to whole cents, and the rest is a fee.
func (v *Venue) payOut(m *market) {
	p := m.position
	if p == nil || p.size == 0 {
		return
	}
	var size, cost [2]exchange.Num
	side := p.side()
	size[side], cost[side] = p.size.Abs(), p.cost
	due := size[side].Times(side.Pays(m.Payout))
	paid := due.Floor(exchange.Cent)
	v.cash[m.shard()] += paid
	p.size, p.cost, p.realized, p.fees, p.updated = 0, 0, p.realized+due-p.cost, p.fees+due-paid, v.Now()
	v.settlements = append(v.settlements, settlementJSON{
		Ticker: m.ID, Shard: m.shard(), Event: m.event.ticker, Result: m.result(),
		YesCount: contracts(size[exchange.Bid]), YesCost: exact(cost[exchange.Bid]),
		NoCount: contracts(size[exchange.Ask]), NoCost: exact(cost[exchange.Ask]),
		Revenue: int64(paid / exchange.Cent), Settled: p.updated, Fees: exact(p.fees), Value: int64(m.Payout / exchange.Cent),
	})
	v.tell(positionChannel, m, "market_position", p.frame())
}

func (p *position) side() exchange.Side {
	if p.size < 0 {
		return exchange.Ask
	}
	return exchange.Bid
}

// affords reports whether a shard's cash covers its resting orders with o on these terms. What only
// closes a position needs no cash.
func (v *Venue) affords(o *order, terms exchange.Level) bool {
	type stake struct {
		market *market
		side   exchange.Side
	}
	closing, needed := map[stake]exchange.Num{}, exchange.Num(0)
	reserve := func(m *market, side exchange.Side, l exchange.Level) (opened exchange.Num) {
		closed := min(l.Size, m.closable(side)-closing[stake{m, side}])
		closing[stake{m, side}] += closed
		needed += (l.Size - closed).Times(side.Pays(l.Price))
		return l.Size - closed
	}
	for _, other := range v.orders.Open {
		if other != o && other.market.shard() == o.market.shard() {
			reserve(other.market, other.Side, exchange.Level{Price: other.Price, Size: other.Left})
		}
	}
	opened := reserve(o.market, o.Side, terms)
	fee := o.market.fee(exchange.Level{Price: terms.Price, Size: opened}, o.market.Crosses(o.Side, terms.Price))
	return opened == 0 || needed+fee <= v.cash[o.market.shard()]
}

// Statement is the account as the venue knows it.
func (v *Venue) Statement() exchange.Statement {
	statement := exchange.Statement{Orders: v.orders.Tickets(), Positions: map[string]exchange.Num{}, SelfTrades: v.selfTrades}
	for _, cash := range v.cash {
		statement.Cash += cash
	}
	for _, p := range v.positions {
		statement.Positions[p.market.ID] = p.size
		statement.Fees += p.fees
	}
	return statement
}

func (v *Venue) mountAccount(mux *http.ServeMux) {
	const orders, groups = restRoot + "/portfolio/events/orders", restRoot + "/portfolio/order_groups"
	mux.Handle("POST "+orders, v.ServeOrders(v.signed(v.createOne)))
	mux.Handle("POST "+orders+"/batched", v.ServeOrders(v.signed(v.createBatch)))
	for pattern, handle := range map[string]wire.Handler{
		"DELETE " + orders:                          v.cancelAll,
		"DELETE " + orders + "/{id}":                v.cancelOne,
		"DELETE " + orders + "/batched":             v.cancelBatch,
		"POST " + orders + "/{id}/amend":            v.amend,
		"POST " + orders + "/{id}/decrease":         v.decrease,
		"POST " + groups + "/create":                v.createGroup,
		"PUT " + groups + "/{id}/trigger":           v.withGroup(v.triggerGroup),
		"PUT " + groups + "/{id}/reset":             v.withGroup(v.resetGroup),
		"PUT " + groups + "/{id}/limit":             v.withGroup(v.limitGroup),
		"DELETE " + groups + "/{id}":                v.withGroup(v.deleteGroup),
		"GET " + restRoot + "/portfolio/balance":    v.getBalance,
		"POST " + restRoot + "/portfolio/orders":    retired,
		"POST " + restRoot + "/portfolio/orders/":   retired,
		"DELETE " + restRoot + "/portfolio/orders/": retired,
	} {
		mux.Handle(pattern, v.Serve(v.signed(handle)))
	}
	for path, handle := range map[string]wire.Handler{
		"/portfolio/positions":              v.listPositions,
		"/portfolio/orders":                 v.listOrders,
		"/portfolio/orders/queue_positions": v.listQueuePositions,
		"/portfolio/fills":                  v.listFills,
		"/portfolio/settlements":            v.listSettlements,
		"/portfolio/order_groups":           v.listGroups,
		"/portfolio/order_groups/{id}":      v.getGroup,
		"/account/limits":                   v.getLimits,
		"/account/endpoint_costs":           getCosts,
		"/api_keys":                         v.listKeys,
	} {
		mux.Handle("GET "+restRoot+path, v.Serve(v.read(defaultCost, handle)))
	}
	mux.Handle("GET "+restRoot+"/portfolio/orders/{id}", v.Serve(v.read(cheapCost, v.getOrder)))
}

func retired(*wire.Request) wire.Reply { return errRetired.reply() }
