package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/text"
)

func (in *invocation) pairCommands() *cobra.Command {
	var inverse bool
	return group("pair", "Declare two markets to be the same question",
		define(in, command[ops.PairView]{
			use: "add A B", short: "Declare a pair", args: cobra.ExactArgs(2),
			access: movesOrders, undo: "sf pair rm MARKET",
			long:     "Read both markets' rules first: two that settle differently are not a hedge.",
			examples: []example{{"sf pair add KXFEDCUT-JUN-CUT fed-cuts-rates-in-june", "Measure the gap between two venues"}},
			flags:    func(flags *pflag.FlagSet) { flags.BoolVar(&inverse, "inverse", false, "YES on A is NO on B") },
			run: func(ctx context.Context, args []string) (ops.PairView, error) {
				return call(ctx, in, ops.PairAdd, engine.Pair{A: args[0], B: args[1], Inverse: inverse})
			},
			print: func(w io.Writer, p ops.PairView) { printPairs(w, []ops.PairView{p}) },
		}),
		define(in, command[[]ops.PairView]{
			use: "list", short: "List pairs",
			access:   readsHome,
			examples: []example{{"sf pair list", "See the declared pairs"}},
			run: func(ctx context.Context, _ []string) ([]ops.PairView, error) {
				return call(ctx, in, ops.PairList, ops.Nothing{})
			},
			print: printPairs,
		}),
		define(in, command[ops.PairView]{
			use: "rm MARKET [B]", short: "Remove the pair that a market is in", args: cobra.RangeArgs(1, 2),
			access: movesOrders, undo: "sf pair add A B",
			examples: []example{{"sf pair rm KXFEDCUT-JUN-CUT", "Part two markets"}},
			run: func(ctx context.Context, args []string) (ops.PairView, error) {
				return call(ctx, in, ops.PairRemove, args)
			},
			print: func(w io.Writer, p ops.PairView) {
				fmt.Fprintf(w, "Removed the pair of %s and %s.\n", text.Clean(p.A.Name), text.Clean(p.B.Name))
			},
		}))
}

func printPairs(w io.Writer, pairs []ops.PairView) {
	if len(pairs) == 0 {
		fmt.Fprintln(w, "No pairs. Declare one with `sf pair add A B`.")
		return
	}
	table := text.NewTable(w, "A", "B", "YES ON A IS")
	for _, p := range pairs {
		polarity := "YES on B"
		if p.Inverse {
			polarity = "NO on B"
		}
		table.Row(p.A.Name, p.B.Name, polarity)
	}
	table.Flush()
}
