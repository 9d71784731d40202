package kalshi

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/sf-engine/sf/internal/gateway/wire"
	"github.com/sf-engine/sf/signer"
)

// Kalshi takes a signature for 30 s. Renewing both stocks costs an RSA key
// up to 25 ms in every 9 s, which is half of what an idle daemon does.
const (
	createsInStock = 10
	cancelsInStock = wire.Connections // more than that wait, and leave as one batch
	headLife       = 10 * time.Second
	headRenewal    = 8500 * time.Millisecond
	restockEvery   = time.Second
)

// notary signs by Kalshi's clock, and never twice for one millisecond: Ed25519
// would give the same signature, and Kalshi may refuse one that it has seen.
type notary struct {
	key   *signer.Kalshi
	clock *wire.Clock

	mu   sync.Mutex
	last time.Time
}

func (n *notary) stamp() time.Time {
	now := n.clock.Now().Truncate(time.Millisecond)
	n.mu.Lock()
	defer n.mu.Unlock()
	if ahead := n.last.Sub(now); ahead >= 0 && ahead < time.Second {
		now = n.last.Add(time.Millisecond)
	}
	n.last = now
	return now
}

func (n *notary) authorize(method, path string, _ []byte) (http.Header, error) {
	return n.key.Headers(n.stamp(), method, path)
}

// head is a signed request without its body.
type head struct {
	text    []byte
	stamped time.Time // by the wall clock, which keeps going while a machine sleeps
}

func (n *notary) head(method string, target *url.URL) (head, error) {
	at := n.stamp()
	header, err := n.key.Headers(at, method, target.EscapedPath())
	return head{text: wire.Head(method, target, header), stamped: at}, err
}

// stock is single-use heads for one route, oldest first.
type stock struct {
	notary *notary
	method string
	target *url.URL

	mu    sync.Mutex
	size  int
	heads []head
}

// resize reports whether the size has changed.
func (s *stock) resize(size int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed := s.size != size
	s.size = size
	return changed
}

// take returns a fresh head, or nil.
func (s *stock) take() []byte {
	now := s.notary.clock.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.heads) > 0 {
		oldest := s.heads[0]
		if s.heads = s.heads[1:]; now.Sub(oldest.stamped).Abs() < headLife {
			return oldest.text
		}
	}
	return nil
}

func (s *stock) takeOrSign() ([]byte, error) {
	if text := s.take(); text != nil {
		return text, nil
	}
	signed, err := s.notary.head(s.method, s.target)
	return signed.text, err
}

// refill replaces heads one at a time, so that the stock is never empty for it.
func (s *stock) refill() error {
	for range max(createsInStock, cancelsInStock) {
		if !s.makeRoom() {
			break
		}
		signed, err := s.notary.head(s.method, s.target)
		if err != nil {
			return err
		}
		s.mu.Lock()
		s.heads = append(s.heads, signed)
		s.mu.Unlock()
	}
	return nil
}

func (s *stock) makeRoom() bool {
	now := s.notary.clock.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	if aged := slices.IndexFunc(s.heads, func(h head) bool { return now.Sub(h.stamped).Abs() >= headRenewal }); aged >= 0 {
		s.heads = slices.Delete(s.heads, aged, aged+1)
	}
	return len(s.heads) < s.size
}

// keepStocked is woken by a request's reply, not by its leaving: a wake-up
// costs as much as the write.
func (g *Gateway) keepStocked(ctx context.Context) {
	ticks := time.NewTicker(restockEvery)
	defer ticks.Stop()
	for {
		for _, s := range []*stock{g.cancels, g.creates} {
			if err := s.refill(); err != nil {
				g.cfg.Log.Error("cannot sign for Kalshi", "error", err)
			}
		}
		select {
		case <-ticks.C:
		case <-g.restock:
		case <-ctx.Done():
			return
		}
	}
}

// errand is a request whose path is not known ahead, so it is signed as it leaves.
type errand struct {
	notary *notary
	method string
	target *url.URL
	body   func() []byte
	done   func(wire.Result)
}

func (e *errand) AppendReady(buf []byte) ([]byte, bool) { return buf, false }
func (e *errand) Done(r wire.Result)                    { e.done(r) }

func (e *errand) Append(buf []byte) ([]byte, error) {
	signed, err := e.notary.head(e.method, e.target)
	return wire.AppendRequest(buf, signed.text, e.body()), err
}

// encode is for our own request bodies, whose strings and numbers cannot fail.
func encode[Body any](body Body) []byte {
	text, _ := json.Marshal(body)
	return text
}
