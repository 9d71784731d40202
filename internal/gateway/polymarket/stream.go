package polymarket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/sf-engine/sf/feeds"
	feed "github.com/sf-engine/sf/feeds/polymarket"
	"github.com/sf-engine/sf/internal/gateway"
	"github.com/sf-engine/sf/market"
)

const (
	ping, pong = "PING", "PONG"
	// provenAfter is when a connection has lasted well enough to reset the backoff.
	provenAfter = 5 * time.Second
	// termsLimit is how long an event in an unknown market may hold up the stream.
	termsLimit = 3 * time.Second
)

// userStream is the private stream of one API key.
type userStream struct {
	g       *Gateway
	role    role
	socket  *feeds.Socket
	keys    *keyring
	opened  time.Time
	spoiled bool // the connection is being dropped
}

func (g *Gateway) listen(ctx context.Context, r role) {
	s := &userStream{g: g, role: r}
	s.socket = feeds.NewSocket(feeds.SocketConfig{
		URL: g.cfg.UserWS, Ping: ping,
		Header: func() (_ http.Header, err error) {
			s.keys, err = g.signIn(ctx)
			return nil, explain(err)
		},
		OnOpen:  s.subscribe,
		OnFrame: func(frame []byte) bool { return s.receive(ctx, frame) },
		OnBeat:  s.followKey,
		Beat:    time.Second,
		OnClose: func(reason error) { g.health.setStream(r, reason) },
	})
	s.socket.Run(ctx)
}

// subscribe is never acknowledged. A PONG that follows it shows that the venue
// has read the credentials and has not hung up.
func (s *userStream) subscribe() {
	key := s.keys[s.role]
	s.opened, s.spoiled = time.Now(), false
	s.socket.Send(feed.UserSubscription(key.Key.Reveal(), key.Secret.Reveal(), key.Passphrase.Reveal()))
	s.socket.Send([]byte(ping))
}

// followKey reconnects once the key has been replaced, since the old one's
// stream may stay open and carry nothing.
func (s *userStream) followKey() {
	if !s.g.keys.Load()[s.role].is(s.keys[s.role].Key.Reveal()) {
		s.spoiled = true
		s.socket.Drop(errors.New("the API key was replaced"))
	}
}

func (s *userStream) receive(ctx context.Context, frame []byte) (useful bool) {
	if string(frame) != pong {
		if err := s.forward(ctx, frame); err != nil {
			// A fill may have been lost. The core reconciles after every reconnection.
			s.spoiled = true
			s.socket.Drop(err)
		}
	} else if !s.spoiled {
		s.g.health.setStream(s.role, nil)
	}
	return time.Since(s.opened) > provenAfter
}

func (s *userStream) forward(ctx context.Context, frame []byte) error {
	ctx, cancel := context.WithTimeout(ctx, termsLimit)
	defer cancel()
	events, failure := feed.DecodeUserFrame(frame)
	reader := translator{g: s.g, keys: s.keys}
	for _, event := range events {
		var reports []market.Report
		var err error
		if event.Order != nil {
			reports, err = reader.order(ctx, event.Order)
		} else {
			reports, err = reader.trade(ctx, event.Trade)
		}
		if err != nil {
			failure = fmt.Errorf("a private message cannot be booked: %w", err)
		}
		for i := range reports {
			s.g.cfg.Host.Report(&reports[i])
		}
	}
	return failure
}

// health tells the host that the stream is up only while both keys' streams
// are, and heartbeats are not failing.
type health struct {
	host gateway.Host

	// mu is held while the host is told, to keep changes in order. Submit never takes it.
	mu        sync.Mutex
	connected [roles]bool
	faults    [roles]error
	heartbeat error
	up        bool
	reason    string
}

func (h *health) setStream(r role, fault error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.connected[r], h.faults[r] = fault == nil, fault
	h.tell()
}

func (h *health) setHeartbeat(fault error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.heartbeat = fault
	h.tell()
}

func (h *health) tell() {
	up, reason := h.connected[ordinary] && h.connected[quoting], ""
	if fault := cmp.Or(h.faults[ordinary], h.faults[quoting], h.heartbeat); fault != nil {
		up, reason = false, fault.Error()
	}
	if up != h.up || reason != h.reason {
		h.up, h.reason = up, reason
		h.host.Stream(up, reason)
	}
}
