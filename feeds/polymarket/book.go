package polymarket

import (
	"cmp"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

func (d *Decoder) snapshot(m *message) {
	t := d.find(m, m.asset)
	tick, hasTick := m.tick.Price()
	if t.book == nil && d.adopt != nil && len(m.asset) > 0 && d.conditions[string(m.condition)] == nil {
		adopted := feeds.Adopted(Venue, string(m.asset))
		adopted.Tokens[market.Yes] = adopted.ID
		if hasTick {
			adopted.Grid = market.UniformGrid(tick)
		}
		d.watch(d.adopt(adopted), &adopted, cmp.Or(string(m.condition), adopted.ID))
		t = d.tokens.Find(m.asset)
	}
	switch {
	case t.book == nil:
	case m.hasSide != [2]bool{true, true}:
		d.roster.Reject(&t.Stream, "a book lacks a side, has a level without a valid price and size, or has too many levels")
	case !hasTick && m.tick != feeds.Missing:
		d.roster.Reject(&t.Stream, "a book's tick size is not a price")
	default:
		if hasTick {
			d.setTick(t.book, tick)
		}
		if t.outcome == market.No {
			m.levels[market.Bid], m.levels[market.Ask] = m.levels[market.Ask], m.levels[market.Bid]
			feeds.Complement(m.levels[market.Bid])
			feeds.Complement(m.levels[market.Ask])
		}
		d.roster.Snapshot(&t.Stream, &m.levels)
	}
}

// setTick passes on a tick size, and reports whether it is a new one.
func (d *Decoder) setTick(b *book, tick market.Price) bool {
	if tick == b.tick {
		return false
	}
	b.tick = tick
	d.roster.Emit(&b.Stream, market.TickGrid, &market.Detail{Grid: market.UniformGrid(tick)})
	return true
}

func (d *Decoder) priceChange(m *message) {
	d.roster.Stamp = m.stamp
	if !m.hasChanges {
		d.reject(m, "a price change has no list of changes, or too long a one")
		return
	}
	first, bad := len(d.roster.Ticks), d.roster.Stats.BadFrames
	for rest := m.changes; len(rest) > 0; rest = rest[1:] {
		e := &rest[0]
		t := d.find(m, e.asset)
		if t.book == nil || !t.Synced {
			continue
		}
		price, priceOK := e.price.Price()
		size, sizeOK := e.size.Size()
		bid, bidOK := bestPrice(e.best[market.Bid], t.outcome)
		ask, askOK := bestPrice(e.best[market.Ask], t.outcome)
		if !e.hasSide || !priceOK || !sizeOK || !bidOK || !askOK {
			d.roster.Reject(&t.Stream, "a price change has no valid price, size, side or best prices")
			continue
		}
		// Either token can come first, so turning to YES terms has no branch.
		buys := t.outcome.BuySide() & 1
		side, price := e.side^buys, t.outcome.Price(price)
		if !repeats(d.roster.Ticks[first:], t.Key, side, price, size) {
			tick := d.roster.Change(&t.Stream, market.TickLevel, side, price, size)
			tick.Best[buys], tick.Best[buys^1] = bid, ask
		}
		if len(rest) > 1 && rest[1].mirrors(e) && string(rest[1].asset) == t.Tokens[buys^1] {
			rest = rest[1:]
		}
	}
	d.roster.Stats.BadFrames = min(d.roster.Stats.BadFrames, bad+1) // however many entries were bad
}

// mirrors reports whether e says of the other token just what a valid entry does.
func (e *change) mirrors(valid *change) bool {
	const dollar = feeds.Decimal(market.Dollar)
	return e.hasSide && e.side != valid.side && e.size == valid.size && e.price == dollar-valid.price && len(e.asset) > 0 &&
		e.best[market.Bid] == dollar-valid.best[market.Ask] && e.best[market.Ask] == dollar-valid.best[market.Bid]
}

// repeats reports whether ticks already leave a level at this size, as they do
// when the other token's entry came first. A repeat further back than the
// search goes is passed on, which is harmless because sizes are totals.
func repeats(ticks []market.Tick, key market.Key, side market.Side, price market.Price, size market.Size) bool {
	const reach = 256
	for i := len(ticks) - 1; i >= max(0, len(ticks)-reach); i-- {
		if t := &ticks[i]; t.Price == price && t.Side == side && t.Market == key {
			return t.Size == size
		}
	}
	return false
}

// bestPrice is a token's best bid or ask in YES terms.
func bestPrice(d feeds.Decimal, outcome market.Outcome) (market.Price, bool) {
	if d == feeds.Missing {
		return market.Unstated, true
	}
	p, ok := d.Payout()
	return outcome.Price(p), ok
}

func parseSide(text []byte) (market.Side, bool) {
	if string(text) == "SELL" {
		return market.Ask, true
	}
	return market.Bid, string(text) == "BUY"
}
