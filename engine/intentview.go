package engine

import (
	"slices"

	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/market"
)

// IntentView is an intent as it stands, with prices in its outcome's own terms.
type IntentView struct {
	ID market.ID `json:"id"`
	MarketRef
	Trade
	Paper  bool         `json:"paper"`
	Status IntentStatus `json:"status"`
	// Reason is why it ended, or what it is waiting for.
	Reason   string          `json:"reason"`
	Trigger  intents.Trigger `json:"trigger"`
	Quantity market.Size     `json:"quantity"`
	Filled   market.Size     `json:"filled"`
	Average  *market.Cents   `json:"averagePrice"`
	Fees     market.Cash     `json:"fees"`
	// Level is the price at which it triggers, and Limit the worst at which it
	// trades, as things stand. Mark is a trailing trigger's best price.
	Level *market.Price `json:"triggerPrice"`
	Limit *market.Price `json:"price"`
	Mark  *market.Price `json:"mark"`
	// WorstCost is the most that what is left of a buy can cost, with fees.
	WorstCost market.Cash `json:"worstCaseCost"`
	// Signed is set while its order is ready to go in one write.
	Signed  bool            `json:"signed"`
	Hold    market.Duration `json:"hold"`
	Rest    bool            `json:"rest"`
	OCO     market.ID       `json:"oco,omitempty"`
	After   market.ID       `json:"after,omitempty"`
	Soft    string          `json:"soft,omitempty"`
	Created market.Time     `json:"createdAt"`
	Expires market.Time     `json:"expiresAt"`
	// History is left out of lists.
	History []Step `json:"history,omitempty"`
}

// Ended reports whether the intent will place no more orders.
func (v *IntentView) Ended() bool {
	return v.Status != IntentPending && v.Status != IntentArmed && v.Status != IntentExecuting
}

// IntentIDs lists the intents that the engine holds, oldest first: the newest limit
// of them, or with zero all. One that has ended is in the store alone once its
// orders are final.
func (e *Engine) IntentIDs(limit int) (ids []market.ID) {
	for _, it := range slices.Backward(e.intentLog) {
		if it.End == "" || len(it.orders) > 0 {
			if ids = append(ids, it.ID); len(ids) == limit {
				break
			}
		}
	}
	slices.Reverse(ids)
	return ids
}

// IntentCount is how many intents the engine holds.
func (e *Engine) IntentCount() int { return len(e.intents) }

// Intent describes an intent that the engine holds, with its history.
func (e *Engine) Intent(id market.ID) (IntentView, bool) {
	if it := e.intents[id]; it != nil {
		return it.view(), true
	}
	return IntentView{}, false
}

// DescribeIntent is the view of a stored intent, as it is now if the engine holds it.
func (e *Engine) DescribeIntent(record *Intent) IntentView {
	if view, held := e.Intent(record.ID); held {
		return view
	}
	return e.viewOf(record)
}

func (e *Engine) viewOf(r *Intent) IntentView {
	v := IntentView{
		ID: r.ID, MarketRef: e.refTo(r.Place), Trade: TradeOf(r.Direction), Paper: r.Mode == Paper,
		Status: r.End, Reason: r.Reason, Trigger: r.Trigger, Quantity: r.Quantity,
		Filled: r.Filled, Average: average(r.Paid, r.Filled), Fees: r.Fees, Limit: r.Price,
		Hold: r.Hold, Rest: r.Rest, OCO: r.OCO, After: r.After, Soft: r.Soft, Created: r.Created, Expires: r.Expires, History: r.History,
	}
	if r.Mark != 0 {
		v.Mark = new(r.Outcome().Price(r.Mark))
	}
	return v
}

func (it *intent) view() IntentView {
	v := it.stake.e.viewOf(new(it.record()))
	if it.End != "" {
		return v
	}
	v.Status, v.Reason = it.status()
	in := it.setting()
	if level, ok := it.Level(in); ok && level.Tradable() {
		v.Level = new(it.Outcome().Price(level))
	}
	if limit, ok := it.Limit(it.stake.m.terms.Grid, in); ok {
		v.Limit = new(it.Outcome().Price(limit))
	}
	v.WorstCost = it.worstCost(it.Quantity - it.Filled - it.PartnerFilled)
	v.Signed = slices.ContainsFunc(it.stock.orders, func(o *order) bool { return o.State == Ready && !o.spoiled() })
	return v
}

// worstCost is the most that buying size can cost. While the limit is not yet
// known, that is the payout.
func (it *intent) worstCost(size market.Size) market.Cash {
	if it.Sell || size <= 0 {
		return 0
	}
	limit, ok := it.Limit(it.stake.m.terms.Grid, it.setting())
	if !ok {
		limit = it.Side.Buys().Price(market.Payout)
	}
	cost, fee := it.stake.worstCost(new(it.order(limit, size)))
	return cost + fee
}

func (it *intent) status() (IntentStatus, string) {
	s := it.stake
	out := slices.IndexFunc(it.orders, func(o *order) bool { return !o.Booked() })
	switch {
	case out >= 0 && it.orders[out].Recovered && !s.e.firing:
		return IntentPending, it.waiting + "; an order that it had signed will be looked up"
	case out >= 0 && it.orders[out].State == Unknown:
		return IntentExecuting, "the outcome of its order is unknown, and is being looked up"
	case out >= 0:
		return IntentExecuting, "its order is " + string(it.orders[out].status())
	case it.complete() && it.Filled > 0:
		return IntentFilled, it.waiting
	case it.complete():
		return IntentCancelled, "its partner traded the quantity that they shared"
	case !s.e.firing || !it.WasArmed || it.left() == 0:
		return IntentPending, it.waiting
	case !s.m.book.Live():
		state, reason := s.m.book.State()
		return IntentArmed, "the book is " + state.String() + ": " + reason
	case it.waiting != "":
		return IntentArmed, it.waiting
	}
	if refused := s.admitState(it.Sell); refused != nil {
		return IntentArmed, "waiting for its trigger, and could not fire now: " + refused.Reason
	}
	return IntentArmed, "waiting for its trigger"
}
