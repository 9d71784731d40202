package feeds

import (
	"net"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
)

// vigilLength is how long a connection is polled after a frame. In recorded traffic
// between three and eight in ten of the frames that come apart follow within it.
const vigilLength = time.Millisecond

// Vigil has connections poll for their next frame for a moment before they sleep.
// Frames come in runs, and waking a core takes longer than all that then follows
// up to an order. The price is processor time while frames flow. It works on Linux.
//
// The zero Vigil is not kept, nor is a nil one. It is safe for concurrent use.
type Vigil struct {
	kept    atomic.Bool
	polling atomic.Int32
}

// Keep turns polling on or off.
func (v *Vigil) Keep(on bool) { v.kept.Store(on) }

// watch returns the function that waits on one connection. That returns when there
// is something to read or the time is up, and at once if half the processors are
// polling already, since the rest of the program needs the others.
func (v *Vigil) watch(conn net.Conn) (wait func()) {
	socket, ok := conn.(syscall.Conn)
	if v == nil || !ok {
		return func() {}
	}
	places := int32(runtime.GOMAXPROCS(0) / 2)
	raw, err := socket.SyscallConn()
	return func() {
		if err != nil || !v.kept.Load() {
			return
		}
		if v.polling.Add(1) <= places {
			_ = raw.Control(pollForFrame) // the read that follows reports a closed socket
		}
		v.polling.Add(-1)
	}
}
