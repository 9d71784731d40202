package market

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

// Bounds on a decimal's spelling. They keep "1e999999999" from being expanded.
const (
	maxNumberLength   = 40
	maxNumberExponent = 40
	maxFixed          = 1e18
)

// parseFixed reads a decimal exactly: it is refused, never rounded, if it has
// more than the given decimals.
func parseFixed[N ~int64](text string, decimals int32) (N, error) {
	if len(text) > maxNumberLength {
		return 0, fmt.Errorf("%.20q... is too long to be a number", text)
	}
	// Most numbers are small and whole, and a long list has millions of them.
	if n, err := strconv.ParseInt(text, 10, 32); err == nil {
		for range decimals {
			n *= 10
		}
		return N(n), nil
	}
	d, err := decimal.NewFromString(text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a number; write it like 12.5", text)
	}
	if d.Exponent() > maxNumberExponent || d.Exponent() < -maxNumberExponent {
		return 0, fmt.Errorf("%s is out of range", text)
	}
	d = d.Shift(decimals)
	if !d.IsInteger() {
		return 0, fmt.Errorf("%s has more than %d decimals", text, decimals)
	}
	if d.Abs().GreaterThan(decimal.NewFromInt(maxFixed)) {
		return 0, fmt.Errorf("%s is out of range", text)
	}
	return N(d.IntPart()), nil
}

// ParsePrice reads a price as people type it: "42", "42.5c" or "$0.42", from
// 0 to 100 cents. A bare number between 0 and 1 is refused as ambiguous.
func ParsePrice(text string) (Price, error) {
	text = strings.TrimSpace(text)
	p, bare, err := parseCents(text)
	switch {
	case err != nil:
		return 0, err
	case p < 0 || p > Payout:
		return 0, fmt.Errorf("price %s is outside 0 to 100 cents", text)
	case bare && p > 0 && p < Cent:
		return 0, fmt.Errorf("price %[1]s is ambiguous; write %[1]sc for cents or $%[1]s for dollars", text)
	}
	return p, nil
}

// ParseOffset reads a signed distance between prices, such as a spread, in
// cents: "2", "0.5", "-1c" or "$0.02".
func ParseOffset(text string) (Price, error) {
	p, _, err := parseCents(strings.TrimSpace(text))
	if err == nil && Abs(p) > Payout {
		return 0, fmt.Errorf("%s is more than 100 cents", text)
	}
	return p, err
}

func parseCents(text string) (p Price, bare bool, err error) {
	if dollars, ok := cutDollarSign(text); ok {
		p, err = ParseDollars(dollars)
		return p, false, err
	}
	number := text
	for _, unit := range []string{"c", "C", "¢"} {
		if cut, ok := strings.CutSuffix(text, unit); ok && strings.ContainsAny(cut, "0123456789") {
			number = cut
		}
	}
	p, err = parseFixed[Price](number, priceDecimals)
	return p, number == text, err
}

// cutDollarSign takes the "$" out of "$1" or "-$1".
func cutDollarSign(text string) (number string, found bool) {
	if magnitude, ok := strings.CutPrefix(text, "-$"); ok {
		return "-" + magnitude, true
	}
	return strings.CutPrefix(text, "$")
}

// ParseDollars reads a price as the venues spell it: "0.4200".
func ParseDollars(text string) (Price, error) { return parseFixed[Price](text, priceDollarDecimals) }

// ParseSize reads a signed number of contracts, of at most MaxSize.
func ParseSize(text string) (Size, error) {
	s, err := parseFixed[Size](strings.TrimSpace(text), millionthDecimals)
	if err == nil && Abs(s) > MaxSize {
		return 0, fmt.Errorf("%s is more than the limit of %s contracts", text, MaxSize)
	}
	return s, err
}

// ParseCash reads dollars, with or without the sign: "12.50" or "$12.50".
func ParseCash(text string) (Cash, error) {
	number, _ := cutDollarSign(strings.TrimSpace(text))
	return parseFixed[Cash](number, millionthDecimals)
}

// ParseRate reads a fraction from 0 to 1, such as "0.07".
func ParseRate(text string) (Rate, error) {
	r, err := parseFixed[Rate](strings.TrimSpace(text), millionthDecimals)
	if err == nil && (r < 0 || r > Whole) {
		return 0, fmt.Errorf("rate %s is outside 0 to 1; write 7%% as 0.07", text)
	}
	return r, err
}
