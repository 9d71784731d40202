package kalshi

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/wire"
)

func onShard(r *wire.Request, shard int) bool { return r.Allows("exchange_index", strconv.Itoa(shard)) }

func (v *Venue) getBalance(r *wire.Request) wire.Reply {
	if err := v.charge(r, 1, v.balanceReads); err != nil {
		return err.reply()
	}
	type part struct {
		Balance string `json:"balance"`
		Shard   int    `json:"exchange_index"`
	}
	var total, value exchange.Num
	var parts []part
	for shard, cash := range v.cash {
		if onShard(r, shard) {
			total, parts = total+cash, append(parts, part{dollars(cash), shard})
		}
	}
	for _, p := range v.positions {
		if onShard(r, p.market.shard()) {
			value += p.size.Abs().Times(p.side().Pays(p.market.Mid()))
		}
	}
	return wire.OK(struct {
		Cents   int64  `json:"balance"`
		Parts   []part `json:"balance_breakdown,omitempty"`
		Dollars string `json:"balance_dollars"`
		Value   int64  `json:"portfolio_value"`
		Updated int64  `json:"updated_ts"`
	}{int64(total / exchange.Cent), parts, dollars(total), int64(value / exchange.Cent), v.Now().Unix()})
}

type positionTerms struct {
	Size     string `json:"position_fp"`
	Realized string `json:"realized_pnl_dollars"`
	Fees     string `json:"fees_paid_dollars"`
}

func (p *position) terms() positionTerms {
	return positionTerms{contracts(p.size), exact(p.realized), exact(p.fees)}
}

type positionFrame struct {
	User   string `json:"user_id"`
	Ticker string `json:"market_ticker"`
	positionTerms
	Cost    string `json:"position_cost_dollars"`
	FeeCost string `json:"position_fee_cost_dollars"`
	Volume  string `json:"volume_fp"`
}

func (p *position) frame() positionFrame {
	return positionFrame{userID, p.market.ID, p.terms(), exact(p.cost), exact(p.fees), contracts(p.tradedVolume)}
}

type positionJSON struct {
	Ticker string `json:"ticker"`
	Shard  int    `json:"exchange_index"`
	positionTerms
	Exposure string `json:"market_exposure_dollars"`
	Traded   string `json:"total_traded_dollars"`
	Netting  bool   `json:"netting_enabled"`
	Updated  string `json:"last_updated_ts"`
}

func (p *position) render() positionJSON {
	return positionJSON{p.market.ID, p.market.shard(), p.terms(), exact(p.cost), exact(p.tradedCash), false, moment(p.updated)}
}

func (v *Venue) listPositions(r *wire.Request) wire.Reply {
	settlement := cmp.Or(r.Query.Get("settlement_status"), "unsettled")
	page, cursor := wire.Page(wire.Filter(v.positions, func(p *position) bool {
		m := p.market
		return r.Allows("ticker", m.ID) && r.Allows("event_ticker", m.event.ticker) && onShard(r, m.shard()) &&
			(settlement == "all" || (settlement == "settled") == (m.Status == exchange.Settled)) &&
			(p.size != 0 || r.Allows("count_filter", "total_traded"))
	}), r.Query.Get("cursor"), v.Limit(r, 100, 1000))
	return wire.OK(struct {
		Cursor  string         `json:"cursor"`
		Events  []struct{}     `json:"event_positions"`
		Markets []positionJSON `json:"market_positions"`
	}{cursor, []struct{}{}, wire.Map(page, (*position).render)})
}

func (v *Venue) listOrders(r *wire.Request) wire.Reply {
	if !slices.Contains([]string{"", "resting", "canceled", "executed"}, r.Query.Get("status")) {
		return invalid("invalid_parameters").because("invalid status filter").reply()
	}
	page, cursor := wire.Page(wire.Newest(v.orders.All, func(o *order) bool {
		return r.Allows("status", o.status()) && r.Allows("ticker", o.MarketID) && r.Allows("event_ticker", o.market.event.ticker) &&
			onShard(r, o.market.shard()) && r.Within("min_ts", "max_ts", o.created.Unix())
	}), r.Query.Get("cursor"), v.Limit(r, 100, 1000))
	return wire.OK(struct {
		Cursor string      `json:"cursor"`
		Orders []orderJSON `json:"orders"`
	}{cursor, wire.Map(page, (*order).render)})
}

func (v *Venue) getOrder(r *wire.Request) wire.Reply {
	o := v.orders.Find(r.PathValue("id"))
	if o == nil {
		return errNotFound.reply()
	}
	return wire.OK(struct {
		Order orderJSON `json:"order"`
	}{o.render()})
}

func (v *Venue) listQueuePositions(r *wire.Request) wire.Reply {
	type place struct {
		ID     string `json:"order_id"`
		Ticker string `json:"market_ticker"`
		Ahead  string `json:"queue_position_fp"`
	}
	listed := wire.Filter(v.orders.Open, func(o *order) bool {
		return r.Allows("market_tickers", o.MarketID) && r.Allows("event_ticker", o.market.event.ticker)
	})
	return wire.OK(struct {
		Places []place `json:"queue_positions"`
	}{wire.Map(listed, func(o *order) place { return place{o.ID, o.MarketID, contracts(o.market.Ahead(&o.Order))} })})
}

// fillTerms is what the stream and REST say alike about a fill.
type fillTerms struct {
	TradeID      string `json:"trade_id"`
	OrderID      string `json:"order_id"`
	MarketTicker string `json:"market_ticker"`
	Shard        int    `json:"exchange_index"`
	Taker        bool   `json:"is_taker"`
	direction
	YesPrice string `json:"yes_price_dollars"`
	Count    string `json:"count_fp"`
	Fee      string `json:"fee_cost"`
	Seconds  int64  `json:"ts"`
}

type fillFrame struct {
	fillTerms
	ClientID   string `json:"client_order_id,omitempty"`
	Position   string `json:"post_position_fp"`
	Millis     int64  `json:"ts_ms"`
	Subaccount int    `json:"subaccount"`
}

type fillJSON struct {
	fillTerms
	FillID     string `json:"fill_id"`
	Ticker     string `json:"ticker"`
	NoPrice    string `json:"no_price_dollars"`
	Created    string `json:"created_time"`
	Subaccount int    `json:"subaccount_number"`
}

func (v *Venue) listFills(r *wire.Request) wire.Reply {
	page, cursor := wire.Page(wire.Newest(v.fills, func(f fillJSON) bool {
		return r.Allows("ticker", f.Ticker) && r.Allows("order_id", f.OrderID) && onShard(r, f.Shard) && r.Within("min_ts", "max_ts", f.Seconds)
	}), r.Query.Get("cursor"), v.Limit(r, 100, 1000))
	return wire.OK(struct {
		Cursor string     `json:"cursor"`
		Fills  []fillJSON `json:"fills"`
	}{cursor, page})
}

type settlementJSON struct {
	Ticker   string    `json:"ticker"`
	Shard    int       `json:"exchange_index"`
	Event    string    `json:"event_ticker"`
	Result   string    `json:"market_result"`
	YesCount string    `json:"yes_count_fp"`
	YesCost  string    `json:"yes_total_cost_dollars"`
	NoCount  string    `json:"no_count_fp"`
	NoCost   string    `json:"no_total_cost_dollars"`
	Revenue  int64     `json:"revenue"`
	Settled  time.Time `json:"settled_time"`
	Fees     string    `json:"fee_cost"`
	Value    int64     `json:"value"`
}

func (v *Venue) listSettlements(r *wire.Request) wire.Reply {
	page, cursor := wire.Page(wire.Newest(v.settlements, func(s settlementJSON) bool {
		return r.Allows("ticker", s.Ticker) && r.Allows("event_ticker", s.Event) && r.Within("min_ts", "max_ts", s.Settled.Unix())
	}), r.Query.Get("cursor"), v.Limit(r, 100, 1000))
	return wire.OK(struct {
		Cursor      string           `json:"cursor"`
		Settlements []settlementJSON `json:"settlements"`
	}{cursor, page})
}

func (v *Venue) listKeys(*wire.Request) wire.Reply {
	type key struct {
		ID     string   `json:"api_key_id"`
		Name   string   `json:"name"`
		Scopes []string `json:"scopes"`
	}
	return wire.OK(struct {
		Keys     []key `json:"api_keys"`
		Attested int64 `json:"api_key_region_expiration_ts"`
	}{[]key{{v.key.ID, "simulator", []string{"read", "write"}}}, v.Now().AddDate(0, 1, 0).Unix()})
}
