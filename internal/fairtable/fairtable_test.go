package fairtable

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/market"
)

const day = market.Duration(24 * time.Hour)

func TestTablesAsSpreadsheetsSaveThem(t *testing.T) {
	const clean = "market,price,ttl\nKXA,42.5,\nb-slug,7,1h\n"
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for name, table := range map[string]string{
		"clean":             clean,
		"BOM and CRLF":      "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16 little end": utf16(unicode.LittleEndian),
		"UTF-16 big end":    utf16(unicode.BigEndian),
		"CR":                strings.ReplaceAll(clean, "\n", "\r"),
		"tabs":              strings.ReplaceAll(clean, ",", "\t"),
		"decimal commas":    "market;price;ttl\nKXA;42,5;\nb-slug;7;1h\n",
		"quoted comma":      "market,price,ttl\nKXA,\"42,5\",\nb-slug,7,1h\n",
		"no header":         "KXA,42.5\nb-slug,7,1h",
		"title and blanks":  "My prices,,\n\n" + clean + ",,\n",
		"other columns":     "Note,TTL,Fair Price,Ticker\nmine,,42.5,KXA\n,1h,7, b-slug \n",
		"units":             "market,price,ttl\nKXA,42.5 %,\nb-slug,$0.07,1h\n",
	} {
		prices, err := Load("-", strings.NewReader(table), day)
		var got []string
		for _, p := range prices {
			got = append(got, fmt.Sprint(p.Market, " ", p.Price, " ", time.Duration(p.TTL)))
		}
		if want := "KXA 42.5 24h0m0s, b-slug 7 1h0m0s"; err != nil || strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q, %v; want %s", name, got, err, want)
		}
	}
}

func TestABadTableSetsNothing(t *testing.T) {
	const start = "market,price\nKXA,42\n"
	for table, want := range map[string]string{
		"":                                     "no rows",
		"market,price\n":                       "no rows",
		start + "KXB,0.42\n":                   "line 3: price 0.42 is ambiguous",
		start + "\nKXB,101\n":                  "line 4: price 101 is outside",
		start + "KXB,42,5\n":                   "line 3: it has more cells",
		start + "KXB,4 2\n":                    "line 3: ",
		start + "KXB,\n":                       "line 3: it needs a market and a price",
		"KXA,42,5\n":                           "line 1: ",
		start + strings.Repeat("\n", MaxBytes): "larger than 4 MB",
	} {
		prices, err := Load("-", strings.NewReader(table), day)
		if prices != nil || err == nil || fault.From(err).Code != fault.Usage || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, %v; want a usage error with %q", table, prices, err, want)
		}
	}
}

func TestLoadReadsAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "fair.csv")
	if _, err := Load(path, nil, day); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("a missing file gives %v", err)
	}
	if err := os.WriteFile(path, []byte("market,price\n\nKXA,42\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if prices, err := Load(path, nil, day); err != nil || len(prices) != 1 || prices[0].Origin != "line 3" {
		t.Errorf("got %+v, %v; want one price, from line 3", prices, err)
	}
}
