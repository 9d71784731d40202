package notify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/sf-engine/sf/internal/store"
	"github.com/sf-engine/sf/market"
)

const (
	// GiveUpAfter is the age at which an event that fails again is dropped and counted,
	// so that those behind it can go.
	GiveUpAfter = 24 * time.Hour
	// longestRetry bounds the pause between attempts, whatever the receiver asks for.
	longestRetry = 5 * time.Minute
	readBatch    = 200
)

// courier delivers one destination's outbox.
type courier struct {
	n *Notifier
	// The destination's cursor runs ahead of the stored one over events of other kinds.
	store.Destination
	retry *backoff.ExponentialBackOff

	news    chan struct{}
	closing chan struct{}
	done    chan struct{}
	abort   context.CancelFunc
}

func (n *Notifier) newCourier(d store.Destination) *courier {
	ctx, abort := context.WithCancel(context.Background())
	c := &courier{
		n: n, Destination: d, retry: backoff.NewExponentialBackOff(),
		news: make(chan struct{}, 1), closing: make(chan struct{}), done: make(chan struct{}), abort: abort,
	}
	c.retry.InitialInterval, c.retry.Multiplier, c.retry.MaxInterval = n.firstRetry, 2, longestRetry
	go c.run(ctx)
	return c
}

func (c *courier) run(ctx context.Context) {
	defer close(c.done)
	for {
		news, retry := c.news, (<-chan time.Time)(nil)
		if err := c.drain(ctx); err != nil {
			news, retry = nil, time.After(c.pauseAfter(err))
		}
		select {
		case <-news:
		case <-retry:
		case <-c.closing:
			_ = c.drain(ctx) // what fails stays in the outbox
			return
		case <-ctx.Done():
			return
		}
	}
}

func (c *courier) stop(grace time.Duration) {
	defer c.abort()
	defer time.AfterFunc(grace, c.abort).Stop()
	close(c.closing)
	<-c.done
}

func (c *courier) pauseAfter(err error) time.Duration {
	pause := c.retry.NextBackOff()
	if refused, ok := errors.AsType[*refusal](err); ok {
		pause = max(pause, refused.retryAfter)
	}
	return min(pause, longestRetry)
}

// drain delivers until the outbox is empty, or something fails.
func (c *courier) drain(ctx context.Context) error {
	for {
		events, err := c.n.Store.Events(ctx, c.Cursor, readBatch)
		if err != nil || len(events) == 0 {
			return err
		}
		for i := range events {
			if slices.Contains(c.Kinds, events[i].Kind) {
				if err := c.deliver(ctx, &events[i]); err != nil {
					return err
				}
			}
			c.Cursor = events[i].Cursor
		}
	}
}

// deliver makes one attempt, and returns nil if the event has left the outbox.
func (c *courier) deliver(ctx context.Context, event *store.Event) error {
	err := c.n.send(ctx, &c.Destination, fmt.Sprintf("msg_%s_%d", c.ID, event.Cursor), event)
	if err != nil && ctx.Err() != nil {
		return err // we hung up, which is no fault of the receiver
	}
	progress := c.n.progressAfter(err)
	switch {
	case err == nil:
		c.retry.Reset()
		progress.Cursor = event.Cursor
	case progress.LastFailure.Sub(event.Time) >= GiveUpAfter:
		c.n.Log.Warn("an event has been given up", "destination", c.ID.Short(), "event", event.Kind, "error", err)
		c.GivenUp++
		progress.Cursor, progress.GivenUp, err = event.Cursor, c.GivenUp, nil
	case progress.LastError != c.LastError:
		c.n.Log.Warn("an event could not be delivered, and will be tried again", "destination", c.ID.Short(), "error", err)
	}
	c.LastError = progress.LastError
	// A store that cannot be written must not silence us. The price is a repeat after a restart.
	if unstored := c.n.Store.NoteProgress(context.WithoutCancel(ctx), c.ID, progress); unstored != nil {
		c.n.Log.Warn("a delivery could not be noted", "destination", c.ID.Short(), "error", unstored)
	}
	return err
}

func (n *Notifier) progressAfter(attempt error) store.Progress {
	if attempt != nil {
		return store.Progress{LastFailure: market.At(n.now()), LastError: attempt.Error()}
	}
	return store.Progress{LastSuccess: market.At(n.now())}
}
