// Package market is the vocabulary of the engine: exact prices, sizes and
// cash, a market's terms, and the ticks, orders and fills that pass between
// feeds, core and gateways. Every price is a YES price.
package market

import "math/bits"

// Price is a YES price in units of $0.0001. It prints as cents.
type Price int64

// Size is a number of contracts in millionths. It prints as contracts.
type Size int64

// Cash is money in millionths of a dollar. It prints as dollars.
type Cash int64

// Cents is an amount per contract that may fall between prices, such as a mid
// or an edge, in millionths of a dollar. It prints as cents.
type Cents int64

// Rate is a fraction in millionths.
type Rate int64

// Units of the number types.
const (
	Cent     Price = 100
	Payout   Price = 100 * Cent // what a winning contract pays
	Contract Size  = 1_000_000
	Dollar   Cash  = 1_000_000
	Whole    Rate  = 1_000_000

	centsPerPrice = 100
)

// MaxSize bounds one level, order or fill. At this size every level of a book
// can still be added up without overflow.
const MaxSize = 900_000_000 * Contract

// Rounding is the direction in which an inexact result moves.
type Rounding bool

// Down is toward negative infinity and Up toward positive infinity.
const (
	Down Rounding = false
	Up   Rounding = true
)

// Tradable reports whether p lies strictly between nothing and the payout.
func (p Price) Tradable() bool { return p > 0 && p < Payout }

// Complement turns a YES price into the NO price, and back.
func (p Price) Complement() Price { return Payout - p }

// Cents is p at the finer resolution.
func (p Price) Cents() Cents { return Cents(p) * centsPerPrice }

// Times is the value of size contracts at p.
func (p Price) Times(size Size, r Rounding) Cash {
	return Cash(MulDiv(int64(size), int64(p), int64(Payout), r))
}

// Price rounds c to a whole price unit.
func (c Cents) Price(r Rounding) Price { return Price(MulDiv(int64(c), 1, centsPerPrice, r)) }

// Times is the value of size contracts at c.
func (c Cents) Times(size Size, r Rounding) Cash {
	return Cash(MulDiv(int64(c), int64(size), int64(Contract), r))
}

// Per spreads c over a positive number of contracts.
func (c Cash) Per(size Size, r Rounding) Cents {
	return Cents(MulDiv(int64(c), int64(Contract), int64(size), r))
}

// Share is the part of c that belongs to part of whole contracts.
func (c Cash) Share(part, whole Size, r Rounding) Cash {
	return Cash(MulDiv(int64(c), int64(part), int64(whole), r))
}

// MulDiv is a×b/divisor through 128 bits, for b ≥ 0 and divisor > 0. A result
// that does not fit saturates, so that it fails any limit it is compared with.
func MulDiv(a, b, divisor int64, r Rounding) int64 {
	if a < 0 {
		return -mulDivMagnitude(-uint64(a), uint64(b), uint64(divisor), !r)
	}
	return mulDivMagnitude(uint64(a), uint64(b), uint64(divisor), r)
}

func mulDivMagnitude(a, b, divisor uint64, r Rounding) int64 {
	const largest = 1<<63 - 1
	hi, lo := bits.Mul64(a, b)
	if hi >= divisor {
		return largest
	}
	quotient, remainder := bits.Div64(hi, lo, divisor)
	if quotient >= largest {
		return largest
	}
	if r == Up && remainder != 0 {
		quotient++
	}
	return int64(quotient)
}

// Abs is the magnitude of a number of any of the exact types.
func Abs[N ~int64](n N) N { return max(n, -n) }
