package feeds

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sf-engine/sf/market"
)

// linger keeps a connection that has no markets, in case some follow.
const linger = 2 * time.Second

var (
	errIdle      = errors.New("no market is watched")
	errUnwatched = errors.New("this process was suspended or held up, and what has waited for it is out of date")
)

// shard is one connection and the markets that it carries. Its state belongs to the
// socket's goroutine, so a frame takes no lock and ticks reach the sink in order.
// Other goroutines post changes to it, and read the health that it publishes.
type shard struct {
	*Intake
	pool     *Pool
	socket   *Socket
	protocol Protocol
	health   Health      // Connected, Reason and the counts that the intake lacks
	busy     market.Time // when it last had a market
	ready    market.Time // when it could last take commands
	beat     market.Time // the latest, unless one has been missed on this connection
	logged   string      // the venue's last complaint

	markets int // the pool's lock guards it

	hasPost atomic.Bool
	posted  chan struct{} // wakes a shard that had no markets
	mu      sync.Mutex
	// inbox is emptied before each frame, beat and attempt to connect.
	inbox     []func()
	published Health
}

func newShard(p *Pool) *shard {
	s := &shard{pool: p, posted: make(chan struct{}, 1), protocol: p.venue.NewProtocol()}
	s.Intake, s.health.Reason = NewIntake(p.cfg, s.protocol), "connecting"
	s.socket = NewSocket(SocketConfig{
		URL: p.cfg.URL, Dial: p.cfg.Dial, Vigil: p.cfg.Vigil, Header: p.venue.Header, Ping: p.venue.Ping,
		Await: s.await, OnOpen: s.onOpen, OnRead: s.OnRead, OnWait: s.publish, OnFrame: s.onFrame, OnBeat: s.onBeat, OnClose: s.onClose,
	})
	s.publish()
	return s
}

func (s *shard) run(ctx context.Context) {
	s.socket.Run(ctx)
	s.disconnect("the feed has stopped")
	s.publish()
}

func (s *shard) post(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inbox = append(s.inbox, change)
	s.hasPost.Store(true)
	select {
	case s.posted <- struct{}{}:
	default:
	}
}

func (s *shard) openPost() {
	s.mu.Lock()
	changes := s.inbox
	s.inbox = nil
	s.hasPost.Store(false)
	s.mu.Unlock()
	for _, change := range changes {
		change()
	}
}

func (s *shard) resync(key market.Key) {
	if stream := s.roster.Stream(key); stream != nil {
		stream.Synced = false
	}
}

// await holds a dial until there is a market to carry and it is this shard's turn.
func (s *shard) await(ctx context.Context) error {
	for s.openPost(); len(s.roster.streams) == 0; s.openPost() {
		select {
		case <-s.posted:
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
	s.OnRead() // frames can come with the handshake
	s.lag.restart(s.clock)
	s.protocol.Open()
	s.health.Connected, s.health.Reason, s.busy, s.ready, s.beat = true, "", s.received, s.received, s.received
	s.onBeat()
}

func (s *shard) onFrame(frame []byte) (useful bool) {
	if s.hasPost.Load() {
		s.openPost()
	}
	return s.attentive(s.received) && s.OnFrame(frame)
}

// attentive gives up a connection that has not been read for a while, as after a
// laptop's sleep. The lag meter would believe the first of its old frames.
func (s *shard) attentive(now market.Time) bool {
	if now.Sub(s.beat) > lagLimit {
		s.socket.Drop(errUnwatched)
		return false
	}
	return true
}

// onBeat sends whatever has become due. Doing so on a beat gathers a burst of
// watches or resyncs into a few commands.
func (s *shard) onBeat() {
	s.openPost()
	s.clock.Align()
	now := s.clock.Now()
	if !s.attentive(now) {
		return
	}
	s.beat = now
	s.roster.Begin()
	if fault := s.diagnose(now); fault != nil {
		s.socket.Drop(fault)
	} else if s.protocol.Ready() {
		s.command(now)
	}
	if complaint := s.roster.Complaint; complaint != "" && complaint != s.logged {
		s.pool.cfg.Log.Warn("feed error", "venue", s.pool.venue.Name, "reason", complaint)
	}
	s.logged = s.roster.Complaint
	s.publish()
	s.deliver(now, s.roster.Ticks)
}

func (s *shard) command(now market.Time) {
	due, resyncs := s.roster.requests(now)
	s.health.Resyncs += resyncs
	s.ready = now
	for _, command := range s.protocol.Commands(now, due) {
		if s.tap != nil {
			s.tap(now, true, command)
		}
		s.socket.Send(command)
	}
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
	s.openPost()
	wasConnected := s.health.Connected
	s.disconnect(reason.Error())
	if errors.Is(reason, errIdle) {
		s.health.Reason = "connecting" // any market here is new
		s.publish()
		return
	}
	if wasConnected {
		s.health.Reconnects++
	}
	s.publish()
	s.pool.cfg.Log.Warn("feed is down", "venue", s.pool.venue.Name, "reason", reason)
	s.deliver(s.clock.Now(), s.roster.Ticks)
}

func (s *shard) disconnect(reason string) {
	s.health.Connected, s.health.Reason = false, reason
	s.lag.lag = 0
	s.roster.Begin()
	s.roster.disconnect(reason)
}

func (s *shard) publish() {
	h := s.health
	h.Frames, h.LastFrame, h.Lag, h.Gaps, h.BadFrames = s.frames, s.latest, s.lag.lag, s.roster.Stats.Gaps, s.roster.Stats.BadFrames
	s.mu.Lock()
	defer s.mu.Unlock()
	s.published = h
}

// report adds this connection to the health of its feed.
func (s *shard) report(h *Health) {
	s.mu.Lock()
	own := s.published
	s.mu.Unlock()
	if own.Connected {
		h.Connections++
	} else if s.markets > 0 && h.Connected {
		h.Connected, h.Reason = false, own.Reason
	}
	h.Markets += s.markets
	h.Frames += own.Frames
	h.Gaps += own.Gaps
	h.BadFrames += own.BadFrames
	h.Resyncs += own.Resyncs
	h.Reconnects += own.Reconnects
	h.Lag = max(h.Lag, own.Lag)
	h.LastFrame = max(h.LastFrame, own.LastFrame)
}
