// Package edge says what a book is worth trading: the edge against a fair
// price, the book's liquidity, and the gap between two markets that ask the
// same question. Our own orders are left out of all of it.
package edge

import (
	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/market"
)

// Sweep is the result of buying one outcome from a book, level by level.
// Selling YES is buying NO, so one calculation serves both directions.
type Sweep struct {
	Size market.Size // what the book could fill
	Cost market.Cash // in the outcome's own prices, rounded up
	Fees market.Cash // each level's taker fee; zero if the schedule is unknown
	Last market.Price
	// Spare is what the last level would still hold.
	Spare market.Size
}

// Buy sweeps a book for up to size contracts of an outcome.
func Buy(b *book.Book, fees *market.Fees, outcome market.Outcome, size market.Size) Sweep {
	var s Sweep
	for level := range b.Walk(outcome.BuySide().Opposite()) {
		take := min(level.Size, size-s.Size)
		s.Size += take
		s.Cost += outcome.Price(level.Price).Times(take, market.Up)
		if fees.Known {
			s.Fees += fees.Taking(outcome.BuySide(), level.Price, take)
		}
		s.Last, s.Spare = level.Price, level.Size-take
		if s.Size == size {
			break
		}
	}
	return s
}

// Gain is the edge per contract, after fees, if each is worth value.
func (s Sweep) Gain(value market.Price) market.Cents {
	if s.Size == 0 {
		return 0
	}
	return (value.Times(s.Size, market.Down) - s.Cost - s.Fees).Per(s.Size, market.Down)
}

// with is s and the sweep of an equal number of the opposite contract, as one.
func (s Sweep) with(other Sweep) Sweep {
	return Sweep{Size: s.Size, Cost: s.Cost + other.Cost, Fees: s.Fees + other.Fees}
}

// unitCost is what one contract of outcome costs to take at the YES price p. Its
// fee is rounded down, which keeps a strict comparison with a price exact.
func unitCost(fees *market.Fees, outcome market.Outcome, p market.Price) market.Cents {
	return outcome.Price(p).Cents() + market.Cents(fees.Formula(fees.Taker, p, market.Contract, market.Down))
}

// WorstPrice is the worst YES price at which a contract of outcome, with its
// taker fee, costs less than budget. It is not tradable if there is none.
func WorstPrice(fees *market.Fees, outcome market.Outcome, budget market.Cents) market.Price {
	// The cost with its fee rises with the price for any rate up to 1.
	low, high := market.Price(0), market.Payout
	for high-low > 1 {
		if middle := (low + high) / 2; unitCost(fees, outcome, outcome.Price(middle)) < budget {
			low = middle
		} else {
			high = middle
		}
	}
	return outcome.Price(low)
}
