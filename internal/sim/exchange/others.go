package exchange

import (
	"cmp"
	"slices"
)

// Others lists a side without the account's orders, best first.
func (m *Market) Others(side Side) (levels []Level) {
	for _, q := range m.sides[side] {
		if size := q.others(); size > 0 {
			levels = append(levels, Level{q.Price, size})
		}
	}
	return levels
}

// OthersAt is the size that other traders have at one price.
func (m *Market) OthersAt(side Side, price Num) Num { return m.queueAt(side, price).others() }

func (q *queue) others() (size Num) {
	for _, o := range q.orders {
		if !o.Own {
			size += o.Left
		}
	}
	return size
}

// SetLevel brings the other traders' size at one price to level.Size. More joins the back of the
// queue, after trading with whatever it crosses; less comes off the oldest orders.
func (m *Market) SetLevel(side Side, level Level) {
	q := m.queueAt(side, level.Price)
	excess := q.others() - level.Size
	if excess < 0 {
		m.Submit(&Order{Side: side, Price: level.Price, Left: -excess, Rests: true})
	}
	if excess <= 0 {
		return
	}
	left := excess
	for _, o := range slices.Clone(q.orders) {
		if by := min(left, o.Left); !o.Own && by > 0 {
			m.shrink(o, by)
			left -= by
		}
	}
	m.publish(Update{Changes: []Change{{Side: side, Level: q.Level, Delta: -excess, Cause: &Order{}}}})
}

// Replace makes the other traders' orders equal to an uncrossed book. The steps are ordered so that
// each best price jumps straight from its old value to its new one, and no trigger sees a third.
func (m *Market) Replace(bids, asks []Level) {
	book, first := [2][]Level{bids, asks}, Bid
	if slices.ContainsFunc(bids, func(bid Level) bool { return m.Crosses(Bid, bid.Price) }) {
		first = Ask
	}
	m.replaceSide(first, book[first])
	m.replaceSide(first.Opposite(), book[first.Opposite()])
}

func (m *Market) replaceSide(side Side, levels []Level) {
	bestFirst := func(a, b Level) int { return cmp.Compare(side.Pays(b.Price), side.Pays(a.Price)) }
	wanted := make(map[Num]bool, len(levels))
	for _, level := range slices.SortedFunc(slices.Values(levels), bestFirst) {
		wanted[level.Price] = true
		m.SetLevel(side, level)
	}
	for _, old := range slices.Backward(m.Others(side)) {
		if !wanted[old.Price] {
			m.SetLevel(side, Level{Price: old.Price})
		}
	}
}

// Touch adds a contract to the worst level of the book and takes it away again, which makes the
// feeds speak without moving a price.
func (m *Market) Touch() {
	for _, side := range []Side{Bid, Ask} {
		if levels := m.Levels(side); len(levels) > 0 {
			o := &Order{Side: side, Price: levels[len(levels)-1].Price, Left: One, Rests: true}
			m.Submit(o)
			m.Reduce(o, o.Left)
			return
		}
	}
}

// Print announces a recorded trade whose size has already left the book. Orders of the account that
// stand at the very front, at that price or better, take their share of it.
func (m *Market) Print(taker Order) {
	update := Update{Taker: &taker}
	for _, fill := range m.Plan(taker).Fills {
		if !fill.Maker.Own {
			break
		}
		update.Fills = append(update.Fills, fill)
		update.Changes = append(update.Changes, m.shrink(fill.Maker, fill.Size))
		taker.Left -= fill.Size
	}
	if taker.Left > 0 {
		gone := &Order{Side: taker.Side.Opposite(), Price: taker.Price}
		update.Fills = append(update.Fills, Fill{gone, Level{taker.Price, taker.Left}})
	}
	m.publish(update)
}
