package feeds

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/gorilla/websocket"
)

const (
	pingEvery    = 10 * time.Second
	writeTimeout = 10 * time.Second
	maxQueued    = 4096 // writes; one more drops the connection
	firstBackoff = 250 * time.Millisecond
	maxBackoff   = 30 * time.Second
)

// SocketConfig describes a Socket. URL, OnOpen, OnFrame, OnBeat and OnClose
// are required.
// Every hook runs on the goroutine that calls Run, one at a time.
type SocketConfig struct {
	URL   string
	Dial  Dial
	Vigil *Vigil
	// Header is asked before each attempt, since signed headers expire.
	Header func() (http.Header, error)
	// Ping is the text that keeps the connection alive. Without it a control
	// ping is sent.
	Ping string
	// Await is called before each attempt and may delay it. An error ends Run.
	Await func(ctx context.Context) error

	// OnOpen is the place to subscribe.
	OnOpen func()
	// OnFrame gets each message, in a buffer that the next one overwrites. It
	// reports whether the connection has proved useful, which resets the
	// backoff: a venue that only accepts and then closes must not be hammered.
	OnFrame func(frame []byte) (useful bool)
	// OnWait is called before the network is read, and OnRead once that has
	// brought something: a part of a frame, or many frames.
	OnWait, OnRead func()
	// OnBeat is called every Beat while connected, busy or not. Beats are most of
	// what an idle connection costs. Zero means the package's Beat.
	OnBeat func()
	Beat   time.Duration
	// OnClose says why a connection ended or an attempt failed. It is not
	// called when Run's context ends.
	OnClose func(reason error)
}

// Socket is a WebSocket that stays alive: it pings, notices silence, and
// reconnects with backoff. Send and Drop are safe for concurrent use and never block.
type Socket struct {
	cfg   SocketConfig
	link  atomic.Pointer[link] // nil between connections
	frame bytes.Buffer
}

// link is one connection of a Socket.
type link struct {
	queue chan []byte
	drop  context.CancelCauseFunc
}

// NewSocket returns a socket that connects when it is run.
func NewSocket(cfg SocketConfig) *Socket {
	cfg.Beat = cmp.Or(cfg.Beat, Beat)
	return &Socket{cfg: cfg}
}

// Run keeps the socket connected until ctx ends.
func (s *Socket) Run(ctx context.Context) {
	delays := backoff.ExponentialBackOff{
		InitialInterval: firstBackoff, MaxInterval: maxBackoff, Multiplier: 2, RandomizationFactor: 0.25,
	}
	for s.cfg.Await == nil || s.cfg.Await(ctx) == nil {
		useful, reason := s.connect(ctx)
		if ctx.Err() != nil {
			return
		}
		s.cfg.OnClose(reason)
		if useful {
			delays.Reset()
		}
		select {
		case <-time.After(delays.NextBackOff()):
		case <-ctx.Done():
			return
		}
	}
}

// Send queues a text message, which it keeps, for the current connection.
// Nothing carries over to the next: OnOpen sends whatever is needed there.
func (s *Socket) Send(message []byte) {
	if l := s.link.Load(); l != nil {
		select {
		case l.queue <- message:
		default:
			l.drop(errors.New("the venue is not reading what is sent to it"))
		}
	}
}

// Drop ends the current connection, if there is one, so that another replaces it.
func (s *Socket) Drop(reason error) {
	if l := s.link.Load(); l != nil {
		l.drop(reason)
	}
}

// connect serves one connection from dial to close.
func (s *Socket) connect(ctx context.Context) (useful bool, reason error) {
	var writer sync.WaitGroup
	defer writer.Wait()
	ctx, drop := context.WithCancelCause(ctx)
	defer drop(nil)
	conn, err := s.dial(ctx)
	if err != nil {
		return false, err
	}
	l := &link{queue: make(chan []byte, maxQueued), drop: drop}
	s.link.Store(l)
	defer s.link.Store(nil)
	writer.Go(func() { drop(s.write(ctx, conn, l.queue)) })

	s.cfg.OnOpen()
	for {
		if err := s.read(conn); err != nil {
			drop(err)
			return useful, context.Cause(ctx)
		}
		useful = s.cfg.OnFrame(s.frame.Bytes()) || useful
	}
}

func (s *Socket) read(conn *websocket.Conn) error {
	_, message, err := conn.NextReader()
	if err == nil {
		s.frame.Reset()
		_, err = s.frame.ReadFrom(message)
	}
	if err == nil {
		return nil
	}
	if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
		return fmt.Errorf("the venue closed the connection with code %d, %.100q", closed.Code, closed.Text)
	}
	if errors.Is(err, websocket.ErrReadLimit) {
		return fmt.Errorf("the venue sent a message of more than %d MiB", MaxFrame>>20)
	}
	return fmt.Errorf("the connection was lost: %w", err)
}

// write has its own goroutine, so that pings go on while the reader is held up.
func (s *Socket) write(ctx context.Context, conn *websocket.Conn, queue <-chan []byte) error {
	pings := time.NewTicker(pingEvery)
	defer pings.Stop()
	for {
		kind, message := websocket.TextMessage, []byte(nil)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case message = <-queue:
		case <-pings.C:
			if message = []byte(s.cfg.Ping); len(message) == 0 {
				kind = websocket.PingMessage
			}
		}
		err := errors.Join(conn.SetWriteDeadline(time.Now().Add(writeTimeout)), conn.WriteMessage(kind, message))
		// After a close from the venue, the reader has the better reason.
		if err != nil && !errors.Is(err, websocket.ErrCloseSent) {
			return fmt.Errorf("the connection was lost: %w", err)
		}
	}
}
