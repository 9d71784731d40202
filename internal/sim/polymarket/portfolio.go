package polymarket

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common/math"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/fault"
	"github.com/sf-engine/sf/internal/sim/wire"
)

const lastCursor = "LTE="

func paged[T any](v *Venue, r *wire.Request, rows []T) wire.Reply {
	if r.Query.Get("next_cursor") == lastCursor {
		return invalid("invalid next_cursor").reply()
	}
	limit := v.Limit(r, 500, 500)
	page, next := wire.Page(rows, r.Query.Get("next_cursor"), limit)
	return wire.OK(struct {
		Data  []T    `json:"data"`
		Next  string `json:"next_cursor"`
		Limit int    `json:"limit"`
		Count int    `json:"count"`
	}{page, cmp.Or(next, lastCursor), limit, len(page)})
}

func (v *Venue) listOrders(r *wire.Request, key *apiKey) wire.Reply {
	if r.Query.Get("asset_id") != "" && r.Query.Get("market") == "" {
		return invalid("asset_id requires market").reply()
	}
	return paged(v, r, wire.Map(wire.Filter(v.orders.Open, func(o *order) bool {
		return o.key == key && r.Allows("id", o.ID) && r.Allows("market", o.MarketID) && r.Allows("asset_id", o.token.id())
	}), (*order).render))
}

func (v *Venue) getOrder(r *wire.Request, key *apiKey) wire.Reply {
	o := v.orders.Find(r.PathValue("id"))
	if o == nil || o.key != key {
		return refuse(http.StatusNotFound, "Order not found")
	}
	return wire.OK(o.render())
}

func (v *Venue) listTrades(r *wire.Request, key *apiKey) wire.Reply {
	rows := []tradeJSON{}
	for _, t := range slices.Backward(v.trades) {
		assets := wire.Map(t.legs, leg.id)
		if r.Allows("id", t.id) && r.Allows("market", t.market.ID) && r.Allows("asset_id", assets...) && r.Within("after", "before", t.matched.Unix()) {
			rows = append(rows, t.views(key)...)
		}
	}
	return paged(v, r, rows)
}

// getBalance reports what is on the chain, without deducting open orders or pending trades.
func (v *Venue) getBalance(r *wire.Request, _ *apiKey) wire.Reply {
	balance := v.cash
	if kind := r.Query.Get("asset_type"); kind != "COLLATERAL" {
		t, listed := v.tokens[r.Query.Get("token_id")]
		if !listed || kind != map[bool]string{false: "CONDITIONAL", true: "CONDITIONAL-V2"}[t.v2] {
			return invalid("Invalid asset type or token id").reply()
		}
		balance = t.holding().size
	}
	unlimited := math.MaxBig256.String()
	return wire.OK(struct {
		Balance    int64             `json:"balance,string"`
		Allowances map[string]string `json:"allowances"`
	}{int64(balance), map[string]string{ctfExchange: unlimited, negRiskExchange: unlimited, exchangeV3: unlimited}})
}

func (v *Venue) getClosedOnly(*wire.Request, *apiKey) wire.Reply {
	return wire.OK(struct {
		ClosedOnly bool `json:"closed_only"`
	}{v.Faults.Active(fault.Geoblock)})
}

type positionJSON struct {
	Token      string      `json:"token_id"`
	Condition  string      `json:"condition_id"`
	Title      string      `json:"title"`
	Slug       string      `json:"slug"`
	Outcome    string      `json:"outcome"`
	Index      int         `json:"outcome_index"`
	Size       json.Number `json:"current_size"`
	Average    json.Number `json:"avg_price"`
	Current    json.Number `json:"current_price"`
	Fees       json.Number `json:"entry_fees_usdc"`
	Realized   json.Number `json:"realized_pnl"`
	Status     string      `json:"status"`
	Redeemable bool        `json:"redeemable"`
	Mergeable  bool        `json:"mergeable"`
}

// position shows four decimals, as the Data API does.
func (t token) position() positionJSON {
	h := t.holding()
	shown := func(n exchange.Num) json.Number { return n.Floor(exchange.Pip).Number() }
	return positionJSON{
		t.id(), t.ID, t.Title, t.Name, t.label(), t.index(), shown(h.size), shown(h.cost.Over(h.size)), shown(t.price(t.mark())),
		shown(h.fees), shown(h.realized), "OPEN", t.Status == exchange.Settled, min(t.held[0].size, t.held[1].size) > 0,
	}
}

func (v *Venue) listPositions(r *wire.Request) wire.Reply {
	user := r.Query.Get("user")
	if user == "" || r.Query.Has("offset") {
		return invalid("user is required, and paging is by cursor").reply()
	}
	ours := strings.EqualFold(user, v.wallet.Funder.Hex()) || strings.EqualFold(user, v.wallet.Signer.Hex())
	page, next := wire.Page(wire.Filter(slices.Concat(wire.Map(v.markets, (*market).both)...), func(t token) bool {
		dust := t.holding().size < exchange.Cent
		return ours && !dust && r.Allows("condition", t.ID) && r.Allows("status", "OPEN")
	}), r.Query.Get("cursor"), v.Limit(r, 100, 500))
	var reply struct {
		Data       []positionJSON `json:"data"`
		Pagination struct {
			Next *string `json:"next_cursor"`
		} `json:"pagination"`
	}
	if reply.Data = wire.Map(page, token.position); next != "" {
		reply.Pagination.Next = &next
	}
	return wire.OK(reply)
}
