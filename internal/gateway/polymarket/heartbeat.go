package polymarket

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/sf-engine/sf/feeds"
)

const (
	// A heartbeat has this long and this many tries to be accepted. It bounds how
	// long a first quote rests unguarded before the core hears of it.
	beatLimit = 2 * time.Second
	beatTries = 4
	beatRetry = 100 * time.Millisecond

	// Only the core asks for heartbeats, and it stops once its quotes are off. So
	// after a pause, which doubles, it is left to find out whether they work again.
	firstBeatPause = 10 * time.Second
	maxBeatPause   = 5 * time.Minute
)

// beat sends the heartbeats that the core asks for, one at a time.
func (g *Gateway) beat(ctx context.Context) {
	var (
		last    heartbeat
		forgive <-chan time.Time
	)
	for pause := firstBeatPause; ; {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-forgive:
			pause = min(2*pause, maxBeatPause)
		case <-g.beatDue:
			if err = g.sendHeartbeat(ctx, &last); err == nil {
				pause = firstBeatPause
			}
		}
		if forgive = nil; err != nil {
			forgive, err = time.After(pause), fmt.Errorf("heartbeats are failing, so the venue may not remove our quotes if we die: %w", err)
		}
		if ctx.Err() == nil {
			g.health.setHeartbeat(err)
		}
	}
}

// heartbeat is both the request and the reply: each names the one before.
type heartbeat struct {
	ID string `json:"heartbeat_id"`
}

func (g *Gateway) sendHeartbeat(ctx context.Context, last *heartbeat) error {
	keys := g.keys.Load()
	if keys == nil {
		return errNoAPIKey
	}
	ctx, cancel := context.WithTimeout(ctx, beatLimit)
	defer cancel()
	for try := 1; ; try++ {
		next, err := feeds.Post[heartbeat](ctx, keys[quoting].rest, "/v1/heartbeats", *last)
		if err == nil {
			*last = next
		}
		if err == nil || try == beatTries || ctx.Err() != nil {
			return err
		}
		if !last.correct(err) {
			time.Sleep(beatRetry)
		}
	}
}

// correct takes the id that the venue expected, as it says after a restart of
// ours or a lost reply.
func (h *heartbeat) correct(err error) bool {
	refusal, ok := errors.AsType[*feeds.StatusError](err)
	sent := *h
	return ok && refusal.Status == http.StatusBadRequest && json.Unmarshal(refusal.Body, h) == nil && *h != sent
}
