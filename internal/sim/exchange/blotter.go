package exchange

import "slices"

// HistoryLength bounds each history of the account. Beyond it the oldest finished entry is forgotten.
const HistoryLength = 100_000

// Ticket is an order of the account, with what both venues remember of it.
type Ticket struct {
	Order
	ID, MarketID   string
	Size, Filled   Num
	Live, Complete bool
}

// Base lets a Blotter hold any order that embeds a Ticket.
func (t *Ticket) Base() *Ticket { return t }

// Blotter is the account's orders on one venue, oldest first.
type Blotter[T interface{ Base() *Ticket }] struct{ All, Open []T }

// Add records a new order as live.
func (b *Blotter[T]) Add(order T) {
	if len(b.All) >= HistoryLength {
		if at := slices.IndexFunc(b.All, func(o T) bool { return !o.Base().Live }); at >= 0 {
			b.All = slices.Delete(b.All, at, at+1)
		}
	}
	order.Base().Own, order.Base().Live = true, true
	b.All, b.Open = append(b.All, order), append(b.Open, order)
}

// Finish records that an order can trade no more.
func (b *Blotter[T]) Finish(order T, complete bool) {
	order.Base().Live, order.Base().Complete = false, complete
	b.Open = slices.DeleteFunc(b.Open, func(o T) bool { return o.Base() == order.Base() })
}

// Find returns the order with an id, or nil.
func (b *Blotter[T]) Find(id string) (none T) {
	for _, o := range slices.Backward(b.All) {
		if o.Base().ID == id {
			return o
		}
	}
	return none
}

// Of returns the live order that the matching engine knows as inner, or nil for another trader's.
func (b *Blotter[T]) Of(inner *Order) (none T) {
	for i := 0; inner.Own && i < len(b.Open); i++ {
		if &b.Open[i].Base().Order == inner {
			return b.Open[i]
		}
	}
	return none
}

// Tickets copies out every order.
func (b *Blotter[T]) Tickets() []Ticket {
	tickets := make([]Ticket, len(b.All))
	for i, o := range b.All {
		tickets[i] = *o.Base()
	}
	return tickets
}

// Statement is a venue's record of the account, in YES terms.
type Statement struct {
	Orders     []Ticket
	Positions  map[string]Num // YES less NO, by market id
	Cash, Fees Num
	SelfTrades int // times that one order of the account met another
}
