package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/gateway/paper"
	"github.com/sf-engine/sf/internal/replay"
	"github.com/sf-engine/sf/internal/runner"
	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/market"
)

// replayed is the end of a replay.
type replayed struct {
	replay.Stats
	Books []engine.BookView `json:"books"`
	Edges []engine.EdgeView `json:"edges"`
}

type replayFlags struct {
	frames  count
	fairs   []string
	size    market.Size
	feeRate *market.Rate
}

func (in *invocation) replayCommand() *cobra.Command {
	var f replayFlags
	return define(in, command[replayed]{
		use:    "replay FILE",
		access: readsCapture,
		short:  "Run a capture through the engine",
		long: `Prints the books and edges as they stand at its end. FILE is NDJSON, plain, gzip or
zstd, or - for standard input. It needs no network and no key.`,
		examples: []example{
			{"sf replay game.ndjson.zst", "see what a capture holds"},
			{"sf replay game.ndjson.zst --frames 5000 --fair MARKET=55 --json", "whole books, and an edge, after 5,000 frames"},
		},
		args: cobra.ExactArgs(1),
		flags: func(flags *pflag.FlagSet) {
			flags.Var(counts.of(&f.frames), "frames", "stop after this many frames")
			flags.StringArrayVar(&f.fairs, "fair", nil, "a fair price, as `MARKET=CENTS`; repeat it for more markets")
			flags.Var(rates.optional(&f.feeRate), "fee-rate", "the taker fee rate, such as 0.07, where the capture does not say")
			edgeSizeFlag(flags, &f.size)
		},
		run:   func(ctx context.Context, args []string) (replayed, error) { return in.replay(ctx, args[0], f) },
		print: printReplayed,
	})
}

func (in *invocation) replay(ctx context.Context, path string, f replayFlags) (replayed, error) {
	fairs, err := parseNamedPrices(f.fairs)
	if err != nil {
		return replayed{}, err
	}
	player, err := replay.Open(path, replay.Options{Frames: int64(f.frames), FeeRate: f.feeRate})
	if err != nil {
		return replayed{}, err
	}
	defer player.Close()
	e := engine.New(engine.Config{EdgeSize: f.size})
	core := runner.NewCore(e, paper.DefaultLatency, func(*engine.Action) {})
	err = in.playCapture(ctx, player, func(step *replay.Step) error {
		step.Apply(core)
		return nil
	})
	if err != nil {
		return replayed{}, err
	}
	// Only now are all the markets, and all their names, known.
	for _, fair := range fairs {
		match, err := player.Find(fair.name)
		if err != nil {
			return replayed{}, err
		}
		if err := e.SetFair(e.Now(), engine.Fair{MarketID: match.ID, Price: match.Outcome.Price(fair.price)}); err != nil {
			return replayed{}, err
		}
		if _, ok := e.Edge(match.Key); !ok {
			state, _ := e.Book(match.Key).State()
			in.note("%s has no edge: that takes a live book with an order in it, and its book ends %s.", fair.name, state)
		}
	}
	result := replayed{Stats: player.Stats(), Books: bookViews(e, 0), Edges: e.Edges()}
	if result.Truncated {
		in.note("The capture is cut off; its %s were replayed.", counted(result.Frames, "whole frame"))
	}
	if slices.ContainsFunc(result.Edges, func(v engine.EdgeView) bool { return v.Net == nil }) {
		in.note("The capture does not give the fees, so there is no net edge; give them with --fee-rate.")
	}
	return result, nil
}

type namedPrice struct {
	name  string
	price market.Price
}

func parseNamedPrices(flags []string) ([]namedPrice, error) {
	parsed := make([]namedPrice, len(flags))
	for i, flag := range flags {
		at := strings.LastIndex(flag, "=") // a URL may hold others
		if at <= 0 {
			return nil, fault.New(fault.Usage, "--fair %.100q is not MARKET=CENTS", flag).WithHint("Write it like --fair KXFED-27MAR-T4.00=55.")
		}
		price, err := prices.argument("--fair", flag[at+1:])
		if err != nil {
			return nil, err
		}
		parsed[i] = namedPrice{flag[:at], price}
	}
	return parsed, nil
}

func printReplayed(w io.Writer, r replayed) {
	fmt.Fprintf(w, "Replayed %s", counted(r.Frames, "frame"))
	if r.First != 0 {
		fmt.Fprintf(w, " over %s from %s", r.Last.Sub(r.First).Round(time.Millisecond), r.First.Std().Format(time.RFC3339))
	}
	fmt.Fprintf(w, ": %s, %s.\n", counted(r.Gaps, "gap"), counted(r.BadFrames, "bad frame"))
	if len(r.Books) == 0 {
		return
	}
	fmt.Fprintln(w)
	table := text.NewTable(w, "MARKET", "VENUE", "BID", "ASK", "LEVELS", "LIQUIDITY", "STATE")
	for _, b := range r.Books {
		table.Row(b.Name, string(b.Venue), text.Or(b.Liquidity.Bid), text.Or(b.Liquidity.Ask),
			fmt.Sprintf("%d / %d", len(b.Bids), len(b.Asks)), b.Liquidity.Score.String(), describeState(b.State, b.Reason))
	}
	table.Flush()
	if len(r.Edges) > 0 {
		fmt.Fprintln(w)
		printEdges(w, r.Edges)
	}
}
