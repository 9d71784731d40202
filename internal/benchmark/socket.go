package benchmark

import (
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// socket is the venue's end of a connection. It lies under TLS, so that its times
// leave out the venue's own encryption.
type socket struct {
	*net.TCPConn
	port *port
	// reads counts those that brought bytes, and read is the time of the latest.
	reads atomic.Int64
	read  atomic.Pointer[time.Time]
	seen  atomic.Pointer[sighting]

	mu      sync.Mutex
	written time.Time // when the latest write began
	corked  bool
	held    []byte
}

// sighting is a poll's reading of the bytes that the Read with this number takes.
type sighting struct {
	read int64
	at   time.Time
}

func (s *socket) Read(p []byte) (int, error) {
	n, err := s.TCPConn.Read(p)
	if at := time.Now(); n > 0 {
		if number, seen := s.reads.Add(1), s.seen.Load(); seen != nil && seen.read == number && seen.at.Before(at) {
			at = seen.at
		}
		s.read.Store(&at)
	}
	return n, err
}

func (s *socket) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.corked {
		s.held = append(s.held, p...)
		return len(p), nil
	}
	s.written = time.Now()
	return s.TCPConn.Write(p)
}

func (s *socket) lastWrite() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.written
}

// gather makes one write of all that write does, so that a flood of frames does
// not cost a system call each.
func (s *socket) gather(write func()) error {
	s.mu.Lock()
	s.corked, s.held = true, s.held[:0]
	s.mu.Unlock()
	write()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.corked = false
	_, err := s.TCPConn.Write(s.held)
	return err
}

func (s *socket) Close() error {
	s.port.mu.Lock()
	s.port.open = slices.DeleteFunc(slices.Clone(s.port.open), func(other *socket) bool { return other == s })
	s.port.mu.Unlock()
	return s.TCPConn.Close()
}

// port is a listener that knows its sockets.
type port struct {
	net.Listener
	mu   sync.Mutex
	open []*socket // replaced, never changed
}

func (p *port) Accept() (net.Conn, error) {
	conn, err := p.Listener.Accept()
	if err != nil {
		return nil, err
	}
	s := &socket{TCPConn: conn.(*net.TCPConn), port: p}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open = append(slices.Clip(p.open), s)
	return s, nil
}

func (p *port) sockets() []*socket {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.open
}
