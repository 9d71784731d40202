// Package notify sends the engine's events to webhooks and Telegram chats.
//
// The outbox is the store's table of events, with a cursor for each destination, so
// an event is durable before it is sent and nothing here is on the path of a tick.
// Delivery is in order and at least once. Each destination has a goroutine of its
// own, so a dead one delays no other.
package notify

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/sf-engine/sf/internal/store"
	"github.com/sf-engine/sf/market"
)

// Options is what a Notifier works with.
type Options struct {
	Store *store.Store
	Home  string
	// Getenv supplies the Telegram settings.
	Getenv func(string) string
	Log    *slog.Logger
}

// Notifier keeps a home's destinations and, between Start and Stop, delivers to
// them. It is safe for concurrent use.
type Notifier struct {
	Options
	transport *http.Transport
	now       func() time.Time
	// firstRetry is the pause after a first failure, and stopGrace how long Stop lets deliveries go on.
	firstRetry, stopGrace time.Duration

	changing sync.Mutex // held through a change to the destinations, a start or a stop
	mu       sync.Mutex
	couriers map[market.ID]*courier // nil unless started
}

// New returns a Notifier that has not been started.
func New(options Options) *Notifier {
	return &Notifier{
		Options: options, transport: &http.Transport{Proxy: http.ProxyFromEnvironment, IdleConnTimeout: time.Minute},
		now: time.Now, firstRetry: time.Second, stopGrace: 2 * time.Second,
	}
}

// Start begins delivery, with whatever an earlier run left. A second call does nothing.
func (n *Notifier) Start(ctx context.Context) error {
	n.changing.Lock()
	defer n.changing.Unlock()
	destinations, err := n.Store.Destinations(ctx)
	n.mu.Lock()
	defer n.mu.Unlock()
	if err != nil || n.couriers != nil {
		return err
	}
	n.couriers = map[market.ID]*courier{}
	for _, d := range destinations {
		n.couriers[d.ID] = n.newCourier(d)
	}
	return nil
}

// Wake says that events have been stored. It does not block.
func (n *Notifier) Wake() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, c := range n.couriers {
		select {
		case c.news <- struct{}{}:
		default:
		}
	}
}

// Stop gives what is pending a brief chance to go. The rest goes after the next Start.
func (n *Notifier) Stop() {
	n.changing.Lock()
	defer n.changing.Unlock()
	n.mu.Lock()
	couriers := n.couriers
	n.couriers = nil
	n.mu.Unlock()
	var stopping sync.WaitGroup
	for _, c := range couriers {
		stopping.Go(func() { c.stop(n.stopGrace) })
	}
	stopping.Wait()
	n.transport.CloseIdleConnections()
}

func (n *Notifier) hire(d store.Destination) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.couriers != nil {
		n.couriers[d.ID] = n.newCourier(d)
	}
}

func (n *Notifier) dismiss(id market.ID) {
	n.mu.Lock()
	c := n.couriers[id]
	delete(n.couriers, id)
	n.mu.Unlock()
	if c != nil {
		c.abort()
		<-c.done
	}
}
