package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/market"
)

// ladderDepth is how many levels a side people are shown unless they ask.
const ladderDepth = 10

// bookList is an array of books, or one line of a stream of them.
type bookList struct {
	books []engine.BookView
	line  bool
}

// Shapes is for the manifest.
func (bookList) Shapes() []reflect.Type {
	return []reflect.Type{reflect.TypeFor[[]engine.BookView](), reflect.TypeFor[engine.BookView]()}
}

// MarshalJSON writes a line of a stream as its one book.
func (l bookList) MarshalJSON() ([]byte, error) {
	if l.line {
		return json.Marshal(l.books[0])
	}
	return json.Marshal(l.books)
}

func (in *invocation) bookCommand() *cobra.Command {
	var depth count
	var size market.Size
	var watch bool
	return define(in, command[bookList]{
		use:    "book MARKET...",
		access: readsMarkets,
		short:  "Show a market's ladder, spread, depth and liquidity",
		long:   "Prices are YES prices. It needs no key, except to --watch a Kalshi market.",
		examples: []example{
			{"sf book MARKET", "the best ten levels a side"},
			{"sf book MARKET --json", "the whole book"},
			{"sf book MARKET --watch --depth 5", "keep the top of it on the screen"},
		},
		args: cobra.MinimumNArgs(1),
		flags: func(flags *pflag.FlagSet) {
			flags.Var(counts.of(&depth), "depth", "levels a side (10 for people, all with --json)")
			flags.BoolVar(&watch, "watch", false, "stream the books that change, up to four times a second")
			edgeSizeFlag(flags, &size)
		},
		run: func(ctx context.Context, args []string) (bookList, error) {
			l, err := in.lookAt(ctx, args, size)
			if err != nil {
				return bookList{}, err
			}
			err = l.readBooks(ctx)
			return bookList{books: l.books(in.levelsShown(depth))}, err
		},
		streaming: func() bool { return watch },
		stream: func(ctx context.Context, args []string, emit func(bookList) error) error {
			l, err := in.lookToStream(ctx, args, size)
			if err != nil {
				return err
			}
			return unlessStalled(ctx, func() error { return in.streamBooks(ctx, l, in.levelsShown(depth), emit) })
		},
		print: func(w io.Writer, l bookList) {
			if printBooks(w, l.books); l.line {
				fmt.Fprintln(w)
			}
		},
	})
}

func (in *invocation) levelsShown(depth count) int {
	if in.json {
		return int(depth)
	}
	return cmp.Or(int(depth), ladderDepth)
}

// streamBooks copies the books only when it is ready to write them, so a slow
// reader sees fewer versions and never an old one.
func (in *invocation) streamBooks(ctx context.Context, l *lookout, depth int, emit func(bookList) error) error {
	screen, _ := in.stdout.(*os.File)
	redraws := !in.json && isTerminal(in.stdout)
	shown, drawn := l.books(depth), 0
	return l.stream(ctx, streamPlan{poll: func([]engine.Event) error {
		books, before := l.books(depth), shown
		shown = books
		if redraws {
			if drawn == 0 || !reflect.DeepEqual(books, before) {
				drawn = redrawBooks(screen, books, drawn)
			}
			return nil
		}
		for i := range books {
			if reflect.DeepEqual(books[i], before[i]) {
				continue
			}
			if err := emit(bookList{books: books[i : i+1], line: true}); err != nil {
				return err
			}
		}
		return nil
	}})
}

// redrawBooks replaces the last drawn lines, and returns how many it wrote. It
// keeps within the screen, since a line that wraps or scrolls away cannot be replaced.
func redrawBooks(screen *os.File, books []engine.BookView, drawn int) int {
	var picture, out strings.Builder
	printBooks(&picture, books)
	lines := strings.Split(strings.TrimSuffix(picture.String(), "\n"), "\n")
	width, height, err := term.GetSize(int(screen.Fd()))
	if err != nil || height < 2 {
		width, height = 80, 24
	}
	if len(lines) >= height {
		lines = append(lines[:height-2], "… the rest does not fit; try a smaller --depth")
	}
	if drawn > 0 {
		out.WriteString(ansi.CursorPreviousLine(drawn))
	}
	for _, line := range lines {
		out.WriteString(text.Cut(line, width-1) + ansi.EraseLineRight + "\n")
	}
	fmt.Fprint(screen, out.String()+ansi.EraseScreenBelow)
	return len(lines)
}

func printBooks(w io.Writer, books []engine.BookView) {
	for i := range books {
		if i > 0 {
			fmt.Fprintln(w)
		}
		printBook(w, &books[i])
	}
}

func printBook(w io.Writer, b *engine.BookView) {
	fmt.Fprintln(w, text.Clean(fmt.Sprintf("%s (%s)", b.Name, b.Venue)))
	if b.Title != b.Name {
		fmt.Fprintln(w, text.Clean(b.Title))
	}
	if b.State != book.Live {
		fmt.Fprintln(w, text.Clean(fmt.Sprintf("The book is %s: %s.", b.State, b.Reason)))
	}
	if len(b.Bids)+len(b.Asks) == 0 {
		if b.State == book.Live {
			fmt.Fprintln(w, "The book is empty.")
		}
		return
	}
	printLadder(w, b.Bids, b.Asks)
	top := b.Liquidity
	fmt.Fprintf(w, "spread %s, depth %s bid / %s ask, liquidity %s, round trip %s\n",
		inCents(top.Spread), top.BidDepth, top.AskDepth, top.Score, inCents(top.RoundTripCost))
}

func inCents[T fmt.Stringer](amount *T) string {
	if amount == nil {
		return text.Unknown
	}
	return text.Or(amount) + "c"
}

// printLadder sets the sides back to back, best prices on top, with size bars outward.
func printLadder(w io.Writer, bids, asks []market.Level) {
	const barWidth = 16
	largest := slices.MaxFunc(slices.Concat(bids, asks), func(a, b market.Level) int { return cmp.Compare(a.Size, b.Size) }).Size
	level := func(levels []market.Level, i int) (bar, size, price string) {
		if i >= len(levels) {
			return "", "", ""
		}
		length := market.MulDiv(int64(levels[i].Size), barWidth, int64(largest), market.Up)
		return strings.Repeat("▆", int(length)), levels[i].Size.String(), levels[i].Price.String()
	}
	line := func(cells ...any) {
		fmt.Fprintln(w, strings.TrimRight(fmt.Sprintf("%16s %11s %6s │ %-6s %-11s %s", cells...), " "))
	}
	line("", "SIZE", "BID", "ASK", "SIZE", "")
	for i := range max(len(bids), len(asks)) {
		bidBar, bidSize, bid := level(bids, i)
		askBar, askSize, ask := level(asks, i)
		line(bidBar, bidSize, bid, ask, askSize, askBar)
	}
}

func describeState(state book.State, reason string) string {
	if reason == "" {
		return state.String()
	}
	return state.String() + ": " + reason
}
