package wire

import (
	"net"
	"syscall"
	"time"
)

// writeLimit is short because the writer may be the goroutine of a feed.
const writeLimit = 250 * time.Millisecond

// socket is a connection whose writes give up after writeLimit. Setting a deadline
// can wake another thread, which costs as much as the write, so only a write that
// has to wait is given one.
type socket struct {
	net.Conn
	raw syscall.RawConn // nil unless the system's

	// These are fields so that a write allocates nothing.
	offer   func(fd uintptr) bool
	pending []byte
}

func newSocket(conn net.Conn) *socket {
	s := &socket{Conn: conn}
	if system, ok := conn.(syscall.Conn); ok {
		s.raw, _ = system.SyscallConn()
	}
	s.offer = func(fd uintptr) bool {
		n, _ := syscall.Write(int(fd), s.pending) // what fails here fails again below, with its reason
		s.pending = s.pending[max(n, 0):]
		return true
	}
	return s
}

// Write is not safe for concurrent use.
func (s *socket) Write(p []byte) (int, error) {
	if s.pending = p; s.raw != nil {
		_ = s.raw.Write(s.offer)
	}
	taken := len(p) - len(s.pending)
	if taken == len(p) {
		return taken, nil
	}
	if err := s.SetWriteDeadline(time.Now().Add(writeLimit)); err != nil {
		return taken, err
	}
	rest, err := s.Conn.Write(s.pending)
	_ = s.SetWriteDeadline(time.Time{}) // it fails only once the socket is closed
	return taken + rest, err
}
