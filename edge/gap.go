package edge

import (
	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/market"
)

// Gap keeps the edge between two markets that ask the same question current:
// what is left of the payout after buying an outcome on the first and as many
// of the opposite outcome on the second, paying both fees.
type Gap struct {
	legs    [2]*Tracker
	inverse bool

	direction market.Outcome // bought on the first leg
	both      Sweep
	gainful   market.Size
	ends      [2]market.Price // on each leg, the worst price that was read
}

// NewGap joins two trackers, for the first one's size. If inverse, YES on one
// market is NO on the other. Call Update after each tracker's own.
func NewGap(first, second *Tracker, inverse bool) *Gap {
	g := &Gap{legs: [2]*Tracker{first, second}, inverse: inverse}
	g.Recompute()
	return g
}

// Update takes in a change to the book of one of the two trackers.
func (g *Gap) Update(changed *Tracker, c book.Change, moved bool) {
	leg := 0
	if changed == g.legs[1] {
		leg = 1
	}
	if moved || c.Side == g.side(leg) && !c.Side.Better(g.ends[leg], c.Price) {
		g.Recompute()
	}
}

// Recompute reads both books afresh.
func (g *Gap) Recompute() {
	first, second := g.legs[0], g.legs[1]
	g.direction = market.Yes
	if g.otherMid() < first.mid() {
		g.direction = market.No
	}
	size := min(first.size, g.buy(1, first.size).Size)
	one := g.buy(0, size)
	two := g.buy(1, one.Size)
	g.both = one.with(two)
	g.ends = [2]market.Price{one.Last, two.Last}
	if one.Size < first.size {
		g.ends = [2]market.Price{everything(g.side(0)), everything(g.side(1))}
	}
	g.gainful = 0
	if first.fees.Known && second.fees.Known {
		g.readGainful()
	}
}

// outcome is what is bought on a leg.
func (g *Gap) outcome(leg int) market.Outcome {
	if leg == 0 || g.inverse {
		return g.direction
	}
	return g.direction.Opposite()
}

func (g *Gap) side(leg int) market.Side { return g.outcome(leg).BuySide().Opposite() }

func (g *Gap) buy(leg int, size market.Size) Sweep {
	return Buy(g.legs[leg].book, g.legs[leg].fees, g.outcome(leg), size)
}

// otherMid is the second market's mid in the first one's terms.
func (g *Gap) otherMid() market.Cents {
	if g.inverse {
		return market.No.Cents(g.legs[1].mid())
	}
	return g.legs[1].mid()
}

// readGainful walks both books together while one more pair of contracts costs
// less than it pays.
func (g *Gap) readGainful() {
	var at [2]market.Level
	for {
		var cost market.Cents
		for leg, t := range g.legs {
			if at[leg].Size == 0 && !g.advance(leg, &at[leg]) {
				return
			}
			cost += unitCost(t.fees, g.outcome(leg), at[leg].Price)
		}
		if cost >= market.Payout.Cents() {
			return
		}
		take := min(at[0].Size, at[1].Size)
		g.gainful += take
		at[0].Size -= take
		at[1].Size -= take
	}
}

// advance moves to a leg's next level, and notes that the walk depends on it.
func (g *Gap) advance(leg int, level *market.Level) (ok bool) {
	b, side := g.legs[leg].book, g.side(leg)
	if level.Price == 0 {
		*level, ok = b.Best(side)
	} else {
		*level, ok = b.Next(side, level.Price)
	}
	if !ok {
		g.ends[leg] = everything(side)
	} else if side.Better(g.ends[leg], level.Price) {
		g.ends[leg] = level.Price
	}
	return ok
}

// Edge is the gap as an edge on the first market, with the second one's mid as
// the fair price. There is none unless both books are live and two-sided.
func (g *Gap) Edge() (Edge, bool) {
	executable := market.Payout
	for leg, t := range g.legs {
		if !t.book.Live() || !t.twoSided() {
			return Edge{}, false
		}
		executable -= g.outcome(leg).Price(t.Best(g.side(leg)))
	}
	first := g.legs[0]
	feesKnown := first.fees.Known && g.legs[1].fees.Known
	return Edge{
		Direction:  g.direction,
		Mid:        new(first.mid()),
		Fair:       g.otherMid(),
		Edge:       new(market.Abs(g.otherMid() - first.mid())),
		Executable: executable.Cents(),
		Size:       g.both.Size,
		Net:        known(g.both.Gain(market.Payout), feesKnown),
		MaxSize:    known(g.gainful, feesKnown),
		Liquidity:  first.Liquidity(),
	}, true
}
