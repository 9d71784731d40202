package feeds

import (
	"slices"
	"time"

	"github.com/sf-engine/sf/market"
)

// Stream is one market as a connection carries it.
type Stream struct {
	Key market.Key
	// Synced is true from a snapshot until something may have been lost. Book
	// changes are passed on only while it holds.
	Synced bool
	// Ended is true once the market has a result, and the venue owes no snapshot.
	Ended  bool
	ID     string
	Tokens [2]string

	lagging    bool   // the sink was last told TickLagging
	reseed     string // why a synced book needs a new snapshot all the same
	subscribed bool   // on this connection
	served     bool   // this connection has sent a snapshot
	misses     int    // requests in a row that brought no snapshot
	deadline   market.Time
	asked      market.Time
	pause      time.Duration // after asked, before the next request
}

// Roster is the part of a decoder that both venues share: which markets are
// watched, which of their books are whole, and the ticks of the current frame.
// The zero Roster is empty.
type Roster struct {
	Ticks []market.Tick
	Stats DecoderStats
	// Stamp is the venue's time for the frame's book change, in Unix
	// milliseconds. It is not positive if the frame gave none.
	Stamp int64
	// Complaint is the venue's latest error, which may explain a missing snapshot.
	Complaint string

	streams []*Stream // in the order watched, so that a replay is deterministic
	byKey   map[market.Key]*Stream
	dropped []*Stream // no longer watched, but still subscribed
	lagging string    // why the connection is late, if it is

	snapshots []*market.Detail // reused from frame to frame
	used      int
}

// Begin forgets the previous frame.
func (r *Roster) Begin() { r.Ticks, r.Stamp, r.used = r.Ticks[:0], 0, 0 }

// Change adds a tick about one level. It is filled in where it lies, since copying
// a struct that has just been written field by field stalls the processor.
func (r *Roster) Change(s *Stream, kind market.TickKind, side market.Side, p market.Price, size market.Size) *market.Tick {
	r.Ticks = append(r.Ticks, market.Tick{})
	t := &r.Ticks[len(r.Ticks)-1]
	t.Kind, t.Market, t.Side, t.Price, t.Size = kind, s.Key, side, p, size
	return t
}

// Streams lists the watched markets.
func (r *Roster) Streams() []*Stream { return r.streams }

// Stream returns the market watched under key, or nil.
func (r *Roster) Stream(key market.Key) *Stream { return r.byKey[key] }

// Add makes s the stream of m, under a key that is not in use.
func (r *Roster) Add(s *Stream, key market.Key, m *market.Market) {
	if r.byKey == nil {
		r.byKey = map[market.Key]*Stream{}
	}
	*s = Stream{Key: key, ID: m.ID, Tokens: m.Tokens, Ended: m.Status == market.Settled}
	r.streams, r.byKey[key] = append(r.streams, s), s
}

// Remove undoes Add.
func (r *Roster) Remove(s *Stream) {
	delete(r.byKey, s.Key)
	r.streams = slices.DeleteFunc(r.streams, func(other *Stream) bool { return other == s })
	if s.subscribed {
		r.dropped = append(r.dropped, s)
	}
}

// Emit adds a tick of one of the rarer kinds.
func (r *Roster) Emit(s *Stream, kind market.TickKind, detail *market.Detail) {
	r.Ticks = append(r.Ticks, market.Tick{Kind: kind, Market: s.Key, Detail: detail})
}

// Settle reports that the market is over and that YES paid price.
func (r *Roster) Settle(s *Stream, price market.Price) {
	s.Ended = true
	r.Emit(s, market.TickStatus, &market.Detail{Status: market.Settled})
	r.Ticks[len(r.Ticks)-1].Price = price
}

// Snapshot replaces a book. Rather than copy the levels it takes them, and
// leaves spare slices in their place.
func (r *Roster) Snapshot(s *Stream, levels *[2][]market.Level) {
	if r.used == len(r.snapshots) {
		r.snapshots = append(r.snapshots, new(market.Detail))
	}
	detail := r.snapshots[r.used]
	r.used++
	detail.Levels, *levels = *levels, detail.Levels
	s.Synced, s.served, s.reseed, s.misses, s.deadline = true, true, "", 0, 0
	if r.lagging != "" {
		r.tellLag(s)
	}
	r.Emit(s, market.TickSnapshot, detail)
	r.tellLag(s)
}

// tellLag brings what the sink knows of a market's lag up to date.
func (r *Roster) tellLag(s *Stream) {
	switch late := r.lagging != ""; {
	case late == s.lagging:
	case late:
		s.lagging = true
		r.Emit(s, market.TickLagging, &market.Detail{Reason: r.lagging})
	default:
		s.lagging = false
		r.Emit(s, market.TickCaughtUp, nil)
	}
}

// Spoil makes a book unusable until its next snapshot, which a live feed asks for.
func (r *Roster) Spoil(s *Stream, reason string) {
	s.Synced, s.deadline = false, 0
	if !s.Ended {
		r.Emit(s, market.TickInvalid, &market.Detail{Reason: reason})
	}
}

// SpoilAll spoils every book that is whole.
func (r *Roster) SpoilAll(reason string) {
	for _, s := range r.streams {
		if s.Synced {
			r.Spoil(s, reason)
		}
	}
}

// Reject counts a frame that cannot be understood and spoils the book that it
// was about, or every book if s is nil because that cannot be told.
func (r *Roster) Reject(s *Stream, why string) {
	r.Stats.BadFrames++
	reason := "a message from the venue could not be understood: " + why
	if s == nil {
		r.SpoilAll(reason)
		return
	}
	r.Spoil(s, reason)
}

// Refuse records that the venue answered a request for a snapshot without
// one. A live feed subscribes to the market again, less and less often.
func (r *Roster) Refuse(s *Stream, reason string) {
	s.served = false
	r.Spoil(s, reason)
}

// Reseed has a live feed fetch a new snapshot of a book that is still whole.
func (s *Stream) Reseed(reason string) { s.reseed = reason }

// Unsubscribed records that the venue has ended the subscription of every
// market, so that a live feed subscribes again.
func (r *Roster) Unsubscribed() {
	r.dropped = nil
	for _, s := range r.streams {
		s.subscribed, s.served, s.misses, s.deadline = false, false, 0, 0
	}
}
