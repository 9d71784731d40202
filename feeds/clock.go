package feeds

import (
	"sync/atomic"
	"time"

	"github.com/sf-engine/sf/market"
)

// Clock tells Unix time from one read of the monotonic clock, at half the cost
// of time.Now. It is safe for concurrent use.
type Clock struct {
	start time.Time
	base  atomic.Int64
}

// NewClock returns a clock set to the system's.
func NewClock() *Clock {
	c := &Clock{start: time.Now()}
	c.base.Store(c.start.UnixNano())
	return c
}

// Now is the current time.
func (c *Clock) Now() market.Time { return c.setting().Add(time.Since(c.start)) }

// setting changes only when the clock jumps, and by as much.
func (c *Clock) setting() market.Time { return market.Time(c.base.Load()) }

// Align follows the system clock after it has jumped, as it does when a
// machine wakes, and returns the jump. Call it about once a second.
func (c *Clock) Align() time.Duration {
	const tolerance = 10 * time.Millisecond
	now := time.Now()
	base := now.UnixNano() - int64(now.Sub(c.start))
	jump := time.Duration(base - c.base.Load())
	if jump.Abs() < tolerance {
		return 0
	}
	c.base.Store(base)
	return jump
}
