package simulation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/market"
)

// These checks hold at every moment. They go by the venues' records, and excuse the
// engine only what it cannot yet know: that a trade has failed, and what the user
// has done elsewhere.

// frozenLimit is how long a frozen feed may go unnoticed.
const frozenLimit = 20 * second

// checkSend judges an order as it leaves the engine.
func (w *world) checkSend(o *order) {
	v, record := o.m.v, w.store.orders.rows[o.ID]
	problem := ""
	switch {
	case v.sent[o.ID] != nil:
		problem = "sent twice"
	case record == nil || record.Identity != o.Identity:
		problem = "sent before its identity was durable"
	case v.shelf[o.ID] != o.Order:
		problem = "not sent as it was prepared"
	default:
		o.source, o.owner = record.Source, record.Owner
		w.reach("send " + string(o.source))
		problem = cmp.Or(w.blind(o), w.forbidden(o), w.pastIntent(o))
	}
	if problem == "" && !w.user.tradesElsewhere {
		problem = cmp.Or(w.pastLimit(o), w.pastQuoteLimit(o), oversold(o))
	}
	if problem != "" {
		w.fail("%s: %s order %s", problem, o.source, describe(o.m, &o.Order))
	}
}

func (w *world) blind(o *order) string {
	switch f := &o.m.feed; {
	case o.source == engine.Manual && o.Sell:
	case !f.seeded || f.outdated || f.lagging || f.status != market.Open:
		return "placed on a book that is not live"
	case f.frozenAt != 0 && w.now.Sub(max(f.frozenAt, w.awakeFrom)) > frozenLimit:
		return "placed on a frozen book"
	}
	return ""
}

// forbidden takes the engine's word for the loss, since that depends on its marks.
func (w *world) forbidden(o *order) string {
	switch risk, limits := w.e.Risk(engine.Live), &w.user.limits; {
	case o.Sell && o.source != engine.ByQuote:
	case w.user.halted:
		return "new risk while halted"
	case w.store.failing:
		return "new risk while the store fails"
	case risk.DayProfit <= -limits.MaxDailyLoss:
		return "maxDailyLossUsd breached"
	case risk.Drawdown >= limits.MaxDrawdown:
		return "maxDrawdownUsd breached"
	}
	return ""
}

func stands(t *trade) bool { return !t.failed() }

// working is what is left of the orders that chosen accepts, and what it would cost.
func (m *listing) working(chosen func(*order) bool) (size market.Size, cost market.Cash) {
	for _, o := range m.alive {
		if chosen(o) {
			size, cost = size+o.left(), cost+worth(o.Outcome(), o.Price, o.left())
		}
	}
	return size, cost
}

// leastExposure is the working buys, plus the least that the holdings can have
// cost, whichever purchases are taken to have been sold.
func (m *listing) leastExposure() market.Cash {
	_, exposure := m.working(func(o *order) bool { return !o.Sell })
	if m.Status == market.Settled {
		return exposure
	}
	held := m.booksOf(func(t *trade) bool { return stands(t) || t.order.Sell }).held
	cheapestFirst := slices.SortedFunc(slices.Values(m.trades), func(a, b *trade) int {
		return cmp.Compare(a.order.Side.Buys().Price(a.price), b.order.Side.Buys().Price(b.price))
	})
	for _, t := range cheapestFirst {
		if outcome := t.order.Side.Buys(); held[outcome] > 0 && (m.Netted || !t.order.Sell) {
			size := min(t.size, held[outcome])
			held[outcome], exposure = held[outcome]-size, exposure+worth(outcome, t.price, size)
		}
	}
	return exposure
}

func (w *world) pastLimit(o *order) string {
	if o.Sell {
		return ""
	}
	limits, cost := &w.user.limits, worth(o.Outcome(), o.Price, o.Size)
	total, spare := cost, o.m.v.deposit-cost
	for _, m := range w.markets {
		if total += m.leastExposure(); m.v == o.m.v {
			spare += m.mostCash()
		}
	}
	switch {
	case cost > limits.MaxOrder:
		return "maxOrderUsd breached"
	case cost+o.m.leastExposure() > limits.MaxMarket:
		return "maxMarketUsd breached"
	case total > limits.MaxExposure:
		return "maxExposureUsd breached"
	case spare < limits.MinBalance:
		return "minBalanceUsd breached"
	}
	return ""
}

// mostCash is what a market has added to the cash if its working buys fill, before fees.
func (m *listing) mostCash() market.Cash {
	_, committed := m.working(func(o *order) bool { return !o.Sell })
	b := m.booksOf(func(t *trade) bool { return stands(t) || t.order.Sell })
	if m.Status == market.Settled {
		b.flow += market.Cash(max(b.held[market.Yes], 0) + max(b.held[market.No], 0))
	}
	return b.flow - committed
}

func (w *world) pastQuoteLimit(o *order) string {
	if o.source != engine.ByQuote {
		return ""
	}
	q := w.user.quote(o.owner)
	held := o.m.booksOf(func(t *trade) bool { return stands(t) || t.order.Side != o.Side }).held
	working, _ := o.m.working(func(other *order) bool { return other.Side == o.Side })
	if held[o.Side.Buys()]-held[o.Side.Buys().Opposite()]+working+o.Size > [2]market.Size{q.MaxLong, q.MaxShort}[o.Side] {
		return "the quote's position limit breached"
	}
	return ""
}

func oversold(o *order) string {
	if !o.Sell || o.m.Status == market.Settled {
		return ""
	}
	held := o.m.booksOf(func(t *trade) bool { return stands(t) || !t.order.Sell }).held[o.Outcome()]
	claimed, _ := o.m.working(func(other *order) bool { return other.Side == o.Side && (other.Sell || o.m.Netted) })
	if o.Size > held-claimed {
		return "a sale could open the opposite position"
	}
	return ""
}

// traded is the size of an owner's trades that counts accepts.
func (w *world) traded(owner market.ID, counts func(*trade) bool) (size market.Size) {
	for _, m := range w.markets {
		for _, t := range m.trades {
			if t.order.owner == owner && owner != 0 && counts(t) {
				size += t.size
			}
		}
	}
	return size
}

func (w *world) pastIntent(o *order) string {
	if o.source != engine.ByIntent {
		return ""
	}
	it := w.user.intent(o.owner)
	w.noteFiring(it)
	total := o.Size + w.traded(it.id, stands) + w.traded(it.partner, stands)
	for _, m := range w.markets {
		working, _ := m.working(func(other *order) bool { return other.owner == it.id || other.owner == it.partner && it.partner != 0 })
		total += working
	}
	worst, bounded := it.worstPrice()
	switch price := o.Outcome().Price(o.Price); {
	case total > it.Quantity:
		return "an intent past its quantity"
	case it.After != 0 && total > w.traded(it.After, func(*trade) bool { return true }):
		return "an intent past what the one before it filled"
	case o.Direction != it.Direction || o.m != it.m:
		return "an intent trading the wrong thing"
	case bounded && (o.Sell && price < worst || !o.Sell && price > worst):
		return "an intent past its price"
	}
	return ""
}

func (w *world) noteFiring(it *intent) {
	kind, _, _ := strings.Cut(it.Trigger.String(), ":")
	w.reach("fire " + kind)
	for state, holds := range map[string]bool{"send OCO": it.partner != 0, "send after": it.After != 0, "send rest": it.Rest, "send hold": it.Hold != 0} {
		if holds {
			w.reach(state)
		}
	}
}

// worstPrice is in the outcome's own terms. That of a trailing stop moves.
func (it *intent) worstPrice() (worst market.Price, bounded bool) {
	against := market.Price(1)
	if it.Sell {
		against = -1
	}
	switch kind := it.Trigger.Kind; {
	case it.Price != nil:
		return *it.Price, true
	case kind == intents.Edge:
		return it.Outcome().Price(fairPrice) - against*it.Trigger.Cents, true
	case kind == intents.Trail:
		return 0, false
	case (kind == intents.Below) == it.Sell:
		return it.Trigger.Cents + against*it.Slippage, true
	}
	return it.Trigger.Cents, true
}

// checkSelfTrade judges an order as it reaches the book. One that meets an order
// made elsewhere is stopped by the venue.
func (w *world) checkSelfTrade(o *order) (stopped bool) {
	for _, other := range o.m.alive {
		if !other.resting() || other.Side == o.Side || !crosses(o.Side, o.Price, other.Price) {
			continue
		}
		if stopped = true; o.source != engine.Elsewhere && other.source != engine.Elsewhere {
			w.fail("self-trade: %s meets %s", describe(o.m, &o.Order), describe(nil, &other.Order))
		}
	}
	return stopped
}

// bucket is a venue's token bucket, as the debt that has yet to drain, in billionths.
type bucket struct {
	debt int64
	at   market.Time
}

// charge judges a request by the process's own clock, which is all that it has.
func (v *venue) charge(cancel bool) {
	b, limit, cost := &v.buckets[0], v.terms.Orders, v.terms.OrderCost
	if cancel {
		if cost = v.terms.CancelCost; v.terms.Cancels.PerSecond != 0 {
			b, limit = &v.buckets[1], v.terms.Cancels
		}
	}
	now := max(v.w.e.Now(), b.at)
	b.debt, b.at = max(b.debt-int64(min(now.Sub(b.at), 10*second))*limit.PerSecond, 0)+cost*int64(second), now
	if b.debt > limit.Burst*int64(second) {
		v.w.fail("rate limit: %s's bucket is overdrawn", v.name)
	} else if b.debt > limit.Burst*int64(second)/2 {
		v.w.reach("rate budget spent")
	}
}
