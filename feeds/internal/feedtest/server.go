package feedtest

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"github.com/sf-engine/sf/feeds"
)

// Server is a WebSocket server that a test scripts. It is reached through
// pipes, so that it runs on the clock of a synctest bubble.
type Server struct {
	accepted chan net.Conn
	closed   chan struct{}

	mu       sync.Mutex
	refusal  int
	attempts []Attempt
	conns    []*Conn
}

// Attempt is one handshake.
type Attempt struct {
	At     time.Time
	Header http.Header
}

// Conn is the server's end of a connection. It answers pings of both kinds.
type Conn struct {
	ws *websocket.Conn

	mu       sync.Mutex
	commands []string
	pings    int
	closed   bool
	muted    atomic.Bool
}

// NewServer serves until the test ends.
func NewServer(t *testing.T) *Server {
	s := &Server{accepted: make(chan net.Conn), closed: make(chan struct{})}
	web := &http.Server{Handler: s}
	go web.Serve(listener{s}) //nolint:errcheck // it ends by being closed
	t.Cleanup(func() { web.Close() })
	return s
}

// Config points a feed at the server.
func (s *Server) Config(sink feeds.Sink) feeds.Config {
	return feeds.Config{URL: "ws://127.0.0.1/ws", Sink: sink, Dial: func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		s.accepted <- server
		return client, nil
	}}
}

// Run runs a feed or a socket until the test ends, and gives it time to connect.
func Run(t *testing.T, run func(context.Context)) {
	var running sync.WaitGroup
	running.Go(func() { run(t.Context()) })
	t.Cleanup(running.Wait)
	Pass(time.Millisecond)
}

// Pass moves the bubble's clock on, and lets all that is due happen.
func Pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// Refuse answers handshakes with an HTTP status. Zero accepts them again.
func (s *Server) Refuse(status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusal = status
}

// Attempts lists the handshakes so far.
func (s *Server) Attempts() []Attempt {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.attempts
}

// Conns lists the connections so far, open or not.
func (s *Server) Conns() []*Conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.conns
}

// Last is the newest connection.
func (s *Server) Last() *Conn { return s.Conns()[len(s.Conns())-1] }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.attempts = append(s.attempts, Attempt{time.Now(), r.Header})
	refusal := s.refusal
	s.mu.Unlock()
	if refusal != 0 {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(refusal)
		return
	}
	ws, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	c := &Conn{ws: ws}
	s.mu.Lock()
	s.conns = append(s.conns, c)
	s.mu.Unlock()
	c.serve()
}

func (c *Conn) serve() {
	defer c.ws.Close()
	pong := c.ws.PingHandler()
	c.ws.SetPingHandler(func(data string) error {
		if c.locked(func() { c.pings++ }); c.muted.Load() {
			return nil
		}
		return pong(data)
	})
	for {
		_, message, err := c.ws.ReadMessage()
		switch {
		case err != nil:
			c.locked(func() { c.closed = true })
			return
		case string(message) == "PING":
			_ = c.ws.PingHandler()("") // unlike text, a pong may be written beside the test's frames
		default:
			c.locked(func() { c.commands = append(c.commands, string(message)) })
		}
	}
}

func (c *Conn) locked(do func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	do()
}

// Send writes a frame, and waits until the client has dealt with it. A client
// that has gone shows in Closed.
func (c *Conn) Send(format string, args ...any) {
	_ = c.ws.WriteMessage(websocket.TextMessage, fmt.Appendf(nil, format, args...))
	synctest.Wait()
}

// Close ends the connection with a close code.
func (c *Conn) Close(code int, text string) {
	_ = c.ws.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(code, text))
	synctest.Wait()
}

// Mute leaves pings unanswered from now on.
func (c *Conn) Mute() { c.muted.Store(true) }

// Commands returns what the client has sent since the last call, pings apart.
func (c *Conn) Commands() (commands []string) {
	c.locked(func() { commands, c.commands = c.commands, nil })
	return commands
}

// Pings counts the client's pings.
func (c *Conn) Pings() (n int) {
	c.locked(func() { n = c.pings })
	return n
}

// Closed reports whether the connection has ended.
func (c *Conn) Closed() (closed bool) {
	c.locked(func() { closed = c.closed })
	return closed
}

type listener struct{ *Server }

func (l listener) Addr() net.Addr { return &net.TCPAddr{} }

func (l listener) Close() error {
	close(l.closed)
	return nil
}

func (l listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.accepted:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}
