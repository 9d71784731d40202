package backtest

import (
	"fmt"
	"strings"
	"time"

	"github.com/sf-engine/sf/market"
)

// canvas is a panel being drawn.
type canvas struct {
	panel
	chart chart
	times span
}

func (r *Report) newCanvas(c chart, height int) *canvas {
	var step int64
	c.values, step = c.values.rounded(c.least, int64(height/50+2))
	v := &canvas{Title: c.title, Height: height, chart: c, times: r.times()}
	for value := c.values.low; value <= c.values.high; value += step {
		v.Marks = append(v.Marks, axisMark{v.y(value), c.spell(value), value == 0})
	}
	every := int64(timeStep(r.duration()))
	for at := market.MulDiv(v.times.low, 1, every, market.Up); at <= v.times.high/every; at++ {
		v.Times = append(v.Times, axisMark{At: v.x(market.Time(at * every)), Label: r.clock(at * every)})
	}
	return v
}

// timeStep is a round time of which d holds no more than eight.
func timeStep(d time.Duration) time.Duration {
	const most, day = 8, 24 * time.Hour
	for _, unit := range []time.Duration{10 * time.Millisecond, time.Second, time.Minute, time.Hour} {
		for _, n := range []int64{1, 2, 5, 10, 30} {
			if step := time.Duration(n * int64(unit)); d <= most*step && step < day {
				return step
			}
		}
	}
	return (d / most).Truncate(day) + day
}

func (v *canvas) x(at market.Time) int { return v.times.place(int64(at), pageWidth) }
func (v *canvas) y(value int64) int    { return v.Height - v.chart.values.place(value, v.Height) }

func (v *canvas) draw(class, legend, data string) {
	if data != "" {
		v.Paths = append(v.Paths, path{class, legend, data})
	}
}

// steps is the path of one measure, broken where it is absent.
func (v *canvas) steps(points []point, m measure) string {
	var data strings.Builder
	last := int64(absent)
	for i, p := range points {
		value := p.values[m]
		if last != absent && (value != last || i == len(points)-1) {
			fmt.Fprintf(&data, "H%d", v.x(p.time))
		}
		switch {
		case value == last || value == absent:
		case last == absent:
			fmt.Fprintf(&data, "M%d %d", v.x(p.time), v.y(value))
		default:
			fmt.Fprintf(&data, "V%d", v.y(value))
		}
		last = value
	}
	return data.String()
}

func (v *canvas) quotes() {
	v.draw("bid", "our bid", v.steps(v.chart.points, ourBid))
	v.draw("ask", "our ask", v.steps(v.chart.points, ourAsk))
}

// area draws the chart's line, shaded to zero.
func (v *canvas) area(class string) {
	line := v.steps(v.chart.points, v.chart.line)
	v.draw(class+" shade", "", fmt.Sprintf("%sV%dH0Z", line, v.y(0)))
	v.draw(class, "", line)
}

// fills draws a triangle that points at each fill: from below for a purchase of
// YES, and from above for a sale. They are smaller where there are many.
func (v *canvas) fills(trades []market.Fill) {
	size := max(5-len(trades)/60, 2)
	var data [2]strings.Builder
	drawn := map[[3]int]bool{}
	for _, t := range trades {
		x, y := v.x(t.Time), v.y(int64(t.Price.Cents()))
		if cell := [3]int{int(t.Side), x / markerCell, y / markerCell}; !drawn[cell] {
			drawn[cell] = true
			fmt.Fprintf(&data[t.Side], "M%d %dl%d %dh%dz", x, y, size, 2*size*int(t.Side.Sign()), -2*size)
		}
	}
	v.draw("bid fill", "bought", data[market.Bid].String())
	v.draw("ask fill", "sold", data[market.Ask].String())
}
