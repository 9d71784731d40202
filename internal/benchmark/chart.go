package benchmark

import (
	"errors"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// A panel shows percentiles from 0 to 99.9 across, stretched toward the tail, and
// times from 1 µs to 10 ms upward, on a logarithmic scale.
const (
	panelWidth, panelHeight = 420, 270
	plotWidth, plotHeight   = 320.0, 190.0
	nines, decades          = 3, 4
	chartTop                = 56
)

var series = []struct{ name, colour string }{{"sf", "#0b6bcb"}, {"baseline", "#c2410c"}, {"floor", "#6b7280"}}

// Chart draws the distributions of tick to order as SVG.
func (r *Report) Chart() ([]byte, error) {
	cases := slices.DeleteFunc(slices.Clone(r.Results), func(c Result) bool { return c.curves == nil })
	if len(cases) == 0 {
		return nil, errors.New("the chart shows the order cases, and this run had none")
	}
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12" fill="#374151">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="20" y="26" font-size="16" font-weight="bold">Tick to order, by percentile</text>
<text x="20" y="44">%s</text>
`, 2*panelWidth, chartTop+(len(cases)+1)/2*panelHeight, html.EscapeString(r.Hardware.String()))
	for i, s := range series {
		fmt.Fprintf(&svg, `<path d="M%d 22h22" stroke="%s" stroke-width="2"/><text x="%d" y="26">%s</text>`+"\n", 540+95*i, s.colour, 567+95*i, s.name)
	}
	for i, c := range cases {
		fmt.Fprintf(&svg, `<g transform="translate(%d %d)">`+"\n", 70+i%2*panelWidth, chartTop+35+i/2*panelHeight)
		drawPanel(&svg, &c)
		svg.WriteString("</g>\n")
	}
	return []byte(svg.String() + "</svg>\n"), nil
}

func drawPanel(svg *strings.Builder, c *Result) {
	fmt.Fprintf(svg, `<text y="-12" font-weight="bold">%s</text>`+"\n", c.Name)
	for decade, label := range []string{"1 µs", "10 µs", "100 µs", "1 ms", "10 ms"} {
		fmt.Fprintf(svg, `<path d="M0 %.1fh%g" stroke="#e5e7eb"/><text x="-6" y="%.1[1]f" dy="4" text-anchor="end">%[3]s</text>`+"\n",
			plotHeight*(1-float64(decade)/decades), plotWidth, label)
	}
	for _, percentile := range []float64{50, 90, 99, 99.9} {
		fmt.Fprintf(svg, `<path d="M%.1f 0v%g" stroke="#e5e7eb"/><text x="%.1[1]f" y="%[2]g" dy="16" text-anchor="middle">p%[3]g</text>`+"\n",
			-math.Log10(1-percentile/100)/nines*plotWidth, plotHeight, percentile)
	}
	const steps = 80
	for i, curve := range c.curves {
		fmt.Fprintf(svg, `<polyline fill="none" stroke="%s" stroke-width="2" points="`, series[i].colour)
		for step := 1; step <= steps; step++ {
			across := float64(step) / steps
			up := math.Log10(curve.at(100*(1-math.Pow(10, -nines*across)))/1000) / decades
			fmt.Fprintf(svg, "%.1f,%.1f ", across*plotWidth, plotHeight*(1-min(max(up, 0), 1)))
		}
		svg.WriteString(`"/>` + "\n")
	}
}
