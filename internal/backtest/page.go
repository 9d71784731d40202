package backtest

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/sf-engine/sf/internal/text"
)

//go:embed page.html
var pageSource string

// PageStart is how every page begins.
const PageStart = "<!doctype html>"

const (
	// pageWidth is that of a plot, in the units of its SVG.
	pageWidth = 1000
	// markerCell is the side of the square in which one side's fills share a marker.
	markerCell = 6
	// listedFills bounds the page's table of fills, and shadowPoints the line of
	// each other run of a sweep.
	listedFills  = 200
	shadowPoints = 200
)

type page struct {
	*Report
	Extent, Strategy   string
	Gains, Loses       bool
	Figures            []figure
	Sweep, Deals, List table
	Panels             []panel
	Remarks            []string
}

// panel is a chart in the units of its SVG, where y runs downward.
type panel struct {
	Title        string
	Height       int
	Times, Marks []axisMark
	Paths        []path
}

// OuterHeight includes the labels of the axes.
func (p panel) OuterHeight() int { return p.Height + 40 }

type axisMark struct {
	At    int
	Label string
	Zero  bool
}

type path struct{ Class, Legend, Data string }

// WritePage writes one HTML page that loads nothing. Its size does not grow with
// the capture's.
func (r *Report) WritePage(w io.Writer) error {
	layout, err := template.New("page").Funcs(template.FuncMap{"clean": text.Clean}).Parse(pageSource)
	if err != nil {
		return err
	}
	p := page{
		Report: r, Extent: r.extent(), Strategy: r.strategy(), Gains: toCent(r.gain()) > 0, Loses: toCent(r.gain()) < 0,
		Figures: r.figures(), Sweep: r.sweepTable(), Deals: r.intentTable(), List: r.fillTable(), Remarks: r.notes(),
	}
	if prices := r.priceChart(); !prices.values.empty() {
		p.Panels = append(p.Panels, r.pricePanel(prices))
	}
	if r.Quote != nil {
		offsets := r.newCanvas(r.offsetChart(), 110)
		offsets.quotes()
		p.Panels = append(p.Panels, offsets.panel)
	}
	held := r.newCanvas(r.inventoryChart(), 130)
	held.area("held")
	p.Panels = append(p.Panels, held.panel, r.profitPanel())
	return layout.Execute(w, p)
}

func (r *Report) pricePanel(c chart) panel {
	v := r.newCanvas(c, 320)
	if r.Quote != nil {
		v.quotes()
	}
	v.draw("mid", "mid", v.steps(c.points, mid))
	v.fills(r.trades)
	return v.panel
}

func (r *Report) profitPanel() panel {
	c := r.profitChart()
	for i := range r.Runs {
		c.values = c.values.over(r.Runs[i].series.points, profit)
	}
	v := r.newCanvas(c, 190)
	var others strings.Builder
	for i := range r.Runs {
		if r.Runs[i].Label != r.Label {
			others.WriteString(v.steps(thinned(r.Runs[i].series.points), profit))
		}
	}
	v.draw("other", "other settings", others.String())
	v.area("gain")
	return v.panel
}

func thinned(points []point) (kept []point) {
	for i := 0; i < len(points); i += 1 + len(points)/shadowPoints {
		kept = append(kept, points[i])
	}
	return append(kept, points[len(points)-1])
}

func (r *Report) fillTable() table {
	t := table{Columns: []string{"Time, UTC", "Market", "Trade", "Price", "Fee", "As"}, Best: -1}
	for _, f := range r.Fills[:min(len(r.Fills), listedFills)] {
		fee, role := f.Fee.Money(), "maker"
		if f.Taker {
			role = "taker"
		}
		if f.Taker && r.BeforeTakerFees {
			fee = "unknown"
		}
		t.Rows = append(t.Rows, []string{
			f.Time.Std().Format("2006-01-02 15:04:05.000"), f.Name, fmt.Sprintf("%s %s %s", f.Action, f.Size, f.Side), f.Price.String() + "c", fee, role,
		})
	}
	return t
}
