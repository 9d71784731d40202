package book

import "github.com/sf-engine/sf/market"

// State says whether a book can be traded on. Only a live book yields an edge,
// fires a trigger or places a quote.
type State uint8

// The states. Where several apply, the one listed last wins.
const (
	// Live mirrors the venue.
	Live State = iota
	// Crossed is caught between the frames of one match: its bids meet its asks,
	// or its top is not the one that the venue states. Later frames mend it.
	Crossed
	// Waiting has had no snapshot yet.
	Waiting
	// Stale has missed something and needs a snapshot, or is running late.
	Stale
	// Closed belongs to a market that is not trading.
	Closed
)

var stateNames = []string{"live", "crossed", "waiting", "stale", "closed"}

func (s State) String() string { return stateNames[s] }

// MarshalText writes the state's name.
func (s State) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a state's name.
func (s *State) UnmarshalText(text []byte) error { return market.ParseName(s, stateNames, text) }

// trust holds the reasons, apart from its prices, for not trading on a book.
type trust struct {
	sound    bool // seeded, with no fault, lag or closure: the one flag that a tick reads
	seeded   bool
	disputed bool
	fault    string
	lag      string
	closure  string
}

func (t *trust) review() { t.sound = t.seeded && t.lag == "" && t.closure == "" }

func (t *trust) seed() {
	t.seeded, t.disputed, t.fault = true, false, ""
	t.review()
}

func (t *trust) spoil(err error) error {
	t.Invalidate(err.Error())
	return err
}

// Seeded reports whether changes can be applied: there has been a snapshot, and
// nothing has been missed since.
func (t *trust) Seeded() bool { return t.seeded }

// Invalidate makes the book stale until the next snapshot.
func (t *trust) Invalidate(reason string) {
	t.seeded, t.fault = false, reason
	t.review()
}

// SetLagging makes the book stale while its feed is late. An empty reason ends that.
func (t *trust) SetLagging(reason string) {
	t.lag = reason
	t.review()
}

// SetClosed notes why the market is not trading. An empty reason reopens it.
func (t *trust) SetClosed(reason string) {
	t.closure = reason
	t.review()
}

// Live is State() == Live, at the cost of three comparisons.
func (b *Book) Live() bool {
	return b.sound && !b.disputed && b.sides[market.Bid].top < b.sides[market.Ask].top
}

// State says whether the book can be traded on and, if not, why.
func (b *Book) State() (State, string) {
	switch {
	case b.Live():
		return Live, ""
	case b.closure != "":
		return Closed, b.closure
	case b.fault != "":
		return Stale, b.fault
	case b.lag != "":
		return Stale, b.lag
	case !b.seeded:
		return Waiting, "waiting for the first snapshot"
	case b.disputed:
		return Crossed, "the best prices differ from those that the venue states"
	default:
		return Crossed, "the best bid is at or above the best ask"
	}
}

// Confirm holds the book to the best prices that the venue states, by Side;
// either may be market.Unstated. A match arrives as several frames, each stating
// the prices at its end, so any better level is already gone and is dropped. If
// a stated level is missing here, the book is crossed until the two agree again.
// It reports whether anything was dropped.
func (b *Book) Confirm(best [2]market.Price) (pruned bool) {
	if b.disputed = false; best[market.Bid] == b.sides[market.Bid].top && best[market.Ask] == b.sides[market.Ask].top {
		return false
	}
	for side, stated := range best {
		l := &b.sides[side]
		if stated == l.top || stated == market.Unstated {
			continue
		}
		for l.top.Tradable() && l.side.Better(l.top, stated) {
			l.resize(l.top, 0)
			pruned = true
		}
		b.disputed = b.disputed || stated != l.top
	}
	return pruned
}
