package edge_test

import (
	"slices"

	"github.com/shopspring/decimal"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/edge"
	"github.com/sf-engine/sf/market"
)

// The oracle works out each figure from its definition, in dollars and contracts.

type dec = decimal.Decimal

var one, half = decimal.New(1, 0), decimal.New(5, -1)

func dollars(p market.Price) dec   { return decimal.New(int64(p), -4) }
func millionths[N ~int64](n N) dec { return decimal.New(int64(n), -6) }
func exact[N ~int64](d dec) *N     { return new(N(d.Shift(6).Floor().IntPart())) }

func ceilTo(d dec, unit market.Cash) dec {
	step := millionths(max(unit, 1))
	return d.DivRound(step, 30).Ceil().Mul(step)
}

// offer is contracts for sale, priced in the outcome that they are.
type offer struct{ price, size dec }

type oracle struct {
	book *book.Book
	fees *market.Fees
}

func (o oracle) offers(outcome market.Outcome) (offers []offer) {
	for level := range o.book.Walk(market.Ask - market.Side(outcome)) {
		offers = append(offers, offer{inTerms(outcome, dollars(level.Price)), millionths(level.Size)})
	}
	return offers
}

func inTerms(outcome market.Outcome, yes dec) dec {
	if outcome == market.No {
		return one.Sub(yes)
	}
	return yes
}

func (o oracle) fee(price dec) dec { return millionths(o.fees.Taker).Mul(price).Mul(one.Sub(price)) }

func (o oracle) buy(outcome market.Outcome, size dec) (filled, paid dec) {
	for _, offer := range o.offers(outcome) {
		take := decimal.Min(offer.size, size.Sub(filled))
		fee := ceilTo(o.fee(offer.price).Mul(take), o.fees.FeeUnit)
		filled, paid = filled.Add(take), paid.Add(ceilTo(offer.price.Mul(take).Add(fee), o.fees.BalanceUnit))
	}
	return filled, paid
}

func (o oracle) mid() (dec, bool) {
	yes, no := o.offers(market.Yes), o.offers(market.No)
	if len(yes) == 0 || len(no) == 0 {
		return dec{}, false
	}
	return yes[0].price.Add(one.Sub(no[0].price)).Mul(half), true
}

func (o oracle) liquidity(size dec) (l edge.Liquidity) {
	for side, best := range []**market.Price{&l.Bid, &l.Ask} {
		levels := slices.Collect(o.book.Walk(market.Side(side)))
		for _, level := range levels[:min(3, len(levels))] {
			*best = &levels[0].Price
			*[]*market.Size{&l.BidDepth, &l.AskDepth}[side] += level.Size
		}
	}
	if l.Bid != nil && l.Ask != nil {
		l.Spread = new(*l.Ask - *l.Bid)
		if depth := min(l.BidDepth, l.AskDepth); *l.Spread <= 200 && depth >= 500e6 {
			l.Score = edge.High
		} else if *l.Spread <= 500 && depth >= 100e6 {
			l.Score = edge.Medium
		}
	}
	bought, paid := o.buy(market.Yes, size)
	sold, forgone := o.buy(market.No, size)
	if o.fees.Known && o.book.Live() && bought.Equal(size) && sold.Equal(size) {
		l.RoundTripCost = exact[market.Cents](paid.Sub(size.Sub(forgone)).DivRound(size, 30).RoundCeil(6))
	}
	return l
}

func (o oracle) edge(fair, size dec) (e edge.Edge, ok bool) {
	mid, twoSided := o.mid()
	if twoSided {
		e.Mid, e.Edge = exact[market.Cents](mid), exact[market.Cents](fair.Sub(mid).Abs())
	}
	if twoSided && fair.LessThan(mid) || len(o.offers(market.Yes)) == 0 {
		e.Direction = market.No
	}
	offers, worth := o.offers(e.Direction), inTerms(e.Direction, fair)
	if len(offers) == 0 || !o.book.Live() {
		return edge.Edge{}, false
	}
	filled, paid := o.buy(e.Direction, size)
	e.Fair, e.Executable = *exact[market.Cents](fair), *exact[market.Cents](worth.Sub(offers[0].price))
	e.Size, e.Liquidity = *exact[market.Size](filled), o.liquidity(size)
	if o.fees.Known {
		var gainful dec
		for _, offer := range offers {
			if offer.price.Add(o.fee(offer.price)).LessThan(worth) {
				gainful = gainful.Add(offer.size)
			}
		}
		e.Net, e.MaxSize = exact[market.Cents](worth.Sub(paid.DivRound(filled, 30))), exact[market.Size](gainful)
	}
	return e, true
}

func (o oracle) gap(other oracle, inverse bool, size dec) (e edge.Edge, ok bool) {
	mid, twoSided := o.mid()
	fair, otherTwoSided := other.mid()
	if !twoSided || !otherTwoSided || !o.book.Live() || !other.book.Live() {
		return e, false
	}
	if inverse {
		fair = one.Sub(fair)
	}
	if fair.LessThan(mid) {
		e.Direction = market.No
	}
	hedge := e.Direction.Opposite()
	if inverse {
		hedge = e.Direction
	}
	here, there := o.offers(e.Direction), other.offers(hedge)
	e.Mid, e.Fair, e.Edge = exact[market.Cents](mid), *exact[market.Cents](fair), exact[market.Cents](fair.Sub(mid).Abs())
	e.Executable, e.Liquidity = *exact[market.Cents](one.Sub(here[0].price).Sub(there[0].price)), o.liquidity(size)
	size, _ = o.buy(e.Direction, size)
	size, paidThere := other.buy(hedge, size)
	_, paidHere := o.buy(e.Direction, size)
	e.Size = *exact[market.Size](size)
	if !o.fees.Known || !other.fees.Known {
		return e, true
	}
	var gainful dec
	for len(here) > 0 && len(there) > 0 && here[0].price.Add(o.fee(here[0].price)).Add(there[0].price).Add(other.fee(there[0].price)).LessThan(one) {
		take := decimal.Min(here[0].size, there[0].size)
		gainful, here, there = gainful.Add(take), without(here, take), without(there, take)
	}
	e.Net, e.MaxSize = exact[market.Cents](one.Sub(paidHere.Add(paidThere).DivRound(size, 30))), exact[market.Size](gainful)
	return e, true
}

func without(offers []offer, size dec) []offer {
	if offers[0].size = offers[0].size.Sub(size); offers[0].size.IsZero() {
		return offers[1:]
	}
	return offers
}
