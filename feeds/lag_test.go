package feeds

import (
	"testing"
	"time"
)

func TestAJumpOfOurClockCostsOneConnection(t *testing.T) {
	clock := NewClock()
	var m lagMeter
	lagsBy := func(late time.Duration) bool {
		for range 2 {
			now := clock.Now()
			m.observe(now, now.Add(-late).Std().UnixMilli())
		}
		return m.since != 0
	}
	if m.restart(clock); lagsBy(0) || !lagsBy(time.Minute) {
		t.Fatalf("a backlog should be a lag: %+v", m)
	}
	if m.restart(clock); !lagsBy(time.Minute) || lagsBy(0) {
		t.Fatalf("a new connection should be judged by the old baseline: %+v", m)
	}
	clock.base.Add(int64(time.Minute))
	if !lagsBy(time.Minute) {
		t.Fatalf("the old connection should not be believed after a jump: %+v", m)
	}
	if m.restart(clock); lagsBy(time.Minute) || !lagsBy(2*time.Minute) {
		t.Fatalf("the next connection should have a new baseline: %+v", m)
	}
}
