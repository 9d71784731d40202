package kalshi

import (
	"time"

	"github.com/valyala/fastjson"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

// other decodes every message but snapshots and deltas.
func (d *Decoder) other(data []byte, sub *subscription) {
	v, err := d.parser.ParseBytes(data)
	if err != nil {
		d.roster.Reject(nil, "it is not valid JSON")
		return
	}
	msg := v.Get("msg")
	b := d.books.Find(d.frame.ticker)
	switch string(d.frame.kind) {
	case "trade":
		if b != nil && !msg.GetBool("is_block_trade") { // those are matched off the book
			d.trade(b, msg)
		}
	case "market_lifecycle_v2":
		if b != nil {
			d.lifecycle(b, msg)
		}
	case "event_fee_update":
		d.feesChanged(string(msg.GetStringBytes("event_ticker")))
	case "subscribed":
		d.subscribed(msg)
	case "unsubscribed":
		d.end(sub, "Kalshi ended the subscription")
	case "error":
		d.failed(v.GetInt64("id"), msg, sub)
	case "":
		d.untyped(b, v, data)
	}
}

func (d *Decoder) untyped(b *book, v *fastjson.Value, data []byte) {
	switch {
	case v.Exists("cmd"): // some captures list commands among the frames
		d.Sent(data)
	case b != nil:
		d.roster.Reject(&b.Stream, "it has no type")
	default:
		d.rejectNameless(&d.frame)
	}
}

func (d *Decoder) trade(b *book, msg *fastjson.Value) {
	side := msg.GetStringBytes("taker_outcome_side")
	if side == nil {
		side = msg.GetStringBytes("taker_side") // its name in older captures
	}
	bought, sideOK := parseOutcome(side)
	price, priceOK := feeds.ParseDecimal(msg.GetStringBytes("yes_price_dollars")).Price()
	size, sizeOK := feeds.ParseDecimal(msg.GetStringBytes("count_fp")).Size()
	if !sideOK || !priceOK || !sizeOK {
		d.roster.Reject(&b.Stream, "a trade has no valid price, size or side")
		return
	}
	d.roster.Ticks = append(d.roster.Ticks, market.Tick{
		Kind: market.TickTrade, Market: b.Key, Side: bought.BuySide(), Price: price, Size: size,
	})
}

func (d *Decoder) lifecycle(b *book, msg *fastjson.Value) {
	switch event := string(msg.GetStringBytes("event_type")); event {
	case "activated", "deactivated":
		paused := event == "deactivated"
		if msg.Exists("is_deactivated") {
			paused = msg.GetBool("is_deactivated")
		}
		if paused {
			d.status(b, market.Paused)
		} else {
			d.status(b, market.Open)
		}
	case "close_date_updated":
		d.closeTime(b, msg.GetInt64("close_ts"))
	case "price_level_structure_updated":
		d.grid(b, msg.GetArray("price_ranges"))
	case "determined":
		// A result can still be disputed, so it is kept until settlement.
		b.Ended, b.result = true, determination(msg)
		d.status(b, market.Closed)
	case "settled":
		if b.Ended = true; b.result != nil {
			d.roster.Settle(&b.Stream, *b.result)
		} else {
			d.status(b, market.Closed) // this message does not repeat the result
		}
	}
}

func (d *Decoder) status(b *book, status market.Status) {
	d.roster.Emit(&b.Stream, market.TickStatus, &market.Detail{Status: status})
}

// determination is what YES will pay, or nil if the message does not say.
func determination(msg *fastjson.Value) *market.Price {
	if value, ok := feeds.ParseDecimal(msg.GetStringBytes("settlement_value")).Payout(); ok {
		return &value
	}
	if winner, ok := parseOutcome(msg.GetStringBytes("result")); ok {
		return new(winner.Price(market.Payout))
	}
	return nil
}

func (d *Decoder) closeTime(b *book, seconds int64) {
	if seconds <= 0 {
		d.roster.Reject(&b.Stream, "a new close time is not a time")
		return
	}
	at := time.Unix(min(seconds, market.Never.Std().Unix()), 0)
	d.roster.Emit(&b.Stream, market.TickCloseTime, &market.Detail{CloseTime: market.At(at)})
}

// grid passes on a new price grid. One that cannot be read leaves the grid
// unknown, since the old one no longer holds.
func (d *Decoder) grid(b *book, values []*fastjson.Value) {
	ranges := make([]PriceRange, len(values))
	for i, v := range values {
		ranges[i] = PriceRange{
			Start: string(v.GetStringBytes("start")),
			End:   string(v.GetStringBytes("end")),
			Step:  string(v.GetStringBytes("step")),
		}
	}
	grid, err := ParseGrid(ranges)
	if err != nil || len(grid) == 0 {
		grid = nil
		d.roster.Reject(&b.Stream, "a new price grid is not valid")
	}
	d.roster.Emit(&b.Stream, market.TickGrid, &market.Detail{Grid: grid})
}

func (d *Decoder) feesChanged(event string) {
	for _, s := range d.roster.Streams() {
		if event != "" && d.books.Find([]byte(s.ID)).event == event {
			d.roster.Emit(s, market.TickFeesChanged, nil)
		}
	}
}
