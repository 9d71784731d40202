package simulation

import (
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/market"
)

// venue is an exchange and the account's records there. The netted one has client
// ids, one rate bucket and leases. The other has separate holdings, order hashes,
// heartbeats, immediate buys that rest, and trades that settle later or fail.
type venue struct {
	w       *world
	name    market.Venue
	netted  bool
	terms   market.AccountTerms
	markets []*listing
	deposit market.Cash
	serial  int

	shelf     map[market.ID]market.Order // prepared
	sent      map[market.ID]*order
	buckets   [2]bucket // orders, and cancels if they have their own
	streaming bool
	lastBeat  market.Time
	busyUntil market.Time
	skew      time.Duration // by which the gateway misjudges the venue's clock

	signedOutUntil market.Time
	failedSignings int
}

// listing is one market of a venue.
type listing struct {
	market.Market
	v      *venue
	mid    market.Price
	others [2][]market.Level // by Side, best first
	orders []*order          // the account's, ever
	alive  []*order          // those on their way or on the book
	trades []*trade
	feed   feed

	settledAt market.Time
}

// order is an order from the moment that it leaves the engine.
type order struct {
	market.Order
	m             *listing
	source        engine.Source
	owner         market.ID
	matched       market.Size
	placed, ended market.Time // zero until then
	expires       market.Time
	held          bool // by the taker delay
	cancelAsked   bool
}

func (o *order) left() market.Size { return o.Size - o.matched }
func (o *order) resting() bool     { return o.placed != 0 && o.ended == 0 && !o.held }

type trade struct {
	id    string
	order *order
	price market.Price
	size  market.Size
	fee   market.Cash
	taker bool
	// reachedAt is when it reached each status; zero if it has not.
	reachedAt [market.Failed + 1]market.Time
}

func (t *trade) statusAt(at market.Time) (status market.FillStatus, exists bool) {
	for s, reached := range t.reachedAt {
		if reached != 0 && reached <= at {
			status, exists = market.FillStatus(s), true
		}
	}
	return status, exists
}

func (t *trade) failed() bool { return t.reachedAt[market.Failed] != 0 }

// worth is size contracts of an outcome at a YES price. Sizes are whole hundredths,
// so it is exact.
func worth(o market.Outcome, p market.Price, size market.Size) market.Cash {
	if o == market.No {
		p = 10_000 - p
	}
	return market.Cash(int64(p) * int64(size) / 10_000)
}

// books is the account's standing in one market.
type books struct {
	held       [2]market.Size
	flow, fees market.Cash
}

// booksOf adds up the trades that counts accepts.
func (m *listing) booksOf(counts func(*trade) bool) (b books) {
	for _, t := range m.trades {
		if !counts(t) {
			continue
		}
		outcome, size := t.order.Outcome(), t.size
		if t.order.Sell {
			size = -size
		}
		b.held[outcome] += size
		b.flow -= worth(outcome, t.price, size)
		b.fees += t.fee
	}
	if pairs := min(b.held[market.Yes], b.held[market.No]); m.Netted {
		b.held = [2]market.Size{b.held[market.Yes] - pairs, b.held[market.No] - pairs}
		b.flow += market.Cash(pairs)
	}
	return b
}

// booksAt counts the trades that had been delivered by then, and the payout.
func (m *listing) booksAt(at market.Time) books {
	b := m.booksOf(func(t *trade) bool {
		status, _ := t.statusAt(at)
		return status == market.Delivered || status == market.Confirmed
	})
	if m.settledAt != 0 && m.settledAt <= at {
		b.flow += worth(market.Yes, *m.Settlement, b.held[market.Yes]) + worth(market.No, *m.Settlement, b.held[market.No])
		b.held = [2]market.Size{}
	}
	return b
}

func (v *venue) cashAt(at market.Time) market.Cash {
	cash := v.deposit
	for _, m := range v.markets {
		b := m.booksAt(at)
		cash += b.flow - b.fees
	}
	return cash
}

// free is the delivered shares that no sale has claimed.
func (m *listing) free(outcome market.Outcome) market.Size {
	free := m.booksOf(func(t *trade) bool {
		return !t.failed() && (t.order.Sell || t.reachedAt[market.Delivered] != 0)
	}).held[outcome]
	for _, o := range m.alive {
		if o.placed != 0 && o.Sell && o.Outcome() == outcome {
			free -= o.left()
		}
	}
	return free
}
