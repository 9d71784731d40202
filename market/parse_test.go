package market_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/sf-engine/sf/market"
)

// parses wants each text to print as given, or to be refused with those words.
func parses[N fmt.Stringer](t *testing.T, parse func(string) (N, error), accepted, refused map[string]string) {
	t.Helper()
	for text, want := range accepted {
		if got, err := parse(text); err != nil || got.String() != want {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
	for text, want := range refused {
		if got, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %s, %v; want an error with %q", text, got, err, want)
		}
	}
}

func TestParse(t *testing.T) {
	parses(t, market.ParsePrice, map[string]string{
		"42": "42", "  42.5\n": "42.5", "42c": "42", "42¢": "42", "$0.42": "42", "$.4201": "42.01",
		"0.42c": "0.42", "0": "0", "1": "1", "$1": "100",
	}, map[string]string{
		"0.42": "write 0.42c for cents or $0.42 for dollars", "101": "outside", "-1": "outside", "$42": "outside",
		"42.001": "more than 2 decimals", "$0.42001": "more than 4 decimals", "1e50": "out of range",
		"": "not a number", "c": "not a number", "$0.42c": "not a number", "4,2": "not a number", "NaN": "not a number",
		".+5c": "not a number", strings.Repeat("9", 41): "too long",
	})
	parses(t, market.ParseOffset, map[string]string{"0.5": "0.5", "-1c": "-1", "$0.02": "2", "-$0.02": "-2"},
		map[string]string{"-101": "more than 100", "-$-1": "not a number"})
	parses(t, market.ParseSize, map[string]string{"-1.219511": "-1.219511", "1e3": "1000"},
		map[string]string{"900000001": "limit", "0.0000001": "decimals", ".-5": "not a number"})
	parses(t, market.ParseCash, map[string]string{"$12.50": "12.5", "-$1.50": "-1.5"}, map[string]string{"1e13": "out of range"})
	parses(t, market.ParseRate, map[string]string{"0.07": "0.07"}, map[string]string{"7": "write 7% as 0.07"})
}

func TestMoney(t *testing.T) {
	for cash, want := range map[market.Cash]string{0: "$0.00", -1_500_000: "-$1.50", 16_400: "$0.0164", 100_000_000: "$100.00"} {
		if got := cash.Money(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	type record struct {
		Fill    market.Fill
		Order   market.Order
		Edge    market.Cents
		Rate    market.Rate
		Timeout market.Duration
	}
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Int64Range(-1e18, 1e18).Draw(t, "n")
		p := market.Price(market.Abs(n)) % (market.Payout + 1)
		want := record{
			Fill: market.Fill{
				Time: market.Time(market.Abs(n)) / 1e9 * 1e9, Direction: market.Selling(market.Yes),
				Price: p, Size: market.Size(n), Value: market.Cash(n), Status: market.Failed,
			},
			Order: market.Order{ID: market.ID(n), Request: market.Request{TimeInForce: market.FOK}},
			Edge:  market.Cents(n), Rate: market.Rate(n), Timeout: market.Duration(n),
		}
		var got record
		if text, err := json.Marshal(want); err != nil || json.Unmarshal(text, &got) != nil || got != want {
			t.Fatalf("%s (%v) read back as %+v", text, err, got)
		}
		for _, text := range []string{p.String() + "c", "$" + p.Dollars()} {
			if got, err := market.ParsePrice(text); got != p || err != nil {
				t.Fatalf("%s read back as %s, %v", text, got, err)
			}
		}
		if got, err := market.ParseCash(want.Fill.Value.Money()); got != want.Fill.Value || err != nil {
			t.Fatalf("%s read back as %s, %v", want.Fill.Value.Money(), got, err)
		}
	})
}

func FuzzParseSize(f *testing.F) {
	for _, seed := range []string{"0", "-0.000001", "216.216215", "900000000", "1e-7", "1.", ".5", "+3", "0x10", "1_0"} {
		f.Add(seed)
	}
	ordinary := regexp.MustCompile(`^-?\d{1,8}(\.\d{1,6})?$`)
	f.Fuzz(func(t *testing.T, text string) {
		size, err := market.ParseSize(text)
		if err != nil {
			if ordinary.MatchString(text) {
				t.Fatalf("%q was refused: %v", text, err)
			}
			return
		}
		want := decimal.RequireFromString(strings.TrimSpace(text))
		if !decimal.New(int64(size), -6).Equal(want) || size.String() != want.String() {
			t.Fatalf("%q read as %s, want %s", text, size, want)
		}
	})
}
