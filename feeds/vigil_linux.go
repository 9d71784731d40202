package feeds

import (
	"time"

	"golang.org/x/sys/unix"
)

// pollForFrame gives way to any other thread that wants the core, so that it uses
// only time that would be idle.
func pollForFrame(socket uintptr) {
	polled := [1]unix.PollFd{{Fd: int32(socket), Events: unix.POLLIN}}
	for start := time.Now(); time.Since(start) < vigilLength; {
		if ready, _ := unix.Poll(polled[:], 0); ready > 0 {
			return
		}
		_, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0)
	}
}
