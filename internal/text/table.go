package text

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/charmbracelet/x/ansi"

	"github.com/sf-engine/sf/market"
)

// Unknown stands for a value that is not known.
const Unknown = "-"

// Or spells a value that may be unknown.
func Or[T fmt.Stringer](value *T) string {
	if value == nil {
		return Unknown
	}
	return (*value).String()
}

// Money spells an amount that may be unknown.
func Money(amount *market.Cash) string {
	if amount == nil {
		return Unknown
	}
	return amount.Money()
}

// Time spells an instant that may not be set.
func Time(t market.Time) string {
	if t == 0 || t == market.Never {
		return Unknown
	}
	return t.String()
}

// Cut shortens s to width columns.
func Cut(s string, width int) string { return ansi.Truncate(Clean(s), width, "…") }

// Table writes aligned columns. Every cell is cleaned.
type Table struct {
	out *tabwriter.Writer
	// The tabwriter writes each cell and each gap by itself.
	buffer *bufio.Writer
}

// NewTable starts a table, with a heading if any columns are named.
func NewTable(w io.Writer, columns ...string) *Table {
	t := &Table{buffer: bufio.NewWriter(w)}
	t.out = tabwriter.NewWriter(t.buffer, 0, 0, 2, ' ', 0)
	if len(columns) > 0 {
		t.Row(columns...)
	}
	return t
}

// Row adds a row.
func (t *Table) Row(cells ...string) {
	for i, cell := range cells {
		cells[i] = Clean(cell)
	}
	fmt.Fprintln(t.out, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
}

// Flush writes the table out.
func (t *Table) Flush() {
	t.out.Flush()
	t.buffer.Flush()
}
