package app

import (
	"context"
	"os"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/notify"
	"github.com/sf-engine/sf/market"
)

// openNotifier starts delivery only in a daemon, so that no command waits for a
// webhook. What a command stores goes at the next start.
func (a *App) openNotifier() {
	a.Notifier = notify.New(notify.Options{Store: a.Store, Home: a.Config.Home, Getenv: os.Getenv, Log: a.Log})
	if !a.Streaming || a.Detached {
		return
	}
	if err := a.Notifier.Start(a.life); err != nil {
		a.Log.Error("no event will be delivered", "error", err) // which must not keep an exit from being watched
	}
	a.spawn(a.watchFeeds)
}

// watchFeeds tells the core how each feed is, from which it judges outages.
func (a *App) watchFeeds(ctx context.Context) {
	poll := time.NewTicker(time.Second)
	defer poll.Stop()
	for {
		select {
		case <-poll.C:
		case <-ctx.Done():
			return
		}
		for _, h := range a.supplier.Health() {
			a.Runner.Do(func(now market.Time, e *engine.Engine) { e.OnFeedHealth(now, h.Venue, h.Connected, h.Reason) })
		}
	}
}
