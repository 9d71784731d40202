package app

import (
	"os"
	"runtime"
	"runtime/metrics"
	"slices"

	"github.com/sf-engine/sf/edge"
	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/internal/status"
)

// Status describes the app. Running is about the given service.
func (a *App) Status(service Service) status.Status {
	s := status.Status{
		Running: a.IsOn(service), Quoting: a.IsOn(Quoting), Runtime: a.IsOn(Intents), Demo: a.Demo, Now: a.Runner.Clock.Now(),
		Feeds: []feeds.Health{}, Accounts: []engine.AccountView{}, Positions: []engine.PositionView{},
	}
	if a.Streaming {
		s.PID, s.Started, s.Feeds = new(os.Getpid()), a.started, a.supplier.Health()
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(heap)
		s.Goroutines, s.HeapBytes = runtime.NumGoroutine(), heap[0].Value.Uint64()
	}
	s.Intents = a.HeldIntents(status.ScreenRows)
	s.Ticks, s.Latency = a.Runner.Measurements()
	a.recent.mu.Lock()
	s.Fills = a.recent.fillCount
	a.recent.mu.Unlock()
	return View(a, func(e *engine.Engine) status.Status {
		s.Quotes, s.IntentCount, s.StoreFault = e.Quotes(), e.IntentCount(), e.StoreFault()
		for _, mode := range []engine.Mode{engine.Live, engine.Paper} {
			positions := e.Positions(mode)
			if mode == engine.Live || len(positions) > 0 || slices.ContainsFunc(s.Quotes, func(q engine.QuoteView) bool { return q.Paper }) {
				s.Risk = append(s.Risk, e.Risk(mode))
			}
			s.Positions = append(s.Positions, slices.DeleteFunc(positions, engine.PositionView.Closed)...)
		}
		for _, view := range e.Accounts(engine.Live) {
			if account := a.account(view.Venue); account != nil && account.connected.Load() {
				s.Accounts = append(s.Accounts, view)
			}
		}
		return s
	})
}

// Screen is what the live view draws.
func (a *App) Screen() status.Screen {
	screen := status.Screen{Status: a.Status(Quoting)}
	a.recent.mu.Lock()
	screen.RecentFills, screen.Events = slices.Clone(a.recent.fills), slices.Clone(a.recent.events)
	a.recent.mu.Unlock()
	a.Runner.Read(func(e *engine.Engine) {
		var ids []string
		for _, q := range screen.Quotes {
			ids = append(ids, q.MarketID)
		}
		for _, it := range screen.Intents {
			if !slices.Contains(ids, it.MarketID) {
				ids = append(ids, it.MarketID)
			}
		}
		for _, id := range ids[:min(len(ids), status.ScreenRows)] {
			key, _ := e.Key(id)
			screen.Books = append(screen.Books, e.BookView(key, status.ScreenDepth))
		}
	})
	screen.Edges = a.Edges(edge.DefaultSize)
	screen.Edges = screen.Edges[:min(len(screen.Edges), status.ScreenRows)]
	return screen
}
