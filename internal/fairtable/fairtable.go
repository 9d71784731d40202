// Package fairtable reads a table of fair prices as a spreadsheet saves it.
package fairtable

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/market"
)

// MaxBytes bounds a table, at some 50,000 rows.
const MaxBytes = 4 << 20

const layoutHint = "Give it a header row with the columns market, price (in cents) and optionally ttl."

// What a header may call each column.
var (
	marketNames = []string{"market", "marketid", "ticker", "slug"}
	priceNames  = []string{"price", "fair", "fairprice", "cents", "thesisprice"}
	ttlNames    = []string{"ttl"}
)

var (
	// A spreadsheet on a Mac may end its lines with a carriage return alone.
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// No price has thousands, so a comma is a decimal one. A percentage is a price in cents.
	priceMarks = strings.NewReplacer(",", ".", " %", "c", "\u00a0%", "c", "%", "c", " c", "c", "$ ", "$")
)

// Load reads the table in a file, or on stdin if path is "-". Rows that give no
// ttl get the one given here.
func Load(path string, stdin io.Reader, ttl market.Duration) ([]ops.FairPrice, error) {
	source := stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, fault.New(fault.Failed, "%w", err).WithHint("Check the path.")
		}
		defer file.Close()
		source = file
	}
	decoder := transform.Chain(unicode.BOMOverride(transform.Nop), unicode.UTF8.NewDecoder())
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(source, decoder), MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > MaxBytes {
		return nil, fault.New(fault.Usage, "%s is larger than %d MB", path, MaxBytes>>20).WithHint("Split it into several files.")
	}
	prices, err := parse(lineEnds.Replace(string(text)), ttl)
	if err != nil {
		return nil, fault.New(fault.Usage, "%s: %w", path, err).WithHint("Nothing was set. %s", layoutHint)
	}
	return prices, nil
}

type row struct {
	line  int
	cells []string
}

// layout is the index of each column; ttl is -1 if there is none.
type layout struct{ market, price, ttl, width int }

// parse takes the separator to be the one under which a header is found. Rows above
// the header are titles. A table with no header is market, price, ttl.
func parse(text string, ttl market.Duration) ([]ops.FairPrice, error) {
	var headless []row
	for _, separator := range ",;\t" {
		rows, err := split(text, separator)
		if err != nil {
			return nil, err
		}
		for i, r := range rows {
			if columns := header(r.cells); columns.market >= 0 && columns.price >= 0 {
				return columns.read(rows[i+1:], ttl)
			}
		}
		if len(rows) > 0 && len(rows[0].cells) > 1 {
			headless = rows
		}
	}
	return layout{market: 0, price: 1, ttl: 2, width: 3}.read(headless, ttl)
}

// split returns the rows that are not blank.
func split(text string, separator rune) (rows []row, err error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, true
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		if line, _ := reader.FieldPos(0); cmp.Or(cells...) != "" {
			rows = append(rows, row{line: line, cells: cells})
		}
	}
}

func header(cells []string) layout {
	find := func(names []string) int {
		return slices.IndexFunc(cells, func(cell string) bool {
			return slices.Contains(names, strings.ToLower(strings.NewReplacer(" ", "", "_", "").Replace(cell)))
		})
	}
	return layout{market: find(marketNames), price: find(priceNames), ttl: find(ttlNames), width: len(cells)}
}

func (l layout) read(rows []row, ttl market.Duration) (prices []ops.FairPrice, err error) {
	if len(rows) == 0 {
		return nil, errors.New("it has no rows with a market and a price")
	}
	for _, r := range rows {
		price := ops.FairPrice{Origin: fmt.Sprintf("line %d", r.line), TTL: ttl}
		if err := l.readRow(r.cells, &price); err != nil {
			return nil, fmt.Errorf("%s: %w", price.Origin, err)
		}
		prices = append(prices, price)
	}
	return prices, nil
}

func (l layout) readRow(cells []string, price *ops.FairPrice) (err error) {
	cell := func(i int) string {
		if i < 0 || i >= len(cells) {
			return ""
		}
		return cells[i]
	}
	if len(cells) > l.width && cmp.Or(cells[l.width:]...) != "" {
		return errors.New("it has more cells than the table has columns; a decimal comma needs quotes around it")
	}
	if price.Market = cell(l.market); price.Market == "" || cell(l.price) == "" {
		return errors.New("it needs a market and a price")
	}
	if price.Price, err = market.ParsePrice(priceMarks.Replace(cell(l.price))); err != nil {
		return err
	}
	if text := cell(l.ttl); text != "" {
		return price.TTL.UnmarshalText([]byte(text))
	}
	return nil
}
