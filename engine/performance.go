package engine

import (
	"slices"
	"time"

	"github.com/sf-engine/sf/market"
)

// MarkoutHorizons are how long after each fill the mid is compared with its price.
var MarkoutHorizons = [...]time.Duration{time.Second, 10 * time.Second, time.Minute}

// Performance is the running sums by which a quote is judged.
type Performance struct {
	Fills  int         `json:"fills"`
	Volume market.Size `json:"volume"`
	// SpreadCaptured is what the fills gained on the mid as it stood when we heard of them.
	SpreadCaptured market.Cash `json:"spreadCaptured"`
	// Quoted is the time with an order working on both sides.
	Quoted   market.Duration               `json:"quoted"`
	Markouts [len(MarkoutHorizons)]Markout `json:"markouts"`
}

// Markout is what Size contracts had gained on the mid at one horizon.
type Markout struct {
	Gain market.Cash `json:"gain"`
	Size market.Size `json:"size"`
}

type pendingMarkout struct {
	fill    market.Fill
	heard   market.Time
	horizon int
}

func (q *quote) orderFilled(o *order, f *Fill) {
	e, restated := q.stake.e, f.Fill
	if p := q.stake.m.pair; o.Source == ByHedge && p != nil && p.Inverse {
		restated.Side = restated.Side.Opposite()
	}
	e.touch(q)
	e.wake(&q.task)
	if f.Status == market.Failed {
		q.Ledger.reverse(restated, 0, true)
		return
	}
	q.Ledger.book(restated, true)
	if o.Source == ByHedge {
		return
	}
	q.LastFill[f.Side], q.LastPrice[f.Side] = e.now, o.Price
	q.Performance.Fills++
	q.Performance.Volume += f.Size
	if gain, ok := q.gainOnMid(&f.Fill); ok {
		q.Performance.SpreadCaptured += gain
	}
	q.markouts = append(q.markouts, pendingMarkout{fill: f.Fill, heard: e.now})
}

func (q *quote) gainOnMid(f *market.Fill) (market.Cash, bool) {
	b := q.stake.m.book
	mid, ok := b.Mid()
	gain := (mid - f.Price.Cents()) * market.Cents(f.Side.Sign())
	return gain.Times(f.Size, market.Down), ok && b.Live()
}

// measure keeps the time quoted, and takes the markouts that have come due.
func (q *quote) measure() {
	e := q.stake.e
	var sides [2]bool
	for _, o := range q.stake.orders {
		sides[o.Side] = sides[o.Side] || o.owner == q && o.State.working() && !o.CancelWanted
	}
	if q.quotedSince != 0 {
		q.Performance.Quoted += market.Duration(e.now.Sub(q.quotedSince))
		e.touchLightly(q)
	}
	if q.quotedSince = 0; sides[market.Bid] && sides[market.Ask] {
		q.quotedSince = e.now
	}
	for i := range q.markouts {
		q.takeMarkouts(&q.markouts[i])
	}
	q.markouts = slices.DeleteFunc(q.markouts, func(p pendingMarkout) bool { return p.horizon == len(MarkoutHorizons) })
}

func (q *quote) takeMarkouts(p *pendingMarkout) {
	e := q.stake.e
	for ; p.horizon < len(MarkoutHorizons); p.horizon++ {
		if due := p.heard.Add(MarkoutHorizons[p.horizon]); e.now < due {
			e.wakeBy(&q.task, due)
			return
		}
		if gain, ok := q.gainOnMid(&p.fill); ok {
			sum := &q.Performance.Markouts[p.horizon]
			sum.Gain, sum.Size = sum.Gain+gain, sum.Size+p.fill.Size
			e.touchLightly(q)
		}
	}
}
