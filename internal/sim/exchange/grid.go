package exchange

// Band is a stretch of prices that share a tick.
type Band struct{ Start, End, Step Num }

// Grid lists the bands of a market from 0 to 1.
type Grid []Band

// Uniform is a grid with one tick throughout.
func Uniform(step Num) Grid { return Grid{{0, One, step}} }

// Tapered is a one-cent grid that ticks by a tenth of a cent below 10 and above 90 cents.
func Tapered() Grid {
	return Grid{{0, 10 * Cent, Cent / 10}, {10 * Cent, 90 * Cent, Cent}, {90 * Cent, One, Cent / 10}}
}

// Step is the distance from price to the next price above it.
func (g Grid) Step(price Num) Num {
	for _, band := range g {
		if price < band.End {
			return band.Step
		}
	}
	return g[len(g)-1].Step
}

// Holds reports whether an order may have this price.
func (g Grid) Holds(price Num) bool {
	return price > 0 && price < One && price%g.Step(price) == 0
}

// Nearest rounds price to the grid.
func (g Grid) Nearest(price Num) Num {
	step := g.Step(price)
	return (price + step/2).Floor(step)
}

// Worse is the next price behind price on a side. It may be off the end of the grid.
func (g Grid) Worse(side Side, price Num) Num {
	if side == Bid {
		return price - g.Step(price-1)
	}
	return price + g.Step(price)
}
