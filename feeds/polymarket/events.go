package polymarket

import (
	"hash/crc32"

	"github.com/valyala/fastjson"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

// other decodes a trade, a tick change or a resolution.
func (d *Decoder) other(m *message, data []byte) {
	v, err := d.parser.ParseBytes(data)
	if err != nil {
		d.reject(m, "it is not valid JSON")
		return
	}
	if string(m.kind) == "market_resolved" {
		d.resolved(m, v)
		return
	}
	switch t := d.find(m, m.asset); {
	case t.book == nil:
	case string(m.kind) == "last_trade_price":
		d.trade(t, m, v)
	default:
		d.tickChange(t.book, v)
	}
}

func (d *Decoder) trade(t token, m *message, v *fastjson.Value) {
	side, sideOK := parseSide(v.GetStringBytes("side"))
	price, priceOK := feeds.ParseDecimal(v.GetStringBytes("price")).Price()
	size, sizeOK := feeds.ParseDecimal(v.GetStringBytes("size")).Size()
	if !sideOK || !priceOK || !sizeOK {
		d.roster.Reject(&t.Stream, "a trade has no valid price, size or side")
		return
	}
	if t.outcome == market.No {
		side, price = side.Opposite(), price.Complement()
	}
	p := tradePrint{outcome: t.outcome, price: price, size: size, match: m.stamp}
	if hash := v.GetStringBytes("transaction_hash"); len(hash) > 0 {
		p.match = int64(crc32.ChecksumIEEE(hash))
	}
	if !t.prints.echoes(p) {
		d.roster.Ticks = append(d.roster.Ticks, market.Tick{
			Kind: market.TickTrade, Market: t.Key, Side: side, Price: price, Size: size,
		})
	}
}

// tradePrint is one token's report of a trade, which has no id of its own.
type tradePrint struct {
	outcome market.Outcome
	price   market.Price // in YES terms
	size    market.Size
	match   int64 // from its transaction hash, or else its time
}

// prints is a market's latest trades that only one token has reported. The
// oldest makes way for a new one.
type prints struct {
	recent [16]tradePrint
	next   int
}

// echoes reports whether the other token has already reported this trade.
func (ps *prints) echoes(p tradePrint) bool {
	twin := p
	twin.outcome = p.outcome.Opposite()
	for i := range ps.recent {
		if ps.recent[i] == twin {
			ps.recent[i] = tradePrint{}
			return true
		}
	}
	ps.recent[ps.next] = p
	ps.next = (ps.next + 1) % len(ps.recent)
	return false
}

func (d *Decoder) tickChange(b *book, v *fastjson.Value) {
	tick, ok := feeds.ParseDecimal(v.GetStringBytes("new_tick_size")).Price()
	switch {
	case !ok:
		d.roster.Reject(&b.Stream, "a new tick size is not a price")
	case d.setTick(b, tick):
		b.Reseed("the tick size changed, so the book is being fetched again")
	}
}

func (d *Decoder) resolved(m *message, v *fastjson.Value) {
	var winner token
	if asset := v.GetStringBytes("winning_asset_id"); len(asset) > 0 {
		winner = d.find(m, asset)
	}
	switch b := d.conditions[string(m.condition)]; {
	case winner.book != nil:
		d.roster.Settle(&winner.Stream, winner.outcome.Price(market.Payout))
	case b != nil: // it is over, but what it pays is not stated
		b.Ended = true
		d.roster.Emit(&b.Stream, market.TickStatus, &market.Detail{Status: market.Closed})
	}
}
