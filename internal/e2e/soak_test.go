package e2e

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"
)

// usage is what a daemon holds at one moment.
type usage struct {
	Goroutines, HeapBytes int
	descriptors           int
}

func (r *rig) usage() usage {
	r.t.Helper()
	u := decode[usage](r, "runtime", "status")
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", r.daemon))
	r.check(err)
	u.descriptors = len(open)
	return u
}

// typical is the median of each figure.
func typical(samples []usage) usage {
	median := func(figure func(usage) int) int {
		slices.SortFunc(samples, func(a, b usage) int { return figure(a) - figure(b) })
		return figure(samples[len(samples)/2])
	}
	return usage{
		median(func(u usage) int { return u.Goroutines }), median(func(u usage) int { return u.HeapBytes }), median(func(u usage) int { return u.descriptors }),
	}
}

// The core remembers ended orders and fills for 15 minutes, so the heap may grow for
// that long. One collection can also catch a few megabytes in passing. So the last three
// minutes are held to the three before, over which a core that forgot nothing would
// grow by 15%. Only the long run can show that.
func TestSoakEndsFlat(t *testing.T) {
	slow(t)
	if _, err := os.Stat("/proc/self/fd"); err != nil {
		t.Skip("descriptors are counted in /proc")
	}
	const parts = 20
	b := newBusy(t, 1, quotedMarket, 1, 3, 4, 6)
	b.startBoth()
	pace := time.NewTicker(scale(400*time.Millisecond, 3*time.Second))
	defer pace.Stop()
	var history []usage
	for part := range parts {
		var samples []usage
		for end := time.Now().Add(scale(time.Millisecond, time.Minute)); len(samples) == 0 || time.Now().Before(end); <-pace.C {
			if b.random.IntN(3) == 0 {
				b.strike(allFaults)
			}
			b.trade()
			samples = append(samples, b.usage())
		}
		history = append(history, typical(samples))
		t.Logf("part %d: %+v", part+1, history[part])
	}
	early, full, last := typical(history[1:6]), typical(history[14:17]), typical(history[17:])
	if spare := scale(30, 8); last.Goroutines > early.Goroutines+spare || last.descriptors > early.descriptors+spare {
		t.Errorf("the daemon began with %+v, and ended with %+v", early, last)
	}
	if last.HeapBytes > full.HeapBytes+scale(full.HeapBytes, full.HeapBytes/10) {
		t.Errorf("the heap was still growing: from %d to %d bytes", full.HeapBytes, last.HeapBytes)
	}
	b.windDown()
}
