package marketdata

import (
	"context"
	"sync"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/gateway"
	"github.com/sf-engine/sf/market"
)

// backlog is actions that wait for one worker. An action that repeats the last
// one waiting for its market is dropped, which bounds it by the markets.
type backlog struct {
	mu      sync.Mutex
	actions []engine.Action
	latest  map[market.Key]engine.ActionKind
	filled  gateway.Signal
}

func newBacklog() *backlog {
	return &backlog{latest: map[market.Key]engine.ActionKind{}, filled: gateway.NewSignal()}
}

func (b *backlog) add(a *engine.Action) gateway.Flusher {
	b.mu.Lock()
	defer b.mu.Unlock()
	if kind, waiting := b.latest[a.Key]; waiting && kind == a.Kind {
		return nil
	}
	b.latest[a.Key], b.actions = a.Kind, append(b.actions, *a)
	return b.filled
}

func (b *backlog) serve(ctx context.Context, work func(context.Context, []engine.Action)) {
	for {
		select {
		case <-b.filled:
		case <-ctx.Done():
			return
		}
		b.mu.Lock()
		actions := b.actions
		b.actions = nil
		clear(b.latest)
		b.mu.Unlock()
		work(ctx, actions)
	}
}
