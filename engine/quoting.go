package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sf-engine/sf/edge"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/quoteengine"
)

// stopLossPeriod is how often the stop-loss is checked between moves of the top,
// since the depth behind it can drain unnoticed.
const stopLossPeriod = time.Second

// tend brings a quote's orders toward the ladder that it wants. Cancels of
// endangered orders come first, and leave before new ones are thought of.
func (q *quote) tend() {
	e := q.stake.e
	q.checkStopLoss()
	q.wantLadder()
	q.gatherResting()
	missing := q.ladder.Diff(&q.Settings, q.stake.m.terms, q.resting)
	asked := len(e.actions)
	for _, side := range market.Sides {
		q.cancelJudged(side, quoteengine.Pull, urgentCancels)
	}
	pulled := len(e.actions) > asked
	q.scratch = q.scratch[:0]
	if q.hedge(); pulled {
		e.wakeNext(&q.task)
		return
	}
	for layer := range q.Settings.Layers {
		for _, side := range q.neediestFirst() {
			if missing[side][layer] {
				q.place(side, layer)
			}
		}
	}
	q.planStock()
	q.measure()
	e.wakeBy(&q.task, q.ladder.Expires)
	if q.Status == QuoteCancelled && !q.hasOrders() {
		e.quotes = without(e.quotes, q)
	}
}

// neediestFirst puts the side that reduces the position before the other, for
// when there is budget for only one.
func (q *quote) neediestFirst() [2]market.Side {
	if q.stake.Net() > 0 {
		return [2]market.Side{market.Ask, market.Bid}
	}
	return market.Sides
}

func (q *quote) wantLadder() {
	s := q.stake
	if q.standsAside() {
		q.ladder.Withdraw(cmp.Or(q.withdrawn(), "it is standing aside for another order of ours"))
		q.ladder.Expires = q.asideUntil
		return
	}
	if reason := q.withdrawn(); reason != "" {
		q.ladder.Withdraw(reason)
		return
	}
	in := quoteengine.Inputs{
		Now: s.e.now, Market: s.m.terms, Book: s.m.book, Fair: s.m.fairPrice(),
		Position: s.Net(), PositionCost: s.netCost(), Working: s.tally.working, LastFill: q.LastFill,
	}
	if p := s.m.pair; p != nil {
		in.Pair = quoteengine.Paired{Market: p.other(s.m).terms, Book: p.other(s.m).book, Inverse: p.Inverse}
	}
	q.ladder.Want(&q.Settings, &in)
	if open := q.Ledger.Net(); q.hedger.misses > 0 && open != 0 && q.Settings.Hedge {
		adding := market.Bid
		if open < 0 {
			adding = market.Ask
		}
		q.ladder.Sides[adding].Withdraw("its last fill has not been hedged")
	}
}

// withdrawn is why the quote should have nothing resting, whatever the book.
func (q *quote) withdrawn() string {
	switch {
	case q.Status != QuoteActive && q.Reason != "":
		return q.Reason
	case q.Status != QuoteActive:
		return "the quote is " + string(q.Status)
	case !q.stake.e.quoting:
		return "the quote engine is not running"
	}
	if refused := q.stake.admitState(false); refused != nil {
		return refused.Reason
	}
	if h := q.hedgeStake(); h != nil {
		if refused := h.admitState(false); refused != nil {
			return "it could not hedge: " + refused.Reason
		}
	}
	return ""
}

func (q *quote) gatherResting() {
	for side := range q.orders {
		q.orders[side], q.resting[side] = q.orders[side][:0], q.resting[side][:0]
	}
	for _, o := range q.stake.orders {
		if o.owner == q && o.Source == ByQuote && o.State.working() && (!o.CancelWanted || o.cancelLane == routineCancels && o.cancelSent == 0) {
			if o.CancelWanted {
				o.cancelIfEndangered(q.ladder.Sides[o.Side].Rungs())
				continue
			}
			o.rung.Level = market.Level{Price: o.Price, Size: o.remaining()}
			q.orders[o.Side], q.resting[o.Side] = append(q.orders[o.Side], o), append(q.resting[o.Side], &o.rung)
		}
	}
}

// cancelIfEndangered hurries a cancel that was routine when it joined the queue.
func (o *order) cancelIfEndangered(rungs []quoteengine.Rung) {
	if len(rungs) == 0 || o.Side.Better(o.Price, rungs[0].Price) {
		o.cancel(urgentCancels, o.Reason)
	}
}

func (q *quote) cancelJudged(side market.Side, verdict quoteengine.Verdict, l lane) {
	for _, o := range q.orders[side] {
		if o.rung.Verdict == verdict {
			o.cancel(l, "the quote moved")
		}
	}
}

// place sends the order for one rung if everything allows it, and otherwise says
// why the side is absent. Orders that it replaces stay until it has gone.
func (q *quote) place(side market.Side, layer int) {
	s, wanted := q.stake, &q.ladder.Sides[side]
	rung := wanted.Rungs()[layer]
	r := q.request(side, rung.Level)
	if reason := q.blocked(&r, wanted.Room); reason != "" {
		wanted.Absent = reason
		q.cancelJudged(side, quoteengine.Replace, routineCancels)
		return
	}
	o := q.stock.ready(r)
	switch {
	case o == nil:
		wanted.Absent = s.account.whyHeld("its order is being signed")
	case !s.account.spend(quotes, &q.task):
		wanted.Absent = s.account.whyWaiting()
	default:
		o.rung = quoteengine.Resting{Layer: layer, Aim: rung.Aim}
		o.send()
		q.cancelJudged(side, quoteengine.Replace, routineCancels)
		s.e.wakeNext(&q.restock)
		return
	}
	q.scratch = append(q.scratch, r)
}

// blocked is why r may not be placed now, or "".
func (q *quote) blocked(r *market.Request, room market.Size) string {
	s := q.stake
	switch {
	case s.e.now < s.retryAt:
		s.e.wakeBy(&q.task, s.retryAt)
		return "the venue refused the last order: " + s.refusal
	case s.tally.working[r.Side].Size+r.Size > room:
		return "the orders still working would pass the position or exposure limit"
	case !r.Sell && !s.m.terms.Netted && q.inventoryComingFree(r.Side):
		return "it is waiting to sell the inventory that its last order holds"
	}
	if refused := s.admit(r); refused != nil {
		return refused.Reason
	}
	return ""
}

// request sells inventory where there is some, and otherwise buys the opposite
// outcome, which is how one offers without a position.
func (q *quote) request(side market.Side, level market.Level) market.Request {
	r := market.Request{Side: side, Price: level.Price, Size: level.Size, PostOnly: true, Guarded: true}
	terms := q.stake.m.terms
	held := terms.FloorSize(q.stake.sellable(side.Buys().Opposite()))
	if held >= level.Size || !terms.Netted && held >= max(terms.MinSize, 1) {
		r.Sell, r.Size = true, min(held, level.Size)
	}
	return r
}

// inventoryComingFree reports whether a sale on this side is on its way out. To
// buy the opposite outcome in the meantime would tie up cash in complete pairs.
func (q *quote) inventoryComingFree(side market.Side) bool {
	return slices.ContainsFunc(q.stake.orders, func(o *order) bool {
		leaving := o.CancelWanted || o.rung.Verdict == quoteengine.Replace
		return o.owner == q && o.Side == side && o.Sell && leaving && o.remaining() >= q.stake.m.terms.MinSize
	})
}

// planStock adds to the orders being waited for those that a move of one tick
// would want, and has the stock follow in a later step.
func (q *quote) planStock() {
	grid := q.stake.m.terms.Grid
	for _, side := range market.Sides {
		rungs := q.ladder.Sides[side].Rungs()
		if len(rungs) == 0 || q.Mode == Paper {
			continue
		}
		best, worst := rungs[0].Level, rungs[len(rungs)-1].Level
		var ok bool
		if best.Price, ok = grid.Behind(side.Opposite(), best.Price); ok {
			q.scratch = append(q.scratch, q.request(side, best))
		}
		if worst.Price, ok = grid.Behind(side, worst.Price); ok {
			q.scratch = append(q.scratch, q.request(side, worst))
		}
	}
	if !slices.Equal(q.scratch, q.wanted) {
		q.scratch, q.wanted = q.wanted, q.scratch
		q.stake.e.wakeNext(&q.restock)
	}
}

func (q *quote) tendStock() {
	q.stock.keep(q.wanted)
	q.stockHedges()
}

func (q *quote) hasOrders() bool {
	owned := func(o *order) bool { return o.owner == q }
	h := q.hedger.stock.stake
	return slices.ContainsFunc(q.stake.orders, owned) || h != nil && slices.ContainsFunc(h.orders, owned)
}

// liquidated is the quote's profit if its position were sold into the book now.
// What the book cannot take is worth nothing.
func (q *quote) liquidated() market.Cash {
	m, net := q.stake.m, q.Ledger.Net()
	profit := q.Ledger.Flow - q.Ledger.Fees
	if net == 0 {
		return profit
	}
	offset := market.No
	if net < 0 {
		offset = market.Yes
	}
	sweep := edge.Buy(m.book, &m.fees, offset, market.Abs(net))
	return profit + market.Payout.Times(sweep.Size, market.Down) - sweep.Cost - sweep.Fees
}

func (q *quote) checkStopLoss() {
	if q.Status != QuoteActive || !q.running() || !q.stake.m.book.Live() {
		return
	}
	if loss := -q.liquidated() - q.Forgiven; loss >= q.Settings.StopLoss {
		q.setStatus(QuoteHalted, fmt.Sprintf("its loss of %s has reached the stop-loss of %s", loss.Money(), q.Settings.StopLoss.Money()))
	} else if !q.Ledger.Flat() {
		q.stake.e.wakeIn(&q.task, stopLossPeriod)
	}
}
