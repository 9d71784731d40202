package exchange

// SelfTrade says what an order of the account does on meeting another of its own.
type SelfTrade int

// The rules for self-trades.
const (
	TradeWithSelf SelfTrade = iota
	StopTaker               // earlier fills stand and the rest of the new order is dropped
	CancelMaker             // the resting order is cancelled and matching goes on
)

// Order is what the matching engine knows of an order.
type Order struct {
	Side   Side
	Price  Num // the limit, in YES
	Left   Num // contracts still wanted
	Budget Num // if set, the order spends this cash instead of counting contracts, and cannot rest
	Rests  bool
	No     bool // entered as an order for NO
	Own    bool // the account's, not another trader's
	Self   SelfTrade
}

// Fill is one trade, at the resting order's price.
type Fill struct {
	Maker *Order
	Level
}

// Change is a level's new total and how it came about.
type Change struct {
	Side Side
	Level
	Delta Num
	Cause *Order
}

// Match is what an order would do to the book.
type Match struct {
	Fills     []Fill
	Displaced []*Order // cancelled by CancelMaker
	Complete  bool     // nothing of the order is left
	Stopped   bool     // cut short by StopTaker
}

// Update is one action of the matching engine. The resting remainder of a taker is its last change.
type Update struct {
	Taker *Order // nil for a cancel
	Match
	Changes []Change
}

// Crosses reports whether an order at this price would trade at once.
func (m *Market) Crosses(side Side, price Num) bool {
	best := m.Best(side.Opposite())
	return best.Size > 0 && !side.Better(best.Price, price)
}

// Plan works out what o would trade, and changes nothing.
func (m *Market) Plan(o Order) (match Match) {
	for _, q := range m.sides[o.Side.Opposite()] {
		if o.Side.Better(q.Price, o.Price) {
			break
		}
		for _, maker := range q.orders {
			if match.meet(&o, maker); match.Complete || match.Stopped {
				return match
			}
		}
	}
	return match
}

func (match *Match) meet(taker, maker *Order) {
	if taker.Own && maker.Own && taker.Self != TradeWithSelf {
		if match.Stopped = taker.Self == StopTaker; !match.Stopped {
			match.Displaced = append(match.Displaced, maker)
		}
		return
	}
	wanted, each := taker.Left, taker.Side.Pays(maker.Price)
	if taker.Budget > 0 {
		wanted = taker.Budget.Over(each)
	}
	size := min(wanted, maker.Left)
	match.Fills = append(match.Fills, Fill{maker, Level{maker.Price, size}})
	match.Complete = size == wanted || taker.Budget == Cost(size, each)
	taker.Left -= size
	taker.Budget -= Cost(size, each)
}

// Submit trades o against the book, and rests what is left of it if it may.
func (m *Market) Submit(o *Order) Update {
	update := Update{Taker: o, Match: m.Plan(*o)}
	for _, maker := range update.Displaced {
		update.Changes = append(update.Changes, m.shrink(maker, maker.Left))
	}
	for _, fill := range update.Fills {
		update.Changes = append(update.Changes, m.shrink(fill.Maker, fill.Size))
		o.Left -= fill.Size
	}
	if o.Rests && !update.Complete && !update.Stopped {
		update.Changes = append(update.Changes, m.rest(o))
	} else {
		o.Left = 0
	}
	m.publish(update)
	return update
}

// Reduce takes size off a resting order, which keeps its place in the queue.
func (m *Market) Reduce(o *Order, by Num) {
	if by > 0 {
		m.publish(Update{Changes: []Change{m.shrink(o, by)}})
	}
}

func (m *Market) publish(update Update) {
	for _, fill := range update.Fills {
		m.Last = fill.Price
		m.Volume += fill.Size
	}
	m.Observe(update)
}

// Prints adds up the fills at each price, as a public tape shows them.
func (match *Match) Prints() (prints []Level) {
	for _, fill := range match.Fills {
		if last := len(prints) - 1; last >= 0 && prints[last].Price == fill.Price {
			prints[last].Size += fill.Size
		} else {
			prints = append(prints, fill.Level)
		}
	}
	return prints
}
