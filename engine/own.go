package engine

import (
	"slices"
	"time"

	"github.com/sf-engine/sf/market"
)

// ownSettleDelay is how long the feed gets to show a change to one of our orders
// before the book assumes that it has.
const ownSettleDelay = time.Second

// ownMove is a level at which our part has changed lately.
type ownMove struct {
	side  market.Side
	price market.Price
	due   market.Time
}

// showInBook tells the book how much of a live order rests in it, so that it is
// left out of mids, edges and triggers. Paper orders were never in.
func (o *order) showInBook() {
	var size market.Size
	switch {
	case o.Mode == Paper || !o.State.working():
	case o.TimeInForce == market.GTC && o.cancelSent == 0:
		size = o.remaining()
	case o.TimeInForce == market.IOC && !o.Sell && !o.stake.m.terms.Netted:
		// Such a buy rests for a moment, and its cancel can leave before the feed shows it.
		size = o.remaining()
	}
	if size == o.inBook {
		return
	}
	e, m := o.stake.e, o.stake.m
	m.book.AddOwn(o.Side, o.Price, size-o.inBook)
	due := e.now.Add(ownSettleDelay)
	if o.Source == Elsewhere && o.inBook == 0 {
		due = e.now // we hear of these late, when the feed has long shown them
	}
	o.inBook = size
	m.ownMoves = slices.DeleteFunc(m.ownMoves, func(move ownMove) bool { return move.side == o.Side && move.price == o.Price })
	m.ownMoves = append(m.ownMoves, ownMove{side: o.Side, price: o.Price, due: due})
	e.wakeBy(&m.task, due)
}

func (e *Engine) settleOwn(m *marketState) {
	m.ownMoves = slices.DeleteFunc(m.ownMoves, func(move ownMove) bool {
		if e.now < move.due {
			e.wakeBy(&m.task, move.due)
			return false
		}
		e.levelChanged(m, m.book.SettleOwn(move.side, move.price))
		return true
	})
}
