package flow

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/sf-engine/sf/internal/sim/exchange"
)

type eventKind int

const (
	snapshot eventKind = iota
	levelChanged
	levelSet
	traded
	tickChanged
)

// event is one recorded fact, in the prices of its asset. Kalshi's have no asset, and are in YES.
type event struct {
	kind                 eventKind
	venue, market, asset string
	side                 exchange.Side
	exchange.Level
	book [2][]exchange.Level
	tick exchange.Num
}

// numbers parses the numbers of one frame, and keeps the first failure.
type numbers struct{ err error }

func (n *numbers) parse(text string) exchange.Num {
	value, err := exchange.Parse(text)
	n.err = cmp.Or(n.err, err)
	return value
}

func (n *numbers) level(price, size string) exchange.Level {
	level := exchange.Level{Price: n.parse(price), Size: n.parse(size)}
	if n.err == nil && (level.Price <= 0 || level.Price >= exchange.One) {
		n.err = fmt.Errorf("price %s is not between 0 and 1", price)
	}
	return level
}

func sideOf(bid bool) exchange.Side {
	if bid {
		return exchange.Bid
	}
	return exchange.Ask
}

func asksForYesPrices(sent json.RawMessage) bool {
	var command struct {
		Params struct {
			YesPriced bool `json:"use_yes_price"`
		} `json:"params"`
	}
	return json.Unmarshal(sent, &command) == nil && command.Params.YesPriced
}

type kalshiMessage struct {
	Ticker       string      `json:"market_ticker"`
	Yes          [][2]string `json:"yes_dollars_fp"`
	No           [][2]string `json:"no_dollars_fp"`
	Price        string      `json:"price_dollars"`
	Delta        string      `json:"delta_fp"`
	Side         string      `json:"side"`
	YesPrice     string      `json:"yes_price_dollars"`
	Count        string      `json:"count_fp"`
	TakerSide    string      `json:"taker_side"`
	TakerOutcome string      `json:"taker_outcome_side"`
}

func kalshiEvents(text json.RawMessage, yesPriced bool) ([]event, error) {
	var frame struct {
		Type string        `json:"type"`
		Msg  kalshiMessage `json:"msg"`
	}
	// Other frames have other shapes, so a mismatch counts only once the type is known to matter.
	n := numbers{json.Unmarshal(text, &frame)}
	level := func(side exchange.Side, price, size string) exchange.Level {
		l := n.level(price, size)
		if !yesPriced {
			l.Price = side.Pays(l.Price)
		}
		return l
	}
	msg := frame.Msg
	e := event{venue: "kalshi", market: msg.Ticker}
	switch frame.Type {
	case "orderbook_snapshot":
		for side, pairs := range [2][][2]string{msg.Yes, msg.No} {
			for _, pair := range pairs {
				e.book[side] = append(e.book[side], level(exchange.Side(side), pair[0], pair[1]))
			}
		}
	case "orderbook_delta":
		e.kind, e.side = levelChanged, sideOf(msg.Side == "yes")
		e.Level = level(e.side, msg.Price, msg.Delta)
	case "trade":
		e.kind, e.side, e.Level = traded, sideOf(cmp.Or(msg.TakerOutcome, msg.TakerSide) == "yes"), n.level(msg.YesPrice, msg.Count)
	default:
		return nil, nil
	}
	return []event{e}, n.err
}

type polymarketEntry struct {
	Asset string `json:"asset_id"`
	Price string `json:"price"`
	Size  string `json:"size"`
	Side  string `json:"side"`
}

type polymarketMessage struct {
	polymarketEntry
	Event   string            `json:"event_type"`
	Market  string            `json:"market"`
	Bids    []polymarketEntry `json:"bids"`
	Asks    []polymarketEntry `json:"asks"`
	Changes []polymarketEntry `json:"price_changes"`
	Tick    string            `json:"tick_size"`
	NewTick string            `json:"new_tick_size"`
}

func polymarketEvents(text json.RawMessage) (events []event, err error) {
	var n numbers
	messages := make([]polymarketMessage, 1)
	switch text[0] {
	case '[':
		n.err = json.Unmarshal(text, &messages)
	case '{':
		n.err = json.Unmarshal(text, &messages[0])
	}
	for _, msg := range messages {
		events = append(events, msg.events(&n)...)
	}
	if len(events) == 0 {
		return nil, nil
	}
	return events, n.err
}

func (msg polymarketMessage) events(n *numbers) (events []event) {
	e := event{venue: "polymarket", market: msg.Market, asset: msg.Asset}
	entry := func(kind eventKind, p polymarketEntry) event {
		e.kind, e.asset, e.side, e.Level = kind, p.Asset, sideOf(p.Side == "BUY"), n.level(p.Price, p.Size)
		return e
	}
	if tick := cmp.Or(msg.NewTick, msg.Tick); tick != "" {
		e.tick = n.level(tick, "0").Price
	}
	switch msg.Event {
	case "book":
		for side, levels := range [2][]polymarketEntry{msg.Bids, msg.Asks} {
			for _, l := range levels {
				e.book[side] = append(e.book[side], n.level(l.Price, l.Size))
			}
		}
		events = append(events, e)
	case "price_change":
		for _, change := range msg.Changes {
			events = append(events, entry(levelSet, change))
		}
	case "last_trade_price":
		events = append(events, entry(traded, msg.polymarketEntry))
	case "tick_size_change":
		e.kind = tickChanged
		events = append(events, e)
	}
	return events
}

// mirrored is the same fact about the other token.
func (e event) mirrored() event {
	e.side, e.Price = e.side.Opposite(), exchange.One-e.Price
	var book [2][]exchange.Level
	for side, levels := range e.book {
		for _, l := range levels {
			book[1-side] = append(book[1-side], exchange.Level{Price: exchange.One - l.Price, Size: l.Size})
		}
	}
	e.book = book
	return e
}
