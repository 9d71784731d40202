package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/policy"
	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/market"
)

func (in *invocation) intentCommands() *cobra.Command {
	var listing ops.Listing
	return group("intent", "Trade when a condition is met",
		in.intentCreateCommand(false, "Buy when a condition is met",
			example{"sf intent buy KXFEDCUT-JUN-CUT 50 --trigger below:28 --paper", "Buy a dip, on paper"},
			example{"sf intent buy KXFEDCUT-JUN-CUT 50 --trigger edge:5 --yes", "Buy when it is 5 cents under your fair price, after fees"}),
		in.intentCreateCommand(true, "Sell what you hold when a condition is met",
			example{"sf intent sell KXFEDCUT-JUN-CUT 10 --trigger below:20 --yes", "Set a stop"},
			example{"sf intent sell KXFEDCUT-JUN-CUT 10 --trigger trail:5 --yes", "Set a trailing stop"}),
		define(in, command[[]engine.IntentView]{
			use: "list", short: "List intents",
			access:   readsHome,
			examples: []example{{"sf intent list --all", "See every intent, and what each waits for"}},
			flags: func(flags *pflag.FlagSet) {
				flags.BoolVar(&listing.All, "all", false, "ended intents too")
				flags.BoolVar(&listing.Paper, "paper", false, "only paper intents")
				flags.StringVar(&listing.Market, "ticker", "", "only this `MARKET`")
			},
			run: func(ctx context.Context, _ []string) ([]engine.IntentView, error) {
				return call(ctx, in, ops.IntentList, listing)
			},
			print: printIntents,
		}),
		in.intentByIDCommand("status", "Tell an intent's story", readsHome, ops.IntentStatus),
		in.intentByIDCommand("cancel", "End an intent, and cancel its order if it has one out", trades, ops.IntentCancel))
}

func (in *invocation) intentByIDCommand(verb, short string, access policy.Access, op ops.Op[string, engine.IntentView]) *cobra.Command {
	return define(in, command[engine.IntentView]{
		use: verb + " ID", short: short, args: cobra.ExactArgs(1),
		access: access, undo: "Create the intent again.",
		examples: []example{{"sf intent " + verb + " ID", short}},
		flags:    idNamesLedger,
		run: func(ctx context.Context, args []string) (engine.IntentView, error) {
			return call(ctx, in, op, args[0])
		},
		print: printIntent,
	})
}

// idNamesLedger accepts --paper, as every read does, where the id already says which ledger is meant.
func idNamesLedger(flags *pflag.FlagSet) {
	flags.Bool("paper", false, "changes nothing: the id says which ledger")
}

// intentFlags adds the flags that say what an intent does.
func intentFlags(flags *pflag.FlagSet, n *ops.NewIntent) {
	dealFlags(flags, &n.Deal, "the worst price accepted, in the chosen side's terms")
	flags.Var(named[intents.Trigger]("trigger").of(&n.Trigger), "trigger", "now, below:C, above:C, trail:C, edge:C or time:RFC3339")
	flags.Var(offsets.optional(&n.Slippage), "slippage", "how far past its trigger a stop without --price may trade (default 5)")
	flags.Var(durations.of(&n.Hold), "hold", "how long the condition must last")
	flags.BoolVar(&n.Rest, "rest", false, "leave what does not fill at once on the book")
}

func (in *invocation) intentCreateCommand(sell bool, short string, examples ...example) *cobra.Command {
	n := ops.NewIntent{Sell: sell}
	var expires *market.Time
	var yes bool
	return define(in, command[engine.IntentView]{
		use: market.Direction{Sell: sell}.Verb() + " MARKET QTY", short: short, args: cobra.ExactArgs(2), examples: examples,
		access: trades, undo: "sf intent cancel ID; fills cannot be undone",
		long: "The intent is stored, and fires while `sf runtime start` runs. It never trades more than QTY.\n" +
			"A buy expires after 24 hours, and a sale at the market's close.",
		flags: func(flags *pflag.FlagSet) {
			intentFlags(flags, &n)
			flags.Var(moments.optional(&expires), "expire", "end it at this time, or after this long")
			flags.StringVar(&n.OCO, "oco", "", "share one quantity with the intent `ID`")
			flags.StringVar(&n.After, "after", "", "arm it for what the intent `ID` has filled")
			flags.Var(conditions.of((*condition)(&n.Soft)), "soft", "trade only if a model confirms this when the trigger is met; needs a runtime started with --smart")
			yesFlag(flags, &yes)
		},
		run: func(ctx context.Context, args []string) (engine.IntentView, error) {
			if err := readDeal(&n.Deal, args); err != nil {
				return engine.IntentView{}, err
			}
			if expires != nil {
				n.Expires = *expires
			}
			return in.createIntent(ctx, n, yes)
		},
		print: printIntent,
	})
}

func (in *invocation) createIntent(ctx context.Context, n ops.NewIntent, yes bool) (view engine.IntentView, err error) {
	if err := in.unlockUnless(ctx, n.Paper); err != nil {
		return view, err
	}
	plan, err := call(ctx, in, ops.IntentPreview, n)
	switch {
	case err != nil:
	case !n.Paper:
		err = in.confirm(ctx, yes, "%s", describeIntentPlan(&n, &plan))
	case plan.FiresAtOnce:
		in.note("%s", describeIntentPlan(&n, &plan))
	}
	if err != nil {
		return view, err
	}
	n.Market, n.Side = plan.MarketID, &plan.Side
	if view, err = call(ctx, in, ops.IntentCreate, n); err == nil {
		in.noteUnwatched(plan.Watch, app.Intents)
	}
	return view, err
}

func describeIntentPlan(n *ops.NewIntent, plan *ops.IntentPlan) string {
	sentences := []string{fmt.Sprintf("%s %s %s in %s on %s, on %s.",
		strings.ToUpper(plan.Action), n.Size, strings.ToUpper(plan.Side.String()), plan.Name, plan.Venue, n.Trigger)}
	if plan.Limit != nil {
		sentences = append(sentences, fmt.Sprintf("Its worst price is now %sc.", plan.Limit))
	}
	if !n.Sell {
		sentences = append(sentences, fmt.Sprintf("Worst case: it costs %s with fees.", plan.WorstCost.Money()))
	}
	if n.Soft != "" {
		sentences = append(sentences, fmt.Sprintf("It trades only under `sf runtime start --smart`, when the model confirms %q.", n.Soft))
	} else if plan.FiresAtOnce {
		sentences = append(sentences, "Its condition is already true, so it will fire at once when it is armed.")
	}
	return text.Clean(strings.Join(sentences, " "))
}
