package benchmark

import (
	"bytes"
	"encoding/json"

	"github.com/shopspring/decimal"

	"github.com/sf-engine/sf/market"
)

// stdlibBooks is the usual Go client: encoding/json into structs, decimals and a B-tree.
type stdlibBooks struct{ treeBooks[decimal.Decimal] }

func newStdlibBooks(w *workload) *stdlibBooks {
	less := func(a, b level[decimal.Decimal]) bool { return a.price.LessThan(b.price) }
	return &stdlibBooks{newTreeBooks(w, less, func(d decimal.Decimal) int64 { return d.Shift(6).IntPart() })}
}

func (s *stdlibBooks) decode(frame []byte) {
	if s.isKalshi {
		s.kalshi(frame)
	} else {
		s.polymarket(frame)
	}
}

type kalshiFrame struct {
	Type string `json:"type"`
	Msg  struct {
		Ticker string               `json:"market_ticker"`
		Side   string               `json:"side"`
		Price  decimal.Decimal      `json:"price_dollars"`
		Delta  decimal.Decimal      `json:"delta_fp"`
		Yes    [][2]decimal.Decimal `json:"yes_dollars_fp"`
		No     [][2]decimal.Decimal `json:"no_dollars_fp"`
	} `json:"msg"`
}

func (s *stdlibBooks) kalshi(frame []byte) {
	var f kalshiFrame
	err := json.Unmarshal(frame, &f)
	book := s.byName[f.Msg.Ticker]
	switch {
	case err != nil || book == nil:
	case f.Type == "orderbook_delta":
		side := sideOf(f.Msg.Side)
		l := level[decimal.Decimal]{s.yesPrice(side, f.Msg.Price), f.Msg.Delta}
		if old, ok := book[side].Get(l); ok {
			l.size = l.size.Add(old.size)
		}
		book.set(side, l, l.size.IsZero())
	case f.Type == "orderbook_snapshot":
		book.clear()
		for side, pairs := range [...][][2]decimal.Decimal{f.Msg.Yes, f.Msg.No} {
			for _, pair := range pairs {
				book.set(market.Side(side), level[decimal.Decimal]{s.yesPrice(market.Side(side), pair[0]), pair[1]}, pair[1].IsZero())
			}
		}
	}
}

// kalshiDollar has as many decimals as Kalshi's prices, which spares a rescaling.
var kalshiDollar = decimal.RequireFromString("1.0000")

func (s *stdlibBooks) yesPrice(side market.Side, price decimal.Decimal) decimal.Decimal {
	if side == market.Ask && !s.yesPriced {
		return kalshiDollar.Sub(price)
	}
	return price
}

type polymarketLevel struct {
	Price decimal.Decimal `json:"price"`
	Size  decimal.Decimal `json:"size"`
}

type polymarketEvent struct {
	Type    string            `json:"event_type"`
	Asset   string            `json:"asset_id"`
	Bids    []polymarketLevel `json:"bids"`
	Asks    []polymarketLevel `json:"asks"`
	Changes []struct {
		polymarketLevel
		Asset string `json:"asset_id"`
		Side  string `json:"side"`
	} `json:"price_changes"`
}

func (s *stdlibBooks) polymarket(frame []byte) {
	events := make([]polymarketEvent, 1)
	var into any = &events[0]
	if bytes.HasPrefix(frame, []byte("[")) {
		into = &events
	}
	if json.Unmarshal(frame, into) != nil {
		return
	}
	for _, event := range events {
		for _, change := range event.Changes {
			if book := s.byName[change.Asset]; book != nil {
				change.setIn(book, sideOf(change.Side))
			}
		}
		if book := s.byName[event.Asset]; book != nil && event.Type == "book" {
			book.clear()
			for side, levels := range [...][]polymarketLevel{event.Bids, event.Asks} {
				for _, l := range levels {
					l.setIn(book, market.Side(side))
				}
			}
		}
	}
}

func (l polymarketLevel) setIn(book *treeBook[decimal.Decimal], side market.Side) {
	book.set(side, level[decimal.Decimal]{l.Price, l.Size}, l.Size.IsZero())
}
