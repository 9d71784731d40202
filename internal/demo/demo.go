// Package demo sets the real engine to work against the built-in simulator, in a
// temporary home, with nothing taken from the user's settings or environment.
package demo

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/daemon"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/sim"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/quoteengine"
)

// Stage is a simulator and a home that trades on it.
type Stage struct {
	Config *config.Config
	venues *sim.Server
	home   string
}

// Start sets the stage.
func Start() (*Stage, error) {
	home, err := os.MkdirTemp("", "sf-demo-")
	if err != nil {
		return nil, err
	}
	s := &Stage{home: home}
	if s.venues, err = sim.Start(sim.Options{Seed: rand.Uint64(), KeyDir: home}); err != nil {
		return nil, errors.Join(err, os.RemoveAll(home))
	}
	env := s.venues.Info().Env
	env["SF_HOME"] = home
	if s.Config, err = config.Load(func(name string) string { return env[name] }); err == nil {
		err = s.Config.Update(func(file *config.File) { file.TradingEnabled = true })
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close stops the simulator and removes the home.
func (s *Stage) Close() error { return errors.Join(s.venues.Close(), os.RemoveAll(s.home)) }

// Populate gives the engine something to do: one question on both venues, with a
// view on it and a quote on each, and a bracket of intents elsewhere.
func (s *Stage) Populate(ctx context.Context, c *daemon.Client) error {
	info := s.venues.Info()
	first, second := info.First(sim.Kalshi).ID, info.First(sim.Polymarket).ID
	if _, err := daemon.Call(ctx, c, ops.PairAdd, engine.Pair{A: first, B: second}); err != nil {
		return err
	}
	const view = 55 * market.Cent
	if _, err := daemon.Call(ctx, c, ops.FairSet, []ops.FairPrice{{Market: first, Price: view}, {Market: second, Price: view}}); err != nil {
		return err
	}
	// No fade, so that it stays at the front and there are fills to see.
	settings := quoteengine.Defaults()
	settings.Layers, settings.Fade, settings.Skew = 2, 0, market.Cent
	for _, id := range []string{first, second} {
		if _, err := daemon.Call(ctx, c, ops.QuoteCreate, ops.NewQuote{Market: id, Settings: settings}); err != nil {
			return err
		}
	}
	return addBracket(ctx, c, info.Markets[1].ID)
}

// addBracket buys at once in a market that is not quoted, and then waits to take a
// profit or to be stopped out.
func addBracket(ctx context.Context, c *daemon.Client, id string) error {
	const size = 10 * market.Contract
	buy, sell := ops.Deal{Market: id, Size: size}, ops.Deal{Market: id, Size: size, Sell: true}
	plan, err := daemon.Call(ctx, c, ops.OrderPreview, ops.NewOrder{Deal: buy, Slippage: market.Cent})
	if err != nil {
		return err
	}
	entry, err := daemon.Call(ctx, c, ops.IntentCreate, ops.NewIntent{Deal: buy, Trigger: intents.Trigger{Kind: intents.Below, Cents: plan.Price}})
	if err != nil {
		return err
	}
	stop, err := daemon.Call(ctx, c, ops.IntentCreate, ops.NewIntent{Deal: sell, After: entry.ID.String(), Trigger: intents.Trigger{Kind: intents.Trail, Cents: 5 * market.Cent}})
	if err != nil {
		return err
	}
	target := intents.Trigger{Kind: intents.Above, Cents: plan.Price - plan.Price%market.Cent + 3*market.Cent}
	_, err = daemon.Call(ctx, c, ops.IntentCreate, ops.NewIntent{Deal: sell, OCO: stop.ID.String(), Trigger: target})
	return err
}
