package kalshi

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"uuid"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/fault"
	"github.com/sf-engine/sf/internal/sim/wire"
)

const (
	maxBatch      = 20
	maxOpenOrders = 10_000

	goodTillCanceled  = "good_till_canceled"
	immediateOrCancel = "immediate_or_cancel"
	fillOrKill        = "fill_or_kill"
)

var clientIDText = regexp.MustCompile(`^[A-Za-z0-9_:+=/-]{0,64}$`)

func decode(r *wire.Request, into any) *refusal {
	if err := json.Unmarshal(r.Payload, into); err != nil {
		return invalid("bad_request").because(err.Error())
	}
	return nil
}

// parseFixed reads an amount that is written with at most so many decimals.
func parseFixed(text string, places int) (exchange.Num, bool) {
	n, err := exchange.Parse(text)
	_, fraction, _ := strings.Cut(text, ".")
	return n, err == nil && n >= 0 && len(fraction) <= places
}

// orderRequest is what creating and amending have in common.
type orderRequest struct {
	Ticker   string `json:"ticker"`
	Side     string `json:"side"`
	Price    string `json:"price"`
	Count    string `json:"count"`
	ClientID string `json:"client_order_id"`
	Expires  *int64 `json:"expiration_time"`
	Shard    *int   `json:"exchange_index"`
}

func (req orderRequest) routing() routing { return routing{req.Shard, req.Ticker} }

func (req orderRequest) expiry() int64 { return *cmp.Or(req.Expires, new(int64)) }

func (req orderRequest) parse() (side exchange.Side, terms exchange.Level, err *refusal) {
	side = exchange.Side(slices.Index([]string{"bid", "ask"}, req.Side))
	price, priced := parseFixed(req.Price, 4)
	count, counted := parseFixed(req.Count, 2)
	switch {
	case req.Ticker == "" || req.Side == "" || req.Price == "" || req.Count == "":
		err = invalid("missing_parameters")
	case side < 0 || !clientIDText.MatchString(req.ClientID):
		err = invalid("invalid_parameters")
	case !priced:
		err = invalid("invalid_price")
	case !counted || count == 0:
		err = invalid("invalid_order_size")
	}
	return side, exchange.Level{Price: price, Size: count}, err
}

type createRequest struct {
	orderRequest
	TimeInForce   string `json:"time_in_force"`
	SelfTrade     string `json:"self_trade_prevention_type"`
	PostOnly      bool   `json:"post_only"`
	ReduceOnly    bool   `json:"reduce_only"`
	CancelOnPause bool   `json:"cancel_order_on_pause"`
	Group         string `json:"order_group_id"`
}

// validate finds what is wrong with a request whatever the state of the venue.
func (req createRequest) validate() *refusal {
	_, _, err := req.parse()
	switch {
	case err != nil:
		return err
	case req.TimeInForce == "" || req.SelfTrade == "":
		return invalid("missing_parameters")
	case !slices.Contains([]string{goodTillCanceled, immediateOrCancel, fillOrKill}, req.TimeInForce),
		!slices.Contains(selfTradeRules, req.SelfTrade):
		return invalid("invalid_parameters")
	case req.expiry() != 0 && req.TimeInForce != goodTillCanceled:
		return invalid("Cannot_specify_both_IoC_and_expiration_timestamp")
	case req.PostOnly && req.TimeInForce != goodTillCanceled:
		return invalid("Post_only_but_execution_type_can't_rest")
	case req.ReduceOnly && req.TimeInForce != immediateOrCancel:
		return invalid("invalid_order").because("reduce_only can only be used with IoC orders")
	}
	return nil
}

// placed answers a create or an amend.
type placed struct {
	ID           string   `json:"order_id,omitempty"`
	ClientID     string   `json:"client_order_id,omitempty"`
	Filled       *string  `json:"fill_count"`
	Remaining    *string  `json:"remaining_count"`
	AveragePrice string   `json:"average_fill_price,omitempty"`
	AverageFee   string   `json:"average_fee_paid,omitempty"`
	Millis       int64    `json:"ts_ms,omitempty"`
	Error        *refusal `json:"error,omitempty"`
}

func (v *Venue) createOne(r *wire.Request) wire.Reply {
	var req createRequest
	malformed := decode(r, &req)
	if err := cmp.Or(v.chargeWrite(r, defaultCost, req.routing()), malformed, v.barred(), req.validate()); err != nil {
		return err.reply()
	}
	answer := v.create(req)
	if answer.Error != nil {
		return answer.Error.reply()
	}
	return wire.Reply{Status: http.StatusCreated, Body: answer}
}

type batch[T any] struct {
	Orders []T `json:"orders"`
}

// readBatch decodes a batch and charges for all of it. A batch always draws on the base bucket.
func readBatch[T any](v *Venue, r *wire.Request, cost int) ([]T, *refusal) {
	var req batch[T]
	err := decode(r, &req)
	if err == nil && len(req.Orders) == 0 {
		err = invalid("missing_parameters")
	}
	if len(req.Orders) > maxBatch {
		return nil, invalid("too_many_orders_in_batch")
	}
	return req.Orders, cmp.Or(v.charge(r, cost*max(1, len(req.Orders)), v.writes[0]), err)
}

func (v *Venue) createBatch(r *wire.Request) wire.Reply {
	requests, err := readBatch[createRequest](v, r, defaultCost)
	if err := cmp.Or(err, v.barred(), cmp.Or(wire.Map(requests, createRequest.validate)...)); err != nil {
		return err.reply()
	}
	return wire.Reply{Status: http.StatusCreated, Body: batch[placed]{wire.Map(requests, v.create)}}
}

// barred is the fault that refuses a whole request to create orders.
func (v *Venue) barred() *refusal {
	switch {
	case v.Faults.Take(fault.RetiredEndpoint), v.Faults.Take(fault.VersionMismatch):
		return errRetired
	case v.Faults.Active(fault.Geoblock):
		return refuse(http.StatusForbidden, "permission_denied").because("trading is not available in your location")
	}
	return nil
}

// tradable checks what a new order and an amended one must both pass.
func (v *Venue) tradable(o *order, terms exchange.Level, expiry int64) *refusal {
	switch {
	case v.Faults.Active(fault.Restart):
		return refuse(http.StatusConflict, "trading_is_paused")
	case o.market.Status != exchange.Open:
		return errInactive
	case !o.market.Grid.Holds(terms.Price):
		return invalid("invalid_price")
	case expiry != 0 && expiry <= v.Now().Unix():
		return invalid("EXPIRED_TIMESTAMP")
	case expiry > v.Now().AddDate(100, 0, 0).Unix():
		return invalid("invalid_parameters").because("expiration_time is in seconds")
	case !v.affords(o, terms):
		return invalid("insufficient_balance")
	}
	return nil
}

func (v *Venue) clientIDTaken(m *market, id string) *refusal {
	if id != "" && slices.ContainsFunc(v.orders.Open, func(o *order) bool { return o.clientID == id && o.market.shard() == m.shard() }) {
		return refuse(http.StatusConflict, "order_already_exists")
	}
	return nil
}

func (v *Venue) create(req createRequest) placed {
	m := v.byTicker[req.Ticker]
	if m == nil || m.shard() != v.shardOf(req.routing()) {
		return placed{ClientID: req.ClientID, Error: refuse(http.StatusNotFound, "market_not_found")}
	}
	side, terms, _ := req.parse()
	o := &order{
		ID: uuid.New().String(), MarketID: m.ID, Size: terms.Size,
		market: m, group: v.findGroup(req.Group, m.shard()), clientID: req.ClientID, cancelOnPause: req.CancelOnPause, created: v.Now(),
	}
	if req.ReduceOnly {
		terms.Size = min(terms.Size, m.closable(side))
	}
	o.Order = exchange.Order{
		Side: side, Price: terms.Price, Left: terms.Size, Rests: req.TimeInForce == goodTillCanceled,
		Own: true, Self: exchange.SelfTrade(slices.Index(selfTradeRules, req.SelfTrade)),
	}
	if err := cmp.Or(v.clientIDTaken(m, req.ClientID), v.tradable(o, terms, req.expiry()), v.admissible(o, req)); err != nil {
		return placed{ClientID: req.ClientID, Error: err}
	}
	v.orders.Add(o)
	v.expireAt(o, req.expiry())
	return v.submit(o)
}

func (v *Venue) admissible(o *order, req createRequest) *refusal {
	switch {
	case v.Faults.Take(fault.Reject):
		return invalid("invalid_order").because("rejected by a simulated fault")
	case len(v.orders.Open) >= maxOpenOrders:
		return invalid("too_many_open_orders")
	case req.Group != "" && o.group == nil:
		return errNoGroup
	case o.group != nil && o.group.tripped:
		return invalid("exceeded_order_group_contracts_limit")
	case req.PostOnly && o.market.Crosses(o.Side, o.Price):
		return invalid("invalid_order").because("post only cross")
	case req.TimeInForce == fillOrKill && !o.market.Plan(o.Order).Complete:
		return refuse(http.StatusConflict, "fill_or_kill_insufficient_resting_volume")
	}
	return nil
}

// submit sends an order to the book, and reports only what this visit filled.
func (v *Venue) submit(o *order) placed {
	filled, taken := o.Filled, o.taken
	if o.Left == 0 {
		v.finish(o, "ReduceOnlyCancel")
	} else {
		o.market.Submit(&o.Order)
	}
	filled = o.Filled - filled
	answer := placed{
		ID: o.ID, ClientID: o.clientID, Filled: new(contracts(filled)), Remaining: new(contracts(o.Left)), Millis: v.Now().UnixMilli(),
	}
	if filled > 0 {
		answer.AveragePrice = exact(o.Side.Pays((o.taken.cost - taken.cost).Over(filled)))
		answer.AverageFee = exact((o.taken.fees - taken.fees).Over(filled))
	}
	return answer
}
