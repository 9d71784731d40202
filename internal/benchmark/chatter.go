package benchmark

import "time"

const (
	// chatterGap is several times what any client takes over a frame, so that none
	// has a backlog.
	chatterGap = 50 * time.Microsecond
	leadFrames = 12
)

// chatter is the steady stream of frames around a hot trigger. It never waits for
// the client. A venue that falls behind does not catch up, which would be a burst.
type chatter struct {
	feed *stream
	next time.Time
}

// lead sends the frames that come before the trigger.
func (c *chatter) lead() {
	for range leadFrames {
		c.awaitTurn()
		c.feed.resizeBehindBest()
	}
}

// awaitTurn spins, since a sleep can overrun by a millisecond.
func (c *chatter) awaitTurn() {
	for !c.takeTurn() {
		yield()
	}
}

// carryOn sends a frame if one is due.
func (c *chatter) carryOn() {
	if c.takeTurn() {
		c.feed.resizeBehindBest()
	}
}

func (c *chatter) takeTurn() bool {
	now := time.Now()
	if now.Before(c.next) {
		return false
	}
	c.next = now.Add(chatterGap)
	return true
}
