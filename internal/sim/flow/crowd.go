// Package flow plays the other traders of a simulated market: at random from a seed, or as a
// recording shows them.
package flow

import (
	"hash/fnv"
	"math/rand/v2"

	"github.com/sf-engine/sf/internal/sim/exchange"
)

const ladderDepth = 10

// Crowd trades the markets of one question around a hidden value that wanders about its opening.
type Crowd struct {
	random         *rand.Rand
	markets        []*exchange.Market
	opening, value exchange.Num
	noise          []exchange.Num // how far each market's opinion is from the value
}

// NewCrowd fills the books of markets that ask the same question.
func NewCrowd(seed uint64, opening exchange.Num, markets ...*exchange.Market) *Crowd {
	name := fnv.New64()
	_, _ = name.Write([]byte(markets[0].Name)) // never fails
	c := &Crowd{
		random:  rand.New(rand.NewPCG(seed, name.Sum64())),
		markets: markets, opening: opening, value: opening, noise: make([]exchange.Num, len(markets)),
	}
	for _, m := range markets {
		c.quote(m, opening)
	}
	return c
}

// Step moves the value, and lets makers and takers act once on each market.
func (c *Crowd) Step() {
	tick := c.markets[0].Grid.Step(c.opening)
	c.value += c.jitter(tick/6) + (c.opening-c.value)/1000
	for i, m := range c.markets {
		c.noise[i] += c.jitter(tick/10) - c.noise[i]/100
		if m.Status == exchange.Open {
			c.quote(m, min(max(c.value+c.noise[i], 2*tick), exchange.One-2*tick))
			c.take(m)
		}
	}
}

func (c *Crowd) jitter(most exchange.Num) exchange.Num {
	return exchange.Num(c.random.Int64N(int64(2*most+1))) - most
}

// lot draws a size of low to high contracts, now and then a fractional one.
func (c *Crowd) lot(low, high int) exchange.Num {
	size := exchange.Num(low+c.random.IntN(high-low)) * exchange.One
	if c.random.IntN(4) == 0 {
		size += exchange.Num(c.random.IntN(100)) * exchange.Cent
	}
	return size
}

// quote keeps a ladder one tick either side of the opinion. Makers hold their prices until the
// opinion has clearly left them, so the top does not flicker.
func (c *Crowd) quote(m *exchange.Market, opinion exchange.Num) {
	centre := m.Grid.Nearest(opinion)
	if held := m.Grid.Nearest(m.Mid()); (opinion - held).Abs() < m.Grid.Step(held)*3/4 {
		centre = held
	}
	m.Replace(c.ladder(m, exchange.Bid, centre), c.ladder(m, exchange.Ask, centre))
}

// ladder keeps the best level thin, so that an order which joins it reaches the front in a second or two.
func (c *Crowd) ladder(m *exchange.Market, side exchange.Side, centre exchange.Num) (levels []exchange.Level) {
	low, high := 40, 140
	for price := m.Grid.Worse(side, centre); m.Grid.Holds(price) && len(levels) < ladderDepth; price = m.Grid.Worse(side, price) {
		size := m.OthersAt(side, price)
		if whole := int(size / exchange.One); whole < low || whole > high || c.random.IntN(25) == 0 {
			size = c.lot(low, high)
		}
		levels = append(levels, exchange.Level{Price: price, Size: size})
		low, high = 230, 450+150*len(levels)
	}
	return levels
}

// take sends an order at the best price, or more rarely one that clears that level and rests.
func (c *Crowd) take(m *exchange.Market) {
	side := exchange.Side(c.random.IntN(2))
	best := m.Best(side.Opposite())
	if c.random.IntN(2) == 0 || best.Size == 0 {
		return
	}
	o := &exchange.Order{Side: side, Price: best.Price, Left: c.lot(5, 90), No: c.random.IntN(3) == 0}
	switch c.random.IntN(30) {
	case 0:
		o.Left, o.Rests = o.Left+min(best.Size, 500*exchange.One), true
	case 1, 2, 3:
		o.Left, o.Price = o.Left+c.lot(100, 300), m.Grid.Worse(side.Opposite(), best.Price)
	}
	m.Submit(o)
}
