package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/sf-engine/sf/market"
)

// maxPreparedInStake bounds the signing that one market can ask for at once. When
// more intents than that are met together, the rest follow as these leave.
const maxPreparedInStake = 128

// fire sends the order of an intent whose condition holds, or returns why not.
func (it *intent) fire(best market.Level) (waiting string) {
	s, e := it.stake, it.stake.e
	if waiting = it.notItsTurn(best); waiting != "" {
		return waiting
	}
	if refused := s.admitState(it.Sell); refused != nil && refused.Rule == RuleNotReady && s.account.inquiry.fault == "" {
		return refused.Reason
	} else if refused != nil {
		return it.stuck(refused.Reason)
	}
	r, ok := it.request()
	tiedUp := it.Sell && r.Price.Tradable() && it.quoteTiesUp(r.Size)
	if (ok || tiedUp) && !it.Rest && r.Side.Better(best.Price, r.Price) {
		return it.pastLimit(best, &r)
	}
	if it.Soft != "" && (ok || tiedUp) {
		if waiting = it.awaitYes(); waiting != "" {
			return waiting
		}
	}
	if tiedUp {
		s.makeWay()
	}
	if !ok {
		return it.nothingToSend(&r)
	}
	if refused := s.admit(&r); refused != nil {
		return it.refused(refused, &r)
	}
	if len(s.prepared) >= maxPreparedInStake && len(it.stock.orders) == 0 {
		return "it is waiting for its turn to be signed"
	}
	o := it.stock.ready(r)
	if o == nil {
		return s.account.whyHeld("its order is being signed")
	}
	if !s.account.spend(laneOf(&r), &it.task) {
		return s.account.whyWaiting()
	}
	o.send()
	it.orders, it.tried = append(it.orders, o), best
	it.note(Step{Kind: StepFired, Price: it.Outcome().Price(best.Price), Size: best.Size})
	it.note(Step{Kind: StepOrder, Price: it.Outcome().Price(r.Price), Size: r.Size, Order: o.ID, TickToOrder: it.delay()})
	e.wakeNext(&it.task)
	return ""
}

// delay is how long the first order has waited since the condition had held for
// long enough. Later orders wait for other things, and count from their own tick.
func (it *intent) delay() (waited time.Duration) {
	for _, step := range it.History {
		if step.Kind == StepOrder && step.Time >= it.metSince {
			return 0
		}
	}
	return it.stake.e.now.Sub(it.metSince.Add(it.Hold.Std()))
}

// notItsTurn is why an intent that is met must wait before it thinks of an order.
func (it *intent) notItsTurn(best market.Level) string {
	s, e := it.stake, it.stake.e
	if held := it.metSince.Add(it.Hold.Std()); e.now < held {
		e.wakeBy(&it.task, held)
		return "its condition holds, and must last for the hold time"
	}
	for _, o := range it.orders {
		if o.State == Unknown {
			return "the outcome of its order is unknown, and is being looked up"
		} else if o.out() {
			return "its order is out"
		}
	}
	if waiting := it.deferToPartner(); waiting != "" {
		return waiting
	}
	if best == it.tried && !it.Rest {
		s.read(it)
		return "it has tried this level, and waits for the book to change"
	}
	it.tried = market.Level{}
	retryAt := it.retryAt
	if !it.Sell {
		retryAt = max(retryAt, s.retryAt)
	}
	if e.now < retryAt {
		e.wakeBy(&it.task, retryAt)
		return "it will try again at " + retryAt.String() + ": " + it.lastMiss()
	}
	return ""
}

// lastMiss is why the latest order got nothing, whether it was this intent's or another in its market.
func (it *intent) lastMiss() string {
	for _, step := range slices.Backward(it.History) {
		if step.Kind == StepMissed && it.retryAt >= it.stake.retryAt {
			return cmp.Or(step.Note, "the book had moved")
		}
	}
	return it.stake.refusal
}

// deferToPartner keeps two intents that share a quantity from having it out twice.
// One that would trade now takes it back from one that only rests.
func (it *intent) deferToPartner() string {
	p := it.partner
	if p == nil {
		return ""
	}
	if it.Rest && !p.Rest && p.End == "" && p.metSince != 0 && p.IsStop() {
		return "its partner has triggered"
	}
	for _, o := range p.orders {
		if o.Booked() {
			continue
		}
		if it.IsStop() && !it.Rest && o.TimeInForce == market.GTC {
			o.cancel(urgentCancels, "its partner triggered")
		}
		return "its partner has an order out"
	}
	return ""
}

func (it *intent) nothingToSend(r *market.Request) string {
	s := it.stake
	switch {
	case slices.ContainsFunc(it.orders, func(o *order) bool { return o.State == Open }):
		if it.IsStop() {
			return it.stuck("its order is resting unfilled")
		}
		return "its order is resting"
	case r.Size >= max(s.m.terms.MinSize, 1):
		return it.stuck("no price on the market's grid is within its limit")
	case !it.Sell:
		return "what is left is under the market's minimum"
	case s.unsettled[it.Outcome()] > 0:
		return "the contracts were bought in a trade that has not settled yet"
	case it.moreComingFree() || it.mayGrow() || !it.idle():
		return "the position is tied up in other orders"
	case s.tally.reserved[it.Outcome()] > 0 && s.Held[it.Outcome()] >= max(s.m.terms.MinSize, 1):
		return it.stuck("the position is reserved by a resting order; cancel that to let it sell")
	case r.Size == 0:
		it.end(IntentCancelled, "there is nothing left to sell")
	default:
		it.end(IntentFailed, "the "+r.Size.String()+" that can be sold is under the market's minimum of "+s.m.terms.MinSize.String())
	}
	return it.Reason
}

// pastLimit waits for the price to come back. An exit takes out orders of our own that
// are in the way, but only if it could then go: their intents would put them back, and
// the two would take turns for ever.
func (it *intent) pastLimit(best market.Level, r *market.Request) string {
	s := it.stake
	it.index().AwaitBetter(&it.entry, r.Price)
	if it.Hold > 0 && !it.IsStop() {
		s.read(it) // the condition may end without the price coming nearer
	}
	limit, _ := it.Limit(s.m.terms.Grid, it.setting())
	atBest := it.order(best.Price, r.Size)
	switch {
	case s.crossedBy(&atBest, (*order).standing) == nil || it.Side.Better(best.Price, limit):
		return it.stuck("the best price is past its limit")
	case !it.Sell || s.crossedBy(&atBest, func(o *order) bool { return o.Source == Elsewhere && o.standing() }) != nil:
		return it.stuck("it would trade with an order of our own")
	case it.Soft != "":
		if waiting := it.awaitYes(); waiting != "" {
			return waiting
		}
	}
	s.clearWay(&atBest)
	return "an order of ours is being taken out of its way"
}

func (it *intent) refused(refused *RefusedError, r *market.Request) string {
	switch {
	case it.stake.onlyQuotesCross(refused, r):
		it.stake.makeWay()
		return "our quote is being taken out of its way"
	case refused.Rule == ruleInvalid && !it.mayGrow() && it.idle():
		it.end(IntentFailed, refused.Reason)
	}
	return it.stuck(refused.Reason)
}

// stuck raises an event, once each time that it is met, for an exit that cannot go.
func (it *intent) stuck(reason string) string {
	if it.Sell && !it.warned && it.End == "" {
		it.warned = true
		it.note(Step{Kind: StepBlocked, Note: reason})
		it.stake.e.announce(Event{Kind: IntentStuck, Mode: it.Mode, Subject: it.ID}, it.stake.m, "intent %s has triggered and cannot sell: %s", it.ID.Short(), reason)
	}
	return reason
}
