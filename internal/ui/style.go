package ui

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/market"
)

// style marks text with the terminal's own colours, which suit light and dark
// themes alike. Lip Gloss is not used because importing it makes every sf
// command read terminfo, and run tmux, before main starts.
type style ansi.Style

var (
	plain   = style{}
	bold    = style(ansi.NewStyle().Bold())
	faint   = style(ansi.NewStyle().Faint())
	good    = style(ansi.NewStyle().ForegroundColor(ansi.Green))
	bad     = style(ansi.NewStyle().ForegroundColor(ansi.Red))
	warning = style(ansi.NewStyle().ForegroundColor(ansi.Yellow))
	ours    = style(ansi.NewStyle().ForegroundColor(ansi.Cyan).Bold())
	awaited = style(ansi.NewStyle().ForegroundColor(ansi.Magenta).Bold())
	badge   = style(ansi.NewStyle().ForegroundColor(ansi.Cyan).Reverse(true).Bold())
	alarm   = style(ansi.NewStyle().ForegroundColor(ansi.Red).Reverse(true).Bold())
	heading = style(ansi.NewStyle().Bold().Underline(true))
	caption = style(ansi.NewStyle().Faint().Underline(true))

	sideStyles = [2]style{market.Bid: good, market.Ask: bad}
)

// paint is how all text reaches the screen, so it also cleans it.
func (s style) paint(words string) string {
	if words = text.Clean(words); words == "" || len(s) == 0 {
		return words
	}
	return ansi.Style(s).Styled(words)
}

// signStyle is the colour of a gain or a loss.
func signStyle[N ~int64](n N) style {
	switch {
	case n > 0:
		return good
	case n < 0:
		return bad
	}
	return plain
}

// fit cuts or pads a line to exactly width columns.
func fit(line string, width int) string {
	line = ansi.Truncate(line, width, "…")
	return line + spaces(width-ansi.StringWidth(line))
}

// apart puts left and right at the ends of a line, with fill between them. If
// they do not both fit, left is cut.
func apart(left, fill, right string, width int) string {
	room := width - ansi.StringWidth(right)
	left = ansi.Truncate(left, max(room-1, 0), "…")
	return fit(left+faint.paint(strings.Repeat(fill, max(room-ansi.StringWidth(left), 0)))+right, width)
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

func signed[N interface {
	~int64
	fmt.Stringer
}](n N) string {
	if n > 0 {
		return "+" + n.String()
	}
	return n.String()
}

// profit is an amount to the cent, with its sign.
func profit(amount *market.Cash) cell {
	if amount == nil {
		return cell{text.Unknown, faint}
	}
	const cent = market.Dollar / 100
	rounded := nearest(*amount, cent)
	if rounded > 0 {
		return cell{"+" + rounded.Money(), good}
	}
	return cell{rounded.Money(), signStyle(rounded)}
}

// cents is an amount per contract, to two decimals.
func cents(c market.Cents) market.Cents { return nearest(c, market.Price(1).Cents()) }

// contracts spells a size in at most six columns.
func contracts(size market.Size) string {
	switch whole := int64(size / market.Contract); {
	case whole >= 10_000_000:
		return fmt.Sprintf("%dM", whole/1_000_000)
	case whole >= 100_000:
		return fmt.Sprintf("%dk", whole/1000)
	case whole >= 100:
		return nearest(size, market.Contract).String()
	}
	return nearest(size, market.Contract/100).String()
}

func nearest[N ~int64](n, unit N) N {
	if n < 0 {
		return (n - unit/2) / unit * unit
	}
	return (n + unit/2) / unit * unit
}

// latency spells a duration to two significant digits.
func latency(d time.Duration) string {
	unit := time.Duration(1)
	for d/unit >= 100 {
		unit *= 10
	}
	return d.Round(unit).String()
}

// age spells the time since something in its largest unit.
func age(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", max(d, 0)/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return fmt.Sprintf("%dh", d/time.Hour)
}
