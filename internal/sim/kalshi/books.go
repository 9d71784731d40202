package kalshi

import (
	"slices"
	"time"
	"uuid"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/fault"
	"github.com/sf-engine/sf/internal/sim/wire"
)

// tapeLength is how many public trades REST remembers.
const tapeLength = 10_000

func outcome(side exchange.Side) string { return [...]string{"yes", "no"}[side] }

// quoted is a price as the venue shows it: an ask is a bid for NO, unless YES prices were asked for.
func quoted(side exchange.Side, price exchange.Num, yesPriced bool) string {
	if yesPriced {
		return dollars(price)
	}
	return dollars(side.Pays(price))
}

// ladder renders the best depth levels of a side, or all for 0, with the best last.
func (m *market) ladder(side exchange.Side, depth int, yesPriced bool) [][2]string {
	levels := m.Levels(side)
	if depth > 0 {
		levels = levels[:min(depth, len(levels))]
	}
	slices.Reverse(levels)
	return wire.Map(levels, func(l exchange.Level) [2]string {
		return [2]string{quoted(side, l.Price, yesPriced), contracts(l.Size)}
	})
}

type orderbookJSON struct {
	Ticker string `json:"ticker,omitempty"`
	Book   struct {
		No  [][2]string `json:"no_dollars"`
		Yes [][2]string `json:"yes_dollars"`
	} `json:"orderbook_fp"`
}

// orBlank stands in an empty market for an unknown ticker, which the venue does not treat as an error.
func (v *Venue) orBlank(ticker string) *market {
	if m := v.byTicker[ticker]; m != nil {
		return m
	}
	return &market{Market: &exchange.Market{ID: ticker}}
}

func (v *Venue) orderbook(ticker string, depth int) (rendered orderbookJSON) {
	m := v.orBlank(ticker)
	rendered.Book.No, rendered.Book.Yes = m.ladder(exchange.Ask, depth, false), m.ladder(exchange.Bid, depth, false)
	return rendered
}

func (v *Venue) getOrderbook(r *wire.Request) wire.Reply {
	if r.Int("depth") > 100 {
		return invalid("invalid_parameters").because("depth must be at most 100").reply()
	}
	return wire.OK(v.orderbook(r.PathValue("ticker"), int(r.Int("depth"))))
}

func (v *Venue) listOrderbooks(r *wire.Request) wire.Reply {
	tickers := r.Query["tickers"]
	if len(tickers) == 0 || len(tickers) > 100 {
		return invalid("invalid_parameters").because("tickers must be given 1 to 100 times").reply()
	}
	return wire.OK(struct {
		Orderbooks []orderbookJSON `json:"orderbooks"`
	}{wire.Map(tickers, func(ticker string) orderbookJSON {
		rendered := v.orderbook(ticker, 0)
		rendered.Ticker = ticker
		return rendered
	})})
}

type bookHead struct {
	Ticker string `json:"market_ticker"`
	UUID   string `json:"market_id"`
	Clock  int64  `json:"clock"`
}

func (m *market) head() bookHead { return bookHead{m.ID, m.uuid, m.clock} }

type snapshotJSON struct {
	bookHead
	Yes [][2]string `json:"yes_dollars_fp,omitempty"`
	No  [][2]string `json:"no_dollars_fp,omitempty"`
}

func (s *subscription) sendSnapshot(id int64, m *market) {
	if !s.session.venue.Faults.Take(fault.NoSnapshot) {
		yes, no := m.ladder(exchange.Bid, 0, s.yesPriced), m.ladder(exchange.Ask, 0, s.yesPriced)
		s.reply(id, "orderbook_snapshot", snapshotJSON{m.head(), yes, no})
	}
}

type deltaJSON struct {
	bookHead
	Price    string `json:"price_dollars"`
	Delta    string `json:"delta_fp"`
	Side     string `json:"side"`
	ClientID string `json:"client_order_id,omitempty"`
	Time     string `json:"ts"`
	Millis   int64  `json:"ts_ms"`
}

func (v *Venue) publishChanges(m *market, update exchange.Update) {
	m.clock++
	listeners := v.listeners(bookChannel, m.ID)
	if len(listeners) == 0 || m.Over() {
		return
	}
	now := v.FeedTime()
	for _, change := range update.Changes {
		lost := v.Faults.Take(fault.Gap)
		if lost {
			v.Reveal(m.Market)
		}
		for _, s := range listeners {
			if lost {
				s.seq++
				continue
			}
			s.send("orderbook_delta", deltaJSON{
				m.head(), quoted(change.Side, change.Price, s.yesPriced), contracts(change.Delta),
				outcome(change.Side), v.clientID(change.Cause), moment(now), now.UnixMilli(),
			})
		}
	}
}

type tradeTerms struct {
	YesPrice     string `json:"yes_price_dollars"`
	NoPrice      string `json:"no_price_dollars"`
	Count        string `json:"count_fp"`
	TakerSide    string `json:"taker_side"`
	TakerOutcome string `json:"taker_outcome_side"`
	TakerBook    string `json:"taker_book_side"`
	Block        bool   `json:"is_block_trade"`
}

type trade struct {
	ID     string `json:"trade_id"`
	Ticker string `json:"ticker"`
	tradeTerms
	Created time.Time `json:"created_time"`
}

func (v *Venue) publishTrade(m *market, taker *exchange.Order, fill exchange.Fill) (id string) {
	id, now := uuid.New().String(), v.FeedTime()
	terms := tradeTerms{
		YesPrice: dollars(fill.Price), NoPrice: dollars(exchange.One - fill.Price), Count: contracts(fill.Size),
		TakerSide: outcome(taker.Side), TakerOutcome: outcome(taker.Side), TakerBook: taker.Side.String(),
	}
	v.tape = wire.Keep(v.tape, trade{id, m.ID, terms, now}, tapeLength)
	v.broadcast(tradeChannel, m.ID, "trade", struct {
		ID     string `json:"trade_id"`
		Ticker string `json:"market_ticker"`
		tradeTerms
		Seconds int64 `json:"ts"`
		Millis  int64 `json:"ts_ms"`
	}{id, m.ID, terms, now.Unix(), now.UnixMilli()})
	return id
}

func (v *Venue) listTrades(r *wire.Request) wire.Reply {
	page, cursor := wire.Page(wire.Newest(v.tape, func(t trade) bool {
		return r.Allows("ticker", t.Ticker) && r.Within("min_ts", "max_ts", t.Created.Unix())
	}), r.Query.Get("cursor"), v.Limit(r, 100, 1000))
	return wire.OK(struct {
		Cursor string  `json:"cursor"`
		Trades []trade `json:"trades"`
	}{cursor, page})
}
