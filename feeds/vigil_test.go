package feeds

import (
	"net"
	"runtime"
	"syscall"
	"testing"
)

// polled is a connection that notes when it is polled, and runs a function meanwhile.
type polled struct {
	net.Conn
	polls  int
	during func()
}

func (p *polled) SyscallConn() (syscall.RawConn, error) { return rawPolled{polled: p}, nil }

type rawPolled struct {
	syscall.RawConn
	polled *polled
}

func (r rawPolled) Control(func(uintptr)) error {
	if r.polled.polls++; r.polled.during != nil {
		r.polled.during()
	}
	return nil
}

func TestAVigilPollsOnlyWhileKept(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var vigil Vigil
	conn := new(polled)
	(*Vigil)(nil).watch(conn)()
	wait := vigil.watch(conn)
	for i, kept := range []bool{false, true, true, false} {
		vigil.Keep(kept)
		if wait(); conn.polls != min(i, 2) {
			t.Fatalf("%d polls after step %d", conn.polls, i)
		}
	}
}

func TestAVigilLeavesHalfTheProcessors(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for processors, want := range map[int]int{1: 0, 2: 1, 5: 2} {
		runtime.GOMAXPROCS(processors)
		var vigil Vigil
		vigil.Keep(true)
		conn := new(polled)
		conn.during = vigil.watch(conn) // each that polls is joined by another
		if conn.during(); conn.polls != want {
			t.Errorf("%d connections poll at once on %d processors, want %d", conn.polls, processors, want)
		}
	}
}
