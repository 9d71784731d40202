package polymarket

import (
	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

// message is a book or a price change. Its type comes last on the wire, so
// every message is read as if it might be either.
type message struct {
	kind      []byte
	condition []byte
	asset     []byte
	stamp     int64

	changes    []change
	hasChanges bool // as a list of at most feeds.MaxLevels

	levels  [2][]market.Level
	hasSide [2]bool // as a list of valid levels
	tick    feeds.Decimal
}

// change is one entry of a price change, in the terms of its own token.
type change struct {
	asset       []byte
	side        market.Side
	hasSide     bool
	price, size feeds.Decimal
	best        [2]feeds.Decimal
}

func (m *message) read(c *feeds.Cursor, g *feeds.Guess) {
	m.kind, m.condition, m.asset, m.stamp, m.tick = nil, nil, nil, 0, feeds.Missing
	m.changes, m.hasChanges, m.hasSide = m.changes[:0], false, [2]bool{}
	for ok := c.Object(); ok; ok = c.More() {
		if c.Key(`"market":`) {
			m.condition = c.String()
		}
		if c.Key(`"price_changes":`) {
			m.readChanges(c)
		}
		if c.Key(`"timestamp":`) {
			m.stamp = c.Int()
		}
		if c.Key(`"event_type":`) {
			m.kind = c.String()
		}
		if c.Key(`"asset_id":`) {
			m.asset = c.String()
		}
		if c.Key(`"bids":`) {
			m.readLevels(c, g, market.Bid)
		}
		if c.Key(`"asks":`) {
			m.readLevels(c, g, market.Ask)
		}
		if c.Key(`"hash":`) {
			c.String()
		}
		if c.Key(`"tick_size":`) {
			m.tick = c.Decimal()
		}
	}
}

func (m *message) readChanges(c *feeds.Cursor) {
	m.hasChanges = c.Peek() == '['
	for ok := c.Array(); ok; ok = c.Next() {
		if len(m.changes) == feeds.MaxLevels {
			m.hasChanges = false
			c.Skip()
			continue
		}
		m.changes = append(m.changes, change{})
		m.changes[len(m.changes)-1].read(c)
	}
}

func (e *change) read(c *feeds.Cursor) {
	e.price, e.size, e.best = feeds.Missing, feeds.Missing, [2]feeds.Decimal{feeds.Missing, feeds.Missing}
	for ok := c.Object(); ok; ok = c.More() {
		if c.Key(`"asset_id":`) {
			e.asset = c.String()
		}
		if c.Key(`"price":`) {
			e.price = c.Decimal()
		}
		if c.Key(`"size":`) {
			e.size = c.Decimal()
		}
		if c.Key(`"side":`) {
			e.side, e.hasSide = parseSide(c.String())
		}
		if c.Key(`"hash":`) {
			c.String() // it depends on values that the feed does not carry, so it proves nothing
		}
		if c.Key(`"best_bid":`) {
			e.best[market.Bid] = c.Decimal()
		}
		if c.Key(`"best_ask":`) {
			e.best[market.Ask] = c.Decimal()
		}
	}
}

func (m *message) readLevels(c *feeds.Cursor, g *feeds.Guess, side market.Side) {
	list := c.FlatArray()
	if m.guessLevels(g, list, side) {
		c.Pass(list)
		return
	}
	levels, valid := m.levels[side][:0], c.Peek() == '[' || c.Peek() == 'n'
	for ok := c.Array(); ok; ok = c.Next() {
		price, size := feeds.Missing, feeds.Missing
		for ok := c.Object(); ok; ok = c.More() {
			if c.Key(`"price":`) {
				price = c.Decimal()
			}
			if c.Key(`"size":`) {
				size = c.Decimal()
			}
		}
		if valid {
			levels, valid = feeds.AppendLevel(levels, price, size)
		}
	}
	m.levels[side], m.hasSide[side] = levels, valid
}
