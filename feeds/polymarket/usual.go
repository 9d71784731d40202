package polymarket

import (
	"bytes"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

// Usual lengths of strings.
const (
	conditionLength = 66
	hashLength      = 40
	longChange      = 1 << 10 // a whole frame
)

var (
	changeKind = []byte("price_change")
	sideEnds   = feeds.NewAlternatives(`BUY", `, `SELL", `)
)

// guessPriceChange fills m as read would, if the frame is a price change spelled
// as Polymarket spells it. Nearly every frame is.
func (m *message) guessPriceChange(g *feeds.Guess, frame []byte) bool {
	const afterCondition = len(`{"market":"`) + conditionLength
	if len(frame) > longChange && !bytes.HasPrefix(frame[afterCondition:], []byte(`", "price_`)) {
		return false // before a whole book is copied for nothing
	}
	var at feeds.Spot
	m.condition, at = g.ID(g.Past(g.Reset(frame), `{"market":"`), conditionLength)
	if !g.Has(at, `", "pric`) {
		return false
	}
	at = g.Past(g.Past(at, `", "price_change`), `s":[`)
	m.kind, m.asset, m.changes, m.hasChanges = changeKind, nil, m.changes[:0], true
	for {
		m.changes = append(m.changes, change{})
		if at = m.changes[len(m.changes)-1].guess(g, at); !g.Has(at, `"}, `) {
			break
		}
		at = g.Past(at, `"}, `)
	}
	m.stamp, at = g.Millis(g.Past(g.Past(at, `"}`), `], "timestamp":"`))
	return g.Right(g.Past(g.Past(at, `", "event_type":`), `"price_change"}`))
}

// guess stops at the quote that closes the entry's last value.
func (e *change) guess(g *feeds.Guess, at feeds.Spot) feeds.Spot {
	e.asset, at = g.Serial(g.Past(at, `{"asset_id":"`))
	e.price, at = g.Price(g.Past(at, `", "price":"`))
	e.size, at = g.Twice(g.Past(at, `", "size":"`))
	side, at := g.Either(g.Past(at, `", "side":"`), sideEnds)
	e.side, e.hasSide = market.Side(side), true
	_, at = g.ID(g.Past(at, `"hash":"`), hashLength)
	e.best[market.Bid], at = g.Price(g.Past(at, `", "best_bid":"`))
	e.best[market.Ask], at = g.Price(g.Past(at, `", "best_ask":"`))
	return at
}

// guessLevels is readLevels for a list of valid levels as Polymarket spells it:
// compactly in an opening snapshot, and with spaces in a later one.
func (m *message) guessLevels(g *feeds.Guess, list []byte, side market.Side) bool {
	levels, valid := m.levels[side][:0], true
	at := g.Past(g.Reset(list), `[{"price":"`)
	for valid {
		var price, size feeds.Decimal
		if price, at = g.Price(at); g.Has(at, `", "`) {
			at = g.Past(at, `", "size":"`)
		} else {
			at = g.Past(at, `","size":"`)
		}
		size, at = g.Decimal(at)
		if levels, valid = feeds.AppendLevel(levels, price, size); g.Has(at, `"}, {`) {
			at = g.Past(at, `"}, {"price":"`)
		} else if g.Has(at, `"},{`) {
			at = g.Past(at, `"},{"price":"`)
		} else {
			break
		}
	}
	m.levels[side], m.hasSide[side] = levels, valid
	return valid && g.Right(g.Past(at, `"}]`))
}
