package exchange

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
)

// Num is a price in dollars, a size in contracts or an amount of cash, in millionths.
type Num int64

// Whole and fractional units.
const (
	One  Num = 1_000_000
	Cent Num = One / 100
	Pip  Num = One / 10_000 // the finest tick of either venue
)

// Ten whole digits leave room to add up a book without overflow.
var decimalText = regexp.MustCompile(`^(-?\d{1,10})(?:\.(\d{1,6})0*)?$`)

// Parse reads a plain decimal of at most six places.
func Parse(text string) (Num, error) {
	parts := decimalText.FindStringSubmatch(text)
	if parts == nil {
		return 0, fmt.Errorf("%.40q is not a plain decimal of at most 10 digits and 6 places", text)
	}
	n, err := strconv.ParseInt(parts[1]+(parts[2] + "000000")[:6], 10, 64)
	return Num(n), err
}

// Fixed writes n with exactly places decimals, from 1 to 6, cutting off the rest.
func (n Num) Fixed(places int) string {
	if n < 0 {
		return "-" + (-n).Fixed(places)
	}
	return strconv.FormatInt(int64(n/One), 10) + "." + strconv.FormatInt(int64(One+n%One), 10)[1:1+places]
}

// String writes n without trailing zeros.
func (n Num) String() string {
	return strings.TrimSuffix(strings.TrimRight(n.Fixed(6), "0"), ".")
}

// Number writes n as a JSON number.
func (n Num) Number() json.Number { return json.Number(n.String()) }

// Places counts the decimals that n needs.
func (n Num) Places() int {
	_, fraction, _ := strings.Cut(n.String(), ".")
	return len(fraction)
}

// Abs drops the sign.
func (n Num) Abs() Num { return max(n, -n) }

// Floor rounds n down to a multiple of unit, also below zero.
func (n Num) Floor(unit Num) Num { return n - (n%unit+unit)%unit }

// Scale is n × times ÷ over, rounded down and capped at the largest Num. None may be negative.
func (n Num) Scale(times, over Num) Num {
	hi, lo := bits.Mul64(uint64(n), uint64(times))
	if hi >= uint64(over) {
		return math.MaxInt64
	}
	quotient, _ := bits.Div64(hi, lo, uint64(over))
	return Num(min(quotient, math.MaxInt64))
}

// Times is n × m, rounded down.
func (n Num) Times(m Num) Num { return n.Scale(m, One) }

// Over is n ÷ m, rounded down.
func (n Num) Over(m Num) Num { return n.Scale(One, m) }

// Cost is size × price, rounded up.
func Cost(size, price Num) Num { return size - size.Times(One-price) }

// Fee is rate × size × price × (1 − price), rounded down and rounded up.
func Fee(rate, size, price Num) (down, up Num) {
	product := big.NewInt(int64(price * (One - price)))
	product.Mul(product, big.NewInt(int64(rate))).Mul(product, big.NewInt(int64(size)))
	quotient, rest := product.QuoRem(product, big.NewInt(int64(One*One*One)), new(big.Int))
	down = Num(quotient.Int64())
	return down, down + Num(rest.Sign())
}
