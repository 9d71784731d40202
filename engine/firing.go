package engine

import (
	"slices"
	"time"

	"github.com/sf-engine/sf/edge"
	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/market"
)

// timeLead is how long before a time trigger its order is signed.
const timeLead = 10 * time.Second

// tend takes an intent as far as it can go now, and leaves it listening for
// whatever it waits for: a price in the index, a change to the stake or the book,
// or a time.
func (it *intent) tend() {
	it.Mark, it.waiting = it.mark(), ""
	it.index().Remove(&it.entry)
	if it.endIfOver(); it.End != "" {
		it.retire()
		return
	}
	it.withdrawExcess()
	if !it.arm() {
		it.standDown()
		return
	}
	best, live := it.best()
	if live && it.Trigger.Kind == intents.Trail && (it.Mark == 0 || it.Watched().Better(best.Price, it.Mark)) {
		it.Mark = best.Price
		it.stake.e.touch(it)
	}
	if !live || !it.met(best) {
		it.await(best, live)
		return
	}
	if it.metSince == 0 {
		it.metSince = it.stake.e.now
	}
	if it.waiting = it.fire(best); it.waiting != "" {
		it.awaitRelease()
	}
}

func (it *intent) index() *intents.Index[*intent] { return &it.stake.intents.index[it.Watched()] }

func (it *intent) mark() market.Price {
	if it.entry.Entered() {
		if mark, moving := it.index().Mark(&it.entry); moving {
			return mark
		}
	}
	return it.Mark
}

func (it *intent) setting() intents.Setting {
	m := it.stake.m
	return intents.Setting{Fees: &m.fees, Fair: m.fairPrice(), Mark: it.mark()}
}

// best is the level that the intent would trade with, if the book is live and has one.
func (it *intent) best() (market.Level, bool) {
	b := it.stake.m.book
	level, ok := b.Best(it.Watched())
	// An order that rests needs no one on the other side.
	return level, b.Live() && (ok || it.Rest && (it.Trigger.Kind == intents.Now || it.Trigger.Kind == intents.At))
}

// left is how much more the intent may trade, before its orders that are out.
func (it *intent) left() market.Size {
	allowed := it.Quantity
	if it.After != 0 {
		allowed = min(allowed, it.ParentFilled)
	}
	return max(allowed-it.Filled-it.PartnerFilled, 0)
}

// unsent is the part of that for which it has no order out.
func (it *intent) unsent() market.Size {
	size := it.left()
	for _, o := range it.orders {
		size -= o.atRisk()
	}
	return size
}

// withdrawExcess cancels what is out once that is more than the intent may trade, as
// when a fill of the one before it fails. What is still allowed is then sent afresh.
func (it *intent) withdrawExcess() {
	if it.unsent() >= -dust {
		return
	}
	for _, o := range it.orders {
		o.cancel(urgentCancels, "it is for more than its intent may now trade")
	}
}

// mayGrow reports whether the intent before it may yet give it more to trade.
func (it *intent) mayGrow() bool {
	return it.After != 0 && !it.ParentEnded && it.ParentFilled < it.Quantity
}

// complete reports whether all has traded. Until that is final, a trade can fail.
func (it *intent) complete() bool { return it.left() <= dust && !it.mayGrow() }

func (it *intent) idle() bool {
	return len(it.orders) == 0 && (it.partner == nil || len(it.partner.orders) == 0)
}

func (it *intent) endIfOver() {
	e, terms := it.stake.e, it.stake.m.terms
	switch {
	case it.End != "":
	case it.complete() && !it.idle():
	case it.complete() && it.Filled > 0:
		it.end(IntentFilled, "its quantity has traded")
	case it.complete() && it.PartnerFilled > 0:
		it.end(IntentCancelled, "its partner traded the quantity that they shared")
	case it.complete():
		it.end(IntentCancelled, "the intent before it ended with nothing filled")
	case e.over(terms):
		it.end(IntentExpired, e.closure(terms))
	case it.Expires != 0 && e.now >= it.Expires:
		it.end(IntentExpired, "its time ran out")
	case it.idle() && !it.mayGrow() && terms.FloorSize(it.left()) < terms.MinSize:
		it.end(IntentFailed, "the remaining "+it.left().String()+" is under the market's minimum of "+terms.MinSize.String())
	case it.Expires != 0:
		e.wakeBy(&it.task, it.Expires)
	}
}

// arm reports whether the intent should be watching its trigger.
func (it *intent) arm() bool {
	switch {
	case it.complete():
		it.waiting = "waiting for its trades to settle"
	case !it.stake.e.firing:
		it.waiting = "nothing is watching it: the runtime is not running"
	case it.left() < max(it.stake.m.terms.MinSize, dust+1) && it.mayGrow():
		it.waiting = "waiting for fills of the intent before it"
	default:
		if !it.WasArmed {
			it.WasArmed = true
			it.History = slices.Grow(it.History, 4) // so that firing allocates nothing
			it.note(Step{Kind: StepArmed, Note: it.armedBy()})
		}
		return true
	}
	return false
}

func (it *intent) armedBy() string {
	if it.After != 0 {
		return "by a fill of intent " + it.After.Short()
	}
	return "by the runtime"
}

func (it *intent) standDown() {
	it.unmet()
	it.ahead = false
	it.stock.keep(nil)
	it.stake.account.leaveLanes(&it.task)
}

func (it *intent) unmet() {
	if it.metSince != 0 && it.partner != nil {
		it.stake.e.wake(&it.partner.task)
	}
	it.metSince, it.warned, it.tried = 0, false, market.Level{}
}

func (it *intent) met(best market.Level) bool {
	if kind := it.Trigger.Kind; kind == intents.Now || kind == intents.At {
		return it.stake.e.now >= it.Trigger.Time
	}
	level, ok := it.Level(it.setting())
	if !ok || !it.Reached(level, best.Price) {
		return false
	}
	if m, bought := it.stake.m, it.Side.Buys(); it.Trigger.Kind == intents.Edge {
		return edge.Buy(m.book, &m.fees, bought, it.left()).Gain(bought.Price(*m.fairPrice())) >= it.Trigger.Cents.Cents()
	}
	return true
}

// await listens for the condition to be met.
func (it *intent) await(best market.Level, live bool) {
	s, e := it.stake, it.stake.e
	warned := it.warned
	it.unmet()
	if it.Sell && it.IsStop() && s.m.book.Live() && best.Size == 0 {
		it.warned = warned
		it.waiting = it.stuck("no one is bidding")
	}
	level, priced := it.Level(it.setting())
	switch {
	case it.Trigger.Kind == intents.At && e.now < it.Trigger.Time:
		if it.ahead = it.Trigger.Time.Sub(e.now) <= timeLead; !it.ahead {
			e.wakeBy(&it.task, it.Trigger.Time.Add(-timeLead))
		}
		e.wakeBy(&it.task, it.Trigger.Time)
		s.park(it)
	case !priced && it.Trigger.Kind == intents.Edge:
		it.waiting = "the market has no current fair price, or its fees are unknown"
	case !priced:
		it.index().AwaitBetter(&it.entry, it.Side.Buys().Price(market.Payout)) // any price at all
		s.park(it)
	case it.Trigger.Kind == intents.Trail:
		it.index().AwaitRetreat(&it.entry, it.Mark, it.Trigger.Cents)
	case it.IsStop():
		it.index().AwaitWorse(&it.entry, level)
	case live && it.Reached(level, best.Price):
		it.waiting = "the best price has the edge, but the whole quantity has not"
		s.read(it)
	default:
		it.index().AwaitBetter(&it.entry, level)
	}
	it.restock()
	s.reviewIntents()
}

// awaitRelease listens, while the condition holds but the intent cannot fire, for
// a change to the stake and for the condition to end.
func (it *intent) awaitRelease() {
	s := it.stake
	s.park(it)
	level, priced := it.Level(it.setting())
	switch {
	case it.End != "" || it.entry.Entered():
	case it.Trigger.Kind == intents.Edge:
		s.read(it)
	case priced && it.IsStop():
		it.index().AwaitBetter(&it.entry, it.Watched().Ahead(level, 1))
	case priced:
		it.index().AwaitWorse(&it.entry, it.Watched().Ahead(level, -1))
	}
	it.restock()
}
