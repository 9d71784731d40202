// Package ops is everything that can be asked of an engine, each written once. A
// command runs an operation in its own process, or has the daemon run it.
package ops

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/fault"
)

// Effect is the most that an operation can do.
type Effect uint8

// The effects.
const (
	// Reads changes nothing.
	Reads Effect = iota
	// Protects can only reduce risk, so it is taken from any caller.
	Protects
	// Risks can place or move an order, so its caller must mean the same venues and
	// accounts as the daemon.
	Risks
)

// Op is an operation that takes an In and gives an Out.
type Op[In, Out any] struct {
	Name   string
	Effect Effect
	run    func(context.Context, *app.App, In) (Out, error)
}

// Nothing is the input or the result of an operation that has none.
type Nothing struct{}

// Run carries the operation out on a.
func (op Op[In, Out]) Run(ctx context.Context, a *app.App, in In) (Out, error) {
	out, err := op.run(ctx, a, in)
	return out, explain(err)
}

// Entry is an operation as a server sees it.
type Entry struct {
	Name   string
	Effect Effect
	// Serve runs it on JSON, and returns JSON.
	Serve func(ctx context.Context, a *app.App, input *json.Decoder) ([]byte, error)
}

var table []Entry

// Table lists every operation.
func Table() []Entry { return table }

func define[In, Out any](name string, effect Effect, run func(context.Context, *app.App, In) (Out, error)) Op[In, Out] {
	op := Op[In, Out]{Name: name, Effect: effect, run: run}
	table = append(table, Entry{Name: name, Effect: effect, Serve: func(ctx context.Context, a *app.App, input *json.Decoder) ([]byte, error) {
		var in In
		if err := input.Decode(&in); err != nil {
			return nil, fault.New(fault.Usage, "the input of %s cannot be read: %w", name, err)
		}
		out, err := op.Run(ctx, a, in)
		if err != nil {
			return nil, err
		}
		return json.Marshal(out)
	}})
	return op
}

// explain gives the core's errors their code and remedy.
func explain(err error) error {
	if _, explained := errors.AsType[*fault.Error](err); explained || err == nil {
		return err
	}
	if refused, ok := errors.AsType[*engine.RefusedError](err); ok {
		return explainRefusal(refused)
	}
	if _, ok := errors.AsType[*engine.InvalidError](err); ok {
		return fault.New(fault.Usage, "%w", err).WithHint("Nothing was stored or sent.")
	}
	if errors.Is(err, engine.ErrNotFound) {
		return fault.New(fault.NotFound, "%w", err)
	}
	return err
}

func explainRefusal(refused *engine.RefusedError) error {
	failure := fault.New(fault.Refused, "refused: %w", refused)
	switch refused.Rule {
	case engine.RuleNotReady, engine.RuleBookNotLive:
		failure.Code = fault.Unreachable
		return failure.WithHint("Nothing was sent. Try again in a moment.")
	case engine.RuleHalted:
		return failure.WithHint("Run `sf resume` when you want to trade again.")
	case engine.RuleNoPosition:
		return failure.WithHint("See `sf positions` and `sf orders`. To bet the other way, buy the other side.")
	case engine.RuleSelfTrade:
		return failure.WithHint("Cancel that order first, or choose a price short of it.")
	case engine.RuleDiffers:
		return failure.WithHint("If the venue is right, run `sf positions accept MARKET`.")
	}
	if refused.IsLimit() {
		return failure.WithHint("See `sf risk`. To change the limit, run `sf risk set %s VALUE`.", refused.Rule)
	}
	return failure
}

// Scope says which ledger, and optionally which market, an operation is about.
type Scope struct {
	Paper  bool   `json:"paper"`
	Market string `json:"market,omitempty"`
}

func (s Scope) mode() engine.Mode { return engine.ModeOf(s.Paper) }

// marketID is the id of the scope's market, or "" if it has none.
func (s Scope) marketID(ctx context.Context, a *app.App) (string, error) {
	if s.Market == "" {
		return "", nil
	}
	match, err := a.Find(ctx, s.Market)
	if err != nil {
		return "", err
	}
	return match.Market.ID, nil
}
