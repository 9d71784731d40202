package simulation

import (
	"slices"
	"strconv"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/market"
)

func crosses(side market.Side, p, opposite market.Price) bool {
	return side == market.Bid && p >= opposite || side == market.Ask && p <= opposite
}

func (m *listing) wouldTake(o *order) bool {
	levels := m.others[o.Side.Opposite()]
	return len(levels) > 0 && crosses(o.Side, o.Price, levels[0].Price)
}

// objection is why the venue turns an order away, if it does.
func (m *listing) objection(o *order) (market.Refusal, string) {
	switch w := m.v.w; {
	case w.now < m.v.busyUntil:
		return market.RefusedBusy, "the matching engine is restarting"
	case m.Status != market.Open:
		return market.RefusedInvalid, "the market is not open"
	case o.Price%m.Grid[0].Step != 0 || o.Size < m.MinSize:
		return market.RefusedInvalid, "bad price or size"
	case !m.Netted && o.Sell && o.Size > m.free(o.Outcome()):
		return market.RefusedFunds, "not enough shares"
	case o.PostOnly && m.wouldTake(o):
		return market.RefusedMissed, "post only cross"
	case !m.Netted && o.Sell && o.TimeInForce == market.IOC && !m.wouldTake(o):
		return market.RefusedMissed, "no orders found to match"
	}
	return 0, ""
}

// accept puts an order on the book, after the taker delay if there is one.
func (m *listing) accept(o *order) {
	w := m.v.w
	if o.placed = w.now; o.VenueID == "" {
		o.VenueID = m.v.newName("order")
	}
	if o.Guarded && m.Netted {
		o.renew()
	}
	if o.held = m.TakerDelay > 0 && !o.Sell && m.wouldTake(o); o.held {
		w.later(m.TakerDelay, func() { m.match(o) })
	} else {
		m.match(o)
	}
}

func (m *listing) match(o *order) {
	if o.held = false; o.ended != 0 {
		return
	}
	if m.v.w.checkSelfTrade(o) {
		m.end(o)
		return
	}
	allowed := o.Size
	if m.Netted && o.Sell && o.TimeInForce == market.IOC {
		allowed = min(allowed, m.booksAt(m.v.w.now).held[o.Outcome()])
	}
	for levels := &m.others[o.Side.Opposite()]; o.matched < allowed && m.wouldTake(o); {
		best := &(*levels)[0]
		size := min(best.Size, allowed-o.matched)
		m.trade(o, best.Price, size, true)
		if best.Size -= size; best.Size == 0 {
			*levels = (*levels)[1:]
		}
	}
	if o.left() == 0 || o.TimeInForce == market.IOC && (m.Netted || o.Sell) {
		m.end(o)
	} else {
		m.v.stream(o.reportAt(m.v.w.now))
	}
	m.publish()
}

// hit has another trader take up to size from the account's orders on a side, as
// far as limit. It returns what is left.
func (m *listing) hit(side market.Side, limit market.Price, size market.Size) market.Size {
	for _, o := range slices.Clone(m.alive) {
		if size == 0 || !o.resting() || o.Side != side || !crosses(side, o.Price, limit) {
			continue
		}
		taken := min(size, o.left())
		m.trade(o, o.Price, taken, false)
		if size -= taken; o.left() == 0 {
			m.end(o)
		} else {
			m.v.stream(o.reportAt(m.v.w.now))
		}
	}
	return size
}

func (m *listing) trade(o *order, p market.Price, size market.Size, taker bool) {
	w := m.v.w
	t := &trade{id: m.v.newName("trade"), order: o, price: p, size: size, taker: taker}
	if taker {
		t.fee = market.Cash(int64(size) / 10_000 * int64(p) * int64(10_000-p) / 10_000 * int64(m.Fees.Taker) / 1_000_000)
	}
	o.matched, m.trades = o.matched+size, append(m.trades, t)
	if w.trace != nil {
		w.log("  %s: %s at %s for %s", t.id, size, p, describe(m, &o.Order))
	}
	if o.cancelAsked {
		w.reach("fill after cancel")
	} else if o.source == engine.Elsewhere {
		w.reach("fill elsewhere")
	}
	if m.Netted {
		t.advance(market.Confirmed)
	} else {
		t.advance(market.Matched)
	}
}

func (t *trade) advance(status market.FillStatus) {
	m := t.order.m
	w := m.v.w
	// Shares that have been sold on cannot be taken back.
	canFail := status == market.Delivered || !m.Netted && status == market.Confirmed && (t.order.Sell || m.free(t.order.Outcome()) >= t.size)
	if canFail && w.chance(w.odds.failTrade) {
		status = market.Failed
		w.reach("trade failed")
		w.log("  %s fails", t.id)
	}
	t.reachedAt[status] = w.now
	m.v.stream(t.report(status, w.rng.IntN(4) > 0))
	if !status.Final() {
		w.later(w.delay(20*second)+300*ms, func() { t.advance(status + 1) })
	}
}

// end takes an order off the book, or gives up one that never reached it.
func (m *listing) end(o *order) {
	o.ended = m.v.w.now
	m.alive = slices.DeleteFunc(m.alive, func(other *order) bool { return other == o })
	if o.placed != 0 {
		m.v.stream(o.reportAt(o.ended))
	}
}

func (m *listing) endWhere(chosen func(*order) bool) (ended bool) {
	for _, o := range slices.Clone(m.alive) {
		if o.placed != 0 && chosen(o) {
			ended = true
			m.end(o)
		}
	}
	m.publish()
	return ended
}

func (o *order) renew() {
	w, lease := o.m.v.w, o.m.v.terms.Lease
	o.expires = w.now.Add(lease)
	w.later(lease, func() {
		if o.ended == 0 && o.m.endWhere(func(other *order) bool { return other == o && w.now >= o.expires }) {
			w.reach("lease ran out")
		}
	})
}

func (v *venue) newName(kind string) string {
	v.serial++
	return kind + strconv.Itoa(v.serial)
}
