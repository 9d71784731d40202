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

// ladders draws as many markets as fit in three fifths of the height, and says
// how many quotes are among them.
func (s *scene) ladders(width, height int) (lines []string, quotes int) {
	all, height := s.everyLadder(), height*3/5
	if len(all) == 0 || width < narrowestLadder || height < ladderFrame+2 {
		return nil, 0
	}
	columns := (width + gutter) / (narrowestLadder + gutter)
	rows := min(ceilDiv(len(all), columns), max(1, height/(ladderFrame+2*stackedDepth)))
	shown := min(len(all), rows*columns)
	columns = ceilDiv(shown, rows)
	for ladders := range slices.Chunk(all[:shown], columns) {
		across := min((width+gutter)*len(ladders)/columns-gutter, widestLadder*len(ladders))
		depth := (min(height/rows, ladders.height()) - ladderFrame) / 2
		lines = append(lines, ladders.draw(across, ladderFrame+2*max(depth, 1))...)
	}
	return lines, min(shown, len(s.Quotes))
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

// ladder is one market's book, with our quote and the levels of our intents.
type ladder struct {
	engine.MarketRef
	quote    *engine.QuoteView // nil where there are only intents
	book     engine.BookView
	triggers [2][]trigger // by the side among whose prices they lie
	place    string
	// held and gain are its foot.
	held string
	gain *market.Cash

	mids, gains trend
	selected    bool
}

// everyLadder has the quotes in order, and then the intents' other markets.
func (s *scene) everyLadder() (all row) {
	seen := map[string]bool{}
	for i := range s.Quotes {
		q := &s.Quotes[i]
		l := s.ladderOf(q.MarketRef, q.Paper)
		l.quote, l.gain, l.gains, l.selected = q, q.Total, s.gains[q.ID], s.isSelected(q.ID)
		l.held = plain.paint(position(q.Position)) + faint.paint(fmt.Sprintf("  fills %d", q.Fills))
		all, seen[q.MarketID] = append(all, l), true
	}
	for _, it := range s.Intents {
		if seen[it.MarketID] {
			continue
		}
		l := s.ladderOf(it.MarketRef, it.Paper)
		l.held, l.gain = plain.paint(position(0)), new(market.Cash(0))
		if i := slices.IndexFunc(s.Positions, func(p engine.PositionView) bool { return p.In(it.MarketID) && p.Paper == it.Paper }); i >= 0 {
			l.held, l.gain = plain.paint(position(s.Positions[i].Position)), s.Positions[i].Total
		}
		all, seen[it.MarketID] = append(all, l), true
	}
	return all
}

func (s *scene) ladderOf(ref engine.MarketRef, paper bool) ladder {
	l := ladder{MarketRef: ref, book: engine.BookView{State: book.Waiting}, place: string(ref.Venue), mids: s.mids[ref.MarketID]}
	if i := slices.IndexFunc(s.Books, func(b engine.BookView) bool { return b.In(ref.MarketID) }); i >= 0 {
		l.book = s.Books[i]
	}
	if paper && s.mixesModes() {
		l.place += " paper"
	}
	for i := range s.Intents {
		if it := &s.Intents[i]; it.In(ref.MarketID) && it.Level != nil {
			price := it.Side.Price(*it.Level)
			side := l.sideOf(price)
			l.triggers[side] = append(l.triggers[side], trigger{price, deal(it)})
		}
	}
	return l
}

// sideOf is the half of the ladder in which a price keeps the prices in order.
func (l ladder) sideOf(price market.Price) market.Side {
	asks := l.book.Asks
	if l.quote != nil {
		asks = slices.Concat(asks, l.quote.Asks)
	}
	if slices.ContainsFunc(asks, func(ask market.Level) bool { return price >= ask.Price }) {
		return market.Ask
	}
	return market.Bid
}

func (ladder) height() int { return ladderFrame + 2*deepestLadder }

func (l ladder) draw(width, height int) []string {
	inner, depth, q := width-4, (height-ladderFrame)/2, cmp.Or(l.quote, &engine.QuoteView{})
	bidReason, askReason := q.BidReason, q.AskReason
	if q.Status != engine.QuoteActive || l.book.State != book.Live {
		bidReason, askReason = "", "" // the middle line says it for both
	}
	bids := rungs(market.Bid, l.book.Bids, q.Bids, l.triggers[market.Bid], levelsShown(depth, bidReason))
	asks := rungs(market.Ask, l.book.Asks, q.Asks, l.triggers[market.Ask], levelsShown(depth, askReason))
	var largest market.Size
	for _, r := range slices.Concat(bids, asks) {
		largest = max(largest, r.Size)
	}
	above := drawSide(market.Ask, asks, askReason, largest, inner, depth)
	slices.Reverse(above)
	below := drawSide(market.Bid, bids, bidReason, largest, inner, depth)

	name, middle := cell{l.Name, bold}, l.middle()
	if l.selected {
		name = pointedAt(name)
	}
	if past := l.mids.sparkline(inner - ansi.StringWidth(middle) - 2); past != "" {
		middle = apart(middle, " ", past, inner)
	}
	lines := []string{border("╭", name.String(), faint.paint(l.place), "╮", width)}
	for _, line := range slices.Concat([]string{faint.paint(l.Title)}, above, []string{middle}, below) {
		lines = append(lines, faint.paint("│ ")+fit(line, inner)+faint.paint(" │"))
	}
	return append(lines, l.foot(width))
}

func (l ladder) foot(width int) string {
	const frame = 12 // the corners, the gaps, and enough of the border to show
	held, label, gain := faint.paint("pos ")+l.held, faint.paint("P&L "), profit(l.gain).String()
	if past := l.gains.sparkline(width - frame - ansi.StringWidth(held+label+gain)); past != "" {
		label += past + " "
	}
	return border("╰", held, label+gain, "╯", width)
}

// levelsShown leaves a side's last line to the reason for its absence, if there is one.
func levelsShown(depth int, absence string) int {
	if absence != "" {
		return depth - 1
	}
	return depth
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
	case l.quote != nil && l.quote.Status != engine.QuoteActive:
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
