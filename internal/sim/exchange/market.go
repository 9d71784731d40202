package exchange

import (
	"slices"
	"sort"
	"time"
)

// Side is a side of the YES book.
type Side int

// A bid buys YES or sells NO; an ask sells YES or buys NO.
const (
	Bid Side = iota
	Ask
)

// Opposite is the side that s trades with.
func (s Side) Opposite() Side { return 1 - s }

// Better reports whether price a stands ahead of price b on this side.
func (s Side) Better(a, b Num) bool {
	if s == Bid {
		return a > b
	}
	return a < b
}

// Pays is what one contract costs this side at a YES price: that price, or the price of NO.
func (s Side) Pays(price Num) Num {
	if s == Bid {
		return price
	}
	return One - price
}

func (s Side) String() string { return [...]string{"bid", "ask"}[s] }

// Status says whether a market trades.
type Status string

// A settled market has paid out, and stays so.
const (
	Open    Status = "open"
	Paused  Status = "paused"
	Closed  Status = "closed"
	Settled Status = "settled"
)

// Level is the size resting at one price.
type Level struct{ Price, Size Num }

// Market is one order book and the facts that both venues keep about it.
type Market struct {
	ID, Name, Title string
	Grid            Grid
	Status          Status
	Closes          time.Time
	Payout          Num // of one YES contract, once settled
	Last, Volume    Num

	// Observe is told of every change, after the book has taken it.
	Observe func(Update)

	sides [2][]*queue // best first
}

// Over reports whether the market has closed or settled.
func (m *Market) Over() bool { return m.Status == Closed || m.Status == Settled }

// queue holds the orders at one price, oldest first.
type queue struct {
	Level
	orders []*Order
}

// Levels lists a side, best first.
func (m *Market) Levels(side Side) []Level {
	levels := make([]Level, len(m.sides[side]))
	for i, q := range m.sides[side] {
		levels[i] = q.Level
	}
	return levels
}

// Best is the top of a side. An empty side has no size, and is bid at 0 or offered at 1.
func (m *Market) Best(side Side) Level {
	if len(m.sides[side]) == 0 {
		return Level{Price: side.Pays(0)}
	}
	return m.sides[side][0].Level
}

// Mid is halfway between the best prices.
func (m *Market) Mid() Num { return (m.Best(Bid).Price + m.Best(Ask).Price) / 2 }

// Ahead is the size that must trade at a resting order's price before it does.
func (m *Market) Ahead(o *Order) (size Num) {
	for _, other := range m.queueAt(o.Side, o.Price).orders {
		if other == o {
			break
		}
		size += other.Left
	}
	return size
}

func (m *Market) search(side Side, price Num) (at int, found bool) {
	queues := m.sides[side]
	at = sort.Search(len(queues), func(i int) bool { return !side.Better(queues[i].Price, price) })
	return at, at < len(queues) && queues[at].Price == price
}

// queueAt returns an empty queue, outside the book, where nothing rests.
func (m *Market) queueAt(side Side, price Num) *queue {
	if at, found := m.search(side, price); found {
		return m.sides[side][at]
	}
	return &queue{}
}

func (m *Market) rest(o *Order) Change {
	at, found := m.search(o.Side, o.Price)
	if !found {
		m.sides[o.Side] = slices.Insert(m.sides[o.Side], at, &queue{Price: o.Price})
	}
	q := m.sides[o.Side][at]
	q.orders = append(q.orders, o)
	q.Size += o.Left
	return Change{Side: o.Side, Level: q.Level, Delta: o.Left, Cause: o}
}

func (m *Market) shrink(o *Order, by Num) Change {
	at, _ := m.search(o.Side, o.Price)
	q := m.sides[o.Side][at]
	q.Size -= by
	if o.Left -= by; o.Left == 0 {
		q.orders = slices.DeleteFunc(q.orders, func(other *Order) bool { return other == o })
	}
	if q.Size == 0 {
		m.sides[o.Side] = slices.Delete(m.sides[o.Side], at, at+1)
	}
	return Change{Side: o.Side, Level: q.Level, Delta: -by, Cause: o}
}
