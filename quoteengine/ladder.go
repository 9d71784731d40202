package quoteengine

import (
	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/edge"
	"github.com/sf-engine/sf/market"
)

// Inputs is everything but the settings on which a ladder depends.
type Inputs struct {
	Now    market.Time
	Market *market.Market
	Book   *book.Book
	Fair   *market.Price // nil if there is none
	Pair   Paired

	// Position is YES less NO, and PositionCost what that net position cost.
	Position     market.Size
	PositionCost market.Cash
	// Working is, by Side, every order that could still fill: resting, on its
	// way, being cancelled or unknown, whoever placed it.
	Working  [2]Working
	LastFill [2]market.Time // by Side
}

// Paired is the market that asks the same question. Its Book is nil if there is none.
type Paired struct {
	Market  *market.Market
	Book    *book.Book
	Inverse bool
}

// Equivalent is the paired market's name for an outcome of this one.
func (p Paired) Equivalent(o market.Outcome) market.Outcome {
	if p.Inverse {
		return o.Opposite()
	}
	return o
}

// Working sums up the orders on one side.
type Working struct {
	Size market.Size
	Best market.Price // the most aggressive price, if Size is not zero
}

// Rung is one wanted order.
type Rung struct {
	market.Level
	// Aim is the price before rounding to the grid. Its movement is what the
	// threshold measures.
	Aim market.Cents
	// Limit is the most aggressive price at which an order may stay in its place.
	Limit market.Price
}

// Side is the wanted orders on one side, best first.
type Side struct {
	rungs [MaxLayers]Rung
	count int
	// remnant is the next rung, if the limits leave it too small to place. What is left
	// of an order may still rest there.
	remnant Rung
	// Room is how many contracts the limits allow this side to have working.
	Room market.Size
	// Absent says why there are no rungs.
	Absent string
}

// Rungs is the wanted orders.
func (l *Side) Rungs() []Rung { return l.rungs[:l.count] }

// Withdraw empties the side, for a reason.
func (l *Side) Withdraw(reason string) { l.count, l.remnant, l.Room, l.Absent = 0, Rung{}, 0, reason }

// Ladder is what should be resting.
type Ladder struct {
	Sides  [2]Side
	Center market.Cents // before bias and skew; zero if there is none
	// Expires is when time alone changes the ladder.
	Expires market.Time
}

// Withdraw empties the ladder, for a reason.
func (l *Ladder) Withdraw(reason string) {
	l.Center, l.Expires = 0, market.Never
	for side := range l.Sides {
		l.Sides[side].Withdraw(reason)
	}
}

// Want fills l with the ladder that the settings call for. Every rung is on the
// grid, does not cross the book, and is far enough from the centre to pay its
// maker fee. It allocates nothing.
func (l *Ladder) Want(s *Settings, in *Inputs) {
	end, ended := s.End(in.Market)
	center, absent := in.center(s)
	switch {
	case !in.Book.Live():
		_, absent = in.Book.State()
	case in.Now >= end:
		absent = ended
	case !in.Market.Fees.Known:
		absent = "the market's fee schedule is unknown"
	case len(in.Market.Grid) == 0:
		absent = "the market's price grid is unknown"
	case s.Hedge && absent == "":
		absent = in.pairAbsent()
	}
	l.Withdraw(absent)
	if absent != "" {
		return
	}
	l.Center, l.Expires = center, end
	center += s.Bias.Cents() + in.skew(s)
	for _, side := range market.Sides {
		aim, changes := in.aim(s, side, center)
		l.Expires = min(l.Expires, changes)
		l.Sides[side].build(s, in, side, aim)
	}
}

// aim is where a side's best order would be on a grid of no step.
func (in *Inputs) aim(s *Settings, side market.Side, center market.Cents) (market.Cents, market.Time) {
	near := min(max(center.Price(market.Down), 1), market.Payout-1)
	below, _ := in.Market.Grid.Floor(near)
	above, _ := in.Market.Grid.Ceil(near + 1)
	fade, changes := in.fade(s, side, above-below)

	sign := market.Cents(side.Sign())
	aim := center - sign*(in.halfSpread(s, side, center)+fade)

	if opposite, ok := in.Book.Best(side.Opposite()); ok {
		inside, _ := in.Market.Grid.Behind(side, opposite.Price)
		aim = sign * min(sign*aim, sign*inside.Cents())
	}
	return aim, changes
}

// halfSpread is a side's distance from the centre, widened to pay its maker fee.
// Backing off toward half the payout raises that fee, so it is asked for again.
func (in *Inputs) halfSpread(s *Settings, side market.Side, center market.Cents) market.Cents {
	half := s.Spread.Cents() / 2
	for {
		fee := in.makerFee(backOff(side, center-market.Cents(side.Sign())*half))
		if fee <= half {
			return half
		}
		half = fee
	}
}

// backOff rounds to a whole price unit, away from the other side.
func backOff(side market.Side, c market.Cents) market.Price {
	return c.Price(market.Rounding(side == market.Ask))
}

func (in *Inputs) makerFee(p market.Price) market.Cents {
	if fees := &in.Market.Fees; fees.Maker != 0 && p.Tradable() {
		return fees.PerContract(fees.Maker, p)
	}
	return 0
}

func (l *Side) build(s *Settings, in *Inputs, side market.Side, aim market.Cents) {
	grid := in.Market.Grid
	var total market.Size
	smallest := max(in.Market.MinSize, 1)
	if s.Hedge {
		smallest = max(smallest, in.Pair.Market.MinSize)
	}
	previous := side.Buys().Price(market.Payout)
	for range s.Layers {
		rung := Rung{Aim: aim, Limit: side.Buys().Price(market.Payout)}
		wanted := passive(side, backOff(side, aim), side.Ahead(previous, -1))
		rung.Size = s.Size
		if s.Hedge {
			rung.Size, rung.Limit = in.hedgeable(side, total, rung.Size)
		}
		if side.Better(wanted, rung.Limit) {
			// Aiming at the limit lets the order come back when the limit does.
			wanted, rung.Aim = rung.Limit, rung.Limit.Cents()
		}
		var onGrid bool
		rung.Price, onGrid = grid.Passive(side, wanted)
		switch {
		case rung.Size == 0:
			l.stop("the paired market cannot hedge this side")
			return
		case !onGrid:
			l.stop("the price would be off the end of the grid")
			return
		case l.count == 0:
			l.Room = in.room(s, side, rung.Price)
		}
		if rung.Size = in.Market.FloorSize(min(rung.Size, l.Room-total)); rung.Size < smallest {
			l.stop("the position or exposure limit is reached")
			l.remnant = rung
			return
		}
		l.rungs[l.count] = rung
		l.count++
		total, previous = total+rung.Size, rung.Price
		aim -= market.Cents(side.Sign()) * s.LayerSpacing.Cents()
	}
}

func (l *Side) stop(reason string) {
	if l.count == 0 {
		l.Absent = reason
	}
}

// passive is the less aggressive of two prices on a side.
func passive(side market.Side, a, b market.Price) market.Price {
	if side.Better(a, b) {
		return b
	}
	return a
}

// room is how many contracts may fill on a side, at p or at the price of any
// order already there, before the position or its cost passes a limit.
func (in *Inputs) room(s *Settings, side market.Side, p market.Price) market.Size {
	if w := in.Working[side]; w.Size > 0 && side.Better(w.Best, p) {
		p = w.Best
	}
	limit := [2]market.Size{s.MaxLong, s.MaxShort}[side]
	held := in.Position * market.Size(side.Sign())
	budget := s.MaxExposure
	if held > 0 {
		budget = max(budget-in.PositionCost, 0)
	}
	affordable := market.Size(market.MulDiv(int64(budget), int64(market.Payout), int64(side.Buys().Price(p)), market.Down))
	return max(min(limit-held, min(affordable, market.MaxSize)+max(-held, 0)), 0)
}

// hedgeable is how much of size the paired market can offset once it has offset
// ahead, and the most aggressive price here at which that loses nothing.
func (in *Inputs) hedgeable(side market.Side, ahead, size market.Size) (market.Size, market.Price) {
	fees := &in.Pair.Market.Fees
	offset := in.Pair.Equivalent(side.Buys().Opposite())
	sweep := edge.Buy(in.Pair.Book, fees, offset, ahead+size)
	if !fees.Known || sweep.Size-ahead < max(in.Pair.Market.MinSize, 1) {
		return 0, 0
	}
	last := offset.Price(sweep.Last)
	left := (market.Payout - last).Cents() - fees.PerContract(fees.Taker, last)
	left -= in.makerFee(min(left.Price(market.Down), market.Payout/2)) // the dearest at any price up to left
	return sweep.Size - ahead, side.Buys().Price(left.Price(market.Down))
}
