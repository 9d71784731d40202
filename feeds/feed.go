// Package feeds holds what the venues' market-data handlers share: the
// contract with the core, a WebSocket that stays alive, and the cursor that
// reads book frames.
package feeds

import (
	"context"
	"time"

	"github.com/sf-engine/sf/market"
)

// Sink receives the ticks of one frame, on the goroutine that read the frame.
// It is called from several goroutines, but for one market from one at a time
// and in order. It may call any method of the feed. A feed reads nothing more
// until Sink returns, so Sink must not block.
type Sink func(received market.Time, ticks []market.Tick)

// Feed streams one venue's public market data. Its methods are safe for
// concurrent use, and none but Run waits on the network.
type Feed interface {
	// Run connects while any market is watched, and reconnects with backoff,
	// until ctx ends.
	Run(ctx context.Context)
	// Watch starts m's ticks under key, with a snapshot first.
	Watch(key market.Key, m *market.Market)
	// Unwatch stops them.
	Unwatch(key market.Key)
	// Resync asks the venue for a fresh snapshot. Requests are rate-limited.
	Resync(key market.Key)
	// Reconnect replaces the connection that carries key, as a frozen one needs.
	Reconnect(key market.Key)
	// Health describes the feed now.
	Health() Health
}

// Health is the state of a feed, over all its connections.
type Health struct {
	Venue       market.Venue  `json:"venue"`
	Connected   bool          `json:"connected"` // every connection that is needed is up
	Reason      string        `json:"reason"`    // why not
	Connections int           `json:"connections"`
	Markets     int           `json:"markets"`
	Frames      int64         `json:"frames"`
	Gaps        int64         `json:"gaps"`
	BadFrames   int64         `json:"badFrames"`
	Resyncs     int64         `json:"resyncs"`
	Reconnects  int64         `json:"reconnects"`
	Lag         time.Duration `json:"lagNs"` // age of the newest message beyond the best seen
	LastFrame   market.Time   `json:"lastFrame"`
}
