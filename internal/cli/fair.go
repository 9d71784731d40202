package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/fairtable"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/policy"
	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/market"
)

const defaultFairTTL = market.Duration(24 * time.Hour)

func ttlFlag(ttl *market.Duration) func(*pflag.FlagSet) {
	*ttl = defaultFairTTL
	return func(flags *pflag.FlagSet) {
		flags.Var(durations.of(ttl), "ttl", "how long the price lasts; 0 is for ever")
	}
}

func (in *invocation) fairCommands() *cobra.Command {
	return group("fair", "Set your own prices, against which edge is measured",
		in.fairSetCommand(), in.fairImportCommand(),
		define(in, command[[]ops.FairView]{
			use: "list", short: "List fair prices",
			access:   readsHome,
			examples: []example{{"sf fair list", "See every fair price and when it lapses"}},
			run: func(ctx context.Context, _ []string) ([]ops.FairView, error) {
				return call(ctx, in, ops.FairList, ops.Nothing{})
			},
			print: printFairs,
		}),
		define(in, command[engine.MarketRef]{
			use: "rm MARKET", short: "Withdraw a fair price; what leans on it waits", args: cobra.ExactArgs(1),
			access: movesOrders, undo: "sf fair set MARKET CENTS",
			examples: []example{{"sf fair rm KXFEDCUT-JUN-CUT", "Stop measuring edge in a market"}},
			run: func(ctx context.Context, args []string) (engine.MarketRef, error) {
				return call(ctx, in, ops.FairRemove, args[0])
			},
			print: func(w io.Writer, m engine.MarketRef) {
				fmt.Fprintf(w, "Removed the fair price of %s.\n", text.Clean(m.Name))
			},
		}))
}

func (in *invocation) fairSetCommand() *cobra.Command {
	var ttl market.Duration
	return define(in, command[ops.FairView]{
		use: "set MARKET CENTS", short: "Set a market's fair YES price", args: cobra.ExactArgs(2), flags: ttlFlag(&ttl),
		access: movesOrders, undo: "sf fair rm MARKET",
		long:     "When it lapses, the quotes and intents that lean on it wait.",
		examples: []example{{"sf fair set KXFEDCUT-JUN-CUT 55 --ttl 6h", "Say that YES is worth 55 cents, for six hours"}},
		run: func(ctx context.Context, args []string) (view ops.FairView, err error) {
			price, err := prices.argument("CENTS", args[1])
			if err != nil {
				return view, err
			}
			views, err := call(ctx, in, ops.FairSet, []ops.FairPrice{{Market: args[0], Price: price, TTL: ttl}})
			if err != nil {
				return view, err
			}
			return views[0], nil
		},
		print: func(w io.Writer, view ops.FairView) { printFairs(w, []ops.FairView{view}) },
	})
}

func (in *invocation) fairImportCommand() *cobra.Command {
	var ttl market.Duration
	return define(in, command[[]ops.FairView]{
		use: "import FILE", short: "Set fair prices from a table", args: cobra.ExactArgs(1), flags: ttlFlag(&ttl),
		access: movesOrders.About(policy.Files), undo: "sf fair rm MARKET, for each",
		long: "FILE is CSV, or - for standard input, with the columns market, price and optionally ttl.\n" +
			"If any row is wrong, nothing is set.",
		examples: []example{{"sf fair import prices.csv", "Load a spreadsheet of prices"}},
		run: func(ctx context.Context, args []string) ([]ops.FairView, error) {
			rows, err := fairtable.Load(args[0], in.stdin, ttl)
			if err != nil {
				return nil, err
			}
			return call(ctx, in, ops.FairSet, rows)
		},
		print: printFairs,
	})
}

func printFairs(w io.Writer, fairs []ops.FairView) {
	if len(fairs) == 0 {
		fmt.Fprintln(w, "No fair prices. Set one with `sf fair set MARKET CENTS`.")
		return
	}
	table := text.NewTable(w, "MARKET", "VENUE", "FAIR", "LAPSES", "SOURCE")
	for _, f := range fairs {
		lapses := text.Time(f.Expires)
		if f.Lapsed {
			lapses += " (lapsed)"
		}
		table.Row(f.Name, string(f.Venue), f.Price.String(), lapses, f.Source)
	}
	table.Flush()
}
