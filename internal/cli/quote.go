package cli

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/quoteengine"
)

func (in *invocation) quoteCommands() *cobra.Command {
	return group("quote", "Say which markets to make, and how",
		in.quoteCreateCommand(), in.quoteListCommand(), in.quoteUpdateCommand(), in.quoteResumeCommand(),
		in.quoteEndCommand("pause", "Pull a quote's orders until it is resumed", ops.QuotePause),
		in.quoteEndCommand("cancel", "Pull a quote's orders and end it; its position stays", ops.QuoteCancel))
}

func (in *invocation) quoteCreateCommand() *cobra.Command {
	var paper, yes bool
	settings := newQuoteFlags(quoteengine.Defaults())
	return define(in, command[engine.QuoteView]{
		use: "create MARKET", short: "Make a market", args: cobra.ExactArgs(1),
		access: trades, undo: "sf quote cancel ID; fills cannot be undone",
		long: "The quote is stored, and rests post-only orders while `sf quoteengine start` runs.",
		examples: []example{
			{"sf quote create fed-cuts-rates-in-june --paper", "Practise with the defaults"},
			{"sf quote create KXFEDCUT-JUN-CUT --spread 4 --size 10 --layers 2 --yes", "Quote two layers for real"},
		},
		flags: func(flags *pflag.FlagSet) {
			paperFlag(flags, &paper)
			settings.addTo(flags)
			yesFlag(flags, &yes)
		},
		run: func(ctx context.Context, args []string) (engine.QuoteView, error) {
			return in.createQuote(ctx, ops.NewQuote{Market: args[0], Paper: paper, Settings: settings.result()}, yes)
		},
		print: printQuote,
	})
}

func (in *invocation) createQuote(ctx context.Context, q ops.NewQuote, yes bool) (view engine.QuoteView, err error) {
	if err := in.unlockUnless(ctx, q.Paper); err != nil {
		return view, err
	}
	plan, err := call(ctx, in, ops.QuotePreview, q)
	if err == nil && !q.Paper {
		err = in.confirmQuote(ctx, yes, plan.MarketRef, &q.Settings)
	}
	if err != nil {
		return view, err
	}
	q.Market = plan.MarketID
	if view, err = call(ctx, in, ops.QuoteCreate, q); err != nil {
		return view, err
	}
	in.noteUnwatched(plan.Watch, app.Quoting)
	return view, nil
}

// noteUnwatched says so if what has just been stored is not being worked on.
func (in *invocation) noteUnwatched(w ops.Watch, service app.Service) {
	if !w.Running {
		in.note("It is stored, but nothing is watching it: the %[1]s is not running. Start it with `sf %[1]s start`.", service)
	}
	if w.CannotStream != nil {
		in.note("It cannot run yet: %s. %s", w.CannotStream.Message, w.CannotStream.Hint)
	}
}

func (in *invocation) confirmQuote(ctx context.Context, yes bool, m engine.MarketRef, s *quoteengine.Settings) error {
	return in.confirm(ctx, yes, "Quote %s on %s with real money: %d x %s a side, %sc wide. Worst case: a position that costs %s; it stops at a loss of %s.",
		m.Name, m.Venue, s.Layers, s.Size, s.Spread, s.WorstCost().Money(), s.StopLoss.Money())
}

func (in *invocation) quoteListCommand() *cobra.Command {
	var listing ops.Listing
	return define(in, command[[]engine.QuoteView]{
		use: "list", short: "List quotes, their orders and their results",
		access:   readsHome,
		examples: []example{{"sf quote list", "See each quote, and why a side is absent"}},
		flags: func(flags *pflag.FlagSet) {
			flags.BoolVar(&listing.Paper, "paper", false, "only paper quotes")
			flags.BoolVar(&listing.All, "all", false, "cancelled quotes too")
		},
		run: func(ctx context.Context, _ []string) ([]engine.QuoteView, error) {
			return call(ctx, in, ops.QuoteList, listing)
		},
		print: printQuotes,
	})
}

func (in *invocation) quoteUpdateCommand() *cobra.Command {
	var yes bool
	changes := newQuoteFlags(quoteengine.Defaults())
	return define(in, command[engine.QuoteView]{
		use: "update ID", short: "Change a quote's settings", args: cobra.ExactArgs(1),
		access: trades, undo: "sf quote update ID, with the old settings",
		long:     "Only the flags that are given change. An order that is still wanted keeps its place in the queue.",
		examples: []example{{"sf quote update ID --spread 6", "Widen a quote"}},
		flags: func(flags *pflag.FlagSet) {
			changes.addTo(flags)
			yesFlag(flags, &yes)
		},
		run: func(ctx context.Context, args []string) (engine.QuoteView, error) {
			view, err := call(ctx, in, ops.QuoteGet, args[0])
			if err != nil {
				return view, err
			}
			settings, given, err := changes.over(view.Settings)
			if err == nil && given == 0 {
				err = fault.New(fault.Usage, "no setting was given").WithHint("See `sf quote update --help`.")
			}
			if err == nil && !view.Paper {
				err = in.confirmQuote(ctx, yes, view.MarketRef, &settings)
			}
			if err == nil {
				err = in.unlockUnless(ctx, view.Paper)
			}
			if err != nil {
				return view, err
			}
			return call(ctx, in, ops.QuoteUpdate, ops.QuoteChange{ID: view.ID.String(), Settings: settings})
		},
		print: printQuote,
	})
}

func (in *invocation) quoteResumeCommand() *cobra.Command {
	var yes bool
	return define(in, command[engine.QuoteView]{
		use: "resume ID", short: "Resume a paused or stopped quote", args: cobra.ExactArgs(1),
		access: trades, undo: "sf quote pause ID",
		long:     "After a stop-loss, the whole of that loss is allowed again.",
		examples: []example{{"sf quote resume ID", "Put a quote back to work"}},
		flags:    func(flags *pflag.FlagSet) { yesFlag(flags, &yes) },
		run: func(ctx context.Context, args []string) (engine.QuoteView, error) {
			view, err := call(ctx, in, ops.QuoteGet, args[0])
			if err == nil && !view.Paper {
				err = in.confirmQuote(ctx, yes, view.MarketRef, &view.Settings)
			}
			if err == nil {
				err = in.unlockUnless(ctx, view.Paper)
			}
			if err != nil {
				return view, err
			}
			return call(ctx, in, ops.QuoteResume, view.ID.String())
		},
		print: printQuote,
	})
}

func (in *invocation) quoteEndCommand(verb, short string, op ops.Op[string, engine.QuoteView]) *cobra.Command {
	return define(in, command[engine.QuoteView]{
		use: verb + " ID", short: short, args: cobra.ExactArgs(1),
		access: trades, undo: "sf quote resume ID if it is paused, or else sf quote create",
		examples: []example{{"sf quote " + verb + " ID", short}},
		flags:    idNamesLedger,
		run: func(ctx context.Context, args []string) (engine.QuoteView, error) {
			return call(ctx, in, op, args[0])
		},
		print: printQuote,
	})
}
