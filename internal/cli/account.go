package cli

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/text"
)

func scopeFlags(flags *pflag.FlagSet, scope *ops.Scope) {
	paperFlag(flags, &scope.Paper)
	flags.StringVar(&scope.Market, "ticker", "", "only this `MARKET`")
}

// reading is the run of a command that reads an account through one operation.
func reading[In, Out any](in *invocation, op ops.Op[In, Out], input *In, paper *bool) func(context.Context, []string) (Out, error) {
	return func(ctx context.Context, _ []string) (out Out, err error) {
		if err := in.unlockUnless(ctx, *paper); err != nil {
			return out, err
		}
		return call(ctx, in, op, *input)
	}
}

func (in *invocation) accountCommands() []*cobra.Command {
	var orders ops.Listing
	var balance, pnl ops.Scope
	return []*cobra.Command{
		define(in, command[[]engine.OrderView]{
			use: "orders", short: "List working orders, wherever they were made",
			access:   readsAccount,
			examples: []example{{"sf orders", "See what can still fill"}, {"sf orders --all --limit 20", "See the latest 20, ended ones included"}},
			flags: func(flags *pflag.FlagSet) {
				scopeFlags(flags, &orders.Scope)
				flags.BoolVar(&orders.All, "all", false, "ended orders too, newest first")
				flags.IntVar(&orders.Limit, "limit", 0, "with --all, at most this many")
			},
			run: reading(in, ops.Orders, &orders, &orders.Paper), print: printOrders,
		}),
		in.fillsCommand(),
		in.positionsCommand(),
		define(in, command[[]engine.AccountView]{
			use: "balance", short: "Show the cash on each venue",
			access:   readsAccount,
			examples: []example{{"sf balance", "See what can be spent"}},
			flags:    func(flags *pflag.FlagSet) { paperFlag(flags, &balance.Paper) },
			run:      reading(in, ops.Balances, &balance, &balance.Paper), print: printBalances,
		}),
		define(in, command[ops.Earnings]{
			use: "pnl", short: "Show profit and loss, after fees",
			access:   readsAccount,
			examples: []example{{"sf pnl --paper", "See how paper trading has done"}},
			flags:    func(flags *pflag.FlagSet) { scopeFlags(flags, &pnl) },
			run:      reading(in, ops.PnL, &pnl, &pnl.Paper), print: printEarnings,
		}),
	}
}

func (in *invocation) fillsCommand() *cobra.Command {
	var listing ops.Listing
	var asCSV bool
	return define(in, command[[]engine.FillView]{
		use: "fills", short: "List fills, newest first",
		access:   readsAccount,
		examples: []example{{"sf fills --limit 20", "See the latest 20"}, {"sf fills --csv", "Export them all"}},
		flags: func(flags *pflag.FlagSet) {
			scopeFlags(flags, &listing.Scope)
			flags.IntVar(&listing.Limit, "limit", 0, "at most this many")
			flags.BoolVar(&asCSV, "csv", false, "print CSV")
		},
		run: reading(in, ops.Fills, &listing, &listing.Paper),
		print: func(w io.Writer, fills []engine.FillView) {
			if asCSV {
				printFillsCSV(w, fills)
			} else {
				printFills(w, fills)
			}
		},
	})
}

func printFills(w io.Writer, fills []engine.FillView) {
	if len(fills) == 0 {
		fmt.Fprintln(w, "No fills.")
		return
	}
	table := text.NewTable(w, "TIME", "MARKET", "TRADE", "PRICE", "SIZE", "FEE", "ROLE", "STATUS", "SOURCE")
	for _, f := range fills {
		role := "maker"
		if f.Taker {
			role = "taker"
		}
		table.Row(f.Time.String(), text.Cut(f.Name, nameWidth), f.Action+" "+f.Side.String(), f.Price.String(), f.Size.String(),
			f.Fee.Money(), role, f.Status.String(), string(f.Source))
	}
	table.Flush()
}

func printFillsCSV(w io.Writer, fills []engine.FillView) {
	out := csv.NewWriter(w)
	defer out.Flush()
	_ = out.Write([]string{"time", "venue", "marketId", "market", "action", "side", "price", "size", "value", "fee", "taker", "status", "source", "orderId", "tradeId"})
	for _, f := range fills {
		_ = out.Write([]string{
			f.Time.Std().Format(time.RFC3339Nano), string(f.Venue), text.Cell(f.MarketID), text.Cell(f.Title), f.Action, f.Side.String(),
			f.Price.String(), f.Size.String(), f.Value.String(), f.Fee.String(), strconv.FormatBool(f.Taker), f.Status.String(),
			string(f.Source), f.OrderID.String(), text.Cell(f.TradeID),
		})
	}
}

func (in *invocation) positionsCommand() *cobra.Command {
	var listing ops.Listing
	cmd := define(in, command[[]engine.PositionView]{
		use: "positions", short: "List what is held, wherever it was bought",
		access:   readsAccount,
		examples: []example{{"sf positions", "See holdings, their cost and their marks"}},
		flags: func(flags *pflag.FlagSet) {
			scopeFlags(flags, &listing.Scope)
			flags.BoolVar(&listing.All, "all", false, "closed positions too")
		},
		run: reading(in, ops.Positions, &listing, &listing.Paper), print: printPositions,
	})
	cmd.AddCommand(define(in, command[[]engine.PositionView]{
		use: "accept MARKET", short: "End a difference with the venue by taking its figures", args: cobra.ExactArgs(1),
		access:   trades,
		long:     "Use it after a transfer, a merge or a trade that sf could not see.",
		examples: []example{{"sf positions accept KXFEDCUT-JUN-CUT", "Unblock a market whose position differs"}},
		run: func(ctx context.Context, args []string) ([]engine.PositionView, error) {
			return reading(in, ops.PositionAccept, &args[0], new(false))(ctx, nil)
		},
		print: printPositions,
	}))
	return cmd
}

func printPositions(w io.Writer, positions []engine.PositionView) {
	if len(positions) == 0 {
		fmt.Fprintln(w, "No positions.")
		return
	}
	table := text.NewTable(w, "MARKET", "VENUE", "YES", "NO", "AVERAGE", "COST", "YES MARK", "UNREALISED", "REALISED", "FEES")
	for _, p := range positions {
		table.Row(text.Cut(p.Name, nameWidth), string(p.Venue), p.Yes.String(), p.No.String(), text.Or(p.Average), p.Cost.Money(),
			text.Or(p.Mark), text.Money(p.Unrealised), p.Realised.Money(), p.Fees.Money())
	}
	table.Flush()
	for _, p := range positions {
		if p.Difference != "" {
			fmt.Fprintf(w, "! %[1]s: %[2]s. If the venue is right, run `sf positions accept %[1]s`.\n", text.Clean(p.Name), p.Difference)
		}
	}
}

func printBalances(w io.Writer, accounts []engine.AccountView) {
	table := text.NewTable(w, "VENUE", "CASH", "IN ORDERS")
	for _, a := range accounts {
		table.Row(string(a.Venue), a.Cash.Money(), a.Committed.Money())
		for _, shard := range a.Shards {
			if len(a.Shards) > 1 {
				table.Row(fmt.Sprintf("  shard %d", shard.Shard), shard.Cash.Money(), " ")
			}
		}
	}
	table.Flush()
}

func printEarnings(w io.Writer, sum ops.Earnings) {
	table := text.NewTable(w, "MARKET", "REALISED", "UNREALISED", "TOTAL", "FEES PAID")
	row := func(name string, p engine.Profit) {
		table.Row(name, p.Realised.Money(), text.Money(p.Unrealised), text.Money(p.Total), p.Fees.Money())
	}
	for _, p := range sum.Markets {
		row(text.Cut(p.Name, nameWidth), p.Profit)
	}
	row("all", sum.Profit)
	table.Flush()
	fmt.Fprintf(w, "Since 00:00 UTC: %s\n", sum.Today.Money())
}
