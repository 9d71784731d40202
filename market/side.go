package market

import (
	"fmt"
	"strings"
)

// Side is a side of the one book that a market has.
type Side uint8

// The sides index arrays of two.
const (
	Bid Side = iota // buys YES, or sells NO
	Ask             // sells YES, or buys NO
)

// Sides lists both, for ranging over.
var Sides = [2]Side{Bid, Ask}

// Opposite is the side that s trades against.
func (s Side) Opposite() Side { return s ^ 1 }

// Sign is +1 for bids and -1 for asks: the direction in which a price becomes
// more aggressive, and in which a fill moves the position.
func (s Side) Sign() int64 { return 1 - 2*int64(s) }

// Better reports whether a is strictly more aggressive than b on this side.
// It has no branch, because a tick's side cannot be predicted.
func (s Side) Better(a, b Price) bool { return int64(a-b)*s.Sign() > 0 }

// Ahead is p made more aggressive by distance; a negative distance backs off.
func (s Side) Ahead(p, distance Price) Price { return p + Price(s.Sign())*distance }

// Buys is the outcome that an order on this side acquires.
func (s Side) Buys() Outcome { return Outcome(s) }

// Outcome is one of a market's two contracts.
type Outcome uint8

// The outcomes index arrays of two.
const (
	Yes Outcome = iota
	No
)

// Opposite is the other outcome.
func (o Outcome) Opposite() Outcome { return o ^ 1 }

// BuySide is the side of the book on which o is bought.
func (o Outcome) BuySide() Side { return Side(o) }

// Price converts between YES terms and o's own terms, in either direction.
func (o Outcome) Price(p Price) Price {
	if o == No {
		return p.Complement()
	}
	return p
}

// Cents is Price at the finer resolution.
func (o Outcome) Cents(c Cents) Cents {
	if o == No {
		return Payout.Cents() - c
	}
	return c
}

var (
	sideNames    = []string{"bid", "ask"}
	outcomeNames = []string{"yes", "no"}
)

func (s Side) String() string    { return sideNames[s] }
func (o Outcome) String() string { return outcomeNames[o] }

// MarshalText writes "bid" or "ask".
func (s Side) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// MarshalText writes "yes" or "no".
func (o Outcome) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText reads "bid" or "ask".
func (s *Side) UnmarshalText(text []byte) error { return ParseName(s, sideNames, text) }

// UnmarshalText reads "yes" or "no".
func (o *Outcome) UnmarshalText(text []byte) error { return ParseName(o, outcomeNames, text) }

// ParseName sets an enumeration to the index of text among its names, in any
// letter case.
func ParseName[E ~uint8](dst *E, names []string, text []byte) error {
	for i, name := range names {
		if strings.EqualFold(name, string(text)) {
			*dst = E(i)
			return nil
		}
	}
	return fmt.Errorf("%.40q is not one of %s", text, strings.Join(names, ", "))
}
