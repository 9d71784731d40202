package paper

import (
	"slices"
	"time"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/market"
)

// place takes what an arriving order can, and rests it behind all that is
// already at its price.
func (g *Gateway) place(v *venue, o *order) {
	available := v.available(o)
	switch state, reason := v.book.State(); {
	case state == book.Closed:
		g.report(v, o, market.ReportRefused, reason)
		return
	case !v.book.Live() && (o.TimeInForce != market.GTC || o.PostOnly):
		g.report(v, o, market.ReportRefused, "the book was not live when the order arrived")
		return
	case o.PostOnly && !o.Side.Better(v.book.Top(o.Side.Opposite()), o.Price):
		g.report(v, o, market.ReportRefused, "the post-only order would have crossed the book")
		return
	case o.TimeInForce == market.FOK && available < o.Size:
		g.report(v, o, market.ReportRefused, "the book could not fill the whole order")
		return
	}
	g.take(v, o)
	if o.remaining() == 0 || o.TimeInForce != market.GTC {
		g.report(v, o, market.ReportDone, "")
		return
	}
	o.queue.ahead = v.book.Size(o.Side, o.Price)
	if !v.book.Seeded() {
		o.queue.ahead = market.MaxSize // the first snapshot will show how much
	}
	at := slices.IndexFunc(v.resting, func(other *order) bool { return other.Side == o.Side && o.Side.Better(o.Price, other.Price) })
	if at < 0 {
		at = len(v.resting)
	}
	v.resting = slices.Insert(v.resting, at, o)
	g.report(v, o, market.ReportOpen, "")
}

// crossing yields what is left for us on each level that an order would trade with.
func (v *venue) crossing(o *order) func(yield func(market.Level) bool) {
	return func(yield func(market.Level) bool) {
		side := o.Side.Opposite()
		if !v.book.Live() || o.Side.Better(v.book.Top(side), o.Price) {
			return
		}
		for level := range v.book.Walk(side) {
			if taken := v.takenAt(side, level.Price); taken != nil {
				level.Size -= taken.Size
			}
			if o.Side.Better(level.Price, o.Price) || level.Size > 0 && !yield(level) {
				return
			}
		}
	}
}

func (v *venue) available(o *order) (total market.Size) {
	for level := range v.crossing(o) {
		total += level.Size
	}
	return total
}

func (v *venue) takenAt(side market.Side, p market.Price) *market.Level {
	if i := slices.IndexFunc(v.taken[side], func(l market.Level) bool { return l.Price == p }); i >= 0 {
		return &v.taken[side][i]
	}
	return nil
}

// take trades an order with the levels that it crosses: at their prices if it is
// arriving, and at its own if it was resting when they came.
func (g *Gateway) take(v *venue, o *order) {
	side, arriving := o.Side.Opposite(), !o.rested
	o.rested = o.rested || v.book.Live()
	for level := range v.crossing(o) {
		size := min(level.Size, o.remaining())
		if size == 0 {
			return
		}
		if taken := v.takenAt(side, level.Price); taken != nil {
			taken.Size += size
		} else {
			v.taken[side] = append(v.taken[side], market.Level{Price: level.Price, Size: size})
		}
		if !arriving {
			level.Price = o.Price
		}
		g.fill(v, o, level.Price, size, arriving)
	}
}

// OnTick follows a tick, of a market that the gateway Follows, once the core has
// applied it.
func (g *Gateway) OnTick(now market.Time, t *market.Tick) {
	v := g.venues[t.Market]
	g.now = now
	if t.Kind == market.TickTrade {
		g.trade(v, t)
	} else if v.book.Seeded() {
		g.bookChanged(v)
	}
	if state, reason := v.book.State(); state == book.Closed {
		for _, o := range v.resting {
			g.report(v, o, market.ReportDone, reason)
		}
		v.resting = nil
	}
	v.resting = slices.DeleteFunc(v.resting, func(o *order) bool { return o.remaining() == 0 })
}

func (g *Gateway) bookChanged(v *venue) {
	for _, side := range market.Sides {
		for i := range v.taken[side] {
			taken := &v.taken[side][i]
			taken.Size = min(taken.Size, v.book.Size(side, taken.Price))
		}
		v.taken[side] = slices.DeleteFunc(v.taken[side], func(l market.Level) bool { return l.Size == 0 })
	}
	for _, o := range v.resting {
		o.queue.levelIs(g.now, v.book.Size(o.Side, o.Price))
		g.take(v, o)
	}
}

// trade shares a real trade among the orders that it would have reached first.
func (g *Gateway) trade(v *venue, t *market.Tick) {
	var ours market.Size
	for _, o := range v.resting {
		if o.Side == t.Side || o.Side.Better(t.Price, o.Price) {
			continue
		}
		reaching := t.Size
		if t.Price == o.Price {
			reaching = o.queue.traded(g.now, t.Size)
		}
		if size := min(reaching-ours, o.remaining()); size > 0 {
			ours += size
			g.fill(v, o, o.Price, size, false)
		}
	}
}

// printDelay is how long after shrinking a level a trade can still be announced.
const printDelay = time.Second

// queue is what rests ahead of one order. Cancels are taken to be behind us for
// as long as they can be.
type queue struct {
	ahead market.Size
	// gone is what has lately left the queue ahead for no stated cause. Both venues
	// shrink a level before they print its trade, which must not count twice.
	gone   market.Size
	goneAt market.Time
}

func (q *queue) levelIs(now market.Time, size market.Size) {
	if size < q.ahead {
		q.gone, q.goneAt, q.ahead = q.lately(now)+q.ahead-size, now, size
	}
}

func (q *queue) lately(now market.Time) market.Size {
	if now.Sub(q.goneAt) > printDelay {
		return 0
	}
	return q.gone
}

// traded returns the part of a trade at our price that gets past the queue.
func (q *queue) traded(now market.Time, size market.Size) market.Size {
	explained := min(size, q.lately(now))
	consumed := min(size-explained, q.ahead)
	q.gone, q.ahead = q.lately(now)-explained, q.ahead-consumed
	return size - explained - consumed
}
