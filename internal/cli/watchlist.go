package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/text"
)

func (in *invocation) watchlistCommands() *cobra.Command {
	return group("watchlist", "Keep a list of markets that the daemon streams",
		define(in, command[engine.WatchView]{
			use: "add MARKET", short: "Follow a market", args: cobra.ExactArgs(1),
			access: writesHome, undo: "sf watchlist remove ID",
			examples: []example{{"sf watchlist add KXFEDCUT-JUN-CUT", "Follow a market, and get an id for its alerts"}},
			run:      onArgument(in, ops.WatchlistAdd),
			print:    func(w io.Writer, entry engine.WatchView) { printWatchlist(w, []engine.WatchView{entry}) },
		}),
		define(in, command[[]engine.WatchView]{
			use: "list", short: "List the watched markets, with their best prices",
			access:   readsHome,
			examples: []example{{"sf watchlist list", "See the bid and ask of each"}},
			run: func(ctx context.Context, _ []string) ([]engine.WatchView, error) {
				return call(ctx, in, ops.WatchlistList, ops.Nothing{})
			},
			print: printWatchlist,
		}),
		define(in, command[engine.WatchView]{
			use: "remove ID", short: "Stop following a market; its alerts stay", args: cobra.ExactArgs(1),
			long:   "The market's name will do for ID.",
			access: writesHome, undo: "sf watchlist add MARKET",
			examples: []example{{"sf watchlist remove ID", "Take a market off the list"}},
			run:      onArgument(in, ops.WatchlistRemove),
			print: func(w io.Writer, entry engine.WatchView) {
				fmt.Fprintf(w, "Removed %s from the watchlist.\n", text.Clean(entry.Name))
			},
		}))
}

// onArgument runs an operation on a command's one argument.
func onArgument[Out any](in *invocation, op ops.Op[string, Out]) func(context.Context, []string) (Out, error) {
	return func(ctx context.Context, args []string) (Out, error) { return call(ctx, in, op, args[0]) }
}

func printWatchlist(w io.Writer, entries []engine.WatchView) {
	if len(entries) == 0 {
		fmt.Fprintln(w, "The watchlist is empty. Add to it with `sf watchlist add MARKET`.")
		return
	}
	table := text.NewTable(w, "ID", "MARKET", "VENUE", "BID", "ASK", "STATE")
	for _, e := range entries {
		table.Row(e.ID.Short(), e.Name, string(e.Venue), text.Or(e.Bid), text.Or(e.Ask), withReason(e.State.String(), e.Reason))
	}
	table.Flush()
}

func withReason(state, reason string) string {
	if reason == "" {
		return state
	}
	return state + " (" + reason + ")"
}
