package kalshi

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/fault"
	"github.com/sf-engine/sf/internal/sim/wire"
)

func dollars(n exchange.Num) string   { return n.Fixed(4) }
func exact(n exchange.Num) string     { return n.Fixed(6) }
func contracts(n exchange.Num) string { return n.Fixed(2) }
func moment(t time.Time) string       { return t.UTC().Truncate(time.Microsecond).Format(time.RFC3339Nano) }

var (
	statusNames = map[exchange.Status]string{
		exchange.Open: "active", exchange.Paused: "inactive", exchange.Closed: "closed", exchange.Settled: "finalized",
	}
	statusFilters = []string{"", "unopened", "open", "paused", "closed", "settled"}
	structures    = map[exchange.Num]string{
		exchange.Cent: "linear_cent", exchange.Cent / 2: "center_half_edge_half_cent",
		exchange.Cent / 5: "center_quint_edge_quint_cent", exchange.Cent / 10: "deci_cent",
		exchange.Pip: "center_centi_edge_centi_cent",
	}
)

type priceRange struct {
	End   string `json:"end"`
	Start string `json:"start"`
	Step  string `json:"step"`
}

type gridJSON struct {
	Structure string       `json:"price_level_structure,omitempty"`
	Ranges    []priceRange `json:"price_ranges,omitempty"`
}

func renderGrid(grid exchange.Grid) gridJSON {
	structure := structures[grid[0].Step]
	if len(grid) > 1 {
		structure = "tapered_deci_cent"
	}
	return gridJSON{structure, wire.Map(grid, func(b exchange.Band) priceRange {
		return priceRange{dollars(b.End), dollars(b.Start), dollars(b.Step)}
	})}
}

type marketJSON struct {
	CanCloseEarly      bool   `json:"can_close_early"`
	CloseTime          string `json:"close_time"`
	CreatedTime        string `json:"created_time"`
	EventTicker        string `json:"event_ticker"`
	Shard              int    `json:"exchange_index"`
	ExpectedExpiration string `json:"expected_expiration_time"`
	Last               string `json:"last_price_dollars"`
	LatestExpiration   string `json:"latest_expiration_time"`
	Type               string `json:"market_type"`
	NoAsk              string `json:"no_ask_dollars"`
	NoBid              string `json:"no_bid_dollars"`
	Notional           string `json:"notional_value_dollars"`
	OpenInterest       string `json:"open_interest_fp"`
	OpenTime           string `json:"open_time"`
	gridJSON
	Result         string `json:"result"`
	Rules          string `json:"rules_primary"`
	RulesSecondary string `json:"rules_secondary"`
	Settlement     string `json:"settlement_value_dollars,omitempty"`
	Status         string `json:"status"`
	Ticker         string `json:"ticker"`
	Title          string `json:"title"`
	Volume24h      string `json:"volume_24h_fp"`
	Volume         string `json:"volume_fp"`
	YesAsk         string `json:"yes_ask_dollars"`
	YesAskSize     string `json:"yes_ask_size_fp"`
	YesBid         string `json:"yes_bid_dollars"`
	YesBidSize     string `json:"yes_bid_size_fp"`
	YesSubTitle    string `json:"yes_sub_title"`
}

func (m *market) render() marketJSON {
	bid, ask, closes, volume := m.Best(exchange.Bid), m.Best(exchange.Ask), moment(m.Closes), contracts(m.Volume)
	rendered := marketJSON{
		CanCloseEarly: true, CloseTime: closes, ExpectedExpiration: closes, LatestExpiration: closes,
		CreatedTime: moment(m.listed), OpenTime: moment(m.listed), EventTicker: m.event.ticker, Shard: m.shard(),
		Type: "binary", Notional: dollars(exchange.One), gridJSON: renderGrid(m.Grid), Status: statusNames[m.Status],
		Rules:  "A simulated market. It resolves to Yes if the answer to this question is yes: " + m.Title,
		Ticker: m.ID, Title: m.Title, YesSubTitle: m.outcome,
		Last: dollars(m.Last), OpenInterest: volume, Volume: volume, Volume24h: volume,
		YesBid: dollars(bid.Price), YesBidSize: contracts(bid.Size), NoAsk: dollars(exchange.One - bid.Price),
		YesAsk: dollars(ask.Price), YesAskSize: contracts(ask.Size), NoBid: dollars(exchange.One - ask.Price),
	}
	if m.Status == exchange.Settled {
		rendered.Result, rendered.Settlement = m.result(), dollars(m.Payout)
	}
	return rendered
}

func (m *market) result() string {
	switch m.Payout {
	case exchange.One:
		return "yes"
	case 0:
		return "no"
	}
	return "scalar"
}

func (v *Venue) listMarkets(r *wire.Request) wire.Reply {
	if !slices.Contains(statusFilters, r.Query.Get("status")) {
		return invalid("bad_request").because("invalid status filter").reply()
	}
	page, cursor := wire.Page(wire.Filter(v.markets, func(m *market) bool {
		return r.Allows("status", string(m.Status)) && r.Allows("tickers", m.ID) && r.Allows("mve_filter", "exclude") &&
			r.Allows("event_ticker", m.event.ticker) && r.Allows("series_ticker", m.event.series.ticker) &&
			r.Within("min_close_ts", "max_close_ts", m.Closes.Unix())
	}), r.Query.Get("cursor"), v.Limit(r, 100, 1000))
	return wire.OK(struct {
		Cursor  string       `json:"cursor"`
		Markets []marketJSON `json:"markets"`
	}{cursor, wire.Map(page, (*market).render)})
}

func (v *Venue) getMarket(r *wire.Request) wire.Reply {
	m := v.byTicker[r.PathValue("ticker")]
	if m == nil {
		return errNotFound.reply()
	}
	return wire.OK(struct {
		Market marketJSON `json:"market"`
	}{m.render()})
}

type eventJSON struct {
	Category   string `json:"category"`
	Collateral string `json:"collateral_return_type"`
	Ticker     string `json:"event_ticker"`
	Shard      int    `json:"exchange_index"`
	feeOverride
	Markets           []marketJSON `json:"markets,omitempty"`
	MutuallyExclusive bool         `json:"mutually_exclusive"`
	Series            string       `json:"series_ticker"`
	SubTitle          string       `json:"sub_title"`
	Title             string       `json:"title"`
}

type feeOverride struct {
	Multiplier json.Number `json:"fee_multiplier_override,omitempty"`
	Type       string      `json:"fee_type_override,omitempty"`
}

func (e *event) override() feeOverride {
	if e.multiplier == nil {
		return feeOverride{}
	}
	return feeOverride{e.multiplier.Number(), e.series.feeType}
}

func (e *event) render(r *wire.Request) eventJSON {
	rendered := eventJSON{
		Category: e.series.category, Ticker: e.ticker, Shard: e.series.shard, feeOverride: e.override(),
		MutuallyExclusive: len(e.markets) > 1, Series: e.series.ticker, Title: e.title,
	}
	if r.Query.Get("with_nested_markets") == "true" {
		rendered.Markets = wire.Map(e.markets, (*market).render)
	}
	return rendered
}

func (v *Venue) listEvents(r *wire.Request) wire.Reply {
	page, cursor := wire.Page(wire.Filter(v.events, func(e *event) bool {
		statuses := wire.Map(e.markets, func(m *market) string { return string(m.Status) })
		return r.Allows("status", statuses...) && r.Allows("tickers", e.ticker) && r.Allows("series_ticker", e.series.ticker)
	}), r.Query.Get("cursor"), v.Limit(r, 200, 200))
	return wire.OK(struct {
		Cursor string      `json:"cursor"`
		Events []eventJSON `json:"events"`
	}{cursor, wire.Map(page, func(e *event) eventJSON { return e.render(r) })})
}

func (v *Venue) getEvent(r *wire.Request) wire.Reply {
	e := v.findEvent(r.PathValue("ticker"))
	if e == nil {
		return errNotFound.reply()
	}
	rendered, beside := e.render(r), []marketJSON{}
	if rendered.Markets == nil && r.Query.Get("exclude_markets") != "true" {
		beside = wire.Map(e.markets, (*market).render)
	}
	return wire.OK(struct {
		Event   eventJSON    `json:"event"`
		Markets []marketJSON `json:"markets"`
	}{rendered, beside})
}

type seriesJSON struct {
	Category      string   `json:"category"`
	Shard         int      `json:"exchange_index"`
	FeeMultiplier int      `json:"fee_multiplier"`
	FeeType       string   `json:"fee_type"`
	Frequency     string   `json:"frequency"`
	Tags          []string `json:"tags"`
	Ticker        string   `json:"ticker"`
	Title         string   `json:"title"`
}

func (s *series) render() seriesJSON {
	return seriesJSON{s.category, s.shard, 1, s.feeType, "custom", nil, s.ticker, s.title}
}

func (v *Venue) listSeries(r *wire.Request) wire.Reply {
	listed := wire.Filter(v.series, func(s *series) bool { return r.Allows("category", s.category) })
	return wire.OK(struct {
		Series []seriesJSON `json:"series"`
	}{wire.Map(listed, (*series).render)})
}

func (v *Venue) getSeries(r *wire.Request) wire.Reply {
	s := v.findSeries(r.PathValue("ticker"))
	if s == nil {
		return errNotFound.reply()
	}
	return wire.OK(struct {
		Series seriesJSON `json:"series"`
	}{s.render()})
}

type feeChange struct {
	ID     string `json:"id"`
	Event  string `json:"event_ticker"`
	Series string `json:"series_ticker"`
	feeOverride
	Scheduled string `json:"scheduled_ts"`
}

func (v *Venue) listEventFeeChanges(r *wire.Request) wire.Reply {
	listed := wire.Filter(v.feeChanges, func(c feeChange) bool { return r.Allows("event_ticker", c.Event) })
	page, cursor := wire.Page(listed, r.Query.Get("cursor"), v.Limit(r, 100, 1000))
	return wire.OK(struct {
		Cursor  string      `json:"cursor"`
		Changes []feeChange `json:"event_fee_changes"`
	}{cursor, page})
}

// Fees change here by event only, and no maintenance is ever planned.

func listSeriesFeeChanges(*wire.Request) wire.Reply {
	return wire.OK(json.RawMessage(`{"series_fee_change_arr":[]}`))
}

func getSchedule(*wire.Request) wire.Reply {
	return wire.OK(json.RawMessage(`{"schedule":{"maintenance_windows":[],"standard_hours":[]}}`))
}

const shards = 4

func (v *Venue) getStatus(*wire.Request) wire.Reply {
	type flags struct {
		Exchange bool `json:"exchange_active"`
		Trading  bool `json:"trading_active"`
	}
	type shardStatus struct {
		Shard int `json:"exchange_index"`
		flags
	}
	state := flags{true, !v.Faults.Active(fault.Restart)}
	each := make([]shardStatus, shards)
	for shard := range each {
		each[shard] = shardStatus{shard, state}
	}
	return wire.OK(struct {
		flags
		Shards []shardStatus `json:"exchange_index_statuses"`
	}{state, each})
}

func (v *Venue) getUserDataTimestamp(*wire.Request) wire.Reply {
	return wire.OK(struct {
		AsOf string `json:"as_of_time"`
	}{moment(v.Now())})
}
