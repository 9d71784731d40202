// Package marketdata supplies the core with books and terms: it runs the feeds
// that the core asks for, and answers its audits and refreshes over REST.
package marketdata

import (
	"context"
	"log/slog"
	"sync"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/internal/gateway"
	"github.com/sf-engine/sf/internal/runner"
	"github.com/sf-engine/sf/internal/venues"
	"github.com/sf-engine/sf/market"
)

// Options is what a Supplier works with.
type Options struct {
	Runner *runner.Runner
	Venues *venues.Venues
	Log    *slog.Logger
	// Sink, if set, takes the ticks instead of Runner.OnTicks, and must pass them on.
	Sink feeds.Sink
	// Tap, if set, returns the tap for a venue's raw traffic.
	Tap func(market.Venue) feeds.Tap
	// Vigil, if set, is shared by the feeds.
	Vigil *feeds.Vigil
}

// Supplier serves one Runner's market-data actions.
type Supplier struct {
	Options
	commands  *backlog
	audits    *backlog
	refreshes *backlog

	mu    sync.Mutex
	feeds []venueFeed
}

type venueFeed struct {
	venue market.Venue
	feed  feeds.Feed
	err   error // why there is no feed
}

// Attach routes a runner's market-data actions to a new Supplier. They wait for Run.
func Attach(options Options) *Supplier {
	s := &Supplier{Options: options, commands: newBacklog(), audits: newBacklog(), refreshes: newBacklog()}
	if s.Sink == nil {
		s.Sink = s.Runner.OnTicks
	}
	s.Runner.Route(s, func(a *engine.Action) bool { return !a.Kind.ForGateway() })
	return s
}

// Submit queues an action.
func (s *Supplier) Submit(a *engine.Action) gateway.Flusher {
	switch a.Kind {
	case engine.Audit:
		return s.audits.add(a)
	case engine.Refresh:
		return s.refreshes.add(a)
	default:
		return s.commands.add(a)
	}
}

// Run serves the actions until ctx ends, and returns when the feeds have closed.
func (s *Supplier) Run(ctx context.Context) {
	var running sync.WaitGroup
	running.Go(func() { s.audits.serve(ctx, s.audit) })
	running.Go(func() { s.refreshes.serve(ctx, s.refresh) })
	s.commands.serve(ctx, func(ctx context.Context, actions []engine.Action) {
		for i := range actions {
			s.command(ctx, &running, &actions[i])
		}
	})
	running.Wait()
}

func (s *Supplier) command(ctx context.Context, running *sync.WaitGroup, a *engine.Action) {
	f := s.feedFor(ctx, running, a.Venue)
	switch {
	case f.err != nil:
		s.Runner.OnTicks(s.Runner.Clock.Now(), []market.Tick{{Kind: market.TickInvalid, Market: a.Key, Detail: &market.Detail{Reason: f.err.Error()}}})
	case a.Kind == engine.Watch:
		f.feed.Watch(a.Key, a.Market)
	case a.Kind == engine.Unwatch:
		f.feed.Unwatch(a.Key)
	case a.Kind == engine.Resync:
		f.feed.Resync(a.Key)
	case a.Kind == engine.Reconnect:
		f.feed.Reconnect(a.Key)
	}
}

func (s *Supplier) feedFor(ctx context.Context, running *sync.WaitGroup, venue market.Venue) venueFeed {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.feeds {
		if f.venue == venue {
			return f
		}
	}
	config := feeds.Config{Sink: s.Sink, Clock: s.Runner.Clock, Log: s.Log, Vigil: s.Vigil}
	if s.Tap != nil {
		config.Tap = s.Tap(venue)
	}
	f := venueFeed{venue: venue}
	if f.feed, f.err = s.Venues.NewFeed(venue, config); f.err == nil {
		running.Go(func() { f.feed.Run(ctx) })
	}
	s.feeds = append(s.feeds, f)
	return f
}

// CanStream returns why a venue's markets cannot be streamed, such as a missing
// key, or nil. It uses no network.
func CanStream(v *venues.Venues, venue market.Venue) error {
	_, err := v.NewFeed(venue, feeds.Config{})
	return err
}

// Health describes each feed that has been needed.
func (s *Supplier) Health() []feeds.Health {
	s.mu.Lock()
	defer s.mu.Unlock()
	health := []feeds.Health{}
	for _, f := range s.feeds {
		if f.err != nil {
			health = append(health, feeds.Health{Venue: f.venue, Reason: f.err.Error()})
		} else {
			health = append(health, f.feed.Health())
		}
	}
	return health
}
