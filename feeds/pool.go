package feeds

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/sf-engine/sf/market"
)

// dialSpacing keeps a feed's dials apart: venues answer a rush with HTTP 429.
const dialSpacing = 250 * time.Millisecond

// Tap sees every frame as it came and every command as it is sent. It is
// called from each connection's goroutine, must not block, and must copy what it keeps.
type Tap func(received market.Time, sent bool, frame []byte)

// Config connects a feed to its venue and its user. URL and Sink are required.
type Config struct {
	URL   string // of the WebSocket, path included
	Sink  Sink
	Clock *Clock
	Tap   Tap
	Log   *slog.Logger
	Dial  Dial
	Vigil *Vigil
}

// Protocol is a venue's side of one connection. Its calls never overlap.
type Protocol interface {
	Decoder
	// Unwatch undoes Watch.
	Unwatch(key market.Key)
	// Open starts a new connection.
	Open()
	// Ready is false while an answer is needed before more can be asked.
	Ready() bool
	// Commands spells requests for the venue. It is called on every ready beat.
	Commands(now market.Time, due Requests) [][]byte
}

// Venue is what a Pool needs to know of an exchange.
type Venue struct {
	Name market.Venue
	// MarketsPerConnection is the most that one carries before another is opened.
	MarketsPerConnection int
	NewProtocol          func() Protocol
	Header               func() (http.Header, error) // as in SocketConfig
	Ping                 string                      // as in SocketConfig
}

// Pool is a Feed that spreads markets over connections. It fills one before it
// opens the next, so the most markets ever watched at once bounds their number.
// Each has two goroutines.
type Pool struct {
	cfg   Config
	venue Venue
	dials *rate.Limiter

	mu     sync.Mutex
	shards []*shard
	byKey  map[market.Key]*shard
	start  func(*shard) // nil unless running
}

// NewPool returns a feed that watches nothing.
func NewPool(cfg Config, venue Venue) *Pool {
	if cfg.Clock == nil {
		cfg.Clock = NewClock()
	}
	if cfg.Log == nil {
		cfg.Log = slog.New(slog.DiscardHandler)
	}
	return &Pool{cfg: cfg, venue: venue, dials: rate.NewLimiter(rate.Every(dialSpacing), 1), byKey: map[market.Key]*shard{}}
}

// Run implements Feed. The sink is not called once it has returned.
func (p *Pool) Run(ctx context.Context) {
	var running sync.WaitGroup
	p.mu.Lock()
	p.start = func(s *shard) { running.Go(func() { s.run(ctx) }) }
	for _, s := range p.shards {
		p.start(s)
	}
	p.mu.Unlock()

	<-ctx.Done()
	p.mu.Lock()
	p.start = nil
	p.mu.Unlock()
	running.Wait()
}

// Watch implements Feed. Watching the same market under the same key again
// only updates its terms.
func (p *Pool) Watch(key market.Key, m *market.Market) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.byKey[key]
	if s == nil {
		s = p.shardWithRoom()
		p.byKey[key] = s
		s.markets++
	}
	terms := *m
	s.post(func() { s.protocol.Watch(key, &terms) })
}

func (p *Pool) shardWithRoom() *shard {
	if i := slices.IndexFunc(p.shards, func(s *shard) bool { return s.markets < p.venue.MarketsPerConnection }); i >= 0 {
		return p.shards[i]
	}
	s := newShard(p)
	p.shards = append(p.shards, s)
	if p.start != nil {
		p.start(s)
	}
	return s
}

// Unwatch implements Feed. The ticks of a frame that is already decoded may
// still be delivered.
func (p *Pool) Unwatch(key market.Key) {
	p.withShard(key, func(s *shard) {
		s.post(func() { s.protocol.Unwatch(key) })
		s.markets--
		delete(p.byKey, key)
	})
}

// Resync implements Feed. The caller must have stopped trusting the book: its
// changes are withheld until the snapshot, and no TickInvalid says so.
func (p *Pool) Resync(key market.Key) {
	p.withShard(key, func(s *shard) { s.post(func() { s.resync(key) }) })
}

// Reconnect implements Feed.
func (p *Pool) Reconnect(key market.Key) {
	p.withShard(key, func(s *shard) { s.socket.Drop(errors.New("the connection seemed frozen and is being replaced")) })
}

func (p *Pool) withShard(key market.Key, do func(*shard)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := p.byKey[key]; s != nil {
		do(s)
	}
}

// Health implements Feed.
func (p *Pool) Health() Health {
	p.mu.Lock()
	defer p.mu.Unlock()
	h := Health{Venue: p.venue.Name, Connected: true}
	for _, s := range p.shards {
		s.report(&h)
	}
	return h
}
