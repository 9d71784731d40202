package backtest

import (
	"math"
	"time"

	"github.com/sf-engine/sf/market"
)

// measure is one of the things that a point holds, in millionths of its unit.
type measure int

const (
	mid       measure = iota // market.Cents, as are the next two
	ourBid                   // the best of our orders
	ourAsk                   // likewise
	inventory                // market.Size
	profit                   // market.Cash
	measures
)

// absent is the value of a price that there is not.
const absent = math.MinInt64

// point is the state from its time until the next point's.
type point struct {
	time   market.Time
	values [measures]int64
}

// mostPoints bounds a series. When it is reached, the periods double in length.
const mostPoints = 1200

// series keeps the last state of each period in which anything happened.
type series struct {
	points    []point
	doublings int
	next      market.Time // when the current period ends
}

func (s *series) period() market.Time { return market.Time(time.Millisecond) << s.doublings }

// due reports whether now begins a new period, so that the last one's point is to be added.
func (s *series) due(now market.Time) bool {
	if now < s.next {
		return false
	}
	s.next = (now - now%s.period()).Add(time.Duration(s.period()))
	return true
}

func (s *series) add(p point) {
	for s.points = append(s.points, p); len(s.points) > mostPoints; {
		s.doublings++
		kept := s.points[:1]
		for i := 1; i < len(s.points); i++ {
			if i == len(s.points)-1 || s.points[i].time/s.period() != s.points[i+1].time/s.period() {
				kept = append(kept, s.points[i])
			}
		}
		s.points = kept
	}
}

// span is the least and the most of some values. It is empty while low > high.
type span struct{ low, high int64 }

var emptySpan = span{math.MaxInt64, math.MinInt64}

func (s span) empty() bool { return s.low > s.high }

func (s span) with(value int64) span {
	if value == absent {
		return s
	}
	return span{min(s.low, value), max(s.high, value)}
}

// over widens s to hold the given measures of every point.
func (s span) over(points []point, held ...measure) span {
	for _, p := range points {
		for _, m := range held {
			s = s.with(p.values[m])
		}
	}
	return s
}

// place is where a value lies from 0 to size. In a span of one value that is the middle.
func (s span) place(value int64, size int) int {
	if s.low >= s.high {
		return size / 2
	}
	return int(market.MulDiv(min(max(value, s.low), s.high)-s.low, int64(size), s.high-s.low, market.Down))
}

// rounded widens s to multiples of a round step, of which it then has about parts.
func (s span) rounded(least, parts int64) (wide span, step int64) {
	step = least
	for i := 0; step*parts < s.high-s.low; i++ {
		step = step * []int64{4, 5, 4}[i%3] / 2 // 1, 2, 5, 10
	}
	wide = span{market.MulDiv(s.low, 1, step, market.Down) * step, market.MulDiv(s.high, 1, step, market.Up) * step}
	if wide.low == wide.high {
		wide = span{wide.low - step, wide.high + step}
	}
	return wide, step
}
