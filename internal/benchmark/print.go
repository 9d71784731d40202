package benchmark

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
)

const megabyte = 1 << 20

// Print writes the report as Markdown, aligned to be read as it is.
func (r *Report) Print(out io.Writer) {
	var frames, orders [][]string
	var notes []string
	for _, c := range r.Results {
		switch ratio := fmt.Sprintf("%.1fx", c.Ratio); {
		case c.Bytes > 0:
			notes = append(notes, fmt.Sprintf("%s: a tick takes %.0f ns with 100,000 intents armed and %.0f ns with 10. They take %d MB.",
				c.Name, c.Ns, c.BaselineNs, c.Bytes/megabyte))
		case c.FloorNs > 0:
			orders = append(orders, append(c.cells(ratio, time.Microsecond, "%.1f"), fmt.Sprintf("%.1f", c.FloorNs/1000), fmt.Sprintf("%.2fx", c.Ns/c.FloorNs)))
		default:
			stdlib, allocs := "", ""
			if c.Allocs != nil {
				stdlib, allocs = fmt.Sprintf("%.0f", c.StdlibNs), fmt.Sprintf("%.2g", *c.Allocs)
			}
			frames = append(frames, append(c.cells(ratio, time.Nanosecond, "%.0f"), stdlib, allocs))
		}
	}
	fmt.Fprintln(out, r.Hardware)
	const shared = "sf p50,p99,p99.9,baseline p50,p99,p99.9,ratio"
	printTable(out, "Frame to edge (ns),"+shared+",encoding/json,allocs", frames)
	printTable(out, "Tick to order (µs),"+shared+",floor,sf/floor", orders)
	for _, note := range notes {
		fmt.Fprintf(out, "\n%s\n", note)
	}
	if r.Load != nil {
		printTable(out, "The daemon,Measured", r.Load.rows())
	}
}

func (r *Result) cells(ratio string, unit time.Duration, format string) []string {
	cells := []string{r.Name}
	for _, ns := range []float64{r.Ns, r.Tail.P99, r.Tail.P999, r.BaselineNs, r.BaselineTail.P99, r.BaselineTail.P999} {
		cells = append(cells, fmt.Sprintf(format, ns/float64(unit)))
	}
	return append(cells, ratio)
}

func (l *Load) rows() [][]string {
	var resident []string
	for _, bytes := range l.ResidentBytes {
		resident = append(resident, fmt.Sprint(bytes/megabyte))
	}
	t := l.TickToEdge
	return [][]string{
		{fmt.Sprintf("Frames a second, in %d markets", l.Markets), fmt.Sprintf("%.0f", l.FramesPerSecond)},
		{"Share of a core", fmt.Sprintf("%.0f%%", 100*l.Cores)},
		{"Memory after each quarter", strings.Join(resident, ", ") + " MB"},
		{"Socket read to edge: p50, p99, most", fmt.Sprintf("%v, %v, %v", t.P50.Round(time.Microsecond), t.P99.Round(time.Microsecond), t.Max.Round(time.Microsecond))},
		{"Share of a core when idle", fmt.Sprintf("%.2f%%", 100*l.IdleCores)},
	}
}

func printTable(out io.Writer, headings string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	head := strings.Split(headings, ",")
	rule := strings.Split("---"+strings.Repeat(",--:", len(head)-1), ",")
	fmt.Fprintln(out)
	table := tabwriter.NewWriter(out, 0, 0, 1, ' ', 0)
	for _, row := range append([][]string{head, rule}, rows...) {
		fmt.Fprintf(table, "| %s\t|\n", strings.Join(row, "\t| "))
	}
	table.Flush()
}
