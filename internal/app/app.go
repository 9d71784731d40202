// Package app puts the engine together with its store, feeds and gateways. The
// daemon is an App that stays open; without one, each command opens its own.
package app

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"math/rand/v2"
	"path/filepath"
	"sync"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/marketdata"
	"github.com/sf-engine/sf/internal/notify"
	"github.com/sf-engine/sf/internal/runner"
	"github.com/sf-engine/sf/internal/store"
	"github.com/sf-engine/sf/internal/venues"
	"github.com/sf-engine/sf/market"
)

// Options says what kind of App to open.
type Options struct {
	Config *config.Config
	Log    *slog.Logger
	// Streaming keeps the books that the engine needs live over WebSockets.
	// Otherwise a book is read over REST when an operation asks for it.
	Streaming bool
	// Detached reads the store and never writes it, so it needs no lock. No live
	// order can be placed, since its identity could not be made durable.
	Detached bool
	// Passive reads the accounts and sends them nothing, not even a cancel.
	Passive bool
	Demo    bool
}

// App is a running engine. Its methods are safe for concurrent use.
type App struct {
	Options
	Runner   *runner.Runner
	Venues   *venues.Venues
	Store    *store.Store
	Notifier *notify.Notifier

	supplier  *marketdata.Supplier // nil unless Streaming
	accounts  []*account
	started   market.Time
	directory directory // guarded by the Runner's lock
	saver     saver
	recent    recent
	settings  settings
	services  services
	thesesMu  sync.Mutex // held from reading the theses to pricing them

	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup
}

// endedOrderMemory is how far back ended orders are loaded, in case a venue speaks of them again.
const endedOrderMemory = 2 * time.Minute

// StorePath is where a home's database is.
func StorePath(home string) string { return filepath.Join(home, "sf.db") }

// Open loads the store and starts the engine, with quoting and intents off.
// Unless it is Detached, the caller must hold the home's lock until Close.
func Open(ctx context.Context, options Options) (*App, error) {
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	clock := feeds.NewClock()
	a := &App{Options: options, Venues: venues.New(options.Config, options.Log), started: clock.Now()}
	a.services.idle, a.directory.byName = make(chan struct{}), map[string][]string{}
	a.Runner = runner.New(engine.New(engine.Config{Seed: rand.Uint64(), Supervise: a.Streaming}), clock)
	if a.Streaming {
		supply := marketdata.Options{Runner: a.Runner, Venues: a.Venues, Log: a.Log}
		if poll := a.Config.BusyPoll; poll == nil || *poll {
			supply.Vigil = &a.Runner.Vigil
		}
		a.supplier = marketdata.Attach(supply)
	}
	var err error
	if a.Store, err = store.Open(ctx, StorePath(a.Config.Home), a.openAccounts()); err != nil {
		return nil, err
	}
	if err := a.restore(ctx); err != nil {
		return nil, errors.Join(err, a.Store.Close())
	}
	a.life, a.end = context.WithCancel(context.WithoutCancel(ctx))
	a.openNotifier()
	a.spawn(a.Runner.Run)
	a.spawn(a.keepSaving)
	if a.Streaming {
		a.spawn(a.supplier.Run)
		a.spawn(a.keepHouse)
	}
	return a, nil
}

func (a *App) restore(ctx context.Context) error {
	// One that writes nothing is not checked, so that a halt can cancel whatever can be read.
	if !a.Detached {
		if err := a.Store.Verify(ctx); err != nil {
			return err
		}
	}
	records, err := a.Store.Load(ctx, a.started.Add(-endedOrderMemory))
	if err != nil {
		return err
	}
	// The limits come first, so that the stored losses are judged by them.
	if a.applySettings(a.Config) != nil {
		// Cancels must still work. Whatever can trade reloads the settings, and fails then.
		a.Runner.Do(func(now market.Time, e *engine.Engine) {
			e.SetLimits(now, engine.Limits{MaxDailyLoss: math.MaxInt64, MaxDrawdown: math.MaxInt64})
		})
	}
	a.Runner.Do(func(now market.Time, e *engine.Engine) {
		for _, venue := range venues.Names() {
			e.SetTerms(now, engine.Paper, venue, venues.PaperTerms(venue))
		}
		err = e.Restore(now, records)
	})
	a.obeyHaltFile()
	if err != nil {
		return err
	}
	if err := a.priceTheses(ctx); err != nil {
		a.Log.Error("no thesis prices a market", "error", err) // which must not keep orders from being cancelled
	}
	return nil
}

func (a *App) spawn(run func(context.Context)) { a.running.Go(func() { run(a.life) }) }

// drainLimit is how long Close waits for the answers to orders in flight.
const drainLimit = 10 * time.Second

// Close waits for what is in flight, writes everything out and stops.
func (a *App) Close() error {
	a.Runner.Do(func(now market.Time, e *engine.Engine) { e.Shutdown(now) })
	ctx, cancel := context.WithTimeout(a.life, drainLimit)
	defer cancel()
	if !a.Passive {
		// A limit that has just halted trading wants cancels, whatever the command was.
		// Quotes are not waited for: the venues remove those.
		_ = a.AwaitCancels(ctx, func(o *engine.OrderView) bool {
			return o.Status == engine.StatusCancelling && o.Source != engine.ByQuote
		})
		_ = a.Runner.Await(ctx, (*engine.Engine).Drained) // what is left is stored, and recovered at the next start
	}
	a.end()
	a.running.Wait()
	unsaved := a.Save()
	a.Notifier.Stop()
	return errors.Join(unsaved, a.Store.Close())
}

// Step runs one step of the engine that can fail, and makes its result durable.
func (a *App) Step(step func(now market.Time, e *engine.Engine) error) (err error) {
	a.Runner.Do(func(now market.Time, e *engine.Engine) { err = step(now, e) })
	if err != nil {
		return err
	}
	return a.Save()
}

// View returns what look makes of the engine as it is now.
func View[T any](a *App, look func(e *engine.Engine) T) (result T) {
	a.Runner.Do(func(now market.Time, e *engine.Engine) {
		e.OnTicks(now, nil) // so that ages are measured from now
		result = look(e)
	})
	return result
}

// Within waits for a condition of the engine, and reports whether it came in time.
func (a *App) Within(ctx context.Context, limit time.Duration, done func(e *engine.Engine) bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return a.Runner.Await(ctx, done) == nil
}
