package feeds

import (
	"math"

	"github.com/sf-engine/sf/market"
)

// Decimal is a number from the wire in millionths, not yet known to make sense.
type Decimal int64

// These stand for no number, and are valid as neither a price nor a size.
const (
	Missing    Decimal = math.MinInt64 + iota // absent, null or ""
	Unreadable                                // not a plain decimal, or one that does not fit
)

const (
	million      = 1_000_000
	perPrice     = million / Decimal(market.Payout)
	wholeDigits  = 12
	maxPlaces    = 6
	maxIntDigits = 18
)

// unitOfPlace is what 1 is worth at each place after the point.
var unitOfPlace = [maxPlaces + 1]Decimal{1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1}

// ParseDecimal reads text such as "-12.50" exactly, and allocates nothing.
func ParseDecimal(text []byte) Decimal {
	if len(text) == 0 {
		return Missing
	}
	sign := Decimal(1)
	if text[0] == '-' {
		text, sign = text[1:], -1
	}
	units, whole := digits(text)
	fraction := text[whole:]
	if len(fraction) > 0 && fraction[0] == '.' {
		fraction = fraction[1:]
	}
	for len(fraction) > maxPlaces && fraction[len(fraction)-1] == '0' {
		fraction = fraction[:len(fraction)-1]
	}
	parts, places := digits(fraction)
	if whole+places == 0 || whole > wholeDigits || places > maxPlaces || places < len(fraction) {
		return Unreadable
	}
	return sign * (Decimal(max(units, 0))*million + Decimal(max(parts, 0))*unitOfPlace[places])
}

// Payout is d as dollars from 0 to 1 inclusive, if it is a whole price unit.
func (d Decimal) Payout() (market.Price, bool) {
	p := uint64(d) / uint64(perPrice)
	return market.Price(p), uint64(d) <= million && Decimal(p)*perPrice == d
}

// Price is d as dollars, if an order could rest there.
func (d Decimal) Price() (market.Price, bool) {
	p, ok := d.Payout()
	return p, ok && p.Tradable()
}

// Size is d as contracts, from none to market.MaxSize.
func (d Decimal) Size() (market.Size, bool) {
	return market.Size(d), uint64(d) <= uint64(market.MaxSize)
}

// Change is d as contracts added or removed, up to market.MaxSize.
func (d Decimal) Change() (market.Size, bool) {
	size := market.Size(d)
	return size, -market.MaxSize <= size && size <= market.MaxSize
}

// AppendLevel adds a level to one side of a snapshot, unless it is empty. It
// reports whether the level makes sense and the side has room for it.
func AppendLevel(side []market.Level, price, size Decimal) ([]market.Level, bool) {
	p := market.Price(price / perPrice)
	if Decimal(p)*perPrice != price || !p.Tradable() || uint64(size) > uint64(market.MaxSize) || len(side) >= MaxLevels {
		return side, false
	}
	if size > 0 {
		side = append(side, market.Level{Price: p, Size: market.Size(size)})
	}
	return side, true
}

// Complement reprices levels in the other outcome's terms.
func Complement(levels []market.Level) {
	for i := range levels {
		levels[i].Price = levels[i].Price.Complement()
	}
}
