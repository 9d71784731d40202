package kalshi

import (
	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

const uuidLength, pricePlaces = 36, 4

var (
	deltaKind = []byte("orderbook_delta")
	sideEnds  = feeds.NewAlternatives(`yes"`, `no"`)
)

// guessDelta fills f as read would, if the frame is a delta spelled as Kalshi
// spells it. Nearly every frame is.
func (f *frame) guessDelta(g *feeds.Guess, data []byte) bool {
	at := g.Past(g.Reset(data), `{"type":"orderbo`)
	if !g.Has(at, `ok_delta`) {
		return false
	}
	f.kind, f.stamp = deltaKind, 0
	f.sid, at = g.Int(g.Past(at, `ok_delta","sid":`))
	f.seq, at = g.Int(g.Past(at, `,"seq":`))
	if g.Has(at, `,"sendin`) {
		at = g.Digits(g.Past(g.Past(at, `,"sending_ts_ms"`), `:`))
	}
	f.ticker, at = g.Capitals(g.Past(g.Past(at, `,"msg":{"`), `market_ticker":"`))
	f.marketID, at = g.ID(g.Past(at, `","market_id":"`), uuidLength)
	if at = g.Past(at, `"`); g.Has(at, `,"clock"`) {
		at = g.Digits(g.Past(at, `,"clock":`))
	}
	price, at := g.Fixed(g.Past(g.Past(at, `,"price_dollars"`), `:"0.`), pricePlaces)
	f.price = feeds.Decimal(market.Price(price).Cents())
	f.change, at = g.Hundredths(g.Past(at, `","delta_fp":"`))
	side, at := g.Either(g.Past(at, `","side":"`), sideEnds)
	f.outcome, f.hasOutcome = market.Outcome(side), true
	if g.Has(at, `,"ts":"`) {
		_, at = g.Capitals(g.Past(at, `,"ts":"`))
		at = g.Past(at, `"`)
	}
	if g.Has(at, `,"ts_ms"`) {
		f.stamp, at = g.Millis(g.Past(at, `,"ts_ms":`))
	}
	return g.Right(g.Past(at, `}}`))
}
