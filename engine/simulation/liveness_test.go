package simulation

import (
	"fmt"
	"slices"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/quoteengine"
)

// These checks must come to hold once the faults have stopped.

// unsettled is the first thing that has yet to come right, or "".
func (w *world) unsettled() string {
	for _, check := range []func() string{w.notReady, w.strayOrder, w.ledgerDiffers, w.intentAmiss, w.quoteAmiss} {
		if trouble := check(); trouble != "" {
			return trouble
		}
	}
	return ""
}

func (w *world) notReady() string {
	for _, a := range w.e.Accounts(engine.Live) {
		if !a.Ready {
			return "trading has not resumed: " + a.Reason
		}
	}
	for _, m := range w.markets {
		if slices.ContainsFunc(m.trades, func(t *trade) bool { status, _ := t.statusAt(w.now); return !status.Final() }) {
			return "the venue has a trade to settle"
		}
		if state, reason := w.e.Book(m.feed.key).State(); m.feed.watched && m.Status == market.Open && reason != "" {
			return fmt.Sprintf("trading has not resumed: the book of %s is %s: %s", m.ID, state, reason)
		}
	}
	return ""
}

func (w *world) strayOrder() string {
	known := w.e.Orders(engine.Live)
	for _, view := range known {
		if o := w.listing(view.MarketID).find(view.VenueID); o == nil || view.Status != engine.StatusResting {
			return fmt.Sprintf("stray order: %s %s of %s is %s (%s), and on the venue's book: %v", view.ID.Short(), view.VenueID, view.MarketID, view.Status, view.Reason, o != nil)
		}
	}
	for _, m := range w.markets {
		for _, o := range m.alive {
			tracked := slices.ContainsFunc(known, func(view engine.OrderView) bool { return view.VenueID == o.VenueID && view.Source == o.source })
			if !tracked || !w.wanted(o) {
				return fmt.Sprintf("stray order: %s order %s rests, and is tracked: %v", o.source, describe(m, &o.Order), tracked)
			}
		}
	}
	return ""
}

func (w *world) wanted(o *order) bool {
	switch o.source {
	case engine.ByQuote:
		q, _ := w.e.Quote(o.owner)
		return q.Status == engine.QuoteActive
	case engine.ByIntent:
		it, held := w.e.Intent(o.owner)
		return held && !it.Ended() && o.TimeInForce == market.GTC
	default:
		return o.TimeInForce == market.GTC
	}
}

func (w *world) ledgerDiffers() string {
	positions := w.e.Positions(engine.Live)
	for _, m := range w.markets {
		var ours books
		for _, p := range positions {
			if p.MarketID != m.ID {
				continue
			}
			if ours = (books{held: [2]market.Size{p.Yes, p.No}, flow: p.Realised - p.Cost + p.Fees, fees: p.Fees}); p.Difference != "" {
				return "ledger differs: in " + m.ID + " " + p.Difference
			}
		}
		if theirs := m.booksAt(w.now); ours != theirs {
			return fmt.Sprintf("ledger differs: %s has holdings %v, flow %s and fees %s, and the venue %v, %s and %s",
				m.ID, ours.held, ours.flow, ours.fees, theirs.held, theirs.flow, theirs.fees)
		}
	}
	return ""
}

func (w *world) intentAmiss() string {
	for _, it := range w.user.intents {
		record := w.store.intents.rows[it.id]
		view, held := w.e.Intent(it.id)
		switch filled := w.traded(it.id, stands); {
		case record == nil || !held && record.End == "":
			return "intent forgotten: " + it.id.Short()
		case record.Filled != filled:
			return fmt.Sprintf("intent miscounted: %s has filled %s, and by the venue %s", it.id.Short(), record.Filled, filled)
		case record.End != "" && held:
			return "intent never let go: " + it.id.Short()
		case record.End == "" && w.shouldAct(it, &view):
			return fmt.Sprintf("intent stuck: %s is %s: %s", it.id.Short(), view.Status, view.Reason)
		}
	}
	return ""
}

// shouldAct reports whether an intent that has not ended has every reason to trade, or to end.
func (w *world) shouldAct(it *intent, view *engine.IntentView) bool {
	m, allowed, growing := it.m, it.Quantity, false
	if parent := w.store.intents.rows[it.After]; parent != nil {
		allowed, growing = min(allowed, parent.Filled), parent.End == "" && parent.Filled < allowed
	}
	left := allowed - view.Filled - w.traded(it.partner, stands)
	inTheWay := func(m *listing) bool {
		return slices.ContainsFunc(m.alive, func(o *order) bool { return o.source != engine.ByQuote })
	}
	partner := w.user.intent(it.partner)
	switch levels := m.others[it.Watched()]; {
	case m.Status != market.Open || it.Expires != 0 && w.clock() > it.Expires:
		return true
	case inTheWay(m) || partner != nil && inTheWay(partner.m):
		return false
	case it.Rest && partner != nil && partner.IsStop() && w.stopped(partner):
		return false
	case left < m.MinSize:
		return !growing
	case it.Sell && growing && m.booksAt(w.now).held[it.Outcome()] < m.MinSize || len(levels) == 0 || view.Limit == nil:
		return false
	default:
		best := levels[0].Price
		return it.triggered(view, best) && (it.Rest || crosses(it.Side, it.Outcome().Price(*view.Limit), best))
	}
}

// stopped reports whether a stop has triggered, which takes the quantity from its partner.
func (w *world) stopped(it *intent) bool {
	view, held := w.e.Intent(it.id)
	levels := it.m.others[it.Watched()]
	return held && !view.Ended() && len(levels) > 0 && it.triggered(&view, levels[0].Price)
}

func (it *intent) triggered(view *engine.IntentView, best market.Price) bool {
	price := it.Outcome().Price(best)
	switch kind := it.Trigger.Kind; {
	case kind == intents.Now || kind == intents.At:
		return true
	case view.Level == nil:
		return false
	case kind == intents.Below || kind == intents.Trail && it.Sell || kind == intents.Edge && !it.Sell:
		return price <= *view.Level
	}
	return price >= *view.Level
}

func (w *world) quoteAmiss() string {
	for _, q := range w.user.quotes {
		view, held := w.e.Quote(q.id)
		if !held || q.m.Status != market.Open {
			continue
		}
		if open := w.unhedged(q); q.Hedge && *view.Unhedged != open {
			return fmt.Sprintf("quote miscounted: %s has %s unhedged, and by the venues %s", q.id.Short(), view.Unhedged, open)
		}
		resting := slices.ContainsFunc(q.m.alive, func(o *order) bool { return o.owner == q.id })
		if view.Status == engine.QuoteActive && !resting && w.canQuote(q) {
			return fmt.Sprintf("trading has not resumed: quote %s is absent: %s; %s", q.id.Short(), view.BidReason, view.AskReason)
		}
	}
	return ""
}

// unhedged is the net of a quote's trades and its hedges, in YES of its own market.
func (w *world) unhedged(q *quote) (net market.Size) {
	long := func(t *trade) bool { return (t.order.Side == market.Bid) != (t.order.m != q.m && w.user.inverse) }
	return w.traded(q.id, func(t *trade) bool { return stands(t) && long(t) }) - w.traded(q.id, func(t *trade) bool { return stands(t) && !long(t) })
}

func (w *world) canQuote(q *quote) bool {
	paired := q.Hedge || q.Center == quoteengine.Pair
	lapsed := slices.ContainsFunc(w.e.Fairs(), func(f engine.Fair) bool { return f.MarketID == q.m.ID && f.Lapsed })
	switch {
	case len(q.m.alive) > 0, q.Center == quoteengine.Fair && lapsed, q.Hedge && w.unhedged(q) != 0:
		return false // other orders may take up its room, and it adds to nothing that it cannot hedge
	case paired:
		return w.markets[0].Status == market.Open && w.markets[1].Status == market.Open
	}
	return true
}

// leftResting is for after a halt.
func (w *world) leftResting() string {
	for _, m := range w.markets {
		for _, o := range m.alive {
			if o.source != engine.Elsewhere {
				return "stray order: after a halt, " + describe(m, &o.Order) + " rests"
			}
		}
	}
	return ""
}
