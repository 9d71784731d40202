package fairtable

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/market"
)

// A table is refused with a remedy, or gives prices that a clean table of them gives again.
func FuzzLoad(f *testing.F) {
	f.Add("market,price,ttl\nKXA,42.5,1h\nsome-slug,$0.07,\n")
	f.Add("\ufeffMy prices\r\n\r\nTicker;Fair price\r\nKXA;42,5 %\r\n")
	f.Add("KXA\t\"0.5c\"\n")
	f.Add("\ufeff\xe3,0")
	f.Fuzz(func(t *testing.T, table string) {
		prices, err := Load("-", strings.NewReader(table), 1)
		if err != nil {
			if fault.From(err).Hint == "" {
				t.Fatalf("no remedy is given for %v", err)
			}
			return
		}
		rows := [][]string{{"market", "price"}}
		for _, p := range prices {
			if p.Market == "" || p.Price < 0 || p.Price > market.Payout {
				t.Fatalf("read %+v", p)
			}
			rows = append(rows, []string{strings.Join(strings.Fields(p.Market), " "), p.Price.String() + "c"})
		}
		var clean strings.Builder
		if err := csv.NewWriter(&clean).WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		again, err := Load("-", strings.NewReader(clean.String()), 1)
		if err != nil || len(again) != len(prices) {
			t.Fatalf("%+v became %+v (%v)", prices, again, err)
		}
		for i, p := range again {
			if p.Market != rows[i+1][0] || p.Price != prices[i].Price {
				t.Fatalf("%+v became %+v", prices[i], p)
			}
		}
	})
}
