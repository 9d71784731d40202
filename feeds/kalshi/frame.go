package kalshi

import (
	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

// frame is the envelope of any message, and the body of a snapshot or a delta.
type frame struct {
	kind     []byte
	sid, seq int64 // zero if absent, negative if unreadable
	ticker   []byte
	marketID []byte

	price, change feeds.Decimal
	outcome       market.Outcome
	hasOutcome    bool
	stamp         int64

	levels    [2][]market.Level // YES bids and NO bids
	badLevels bool
}

func (f *frame) read(c *feeds.Cursor) {
	f.kind, f.sid, f.seq, f.ticker, f.marketID = nil, 0, 0, nil, nil
	f.price, f.change, f.outcome, f.hasOutcome, f.stamp = feeds.Missing, feeds.Missing, market.Yes, false, 0
	f.levels[market.Yes], f.levels[market.No], f.badLevels = f.levels[market.Yes][:0], f.levels[market.No][:0], false
	for ok := c.Object(); ok; ok = c.More() {
		if c.Key(`"type":`) {
			f.kind = c.String()
		}
		if c.Key(`"sid":`) {
			f.sid = c.Int()
		}
		if c.Key(`"seq":`) {
			f.seq = c.Int()
		}
		if c.Key(`"sending_ts_ms":`) {
			c.Int()
		}
		if c.Key(`"msg":`) {
			f.readBody(c)
		}
	}
}

// readBody also asks for the usual keys that it has no use for, because a key
// that is asked for is passed several times faster than an unknown one.
func (f *frame) readBody(c *feeds.Cursor) {
	for ok := c.Object(); ok; ok = c.More() {
		if c.Key(`"market_ticker":`) {
			f.ticker = c.String()
		}
		if c.Key(`"market_id":`) {
			f.marketID = c.String()
		}
		if c.Key(`"clock":`) {
			c.Int()
		}
		if c.Key(`"price_dollars":`) {
			f.price = c.Decimal()
		}
		if c.Key(`"delta_fp":`) {
			f.change = c.Decimal()
		}
		if c.Key(`"side":`) {
			f.outcome, f.hasOutcome = parseOutcome(c.String())
		}
		if c.Key(`"ts":`) {
			c.String()
		}
		if c.Key(`"ts_ms":`) {
			f.stamp = c.Int()
		}
		if c.Key(`"yes_dollars_fp":`) {
			f.readLevels(c, market.Yes)
		}
		if c.Key(`"no_dollars_fp":`) {
			f.readLevels(c, market.No)
		}
	}
}

func (f *frame) readLevels(c *feeds.Cursor, outcome market.Outcome) {
	if c.Null() {
		return
	}
	valid := c.Peek() == '['
	for ok := c.Array(); ok; ok = c.Next() {
		pair := [2]feeds.Decimal{feeds.Missing, feeds.Missing}
		for i, ok := 0, c.Array(); ok; i, ok = i+1, c.Next() {
			if value := c.Decimal(); i < len(pair) {
				pair[i] = value
			}
		}
		if valid {
			f.levels[outcome], valid = feeds.AppendLevel(f.levels[outcome], pair[0], pair[1])
		}
	}
	f.badLevels = f.badLevels || !valid
}
