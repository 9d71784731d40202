package cli

import (
	"context"
	"encoding/json"
	"io"
	"reflect"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/thesis"
	"github.com/sf-engine/sf/market"
)

// contextResult is a thesis's context or, with no id, the snapshot.
type contextResult struct {
	thesis   *thesis.Context
	snapshot ops.Snapshot
}

func (contextResult) Shapes() []reflect.Type {
	return []reflect.Type{reflect.TypeFor[thesis.Context](), reflect.TypeFor[ops.Snapshot]()}
}

func (r contextResult) MarshalJSON() ([]byte, error) {
	if r.thesis != nil {
		return json.Marshal(r.thesis)
	}
	return json.Marshal(r.snapshot)
}

func (in *invocation) contextCommand() *cobra.Command {
	return define(in, command[contextResult]{
		use: "context [ID]", short: "Show a thesis with its live edges, or a snapshot of the markets that you follow",
		args: cobra.MaximumNArgs(1), access: readsTheses,
		long: "The snapshot has the movers since the last one, what closes within a week, the best edges and the deepest books.",
		examples: []example{
			{"sf context", "See what has moved since you last looked"},
			{"sf context ID --json", "Give an agent all that it needs to reason about a thesis"},
		},
		run: func(ctx context.Context, args []string) (r contextResult, err error) {
			if len(args) == 0 {
				r.snapshot, err = call(ctx, in, ops.MarketSnapshot, in.policy.Refusal(writesHome) == "")
				return r, err
			}
			c, err := call(ctx, in, ops.ThesisGet, args[0])
			return contextResult{thesis: &c}, err
		},
		print: func(w io.Writer, r contextResult) {
			if r.thesis != nil {
				printContext(w, *r.thesis)
			} else {
				printSnapshot(w, &r.snapshot)
			}
		},
	})
}

func (in *invocation) whatIfCommand() *cobra.Command {
	var settings []string
	return define(in, command[*thesis.WhatIf]{
		use: "whatif ID", short: "See what other probabilities would do to a thesis's edges, and change nothing",
		args: cobra.ExactArgs(1), access: readsTheses,
		examples: []example{{"sf whatif ID --set n1=0.4", "Try a lower assumption"}},
		flags: func(flags *pflag.FlagSet) {
			flags.StringArrayVar(&settings, "set", nil, "suppose `NODE=P`; may be repeated")
		},
		run: func(ctx context.Context, args []string) (*thesis.WhatIf, error) {
			if len(settings) == 0 {
				return nil, fault.New(fault.Usage, "--set is needed").WithHint("For example: --set n1=0.4.")
			}
			moves, err := readMoves(settings, "")
			if err != nil {
				return nil, err
			}
			return call(ctx, in, ops.ThesisWhatIf, ops.ThesisMoves{ID: args[0], Moves: moves})
		},
		print: printWhatIf,
	})
}

// pastMoments reads a duration as that long ago.
var pastMoments = valueKind[market.Time]{"time", func(text string) (market.Time, error) {
	var ago market.Duration
	if ago.UnmarshalText([]byte(text)) == nil {
		return now().Add(-ago.Std().Abs()), nil
	}
	return parseMoment(text)
}}

func (in *invocation) changesCommand() *cobra.Command {
	var since *market.Time
	return define(in, command[thesis.Changes]{
		use: "changes ID", short: "Say whether a thesis has changed, without asking a venue", args: cobra.ExactArgs(1), access: readsTheses,
		examples: []example{{"sf changes ID --since 1h", "Poll for new probabilities, proposals and signals"}},
		flags: func(flags *pflag.FlagSet) {
			flags.Var(pastMoments.optional(&since), "since", "an RFC 3339 time, or how long ago")
		},
		run: func(ctx context.Context, args []string) (thesis.Changes, error) {
			if since == nil {
				return thesis.Changes{}, fault.New(fault.Usage, "--since is needed").WithHint("For example: --since 1h.")
			}
			return call(ctx, in, ops.ThesisChanges, ops.ThesisPoll{ID: args[0], Since: *since})
		},
		print: printChanges,
	})
}
