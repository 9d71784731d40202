package kalshi

import "github.com/sf-engine/sf/feeds"

// Usual lengths of strings.
const (
	longTicker = 64
	uuidLength = 36
	timeLength = 27
)

var deltaKind, yesSide, noSide = []byte("orderbook_delta"), []byte("yes"), []byte("no")

// guessDelta fills f as read would, if the frame is a delta spelled as Kalshi
// spells it. Nearly every frame is.
func (f *frame) guessDelta(g *feeds.Guess) bool {
	f.kind, f.stamp = deltaKind, 0
	if g.Expect(`{"type":"orderbo`); !g.Maybe(`ok_delta","sid":`) {
		return false
	}
	f.sid = g.Int()
	g.Expect(`,"seq":`)
	f.seq = g.Int()
	if g.Maybe(`,"sending_ts_ms"`) {
		g.Expect(`:`)
		g.Int()
	}
	g.Expect(`,"msg":{"`)
	g.Expect(`market_ticker":"`)
	f.ticker = g.Text(longTicker)
	g.Expect(`","market_id":"`)
	f.marketID = g.Text(uuidLength)
	if g.Expect(`","`); g.Maybe(`clock":`) {
		g.Int()
		g.Expect(`,"`)
	}
	g.Expect(`price_dollars":"`)
	f.price = g.Price()
	g.Expect(`","delta_fp":"`)
	f.change = g.Decimal()
	if f.side = noSide; !g.Maybe(`","side":"no"`) {
		f.side = yesSide
		g.Expect(`","side":"yes"`)
	}
	if g.Maybe(`,"ts":"`) {
		g.Text(timeLength)
		g.Expect(`"`)
	}
	if g.Maybe(`,"ts_ms":`) {
		f.stamp = g.Int()
	}
	g.Expect(`}}`)
	g.Maybe("\n")
	return g.Right()
}
