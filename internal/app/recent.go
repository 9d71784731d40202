package app

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/status"
)

// recent is the latest events and fills, newest first.
type recent struct {
	mu        sync.Mutex
	events    []engine.Event
	fills     []engine.FillView
	fillCount int64
}

func (a *App) publish(events []engine.Event, fills []engine.FillView) {
	r := &a.recent
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, event := range events {
		a.logEvent(&event)
		if event.Kind == engine.Filled {
			r.fillCount++
		} else {
			r.events = pushFront(r.events, event)
		}
	}
	for _, f := range fills {
		known := slices.IndexFunc(r.fills, func(old engine.FillView) bool { return old.TradeID == f.TradeID && old.OrderID == f.OrderID })
		if known >= 0 {
			r.fills[known] = f
		} else {
			r.fills = pushFront(r.fills, f)
		}
	}
}

func pushFront[T any](items []T, item T) []T {
	return slices.Insert(items[:min(len(items), status.ScreenRows-1)], 0, item)
}

func (a *App) logEvent(event *engine.Event) {
	level := slog.LevelInfo
	if event.Kind.Troubling() {
		level = slog.LevelWarn
	}
	attrs := []slog.Attr{slog.String("event", string(event.Kind))}
	if event.Name != "" {
		attrs = append(attrs, slog.String("market", event.Name))
	}
	if event.Mode == engine.Paper {
		attrs = append(attrs, slog.Bool("paper", true))
	}
	a.Log.LogAttrs(context.Background(), level, event.Text, attrs...)
}
