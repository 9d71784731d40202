package feeds

import "github.com/sf-engine/sf/market"

// Limits on a frame, all far above real traffic. A frame beyond one of them
// cannot be understood, and a live feed also drops the connection that sends
// one too large.
const (
	MaxFrame  = 16 << 20           // bytes
	MaxDepth  = 64                 // nesting within a value that is skipped
	MaxLevels = int(market.Payout) // on one side of a snapshot, or changed by one message
)

// Decoder turns a venue's frames into ticks. It does no I/O, so a live feed
// and a replay share it. It is not safe for concurrent use.
type Decoder interface {
	// Watch gives m's ticks the key. Watching the same market under the same
	// key again only updates its terms.
	Watch(key market.Key, m *market.Market)
	// Decode returns the ticks of one frame, which the next call overwrites.
	// Book messages and trades allocate nothing in steady state.
	Decode(received market.Time, frame []byte) []market.Tick
	// Sent notes a command that was sent to the venue. From these a replay
	// learns a subscription's options, and that a new connection began.
	Sent(command []byte)
	// Stats counts what has gone wrong so far.
	Stats() DecoderStats
	// Roster is the one that the decoder keeps.
	Roster() *Roster
}

// DecoderStats counts breaks in a sequence and frames that could not be understood.
type DecoderStats struct {
	Gaps      int64
	BadFrames int64
}

// Adopt gives a key to a market that a snapshot names and nobody watches, as
// in a capture without metadata. With a nil Adopt such frames are skipped.
type Adopt func(m market.Market) market.Key

// Adopted is what can be assumed of a market known only by its snapshot. Its
// fees are unknown.
func Adopted(venue market.Venue, id string) market.Market {
	return market.Market{
		ID: id, Name: id, Venue: venue, Status: market.Open,
		Grid: market.UniformGrid(market.Cent), SizeStep: market.Contract / 100,
	}
}
