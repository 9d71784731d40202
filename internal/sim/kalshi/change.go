package kalshi

import (
	"cmp"
	"net/http"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/wire"
)

// resting finds an order on the shard that a request is routed to. On any other it is not found.
func (v *Venue) resting(id string, to routing) (*order, *refusal) {
	switch o := v.orders.Find(id); {
	case !isUUID(id):
		return nil, invalid("ID_parse_error")
	case o == nil || o.market.shard() != v.shardOf(to):
		return nil, errNotFound
	case o.market.Over():
		return nil, errInactive
	case !o.Live:
		return nil, errNotFound
	default:
		return o, nil
	}
}

type cancelled struct {
	ID       string   `json:"order_id"`
	ClientID string   `json:"client_order_id,omitempty"`
	Reduced  string   `json:"reduced_by"`
	Millis   int64    `json:"ts_ms,omitempty"`
	Error    *refusal `json:"error,omitempty"`
}

func (v *Venue) cancelByID(id string, to routing) cancelled {
	o, err := v.resting(id, to)
	if err != nil {
		return cancelled{ID: id, Reduced: contracts(0), Error: err}
	}
	answer := cancelled{ID: id, ClientID: o.clientID, Reduced: contracts(o.Left), Millis: v.Now().UnixMilli()}
	v.cancel(o, "")
	return answer
}

func (v *Venue) cancelOne(r *wire.Request) wire.Reply {
	if err := v.chargeWrite(r, cheapCost, queryRouting(r)); err != nil {
		return err.reply()
	}
	answer := v.cancelByID(r.PathValue("id"), queryRouting(r))
	if answer.Error != nil {
		return answer.Error.reply()
	}
	return wire.OK(answer)
}

type address struct {
	Shard  *int   `json:"exchange_index"`
	Ticker string `json:"market_ticker"`
}

func (a address) routing() routing { return routing{a.Shard, a.Ticker} }

func (v *Venue) cancelBatch(r *wire.Request) wire.Reply {
	type entry struct {
		ID string `json:"order_id"`
		address
	}
	entries, err := readBatch[entry](v, r, cheapCost)
	if err != nil {
		return err.reply()
	}
	return wire.OK(batch[cancelled]{wire.Map(entries, func(e entry) cancelled { return v.cancelByID(e.ID, e.routing()) })})
}

func (v *Venue) cancelAll(r *wire.Request) wire.Reply {
	if err := v.charge(r, cheapCost, v.writes[0]); err != nil {
		return err.reply()
	}
	v.cancelWhere("", func(*order) bool { return true })
	return wire.Reply{Status: http.StatusNoContent}
}

type amendRequest struct {
	orderRequest
	NewClientID string `json:"updated_client_order_id"`
}

// amend keeps an order's place for a smaller size or a new expiry. Anything else sends it to the book
// again, where it can trade even if it was post-only.
func (v *Venue) amend(r *wire.Request) wire.Reply {
	var req amendRequest
	malformed := decode(r, &req)
	side, terms, wrong := req.parse()
	o, missing := v.resting(r.PathValue("id"), req.routing())
	if err := cmp.Or(v.chargeWrite(r, defaultCost, req.routing()), malformed, wrong, missing); err != nil {
		return err.reply()
	}
	terms.Size -= o.Filled // the count includes what has filled
	if err := v.amendable(o, req, side, terms); err != nil {
		return err.reply()
	}
	o.clientID, o.Size = cmp.Or(req.NewClientID, o.clientID), o.Filled+terms.Size
	if req.Expires != nil {
		v.expireAt(o, *req.Expires)
	}
	if terms.Price != o.Price || terms.Size > o.Left {
		o.market.Reduce(&o.Order, o.Left)
		o.Price, o.Left = terms.Price, terms.Size
		return wire.OK(v.submit(o))
	}
	answer := placed{ID: o.ID, ClientID: o.clientID, Millis: v.Now().UnixMilli()}
	if terms.Size < o.Left {
		answer.Filled, answer.Remaining = new(contracts(0)), new(contracts(terms.Size))
	}
	o.market.Reduce(&o.Order, o.Left-terms.Size)
	v.announceOrder(o, "Amend")
	return wire.OK(answer)
}

func (v *Venue) amendable(o *order, req amendRequest, side exchange.Side, terms exchange.Level) *refusal {
	sameExpiry := req.Expires == nil || *req.Expires == max(o.expires.Unix(), 0)
	switch {
	case req.Ticker != o.MarketID:
		return invalid("order_ticker_mismatch")
	case side != o.Side:
		return invalid("order_side_mismatch")
	case req.ClientID != "" && req.ClientID != o.clientID:
		return invalid("order_id_and_client_order_id_mismatch")
	case !clientIDText.MatchString(req.NewClientID):
		return invalid("invalid_parameters")
	case terms.Size <= 0:
		return invalid("invalid_amend_quantity_for_order")
	case terms.Price == o.Price && terms.Size == o.Left && sameExpiry:
		return invalid("AMEND_ORDER_NO_OP")
	case req.NewClientID != o.clientID:
		if err := v.clientIDTaken(o.market, req.NewClientID); err != nil {
			return err
		}
	}
	return v.tradable(o, terms, req.expiry())
}

func (v *Venue) decrease(r *wire.Request) wire.Reply {
	var req struct {
		By string `json:"reduce_by"`
		To string `json:"reduce_to"`
		address
	}
	malformed := decode(r, &req)
	amount, counted := parseFixed(req.By+req.To, 2)
	if !counted || req.By != "" && req.To != "" {
		malformed = cmp.Or(malformed, invalid("invalid_parameters").because("give exactly one of reduce_by and reduce_to"))
	}
	o, missing := v.resting(r.PathValue("id"), req.routing())
	if err := cmp.Or(v.chargeWrite(r, defaultCost, req.routing()), malformed, missing); err != nil {
		return err.reply()
	}
	if req.To != "" {
		amount = o.Left - amount
	}
	if amount <= 0 {
		return invalid("AMEND_ORDER_NO_OP").reply()
	}
	if amount >= o.Left {
		v.cancel(o, "Decrease")
	} else {
		o.market.Reduce(&o.Order, amount)
		o.Size -= amount
		v.announceOrder(o, "Decrease")
	}
	return wire.OK(struct {
		ID        string `json:"order_id"`
		ClientID  string `json:"client_order_id,omitempty"`
		Remaining string `json:"remaining_count"`
		Millis    int64  `json:"ts_ms"`
	}{o.ID, o.clientID, contracts(o.Left), v.Now().UnixMilli()})
}
