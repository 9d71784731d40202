package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/notify"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/market"
)

const defaultCooldown = market.Duration(time.Minute)

func (in *invocation) alertCommands() *cobra.Command {
	return group("alerts", "Be told when a market meets a condition",
		in.alertCreateCommand(),
		define(in, command[[]engine.AlertView]{
			use: "list", short: "List alerts",
			access:   readsHome,
			examples: []example{{"sf alerts list", "See each alert, and how near it is to firing"}},
			run: func(ctx context.Context, _ []string) ([]engine.AlertView, error) {
				return call(ctx, in, ops.AlertList, ops.Nothing{})
			},
			print: printAlerts,
		}),
		in.alertByIDCommand("pause", "Keep an alert from firing", "sf alerts resume ID", "Paused", onArgument(in, ops.AlertPause)),
		in.alertByIDCommand("resume", "Arm a paused alert", "sf alerts pause ID", "Resumed", onArgument(in, ops.AlertResume)),
		in.alertByIDCommand("test", "Send an alert's event now, marked as a test", "A message that has been sent cannot be recalled.", "Raised a test of", in.testAlert),
		in.alertByIDCommand("delete", "Forget an alert", "Create the alert again.", "Deleted", onArgument(in, ops.AlertDelete)))
}

func (in *invocation) alertByIDCommand(verb, short, undo, done string, run func(context.Context, []string) (engine.AlertView, error)) *cobra.Command {
	return define(in, command[engine.AlertView]{
		use: verb + " ID", short: short, args: cobra.ExactArgs(1), access: writesHome, undo: undo,
		examples: []example{{"sf alerts " + verb + " ID", short}},
		run:      run,
		print:    func(w io.Writer, a engine.AlertView) { fmt.Fprintf(w, "%s alert %s.\n", done, a.ID.Short()) },
	})
}

func (in *invocation) alertCreateCommand() *cobra.Command {
	n := ops.NewAlert{Cooldown: defaultCooldown}
	var kind *engine.AlertType
	var at *market.Time
	types := strings.Join(engine.AlertTypeNames, ", ")
	cmd := define(in, command[engine.AlertView]{
		use: "create", short: "Raise an event when a price, spread, depth, edge or time is reached",
		access: writesHome, undo: "sf alerts delete ID",
		long: "price_above watches the best YES bid, and price_below the best YES ask. Liquidity is the contracts\n" +
			"on the best three levels of the thinner side, and edge the net edge against your fair price.\n" +
			"An alert fires when its condition becomes true, and again only after that has ceased to be.\n" +
			"It is watched while the runtime or the quote engine runs; `sf webhooks add` says where it goes.",
		examples: []example{
			{"sf alerts create --watch KXFEDCUT-JUN-CUT --type price_above --threshold 60", "Be told when YES can be sold for 60 cents"},
			{"sf alerts create --watch fed-cuts-rates-in-june --type liquidity_below --threshold 200 --once", "Be told, once, that a book has thinned"},
			{"sf alerts create --type time --at 90m", "Be reminded in an hour and a half"},
		},
		flags: func(flags *pflag.FlagSet) {
			flags.StringVar(&n.Watch, "watch", "", "a watchlist entry's `ID`, or a market")
			flags.Var(named[engine.AlertType]("type").optional(&kind), "type", "one of "+types)
			flags.StringVar(&n.Threshold, "threshold", "", "cents, or contracts for liquidity")
			flags.Var(moments.optional(&at), "at", "when a time alert fires: at this time, or after this long")
			flags.Var(durations.of(&n.Cooldown), "cooldown", "the least time between two firings")
			flags.BoolVar(&n.Once, "once", false, "end it when it has fired")
		},
		run: func(ctx context.Context, _ []string) (engine.AlertView, error) {
			if kind == nil {
				return engine.AlertView{}, fault.New(fault.Usage, "an alert needs --type").WithHint("The types are %s.", types)
			}
			if n.Type = *kind; at != nil {
				n.At = *at
			}
			created, err := call(ctx, in, ops.AlertCreate, n)
			if err == nil {
				in.noteUnwatched(created.Watch, app.Intents)
				in.noteUnheard(ctx)
			}
			return created.Alert, err
		},
		print: func(w io.Writer, a engine.AlertView) { printAlerts(w, []engine.AlertView{a}) },
	})
	// Registering fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("type", cobra.FixedCompletions(engine.AlertTypeNames, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("watch", func(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return in.storedNames(cmd.Context(), "watchlist"), cobra.ShellCompDirectiveNoFileComp
	})
	return cmd
}

func (in *invocation) testAlert(ctx context.Context, args []string) (engine.AlertView, error) {
	view, err := call(ctx, in, ops.AlertTest, args[0])
	if err == nil {
		in.noteUnheard(ctx)
	}
	return view, err
}

// noteUnheard says so if no destination takes alerts.
func (in *invocation) noteUnheard(ctx context.Context) {
	destinations, err := call(ctx, in, ops.WebhookList, ops.Nothing{})
	if err == nil && !slices.ContainsFunc(destinations, func(d notify.View) bool { return slices.Contains(d.Events, engine.Alerted) }) {
		in.note("No webhook or chat takes alerts. Add one with `sf webhooks add`.")
	}
}

func printAlerts(w io.Writer, alerts []engine.AlertView) {
	if len(alerts) == 0 {
		fmt.Fprintln(w, "No alerts. Make one with `sf alerts create`.")
		return
	}
	table := text.NewTable(w, "ID", "MARKET", "TYPE", "THRESHOLD", "NOW", "FIRINGS", "LAST FIRED", "STATUS")
	for _, a := range alerts {
		threshold := text.Or(a.Threshold)
		if a.Type == engine.TimeReached {
			threshold = text.Time(a.At)
		}
		table.Row(a.ID.Short(), cmp.Or(a.Name, text.Unknown), a.Type.String(), threshold, text.Or(a.Value),
			strconv.Itoa(a.Firings), text.Time(a.LastFired), withReason(string(a.Status), a.Reason))
	}
	table.Flush()
}
