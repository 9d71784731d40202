package benchmark

import (
	"github.com/valyala/fastjson"

	"github.com/sf-engine/sf/market"
)

const million = 1_000_000

// fastjsonBooks is the client that a careful Go programmer would write: one reused
// parser, integers, a B-tree, and no allocation.
type fastjsonBooks struct {
	treeBooks[int64]
	parser fastjson.Parser
}

func newFastjsonBooks(w *workload) *fastjsonBooks {
	less := func(a, b level[int64]) bool { return a.price < b.price }
	return &fastjsonBooks{treeBooks: newTreeBooks(w, less, func(n int64) int64 { return n })}
}

func (f *fastjsonBooks) decode(frame []byte) {
	if f.isKalshi {
		f.kalshi(frame)
	} else {
		f.polymarket(frame)
	}
}

func (f *fastjsonBooks) kalshi(frame []byte) {
	v, err := f.parser.ParseBytes(frame)
	if err != nil {
		return
	}
	msg := v.Get("msg")
	book := f.byName[string(msg.GetStringBytes("market_ticker"))]
	if book == nil {
		return
	}
	switch string(v.GetStringBytes("type")) {
	case "orderbook_delta":
		side := sideOf(msg.GetStringBytes("side"))
		l := level[int64]{price: f.yesPrice(side, msg.GetStringBytes("price_dollars"))}
		old, _ := book[side].Get(l)
		l.size = old.size + parseMillionths(msg.GetStringBytes("delta_fp"))
		book.set(side, l, l.size == 0)
	case "orderbook_snapshot":
		book.clear()
		for side, key := range [...]string{"yes_dollars_fp", "no_dollars_fp"} {
			for _, pair := range msg.GetArray(key) {
				l := level[int64]{f.yesPrice(market.Side(side), pair.GetStringBytes("0")), parseMillionths(pair.GetStringBytes("1"))}
				book.set(market.Side(side), l, l.size == 0)
			}
		}
	}
}

func (f *fastjsonBooks) yesPrice(side market.Side, text []byte) int64 {
	if side == market.Ask && !f.yesPriced {
		return million - parseMillionths(text)
	}
	return parseMillionths(text)
}

func (f *fastjsonBooks) polymarket(frame []byte) {
	v, err := f.parser.ParseBytes(frame)
	if err != nil {
		return
	}
	if v.Type() != fastjson.TypeArray {
		f.polymarketEvent(v)
	}
	for _, event := range v.GetArray() {
		f.polymarketEvent(event)
	}
}

func (f *fastjsonBooks) polymarketEvent(v *fastjson.Value) {
	switch string(v.GetStringBytes("event_type")) {
	case "price_change":
		for _, change := range v.GetArray("price_changes") {
			if book := f.byName[string(change.GetStringBytes("asset_id"))]; book != nil {
				setLevel(book, sideOf(change.GetStringBytes("side")), change)
			}
		}
	case "book":
		if book := f.byName[string(v.GetStringBytes("asset_id"))]; book != nil {
			book.clear()
			for side, key := range [...]string{"bids", "asks"} {
				for _, entry := range v.GetArray(key) {
					setLevel(book, market.Side(side), entry)
				}
			}
		}
	}
}

func setLevel(book *treeBook[int64], side market.Side, v *fastjson.Value) {
	l := level[int64]{parseMillionths(v.GetStringBytes("price")), parseMillionths(v.GetStringBytes("size"))}
	book.set(side, l, l.size == 0)
}

// parseMillionths trusts its text to be a decimal.
func parseMillionths(text []byte) int64 {
	n, unit, inFraction := int64(0), int64(million), false
	for _, c := range text {
		switch {
		case c == '-':
			unit = -unit
		case c == '.':
			inFraction = true
		case inFraction:
			n, unit = n*10+int64(c-'0'), unit/10
		default:
			n = n*10 + int64(c-'0')
		}
	}
	return n * unit
}
