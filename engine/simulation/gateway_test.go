package simulation

import (
	"cmp"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/market"
)

// Together with the skew of the clocks, these stay under five seconds.
const (
	worstTransit = 1500 * ms
	worstReadLag = 1500 * ms
	worstSkew    = 700 * ms
)

const (
	deadManAfter      = 10 * second
	maxFailedSignings = 150
)

// submit answers an action as the venue's real gateway would.
func (v *venue) submit(m *listing, a *engine.Action) {
	w, named := v.w, a.Order
	switch a.Kind {
	case engine.Prepare:
		v.prepare(named)
	case engine.Discard:
		delete(v.shelf, named.ID)
	case engine.Send:
		v.charge(false)
		v.send(m, named)
	case engine.Cancel:
		v.charge(true)
		v.cancel(m, named)
	case engine.Extend:
		v.charge(false)
		w.later(w.delay(worstTransit), func() {
			if o := m.find(named.VenueID); o != nil && o.resting() && !w.chance(w.odds.lose) {
				o.renew()
				v.reply(named.ID, market.Report{Kind: market.ReportExtended, Order: named})
			}
		})
	case engine.Heartbeat:
		v.heartbeat()
	default:
		v.read(a.Inquiry)
	}
}

func (v *venue) prepare(named market.Order) {
	if v.w.now < v.signedOutUntil {
		if v.failedSignings++; v.failedSignings > maxFailedSignings {
			v.w.fail("signing storm: over %d attempts in one outage", maxFailedSignings)
		}
		v.deliver(v.w.delay(second), market.Report{Kind: market.ReportRefused, Order: named, Refusal: market.RefusedBusy, Reason: "cannot sign in"})
		return
	}
	if named.Identity = v.newName("id"); !v.netted {
		named.VenueID = named.Identity
	}
	v.shelf[named.ID] = named
	v.deliver(v.w.delay(second)/4, market.Report{Kind: market.ReportSigned, Order: named})
}

func (v *venue) send(m *listing, named market.Order) {
	w, life := v.w, v.w.life
	o := &order{Order: named, m: m}
	w.checkSend(o)
	delete(v.shelf, named.ID)
	v.sent[o.ID], m.orders, m.alive = o, append(m.orders, o), append(m.alive, o)
	w.later(w.delay(worstTransit), func() {
		answer := market.Report{Kind: market.ReportUnknown, Order: named, Reason: "timed out"}
		if outcome, arrived := m.receive(o); arrived && !w.chance(w.odds.lose) {
			answer = outcome
		}
		if life == w.life {
			v.reply(named.ID, answer)
		}
	})
}

func (m *listing) receive(o *order) (answer market.Report, arrived bool) {
	answer.Order = o.Order
	if m.v.w.chance(m.v.w.odds.lose / 2) {
		m.end(o)
		return answer, false
	}
	if answer.Refusal, answer.Reason = m.objection(o); answer.Reason != "" {
		m.end(o)
		answer.Kind = market.ReportRefused
		return answer, true
	}
	m.accept(o)
	switch answer.Kind = market.ReportOpen; {
	case m.Netted:
		if answer.Order, answer.Matched = o.Order, o.matched; o.ended != 0 {
			answer.Kind = market.ReportDone
		}
	case o.Sell && o.TimeInForce == market.IOC:
		answer.Kind = market.ReportGone
	}
	return answer, true
}

func (m *listing) find(venueID string) *order {
	for _, o := range m.alive {
		if o.VenueID == venueID && o.placed != 0 {
			return o
		}
	}
	return nil
}

func (v *venue) cancel(m *listing, named market.Order) {
	w, life := v.w, v.w.life
	if o := m.find(named.VenueID); o != nil {
		if o.cancelAsked = true; o.source == engine.Elsewhere {
			w.fail("not ours: %s, made elsewhere, was cancelled unasked", describe(m, &named))
		}
	}
	w.later(w.delay(worstTransit), func() {
		answer := market.Report{Kind: market.ReportCancelFailed, Order: named, Reason: "not cancelled"}
		if o := m.find(named.VenueID); o != nil && !o.held && w.now >= v.busyUntil && !w.chance(w.odds.lose/2) {
			m.end(o)
			m.publish()
			switch {
			case w.chance(w.odds.lose):
			case v.netted && o.matched == 0:
				answer.Kind, answer.Reason = market.ReportDone, ""
			default:
				answer.Kind, answer.Reason = market.ReportGone, ""
			}
		}
		if life == w.life {
			v.reply(named.ID, answer)
		}
	})
}

func (v *venue) heartbeat() {
	w := v.w
	v.lastBeat = w.now
	w.later(w.between(deadManAfter, deadManAfter+5*second), func() {
		for _, m := range v.markets {
			if w.now.Sub(v.lastBeat) >= deadManAfter && m.endWhere(func(o *order) bool { return o.Guarded }) {
				w.reach("dead-man switch")
			}
		}
	})
}

// reply answers a request. It can be later than the engine will wait.
func (v *venue) reply(id market.ID, r market.Report) {
	if !v.netted {
		r.Order = market.Order{ID: id, VenueID: r.Order.VenueID}
	}
	v.deliver(v.w.delay(pick(v.w, second, 3*second, 20*second)), r)
}

// stream sends a message on the private stream, where it may be lost, overtaken or repeated.
func (v *venue) stream(r market.Report) {
	w := v.w
	for again := v.streaming && !w.chance(w.odds.lose); again; again = w.chance(w.odds.repeat) {
		v.deliver(w.delay(pick(w, second, 3*second, 20*second)), r)
	}
}

var reportNames = []string{"signed", "open", "done", "gone", "refused", "unknown", "cancel failed", "extended", "fill"}

func (v *venue) deliver(after time.Duration, r market.Report) {
	v.w.tell(after, func(e *engine.Engine, now market.Time) {
		v.logReport(&r)
		e.OnReport(now, engine.Live, v.name, &r)
	})
}

func (v *venue) logReport(r *market.Report) {
	switch {
	case v.w.trace == nil:
	case r.Kind == market.ReportFill:
		v.w.log("< fill %s %s of %s: %s, %s", r.MarketID, r.Fill.TradeID, r.Fill.VenueOrderID, r.Fill.Size, r.Fill.Status)
	default:
		v.w.log("< %s %s%s matched %s %s", reportNames[r.Kind], r.MarketID, describe(nil, &r.Order), r.Matched, r.Reason)
	}
}

// connect brings the private stream up.
func (v *venue) connect(after time.Duration) {
	v.w.tell(after, func(e *engine.Engine, now market.Time) {
		v.w.log("< %s's stream is up", v.name)
		v.streaming = true
		e.OnStream(now, v.name, true, "")
	})
}

// reportAt is the order as streams and lists show it, without what only we know.
func (o *order) reportAt(at market.Time) market.Report {
	r := market.Report{Kind: market.ReportOpen, MarketID: o.m.ID}
	r.Order = market.Order{VenueID: o.VenueID, Direction: o.Direction, Price: o.Price, Size: o.Size}
	if o.m.Netted {
		r.Order.Identity, r.Order.Sell = o.Identity, false
	}
	if o.ended != 0 && o.ended <= at {
		r.Kind = market.ReportDone
	}
	for _, t := range o.m.trades {
		if t.order == o && t.time() <= at {
			r.Matched += t.size
		}
	}
	return r
}

func (t *trade) time() market.Time {
	return cmp.Or(t.reachedAt[market.Matched], t.reachedAt[market.Confirmed])
}

func (t *trade) report(status market.FillStatus, withIdentity bool) market.Report {
	o, v := t.order, t.order.m.v
	r := market.Report{Kind: market.ReportFill, MarketID: o.m.ID, Fill: market.Fill{
		TradeID: t.id, VenueOrderID: o.VenueID, MarketID: o.m.ID, Time: t.time().Add(v.w.skew + v.skew),
		Direction: o.Direction, Price: t.price, Size: t.size, Fee: t.fee, Taker: t.taker, Status: status,
	}}
	if v.netted {
		if r.Fill.Sell = false; withIdentity {
			r.Order.Identity = o.Identity
		}
	}
	r.Fill.Value = worth(r.Fill.Outcome(), t.price, t.size)
	return r
}
