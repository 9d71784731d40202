package backtest

import (
	"time"

	"github.com/sf-engine/sf/market"
)

// chart is what one panel shows, on a terminal or a page.
type chart struct {
	title  string
	points []point
	line   measure
	// values is the range to be shown, and least the smallest step of its axis.
	values span
	least  int64
	spell  func(int64) string
}

func spellCents(value int64) string { return market.Cents(value).String() + "c" }

func (r *Report) priceChart() chart {
	points := r.series.points
	values := emptySpan.over(points, mid, ourBid, ourAsk)
	for i := range r.trades {
		values = values.with(int64(r.trades[i].Price.Cents()))
	}
	return chart{"YES price", points, mid, values, int64((market.Cent / 10).Cents()), spellCents}
}

func (r *Report) inventoryChart() chart {
	points := r.series.points
	spell := func(value int64) string { return market.Size(value).String() }
	return chart{"Inventory, YES less NO", points, inventory, span{}.over(points, inventory), int64(market.Contract), spell}
}

func (r *Report) profitChart() chart {
	points := r.series.points
	spell := func(value int64) string { return market.Cash(value).Money() }
	return chart{"P&L", points, profit, span{}.over(points, profit), int64(cent), spell}
}

// offsetChart shows our quotes against the mid, which a chart of prices is too
// coarse to do when the market moves far.
func (r *Report) offsetChart() chart {
	points := make([]point, len(r.series.points))
	for i, p := range r.series.points {
		for _, m := range []measure{ourBid, ourAsk} {
			if points[i].values[m] = absent; p.values[m] != absent && p.values[mid] != absent {
				points[i].values[m] = p.values[m] - p.values[mid]
			}
		}
		points[i].time = p.time
	}
	return chart{"Our quotes, from the mid", points, mid, span{}.over(points, ourBid, ourAsk), int64((market.Cent / 10).Cents()), spellCents}
}

// times is the range of every chart's time axis.
func (r *Report) times() span { return span{int64(r.Started), int64(r.Started.Add(r.duration()))} }

// clock spells a time on that axis, as finely as its length calls for.
func (r *Report) clock(at int64) string {
	layout := "15:04"
	switch d := r.duration(); {
	case d > 24*time.Hour:
		layout = "Jan 2 15:04"
	case d < 10*time.Second:
		layout = "15:04:05.000"
	case d < 10*time.Minute:
		layout = time.TimeOnly
	}
	return market.Time(at).Std().Format(layout)
}
