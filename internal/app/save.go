package app

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/store"
	"github.com/sf-engine/sf/market"
)

const (
	// idleSavePeriod is how often marks and running totals are written.
	idleSavePeriod = 5 * time.Second
	// saveRetryPause is how often a store that has failed is tried again.
	saveRetryPause = time.Second
)

// saver commits whatever has changed since the last commit as one group.
type saver struct {
	mu       sync.Mutex
	unsaved  *engine.Changes // what the store would not take
	unstored []engine.Fill   // what a detached engine has learned
	failures atomic.Int64
}

// StoreFailures is how many commits have failed.
func (a *App) StoreFailures() int64 { return a.saver.failures.Load() }

func (a *App) keepSaving(ctx context.Context) {
	timer := time.NewTimer(idleSavePeriod)
	defer timer.Stop()
	for due := a.Runner.StoreDue(); ; {
		select {
		case <-due:
		case <-timer.C:
		case <-ctx.Done():
			return
		}
		pause := idleSavePeriod
		if due = a.Runner.StoreDue(); a.Save() != nil {
			due, pause = nil, saveRetryPause
		}
		timer.Reset(pause)
	}
}

// Save makes every step so far durable.
func (a *App) Save() error {
	a.saver.mu.Lock()
	defer a.saver.mu.Unlock()
	if a.saver.unsaved != nil {
		if err := a.commit(a.saver.unsaved); err != nil {
			return err
		}
	}
	var changes *engine.Changes
	var fills []engine.FillView
	a.Runner.Read(func(e *engine.Engine) {
		changes = e.TakeChanges()
		for i := range changes.Fills {
			fills = append(fills, e.DescribeFill(&changes.Fills[i]))
		}
	})
	a.publish(changes.Events, fills)
	if a.Detached && !a.Streaming {
		a.saver.unstored = append(a.saver.unstored, changes.Fills...)
	}
	if changes.Empty() || a.Detached {
		return nil
	}
	return a.commit(changes)
}

// Fills lists fills, newest first: the store's, and those that a detached engine has
// read from the venues.
func (a *App) Fills(ctx context.Context, filter store.Filter) ([]engine.Fill, error) {
	_ = a.Save() // a store that cannot be written can still be read
	fills, err := a.Store.Fills(ctx, filter)
	a.saver.mu.Lock()
	defer a.saver.mu.Unlock()
	for _, f := range a.saver.unstored {
		if f.Mode == filter.Mode && (filter.MarketID == "" || filter.MarketID == f.MarketID) {
			fills = slices.DeleteFunc(fills, func(old engine.Fill) bool { return old.TradeID == f.TradeID && old.VenueOrderID == f.VenueOrderID })
			fills = append(fills, f)
		}
	}
	slices.SortStableFunc(fills, func(x, y engine.Fill) int { return cmp.Compare(y.Time, x.Time) })
	if filter.Limit > 0 {
		fills = fills[:min(len(fills), filter.Limit)]
	}
	return fills, err
}

func (a *App) commit(changes *engine.Changes) error {
	err := a.Store.Save(context.Background(), changes)
	if err != nil && a.saver.unsaved == nil {
		a.Log.Error("no new risk is taken until the store can be written", "error", err)
	}
	a.Runner.Do(func(now market.Time, e *engine.Engine) {
		if a.saver.unsaved = nil; err != nil {
			a.saver.unsaved = changes
			a.saver.failures.Add(1)
			e.OnStoreFailed(now, err.Error())
		} else {
			e.OnStored(now, changes)
		}
	})
	if err == nil && len(changes.Events) > 0 {
		a.Notifier.Wake()
	}
	return err
}
