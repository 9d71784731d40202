package market

import (
	"bytes"
	"strconv"
)

// appendFixed writes n, which has the given number of implied decimals,
// exactly and without trailing zeros.
func appendFixed(dst []byte, n int64, decimals int) []byte {
	magnitude := uint64(n)
	if n < 0 {
		dst, magnitude = append(dst, '-'), -magnitude
	}
	unit := uint64(1)
	for range decimals {
		unit *= 10
	}
	dst = strconv.AppendUint(dst, magnitude/unit, 10)
	if magnitude%unit == 0 {
		return dst
	}
	// Adding the unit keeps the fraction's leading zeros; its "1" becomes the point.
	point := len(dst)
	dst = strconv.AppendUint(dst, magnitude%unit+unit, 10)
	dst[point] = '.'
	return bytes.TrimRight(dst, "0")
}

func fixed[N ~int64](n N, decimals int) []byte { return appendFixed(nil, int64(n), decimals) }

// Implied decimals of each type as it prints.
const (
	priceDecimals       = 2
	priceDollarDecimals = 4
	centsDecimals       = 4
	millionthDecimals   = 6
)

func (p Price) String() string { return string(fixed(p, priceDecimals)) }
func (c Cents) String() string { return string(fixed(c, centsDecimals)) }
func (s Size) String() string  { return string(fixed(s, millionthDecimals)) }
func (c Cash) String() string  { return string(fixed(c, millionthDecimals)) }
func (r Rate) String() string  { return string(fixed(r, millionthDecimals)) }

// Dollars spells p as the venues do: "0.42".
func (p Price) Dollars() string { return string(fixed(p, priceDollarDecimals)) }

// Money spells c for people, with at least two decimals: "-$1.50", "$0.0164".
func (c Cash) Money() string {
	text := fixed(Abs(c), millionthDecimals)
	switch point := bytes.IndexByte(text, '.'); point {
	case -1:
		text = append(text, ".00"...)
	case len(text) - 2:
		text = append(text, '0')
	}
	if c < 0 {
		return "-$" + string(text)
	}
	return "$" + string(text)
}

// MarshalJSON writes an exact number of cents.
func (p Price) MarshalJSON() ([]byte, error) { return fixed(p, priceDecimals), nil }

// MarshalJSON writes an exact number of cents.
func (c Cents) MarshalJSON() ([]byte, error) { return fixed(c, centsDecimals), nil }

// MarshalJSON writes an exact number of contracts.
func (s Size) MarshalJSON() ([]byte, error) { return fixed(s, millionthDecimals), nil }

// MarshalJSON writes an exact number of dollars.
func (c Cash) MarshalJSON() ([]byte, error) { return fixed(c, millionthDecimals), nil }

// MarshalJSON writes an exact fraction.
func (r Rate) MarshalJSON() ([]byte, error) { return fixed(r, millionthDecimals), nil }

// UnmarshalJSON reads cents.
func (p *Price) UnmarshalJSON(text []byte) error { return unmarshalFixed(p, text, priceDecimals) }

// UnmarshalJSON reads cents.
func (c *Cents) UnmarshalJSON(text []byte) error { return unmarshalFixed(c, text, centsDecimals) }

// UnmarshalJSON reads contracts, as a number or a string.
func (s *Size) UnmarshalJSON(text []byte) error { return unmarshalFixed(s, text, millionthDecimals) }

// UnmarshalJSON reads dollars, as a number or a string.
func (c *Cash) UnmarshalJSON(text []byte) error { return unmarshalFixed(c, text, millionthDecimals) }

// UnmarshalJSON reads a fraction, as a number or a string.
func (r *Rate) UnmarshalJSON(text []byte) error { return unmarshalFixed(r, text, millionthDecimals) }

func unmarshalFixed[N ~int64](dst *N, text []byte, decimals int32) error {
	if string(text) == "null" {
		return nil
	}
	n, err := parseFixed[N](string(bytes.Trim(text, `"`)), decimals)
	if err == nil {
		*dst = n
	}
	return err
}
