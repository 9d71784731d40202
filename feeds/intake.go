package feeds

import (
	"fmt"
	"slices"
	"time"

	"github.com/sf-engine/sf/market"
)

// Intake is the path of one connection's frames: it taps and decodes each, sees
// whether it is late, and hands its ticks to the sink. It takes no lock, and is not
// safe for concurrent use.
type Intake struct {
	decoder  Decoder
	roster   *Roster
	sink     Sink
	tap      Tap
	clock    *Clock
	received market.Time
	frames   int64
	latest   market.Time // when the last of them was received
	lag      lagMeter
}

// NewIntake needs cfg's Sink and Clock.
func NewIntake(cfg Config, decoder Decoder) *Intake {
	return &Intake{decoder: decoder, roster: decoder.Roster(), sink: cfg.Sink, tap: cfg.Tap, clock: cfg.Clock}
}

// OnRead notes that the socket has just been read. That is when all the frames
// that it brought were received, so a burst costs one reading of the clock.
func (in *Intake) OnRead() { in.received = in.clock.Now() }

// OnFrame takes a frame all the way, and reports whether it held a snapshot.
func (in *Intake) OnFrame(frame []byte) (snapshot bool) {
	if in.tap != nil {
		in.tap(in.received, false, frame)
	}
	ticks := in.decoder.Decode(in.received, frame)
	in.frames, in.latest = in.frames+1, in.received
	if in.lag.observe(in.received, in.roster.Stamp) {
		ticks = in.announceLag()
	}
	in.deliver(in.received, ticks)
	return in.roster.used > 0
}

func (in *Intake) deliver(at market.Time, ticks []market.Tick) {
	if len(ticks) > 0 {
		in.sink(at, ticks)
	}
}

// announceLag adds the start or end of a lag to a frame's ticks. The start goes
// before them and the end after, so that nothing trades on a late book.
func (in *Intake) announceLag() []market.Tick {
	r := in.roster
	decoded := len(r.Ticks)
	r.lagging = ""
	if in.lag.since != 0 {
		r.lagging = fmt.Sprintf("the feed is %s behind the venue", in.lag.lag.Round(100*time.Millisecond))
	}
	for _, stream := range r.streams {
		if stream.Synced { // the others are told with their snapshots
			r.tellLag(stream)
		}
	}
	if r.lagging == "" {
		return r.Ticks
	}
	return slices.Concat(r.Ticks[decoded:], r.Ticks[:decoded])
}
