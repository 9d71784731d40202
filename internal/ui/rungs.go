package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/sf-engine/sf/market"
)

// rung is a level of the book, with what we quote at its price and the deals
// that it triggers.
type rung struct {
	market.Level
	ours  market.Size
	deals []string
}

// trigger is an intent's level, as a YES price.
type trigger struct {
	price market.Price
	deal  string
}

// rungs merges a side with our orders and triggers on it, best first. The
// nearest of each is kept in sight however deep it lies.
func rungs(side market.Side, levels, orders []market.Level, triggers []trigger, depth int) []rung {
	var merged []rung
	for _, level := range levels {
		merged = append(merged, rung{Level: level})
	}
	at := func(price market.Price) *rung {
		i, found := slices.BinarySearchFunc(merged, price, func(r rung, p market.Price) int {
			return cmp.Compare(p, r.Price) * int(side.Sign())
		})
		if !found {
			merged = slices.Insert(merged, i, rung{Price: price})
		}
		return &merged[i]
	}
	for _, order := range orders {
		at(order.Price).ours += order.Size
	}
	for _, t := range triggers {
		r := at(t.price)
		r.deals = append(r.deals, t.deal)
	}
	order := slices.IndexFunc(merged, func(r rung) bool { return r.ours > 0 })
	deal := slices.IndexFunc(merged, func(r rung) bool { return len(r.deals) > 0 })
	for i := len(merged) - 1; i >= 0 && len(merged) > depth; i-- {
		if i != order && i != deal {
			merged = slices.Delete(merged, i, i+1)
		}
	}
	return merged[:min(depth, len(merged))]
}

// mark points at our order, and hollowly at a trigger.
func (r rung) mark() (mark string) {
	if r.ours > 0 {
		mark = ours.paint(" ◀ " + contracts(r.ours))
	}
	switch len(r.deals) {
	case 0:
		return mark
	case 1:
		return mark + awaited.paint(" ◁ "+r.deals[0])
	}
	return mark + awaited.paint(fmt.Sprintf(" ◁ %d intents", len(r.deals)))
}

// drawSide returns depth lines, best first. The last says why we do not quote, if we do not.
func drawSide(side market.Side, rungs []rung, absence string, largest market.Size, width, depth int) []string {
	const figures, marker = 14, 9
	lines := make([]string, depth)
	for i, r := range rungs {
		price, size, mark := sideStyles[side], "", r.mark()
		if r.Size > 0 {
			size = contracts(r.Size)
		}
		if r.ours > 0 {
			price = ours
		} else if len(r.deals) > 0 {
			price = awaited
		}
		shown := ansi.Truncate(bar(r.Size, largest, width-figures-marker), max(width-figures-ansi.StringWidth(mark), 0), "")
		lines[i] = price.paint(fmt.Sprintf("%5s", r.Price)) + plain.paint(fmt.Sprintf(" %7s ", size)) + sideStyles[side].paint(shown) + mark
	}
	if absence != "" {
		lines[depth-1] = warning.paint("no " + side.String() + ": " + absence)
	}
	return lines
}

// bar is size's part of width, and at least one column of any size.
func bar(size, largest market.Size, width int) string {
	if size <= 0 {
		return ""
	}
	return strings.Repeat("▆", int(market.MulDiv(int64(size), int64(max(width, 0)), int64(largest), market.Up)))
}
