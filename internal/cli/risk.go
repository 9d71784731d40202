package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/daemon"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/text"
)

func (in *invocation) riskCommands() []*cobra.Command {
	var scope ops.Scope
	var yes bool
	risk := define(in, command[ops.RiskReport]{
		use: "risk", short: "Show the risk limits and their use",
		access:   readsHome,
		examples: []example{{"sf risk", "See how much room is left"}},
		flags:    func(flags *pflag.FlagSet) { paperFlag(flags, &scope.Paper) },
		run:      reading(in, ops.Risk, &scope, &scope.Paper), print: printRisk,
	})
	risk.AddCommand(define(in, command[ops.RiskReport]{
		use: "set NAME VALUE", short: "Change a risk limit, at once and for good", args: cobra.ExactArgs(2),
		access: movesOrders, undo: "sf risk set NAME VALUE, with the old value",
		long:     "The limits are " + strings.Join(engine.LimitNames, ", ") + ".",
		examples: []example{{"sf risk set maxOrderUsd 50", "Refuse any order that could cost over $50"}},
		run: func(ctx context.Context, args []string) (ops.RiskReport, error) {
			value, err := amounts.argument("VALUE", strings.TrimSuffix(args[1], "c"))
			if err != nil {
				return ops.RiskReport{}, err
			}
			return call(ctx, in, ops.RiskSet, ops.Limit{Name: args[0], Value: json.Number(value.String())})
		},
		print: printRisk,
	}))
	return []*cobra.Command{
		risk,
		define(in, command[haltResult]{
			use: "halt", short: "Cancel every order of ours, and block new risk until `sf resume`",
			access: trades, undo: "sf resume",
			long:     "It works with or without a daemon, and if the daemon hangs. Sales of what is held still go.",
			examples: []example{{"sf halt", "Stop everything now"}},
			run: func(ctx context.Context, _ []string) (haltResult, error) {
				cancelled, err := in.halt(ctx)
				return haltResult{Halted: true, Cancelled: cancelled}, err
			},
			print: func(w io.Writer, result haltResult) {
				fmt.Fprintf(w, "Halted, with %s ended. Run `sf resume` to trade again.\n", counted(int64(len(result.Orders)), "order"))
				printLeftElsewhere(w, result.Cancelled)
			},
		}),
		define(in, command[engine.RiskView]{
			use: "resume", short: "End a halt",
			access: trades, undo: "sf halt",
			examples: []example{{"sf resume --yes", "Let orders, quotes and intents trade again"}},
			flags:    func(flags *pflag.FlagSet) { yesFlag(flags, &yes) },
			run: func(ctx context.Context, _ []string) (view engine.RiskView, err error) {
				duties, err := call(ctx, in, ops.RunningDuties, ops.Nothing{})
				if err == nil && len(duties) > 0 {
					err = in.confirmDuties(ctx, yes, duties)
				}
				if err != nil {
					return view, err
				}
				return call(ctx, in, ops.Resume, ops.Nothing{})
			},
			print: func(w io.Writer, _ engine.RiskView) { fmt.Fprintln(w, "Trading is no longer halted.") },
		}),
	}
}

type haltResult struct {
	Halted bool `json:"halted"`
	ops.Cancelled
}

// haltPatience is how long whoever holds the home gets to show that it is alive.
const haltPatience = 2 * time.Second

// halt stores the halt before anything that can fail or wait. If the home's engine
// does not answer, an engine of our own cancels what the store knows of.
func (in *invocation) halt(ctx context.Context) (ops.Cancelled, error) {
	home, err := config.Locate(in.getenv)
	if err != nil {
		return ops.Cancelled{}, err
	}
	stored := errors.Join(home.EnsureHome(), app.StoreHalt(home.Home))
	if err := in.unlockUnless(ctx, false); err != nil {
		return ops.Cancelled{}, err
	}
	probe, cancel := context.WithTimeout(ctx, haltPatience)
	defer cancel()
	if _, err := call(probe, in, ops.Ping, ops.Nothing{}); err != nil {
		cfg, broken := config.LoadAccounts(in.getenv)
		if broken != nil {
			return ops.Cancelled{}, errors.Join(fmt.Errorf("the halt is stored, but no order could be cancelled: %w", broken), stored)
		}
		in.note("The home's engine did not answer (%s). Cancelling directly.", err)
		_ = in.disconnect() // it is the one that has failed
		if in.client, err = daemon.Override(ctx, cfg); err != nil {
			return ops.Cancelled{}, errors.Join(err, stored)
		}
	}
	return call(ctx, in, ops.Halt, ops.Nothing{})
}

func printRisk(w io.Writer, r ops.RiskReport) {
	limits := &r.Limits
	table := text.NewTable(w, "LIMIT", "VALUE", "IN USE")
	table.Row("maxOrderUsd", limits.MaxOrder.Money(), " ")
	table.Row("maxMarketUsd", limits.MaxMarket.Money(), r.Largest.Money()+" in the largest market")
	table.Row("maxExposureUsd", limits.MaxExposure.Money(), r.Exposure.Money())
	table.Row("maxThroughCents", limits.MaxThrough.String()+"c", " ")
	table.Row("maxDailyLossUsd", limits.MaxDailyLoss.Money(), max(-r.DayProfit, 0).Money())
	table.Row("maxDrawdownUsd", limits.MaxDrawdown.Money(), r.Drawdown.Money())
	table.Row("maxPositions", strconv.Itoa(limits.MaxPositions), strconv.Itoa(r.Positions))
	table.Row("minBalanceUsd", limits.MinBalance.Money())
	table.Flush()
	if r.Halted {
		fmt.Fprintf(w, "! Trading is halted: %s. Run `sf resume` to trade again.\n", text.Clean(r.Reason))
	}
	if r.Note != "" {
		fmt.Fprintln(w, "!", text.Clean(r.Note))
	}
}
