package benchmark

import (
	"time"

	"golang.org/x/sys/unix"
)

// watch calls provoke, and then polls until a socket has been read or a slot has
// passed, calling meanwhile between polls. A venue that slept would add its own
// waking to every measurement. It reads without taking the bytes, which the server
// does in its own time.
func (p *port) watch(provoke, meanwhile func()) {
	sockets := p.sockets()
	polled, before := make([]unix.PollFd, len(sockets)), make([]int64, len(sockets))
	for i, s := range sockets {
		polled[i], before[i] = unix.PollFd{Fd: -1, Events: unix.POLLIN}, s.reads.Load()
		if raw, err := s.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { polled[i].Fd = int32(fd) }) // a closed socket is left out
		}
	}
	request := make([]byte, 4<<10)
	provoke()
	for start := time.Now(); time.Since(start) < slot; {
		_, _ = unix.Poll(polled, 0) // an interruption reads as nothing
		for i, s := range sockets {
			if polled[i].Revents != 0 {
				if n, _, _ := unix.Recvfrom(int(polled[i].Fd), request, unix.MSG_PEEK); n > 0 {
					s.seen.Store(&sighting{at: time.Now(), read: before[i] + 1})
					return
				}
			}
			if s.reads.Load() != before[i] {
				return
			}
		}
		meanwhile()
		yield()
	}
}

// yield gives way to a client that is on this core.
func yield() { _, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }
