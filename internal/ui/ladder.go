package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/market"
)

const (
	narrowestLadder = 38
	widestLadder    = 80
	deepestLadder   = 10
	// ladderFrame is a ladder's lines that are not levels: two borders, the
	// question and the middle.
	ladderFrame = 4
	// stackedDepth is the least depth at which ladders take a second row.
	stackedDepth = 4
)

// ladders draws as many quotes as fit in three fifths of the height, and says how many.
func (s *scene) ladders(width, height int) (lines []string, shown int) {
	height = height * 3 / 5
	if len(s.Quotes) == 0 || width < narrowestLadder || height < ladderFrame+2 {
		return nil, 0
	}
	columns := (width + gutter) / (narrowestLadder + gutter)
	rows := min(ceilDiv(len(s.Quotes), columns), max(1, height/(ladderFrame+2*stackedDepth)))
	shown = min(len(s.Quotes), rows*columns)
	columns = ceilDiv(shown, rows)
	for quotes := range slices.Chunk(s.Quotes[:shown], columns) {
		var ladders row
		for i := range quotes {
			ladders = append(ladders, s.ladderOf(&quotes[i]))
		}
		across := min((width+gutter)*len(quotes)/columns-gutter, widestLadder*len(quotes))
		depth := (min(height/rows, ladders.height()) - ladderFrame) / 2
		lines = append(lines, ladders.draw(across, ladderFrame+2*max(depth, 1))...)
	}
	return lines, shown
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

// ladder is one quote in its market's book.
type ladder struct {
	quote *engine.QuoteView
	book  engine.BookView
	place string
}

func (s *scene) ladderOf(q *engine.QuoteView) ladder {
	l := ladder{quote: q, book: engine.BookView{State: book.Waiting}, place: string(q.Venue)}
	if i := slices.IndexFunc(s.Books, func(b engine.BookView) bool { return b.MarketID == q.MarketID }); i >= 0 {
		l.book = s.Books[i]
	}
	if q.Paper && s.mixesModes() {
		l.place += " paper"
	}
	return l
}

func (ladder) height() int { return ladderFrame + 2*deepestLadder }

func (l ladder) draw(width, height int) []string {
	inner, depth, q := width-4, (height-ladderFrame)/2, l.quote
	bids := rungs(market.Bid, l.book.Bids, q.Bids, depth)
	asks := rungs(market.Ask, l.book.Asks, q.Asks, depth)
	var largest market.Size
	for _, r := range slices.Concat(bids, asks) {
		largest = max(largest, r.Size)
	}
	bidReason, askReason := q.BidReason, q.AskReason
	if q.Status != engine.QuoteActive || l.book.State != book.Live {
		bidReason, askReason = "", "" // the middle line says it for both
	}
	above := drawSide(market.Ask, asks, askReason, largest, inner, depth)
	slices.Reverse(above)
	below := drawSide(market.Bid, bids, bidReason, largest, inner, depth)

	lines := []string{border("╭", bold.paint(q.Name), faint.paint(l.place), "╮", width)}
	for _, line := range slices.Concat([]string{faint.paint(q.Title)}, above, []string{l.middle()}, below) {
		lines = append(lines, faint.paint("│ ")+fit(line, inner)+faint.paint(" │"))
	}
	held := faint.paint("pos ") + plain.paint(position(q.Position)) + faint.paint(fmt.Sprintf("  fills %d", q.Fills))
	return append(lines, border("╰", held, faint.paint("P&L ")+profit(q.Total).String(), "╯", width))
}

func position(size market.Size) string { return signed(nearest(size, market.Contract/100)) }

func border(start, left, right, end string, width int) string {
	right = " " + right + " " + faint.paint(end)
	left = ansi.Truncate(left, max(width-ansi.StringWidth(right)-4, 0), "…")
	return apart(faint.paint(start)+" "+left+" ", "─", right, width)
}

// middle is the line between the sides: the mid, or why nothing is quoted.
func (l ladder) middle() string {
	top := l.book.Liquidity
	switch {
	case l.quote.Status != engine.QuoteActive:
		return warning.paint(because(string(l.quote.Status), l.quote.Reason))
	case l.book.State != book.Live:
		return warning.paint(because(l.book.State.String(), l.book.Reason))
	case top.Bid == nil || top.Ask == nil:
		return faint.paint("no mid")
	}
	mid := (top.Bid.Cents() + top.Ask.Cents()) / 2
	return faint.paint(fmt.Sprintf("  mid %s  spread %s", mid, text.Or(top.Spread)))
}

func because(state, reason string) string {
	if reason == "" || strings.HasPrefix(reason, state) {
		return cmp.Or(reason, state)
	}
	return state + ": " + reason
}

// rung is a level of the book, with what we quote at its price.
type rung struct {
	market.Level
	ours market.Size
}

// rungs merges a side with our orders on it, best first. Our best order is kept
// in sight however deep it lies.
func rungs(side market.Side, levels, orders []market.Level, depth int) []rung {
	var merged []rung
	for _, level := range levels {
		merged = append(merged, rung{Level: level})
	}
	for _, order := range orders {
		at, found := slices.BinarySearchFunc(merged, order.Price, func(r rung, p market.Price) int {
			return cmp.Compare(p, r.Price) * int(side.Sign())
		})
		if !found {
			merged = slices.Insert(merged, at, rung{Level: market.Level{Price: order.Price}})
		}
		merged[at].ours += order.Size
	}
	if best := slices.IndexFunc(merged, func(r rung) bool { return r.ours > 0 }); best >= depth {
		merged[depth-1] = merged[best]
	}
	return merged[:min(depth, len(merged))]
}

// drawSide returns depth lines, best first. The last says why we do not quote, if we do not.
func drawSide(side market.Side, rungs []rung, absence string, largest market.Size, width, depth int) []string {
	const figures, marker = 14, 9
	lines := make([]string, depth)
	for i, r := range rungs {
		price, size, mark := sideStyles[side], "", ""
		if r.Size > 0 {
			size = contracts(r.Size)
		}
		if r.ours > 0 {
			price, mark = ours, " ◀ "+contracts(r.ours)
		}
		lines[i] = price.paint(fmt.Sprintf("%5s", r.Price)) + plain.paint(fmt.Sprintf(" %7s ", size)) +
			sideStyles[side].paint(bar(r.Size, largest, width-figures-marker)) + ours.paint(mark)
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
