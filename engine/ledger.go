package engine

import "github.com/sf-engine/sf/market"

// Ledger is the exact result of a run of fills in one market, at average cost.
type Ledger struct {
	// Held is by Outcome. It is negative for a while if a sale is heard of before its
	// purchase, or after the payout.
	Held [2]market.Size `json:"held"`
	Cost [2]market.Cash `json:"cost"` // of what is held
	Flow market.Cash    `json:"flow"` // received less paid, before fees
	Fees market.Cash    `json:"fees"`
}

// Net is YES less NO.
func (l *Ledger) Net() market.Size { return l.Held[market.Yes] - l.Held[market.No] }

// Flat reports whether nothing is held.
func (l *Ledger) Flat() bool { return l.Held == [2]market.Size{} }

// Invested is the cost of everything held.
func (l *Ledger) Invested() market.Cash { return l.Cost[market.Yes] + l.Cost[market.No] }

// Realised is the profit on what is no longer held, after all fees.
func (l *Ledger) Realised() market.Cash { return l.Flow + l.Invested() - l.Fees }

// Worth is the value of what is held if YES is worth mark.
func (l *Ledger) Worth(mark market.Cents) (worth market.Cash) {
	for o, held := range l.Held {
		each := market.Outcome(o).Cents(mark)
		if held < 0 {
			each, held = -each, -held
		}
		worth += each.Times(held, market.Down)
	}
	return worth
}

// Unrealised is the profit on what is held, or zero while there is no mark.
func (l *Ledger) Unrealised(mark market.Cents) market.Cash {
	if mark == 0 {
		return 0
	}
	return l.Worth(mark) - l.Invested()
}

// netCost is the cost of the holding that no opposite holding offsets.
func (l *Ledger) netCost() market.Cash {
	net, outcome := l.Net(), market.Yes
	if net == 0 {
		return 0
	}
	if net < 0 {
		outcome = market.No
	}
	return l.Cost[outcome].Share(market.Abs(net), max(l.Held[outcome], market.Abs(net)), market.Up)
}

// book enters a fill, and returns the cost of what it sold. If netted, a YES and
// a NO held together are turned into their payout at once.
func (l *Ledger) book(f market.Fill, netted bool) (basis market.Cash) {
	if netted && f.Sell {
		f.Mirror()
	}
	l.Fees += f.Fee
	if f.Sell {
		l.Flow += f.Value
		return l.remove(f.Outcome(), f.Size)
	}
	l.Flow -= f.Value
	l.Held[f.Outcome()] += f.Size
	if kept := l.Held[f.Outcome()]; kept > 0 {
		l.Cost[f.Outcome()] += f.Value.Share(min(kept, f.Size), max(f.Size, 1), market.Up)
	}
	if pairs := min(l.Held[market.Yes], l.Held[market.No]); netted && pairs > 0 {
		l.remove(market.Yes, pairs)
		l.remove(market.No, pairs)
		l.Flow += market.Payout.Times(pairs, market.Down)
	}
	return 0
}

// remove takes size out of a holding, and returns its share of the cost.
func (l *Ledger) remove(o market.Outcome, size market.Size) market.Cash {
	basis := l.Cost[o]
	if size < l.Held[o] {
		basis = basis.Share(size, l.Held[o], market.Down)
	}
	l.Held[o] -= size
	l.Cost[o] -= basis
	return basis
}

// reverse undoes book, given the basis that it returned.
func (l *Ledger) reverse(f market.Fill, basis market.Cash, netted bool) {
	o := f.Outcome()
	switch {
	case netted:
		f.Side, f.Sell, f.Fee = f.Side.Opposite(), !f.Sell, -f.Fee
		l.book(f, netted)
		return
	case f.Sell:
		l.Flow -= f.Value
		l.Held[o] += f.Size
		l.Cost[o] += basis
	default:
		l.Flow += f.Value
		l.Held[o] -= f.Size
		if l.Cost[o] = max(l.Cost[o]-f.Value, 0); l.Held[o] <= 0 {
			l.Cost[o] = 0
		}
	}
	l.Fees -= f.Fee
}

// payOut closes every holding at the price that YES settled at.
func (l *Ledger) payOut(settlement market.Price) market.Cash {
	paid := l.Worth(settlement.Cents())
	*l = Ledger{Flow: l.Flow + paid, Fees: l.Fees}
	return paid
}

// replace sets the holdings to a venue's figures without realising anything.
func (l *Ledger) replace(h market.Holding) {
	l.Flow += l.Invested()
	l.Held, l.Cost = h.Held, h.Cost
	l.Flow -= l.Invested()
}
