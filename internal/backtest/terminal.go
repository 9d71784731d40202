package backtest

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/market"
)

// A chart fits a terminal of 80 columns.
const (
	lineWidth  = 80
	labelWidth = 10
	plotWidth  = lineWidth - labelWidth - 2
)

// Print writes the summary and its charts.
func (r *Report) Print(w io.Writer) {
	heading := fmt.Sprintf("Backtest of %s on %s", r.Name, r.Venue)
	for _, line := range []string{heading, r.extent(), r.strategy()} {
		if line != "" {
			fmt.Fprintln(w, ansi.Wordwrap(text.Clean(line), lineWidth, ""))
		}
	}
	printTable(w, r.sweepTable())
	printTable(w, r.intentTable())
	if fmt.Fprintln(w); len(r.Runs) > 0 {
		fmt.Fprintf(w, "Highest P&L: %s\n", text.Clean(r.Label))
	}
	figures := text.NewTable(w)
	for _, f := range r.figures() {
		figures.Row(f.Name, f.Value, f.Detail)
	}
	figures.Flush()

	r.plot(w, r.priceChart(), 8)
	if len(r.Fills) > 0 {
		r.plotFills(w)
		r.plot(w, r.inventoryChart(), 5)
		r.plot(w, r.profitChart(), 5)
	}
	from, to := r.clock(r.times().low), r.clock(r.times().high)+" UTC"
	fmt.Fprintf(w, "%*s  %s%*s\n", labelWidth, "", from, plotWidth-len(from), to)
	printList(w, "Notes", r.notes())
	printList(w, "Assumptions", r.Assumptions)
}

func printTable(w io.Writer, t table) {
	if len(t.Rows) == 0 {
		return
	}
	fmt.Fprintln(w)
	out := text.NewTable(w, strings.Split(strings.ToUpper(strings.Join(t.Columns, "\t")), "\t")...)
	for _, row := range t.Rows {
		out.Row(row...)
	}
	out.Flush()
}

func printList(w io.Writer, title string, items []string) {
	if len(items) > 0 {
		fmt.Fprintf(w, "\n%s\n", title)
	}
	for _, item := range items {
		fmt.Fprintln(w, "-", text.Clean(item))
	}
}

// A Braille cell is two dots wide and four high. These are their bits, from the top.
var dots = [4][2]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

const blankBraille = '\u2800'

func (r *Report) plot(w io.Writer, c chart, rows int) {
	if c.values.empty() {
		return
	}
	values, _ := c.values.rounded(c.least, 10)
	cells := make([][plotWidth]rune, rows)
	for x, reach := range c.columns(r.times(), 2*plotWidth) {
		for y := values.place(reach.low, 4*rows-1); !reach.empty() && y <= values.place(reach.high, 4*rows-1); y++ {
			cells[rows-1-y/4][x/2] |= blankBraille | dots[3-y%4][x%2]
		}
	}
	fmt.Fprintf(w, "\n%*s  %s\n", labelWidth, "", c.title)
	labels := map[int]string{0: c.spell(values.high), rows - 1: c.spell(values.low)}
	for y := range cells {
		printPlotted(w, labels[y], cells[y][:])
	}
}

// columns is the range that the chart's line covers in each of n columns.
func (c chart) columns(times span, n int) []span {
	columns := slices.Repeat([]span{emptySpan}, n)
	for i, p := range c.points {
		until := c.points[min(i+1, len(c.points)-1)].time
		for x := times.place(int64(p.time), n-1); x <= times.place(int64(until), n-1); x++ {
			columns[x] = columns[x].with(p.values[c.line])
		}
	}
	return columns
}

// plotFills shows, under the prices, how much was bought and sold when.
func (r *Report) plotFills(w io.Writer) {
	var volumes [2][plotWidth]market.Size
	for _, t := range r.trades {
		volumes[t.Side][r.times().place(int64(t.Time), 2*plotWidth-1)/2] += t.Size
	}
	bars := []rune("\x00▁▂▃▄▅▆▇")
	most := max(slices.Max(volumes[market.Bid][:]), slices.Max(volumes[market.Ask][:]), 1)
	for side, label := range []string{market.Bid: "bought", market.Ask: "sold"} {
		var cells [plotWidth]rune
		for x, volume := range volumes[side] {
			cells[x] = bars[market.MulDiv(int64(volume), int64(len(bars)-1), int64(most), market.Up)]
		}
		printPlotted(w, label, cells[:])
	}
}

func printPlotted(w io.Writer, label string, cells []rune) {
	fmt.Fprintf(w, "%*s │%s\n", labelWidth, label, strings.ReplaceAll(strings.TrimRight(string(cells), "\x00"), "\x00", " "))
}
