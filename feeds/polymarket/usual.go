package polymarket

import (
	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

// Usual lengths of strings. Most asset ids have a digit or two more.
const (
	conditionLength = 66
	assetLength     = 76
	hashLength      = 40
)

var changeKind, buySide, sellSide = []byte("price_change"), []byte("BUY"), []byte("SELL")

// guessPriceChange fills m as read would, if the frame is a price change spelled
// as Polymarket spells it. Nearly every frame is.
func (m *message) guessPriceChange(g *feeds.Guess) bool {
	g.Expect(`{"market":"`)
	m.condition = g.Text(conditionLength)
	if !g.Maybe(`", "price_change`) {
		return false
	}
	g.Expect(`s":[`)
	m.kind, m.asset, m.changes, m.hasChanges = changeKind, nil, m.changes[:0], true
	for more := true; more; more = g.Maybe(`, `) {
		m.changes = append(m.changes, change{})
		m.changes[len(m.changes)-1].guess(g)
	}
	g.Expect(`], "timestamp":"`)
	m.stamp = g.Int()
	g.Expect(`", "event_type":`)
	g.Expect(`"price_change"}`)
	g.Maybe("\n")
	return g.Right()
}

func (e *change) guess(g *feeds.Guess) {
	g.Expect(`{"asset_id":"`)
	e.asset = g.Text(assetLength)
	g.Expect(`", "price":"`)
	e.price = g.Price()
	g.Expect(`", "size":"`)
	e.size = g.Decimal()
	if e.side = buySide; !g.Maybe(`", "side":"BUY"`) {
		e.side = sellSide
		g.Expect(`", "side":"SELL"`)
	}
	g.Expect(`, "hash":"`)
	g.Text(hashLength)
	g.Expect(`", "best_bid":"`)
	e.best[market.Bid] = g.Price()
	g.Expect(`", "best_ask":"`)
	e.best[market.Ask] = g.Price()
	g.Expect(`"}`)
}

// guessLevels is readLevels for a list of valid levels as Polymarket spells it:
// compactly in an opening snapshot, and with spaces in a later one.
func (m *message) guessLevels(g *feeds.Guess, side market.Side) bool {
	levels, valid := m.levels[side][:0], true
	g.Expect(`[`)
	for more := true; more && valid; more = g.Maybe(`"}, `) || g.Maybe(`"},`) {
		g.Expect(`{"price":"`)
		price := g.Price()
		if !g.Maybe(`", "size":"`) {
			g.Expect(`","size":"`)
		}
		levels, valid = feeds.AppendLevel(levels, price, g.Decimal())
	}
	g.Expect(`"}]`)
	m.levels[side], m.hasSide[side] = levels, valid
	return valid && g.Right()
}
