package feeds

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/sf-engine/sf/market"
)

// linger keeps a connection that has no markets, in case some follow.
const linger = 2 * time.Second

var errIdle = errors.New("no market is watched")

// shard is one connection and the markets that it carries. Only the socket's
// goroutine makes ticks, so they reach the sink in order with no lock held.
type shard struct {
	pool    *Pool
	socket  *Socket
	watched chan struct{} // wakes a shard that had no markets

	mu       sync.Mutex
	protocol Protocol
	roster   *Roster
	lag      lagMeter
	health   Health      // Connected, Reason and the counts that the roster lacks
	busy     market.Time // when it last had a market
	ready    market.Time // when it could last take commands
	logged   string      // the venue's last complaint
}

func newShard(p *Pool) *shard {
	s := &shard{pool: p, watched: make(chan struct{}, 1), protocol: p.venue.NewProtocol()}
	s.roster, s.health.Reason = s.protocol.Roster(), "connecting"
	s.socket = NewSocket(SocketConfig{
		URL: p.cfg.URL, Dial: p.cfg.Dial, Header: p.venue.Header, Ping: p.venue.Ping,
		Await: s.await, OnOpen: s.onOpen, OnFrame: s.onFrame, OnBeat: s.onBeat, OnClose: s.onClose,
	})
	return s
}

func (s *shard) run(ctx context.Context) {
	s.socket.Run(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.disconnect("the feed has stopped")
}

func (s *shard) markets() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.roster.streams)
}

func (s *shard) watch(key market.Key, m *market.Market) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.protocol.Watch(key, m)
	select {
	case s.watched <- struct{}{}:
	default:
	}
}

func (s *shard) unwatch(key market.Key) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.protocol.Unwatch(key)
}

func (s *shard) resync(key market.Key) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if stream := s.roster.Stream(key); stream != nil {
		stream.Synced = false
	}
}

// await holds a dial until there is a market to carry and it is this shard's turn.
func (s *shard) await(ctx context.Context) error {
	for s.markets() == 0 {
		select {
		case <-s.watched:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	select {
	case <-time.After(s.pool.dials.Reserve().Delay()):
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (s *shard) onOpen() {
	now := s.pool.cfg.Clock.Now()
	s.mu.Lock()
	s.protocol.Open()
	s.health.Connected, s.health.Reason, s.busy, s.ready = true, "", now, now
	s.mu.Unlock()
	s.onBeat()
}

func (s *shard) onFrame(frame []byte) (useful bool) {
	cfg := &s.pool.cfg
	received := cfg.Clock.Now()
	if cfg.Tap != nil {
		cfg.Tap(received, false, frame)
	}
	s.mu.Lock()
	ticks := s.protocol.Decode(received, frame)
	s.health.Frames++
	s.health.LastFrame = received
	if s.lag.observe(received, s.roster.Stamp) {
		ticks = s.announceLag()
	}
	useful = s.roster.used > 0
	s.mu.Unlock()
	s.deliver(received, ticks)
	return useful
}

// announceLag adds the start or end of a lag to a frame's ticks. The start goes
// before them and the end after, so that nothing trades on a late book.
func (s *shard) announceLag() []market.Tick {
	r := s.roster
	decoded := len(r.Ticks)
	r.lagging = ""
	if s.lag.since != 0 {
		r.lagging = fmt.Sprintf("the feed is %s behind the venue", s.lag.lag.Round(100*time.Millisecond))
	}
	for _, stream := range r.streams {
		if stream.Synced { // the others are told with their snapshots
			r.tellLag(stream)
		}
	}
	if r.lagging == "" {
		return r.Ticks
	}
	return slices.Concat(r.Ticks[decoded:], r.Ticks[:decoded])
}

// onBeat sends whatever has become due. Doing so on a beat gathers a burst of
// watches or resyncs into a few commands.
func (s *shard) onBeat() {
	cfg := &s.pool.cfg
	now := cfg.Clock.Now()
	s.mu.Lock()
	s.roster.Begin()
	var commands [][]byte
	fault := s.diagnose(now)
	if fault == nil && s.protocol.Ready() {
		due, resyncs := s.roster.requests(now)
		commands = s.protocol.Commands(now, due)
		s.health.Resyncs += resyncs
		s.ready = now
	}
	ticks, complaint := s.roster.Ticks, s.roster.Complaint
	s.mu.Unlock()

	if complaint != "" && complaint != s.logged {
		s.pool.cfg.Log.Warn("feed error", "venue", s.pool.venue.Name, "reason", complaint)
	}
	s.logged = complaint
	if fault != nil {
		s.socket.Drop(fault)
	}
	for _, command := range commands {
		if cfg.Tap != nil {
			cfg.Tap(now, true, command)
		}
		s.socket.Send(command)
	}
	s.deliver(now, ticks)
}

// diagnose says why the connection should be given up, if it should.
func (s *shard) diagnose(now market.Time) error {
	if len(s.roster.streams) > 0 {
		s.busy = now
	}
	switch {
	case now.Sub(s.busy) > linger:
		return errIdle
	case s.lag.hopeless(now):
		return errors.New(s.roster.lagging + ", and did not catch up")
	case now.Sub(s.ready) > snapshotTimeout && !s.protocol.Ready():
		return s.roster.unanswered("did not confirm the subscription")
	}
	return s.roster.expire(now)
}

func (s *shard) onClose(reason error) {
	idle := errors.Is(reason, errIdle)
	s.mu.Lock()
	if s.health.Connected && !idle {
		s.health.Reconnects++
	}
	s.disconnect(reason.Error())
	ticks := s.roster.Ticks
	if idle {
		s.health.Reason, ticks = "connecting", nil // any market here is new
	}
	s.mu.Unlock()
	if !idle {
		s.pool.cfg.Log.Warn("feed is down", "venue", s.pool.venue.Name, "reason", reason)
	}
	s.deliver(s.pool.cfg.Clock.Now(), ticks)
}

func (s *shard) disconnect(reason string) {
	s.health.Connected, s.health.Reason = false, reason
	s.lag.restart()
	s.roster.Begin()
	s.roster.disconnect(reason)
}

func (s *shard) deliver(at market.Time, ticks []market.Tick) {
	if len(ticks) > 0 {
		s.pool.cfg.Sink(at, ticks)
	}
}

// report adds this connection to the health of its feed.
func (s *shard) report(h *Health) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.health.Connected {
		h.Connections++
	} else if len(s.roster.streams) > 0 && h.Connected {
		h.Connected, h.Reason = false, s.health.Reason
	}
	h.Markets += len(s.roster.streams)
	h.Frames += s.health.Frames
	h.Gaps += s.roster.Stats.Gaps
	h.BadFrames += s.roster.Stats.BadFrames
	h.Resyncs += s.health.Resyncs
	h.Reconnects += s.health.Reconnects
	h.Lag = max(h.Lag, s.lag.lag)
	h.LastFrame = max(h.LastFrame, s.health.LastFrame)
}
