package engine

import (
	"slices"

	"github.com/sf-engine/sf/market"
)

func (it *intent) order(limit market.Price, size market.Size) market.Request {
	r := market.Request{Direction: it.Direction, TimeInForce: market.IOC, Price: limit, Size: it.stake.m.terms.FloorSize(size)}
	if it.Rest {
		r.TimeInForce, r.Expires = market.GTC, it.Expires
	}
	return r
}

// request is the order that firing would send now. A sale is capped at what can be
// sold, and an immediate order stops short of our own resting ones.
func (it *intent) request() (r market.Request, ok bool) {
	s := it.stake
	limit, ok := it.Limit(s.m.terms.Grid, it.setting())
	size := it.unsent()
	if free := s.sellable(it.Outcome()); it.Sell && free < size {
		// Do not strand a remainder too small to sell when the rest comes free.
		if rest := min(size, s.Held[it.Outcome()]) - free; rest > 0 && rest < s.m.terms.MinSize && it.moreComingFree() {
			free = 0
		}
		size = free
	}
	r = it.order(limit, size)
	if own := s.crossedBy(&r, (*order).standing); ok && own != nil && !it.Rest {
		if inside, exists := s.m.terms.Grid.Behind(it.Side, own.Price); exists {
			r.Price = inside
		}
	}
	return r, ok && r.Size >= max(s.m.terms.MinSize, 1)
}

// standing reports whether an order will stay in the way of ours: it is not a
// quote, which stands aside, and is not on its way out.
func (o *order) standing() bool {
	return o.Source != ByQuote && !o.CancelWanted && o.TimeInForce == market.GTC && o.State <= Open
}

// out reports whether an order leaves its intent's next one in doubt. One that only
// rests, or whose trades have yet to settle, does not.
func (o *order) out() bool { return !o.Booked() && (o.State != Open || !o.standing()) }

// moreComingFree reports whether some of the holding is only tied up for a moment,
// or is about to arrive.
func (it *intent) moreComingFree() bool {
	s, sold := it.stake, it.Outcome()
	return s.unsettled[sold] > 0 || slices.ContainsFunc(s.orders, func(o *order) bool {
		if o.Side != it.Side {
			return o.awaited() > 0 || o.Source != ByQuote && !o.standing()
		}
		passing := !o.standing() || o.State == Unknown || o.owner == it || it.partner != nil && o.owner == it.partner
		return passing && o.usesHolding() && s.Held[sold] >= max(s.m.terms.MinSize, 1)
	})
}

// quoteTiesUp reports whether a sale could be larger than size but for the quote.
func (it *intent) quoteTiesUp(size market.Size) bool {
	s := it.stake
	free := s.Held[it.Outcome()] - s.unsettled[it.Outcome()]
	for _, o := range s.orders {
		if o.Side == it.Side && o.usesHolding() && o.Source != ByQuote {
			free -= o.atRisk()
		}
	}
	free = s.m.terms.FloorSize(min(free, it.unsent()))
	return free > size && free >= s.m.terms.MinSize
}

// restock keeps the order ready for an intent that is near its trigger, or past it.
func (it *intent) restock() {
	if !it.ahead && it.metSince == 0 && len(it.stock.orders) == 0 {
		return
	}
	r, ok := it.request()
	out := slices.ContainsFunc(it.orders, (*order).out)
	if wanted := it.ahead || it.metSince != 0 && len(it.stock.orders) > 0; wanted && ok && !out && it.End == "" {
		it.stock.keep([]market.Request{r})
		it.orders = slices.Grow(it.orders, 1) // so that firing allocates nothing
	} else {
		it.stock.keep(nil)
	}
}
