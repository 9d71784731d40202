package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/smart"
	"github.com/sf-engine/sf/internal/store"
	"github.com/sf-engine/sf/internal/thesis"
)

// withModel runs work with the configured model. Its budget is kept in the store, which
// is opened without the home's lock.
func (in *invocation) withModel(ctx context.Context, work func(*smart.Client) (thesis.Context, error)) (c thesis.Context, err error) {
	cfg, err := in.config()
	if err != nil {
		return c, err
	}
	settings, err := cfg.Model()
	if err != nil {
		return c, err
	}
	ledger, err := store.Open(ctx, app.StorePath(cfg.Home), nil)
	if err != nil {
		return c, err
	}
	defer ledger.Close()
	return work(smart.New(settings, ledger))
}

func (in *invocation) thesisCreateCommand() *cobra.Command {
	return define(in, command[thesis.Context]{
		use: "create TEXT", short: "Have a model draft a thesis from a claim, on real markets", args: cobra.ExactArgs(1),
		access: writesHome, undo: "sf thesis delete ID",
		long:     "It needs a model, and spends from smartBudgetUsd. The draft prices nothing until `sf thesis accept ID`.",
		examples: []example{{`sf thesis create "The Fed cuts rates in June"`, "Draft a tree, and find its markets"}},
		run: func(ctx context.Context, args []string) (thesis.Context, error) {
			if err := thesis.CheckText(args[0]); err != nil {
				return thesis.Context{}, fault.New(fault.Usage, "the claim %w", err)
			}
			return in.withModel(ctx, func(model *smart.Client) (thesis.Context, error) {
				file, err := model.Draft(ctx, args[0], in.searchForModel)
				if err != nil {
					return thesis.Context{}, err
				}
				return call(ctx, in, ops.ThesisImport, string(file))
			})
		},
		print: printContext,
	})
}

func (in *invocation) searchForModel(ctx context.Context, words string, limit int) ([]feeds.Listing, error) {
	v, err := in.reachVenues()
	if err != nil || strings.TrimSpace(words) == "" {
		return nil, err
	}
	found, err := v.Search(ctx, words, "", limit)
	return found.Listings, err
}

func (in *invocation) evaluateCommand() *cobra.Command {
	return define(in, command[thesis.Context]{
		use: "evaluate ID", short: "Have a model weigh a thesis's new signals and price moves", args: cobra.ExactArgs(1),
		access: movesOrders, undo: "sf thesis set ID NODE=P, to mend a kill condition",
		long: "It needs a model, and spends from smartBudgetUsd. New probabilities wait for `sf thesis accept ID`;\n" +
			"a kill condition that it finds broken withdraws the thesis's prices at once.",
		examples: []example{{"sf evaluate ID", "Get a proposal"}},
		run: func(ctx context.Context, args []string) (thesis.Context, error) {
			return in.withModel(ctx, func(model *smart.Client) (thesis.Context, error) {
				evidence, err := call(ctx, in, ops.ThesisEvidence, args[0])
				if err = cmp.Or(err, in.disconnect()); err != nil {
					return thesis.Context{}, err
				}
				finding, err := model.Evaluate(ctx, &evidence)
				if err != nil {
					return thesis.Context{}, err
				}
				return call(ctx, in, ops.ThesisRecord, finding)
			})
		},
		print: printContext,
	})
}

// condition is the value of --soft. It cannot be empty, so that an unset variable in a
// script does not make a soft intent a plain one.
type condition string

func (c condition) String() string { return string(c) }

var conditions = valueKind[condition]{"text", func(text string) (condition, error) {
	if err := thesis.CheckText(text); err != nil {
		return "", fmt.Errorf("the condition %w", err)
	}
	return condition(text), nil
}}
