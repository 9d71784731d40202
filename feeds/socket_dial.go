package feeds

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/gorilla/websocket"
)

// Beat is how often a connected Socket calls OnBeat, unless it is told otherwise.
const Beat = 100 * time.Millisecond

const (
	handshakeTimeout = 10 * time.Second
	maxSilence       = 30 * time.Second // in which several pings go unanswered
	readBuffer       = 128 << 10        // takes a burst in one system call
)

// Dial opens the network connection under a socket. Nil means net.Dialer's.
type Dial func(ctx context.Context, network, address string) (net.Conn, error)

// dial opens a connection that closes when ctx ends. It follows no redirect,
// so signed headers go to one host only.
func (s *Socket) dial(ctx context.Context) (*websocket.Conn, error) {
	var header http.Header
	if s.cfg.Header != nil {
		var err error
		if header, err = s.cfg.Header(); err != nil {
			return nil, fmt.Errorf("cannot sign in: %w", err)
		}
	}
	dial := s.cfg.Dial
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	var wire beatingConn
	dialer := websocket.Dialer{
		Proxy: http.ProxyFromEnvironment, HandshakeTimeout: handshakeTimeout, ReadBufferSize: readBuffer,
		NetDialContext: func(handshake context.Context, network, address string) (net.Conn, error) {
			conn, err := dial(handshake, network, address)
			if err != nil {
				return nil, err
			}
			context.AfterFunc(ctx, func() { conn.Close() })
			wire.Conn = conn
			return &wire, nil
		},
	}
	conn, reply, err := dialer.DialContext(ctx, s.cfg.URL, header) //nolint:bodyclose // gorilla has read and released it
	if err != nil {
		return nil, refusal(reply, err)
	}
	conn.SetReadLimit(MaxFrame)
	wire.hooks, wire.keepVigil = &s.cfg, s.cfg.Vigil.watch(wire.Conn)
	return conn, wire.SetReadDeadline(time.Now().Add(s.cfg.Beat))
}

func refusal(reply *http.Response, err error) error {
	if reply == nil {
		return fmt.Errorf("cannot connect: %w", err)
	}
	switch code := reply.StatusCode; code {
	case http.StatusUnauthorized:
		return fmt.Errorf("the venue refused the credentials (HTTP %d); check the API key and this machine's clock", code)
	case http.StatusTooManyRequests:
		return fmt.Errorf("the venue is limiting connections (HTTP %d); waiting before the next attempt", code)
	default:
		return fmt.Errorf("the venue refused the connection (HTTP %d)", code)
	}
}

// beatingConn runs timers on the goroutine that reads, so that what they
// report is in order with the frames and needs no hand-off. A read timeout is
// fatal to a WebSocket, so it is caught here, underneath. That also costs one
// deadline a beat rather than one a frame.
type beatingConn struct {
	net.Conn
	hooks     *SocketConfig // nil during the handshake, whose deadline is a real one
	keepVigil func()
}

func (c *beatingConn) Read(p []byte) (int, error) {
	if c.hooks == nil {
		return c.Conn.Read(p)
	}
	if c.hooks.OnWait != nil {
		c.hooks.OnWait()
	}
	c.keepVigil()
	n, err := c.readBetweenBeats(p)
	if c.hooks.OnRead != nil {
		c.hooks.OnRead()
	}
	return n, err
}

func (c *beatingConn) readBetweenBeats(p []byte) (int, error) {
	for silence := c.hooks.Beat; ; silence += c.hooks.Beat {
		n, err := c.Conn.Read(p)
		if err == nil || !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		}
		if silence > maxSilence {
			return n, fmt.Errorf("the venue has been silent for %s", maxSilence)
		}
		c.hooks.OnBeat()
		if err := c.SetReadDeadline(time.Now().Add(c.hooks.Beat)); err != nil || n > 0 {
			return n, err
		}
	}
}
