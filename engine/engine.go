// Package engine is the core: a deterministic state machine that joins books,
// edges, quotes and intents with orders, the ledger and risk.
//
// Each method that takes the time is one step. Events go in, and the work that
// they call for comes out through Actions and TakeChanges. The core has no I/O,
// clock, goroutine or randomness, so live trading, paper trading, replay and
// simulation differ only in who carries out that work. It is not safe for
// concurrent use.
package engine

import (
	"slices"

	"github.com/sf-engine/sf/edge"
	"github.com/sf-engine/sf/market"
)

// Config is what cannot change while an engine runs.
type Config struct {
	// Seed starts the sequence of ids. Runs that share a store need different seeds.
	Seed uint64
	// EdgeSize is the size for which edges are kept; zero means edge.DefaultSize.
	EdgeSize market.Size
	// Supervise is set when feeds can answer: silent books are then audited, and
	// crossed ones resynchronised. A recording cannot.
	Supervise bool
}

// Engine is the whole trading state.
type Engine struct {
	now     market.Time
	markets []*marketState // by market.Key
	due     []*task
	steps   uint32
	actions []Action
	journal journal
	timers  timers

	config Config
	lastID uint64
	byID   map[string]*marketState
	pairs  []*pair
	desks  [2]*desk // by Mode
	orders orderIndex
	quotes []*quote
	limits Limits

	intents      map[market.ID]*intent
	intentLog    []*intent // in order of creation; those let go of are weeded out now and then
	intentSerial uint64
	signedAhead  int          // intents with an order ready for being near their triggers
	reach        market.Price // how near that is
	reachSet     market.Time

	alerting alerting
	judging  judging

	firing      bool
	quoting     bool
	liveAllowed bool
	storeFault  string
}

// New returns an engine with no markets, the default limits, and quoting,
// intents and live trading off.
func New(config Config) *Engine {
	if config.EdgeSize == 0 {
		config.EdgeSize = edge.DefaultSize
	}
	e := &Engine{
		config: config, lastID: config.Seed, limits: DefaultLimits(),
		byID: map[string]*marketState{}, orders: newOrderIndex(),
		intents: map[market.ID]*intent{}, reach: market.Payout,
		alerting: alerting{outages: map[market.Venue]outage{}},
	}
	for mode := range e.desks {
		e.desks[mode] = e.newDesk(Mode(mode))
	}
	return e
}

// begin starts a step. Time never runs backward inside the core, although
// callers read their clocks before they take turns.
func (e *Engine) begin(now market.Time) {
	leapt := now-e.now > market.Time(stallLimit)
	if e.now = max(e.now, now); leapt {
		e.checkStall()
	}
}

// Now is the time of the latest step.
func (e *Engine) Now() market.Time { return e.now }

// Poised reports whether a tick could send a live order or cancel at any moment, and
// trading is not halted.
func (e *Engine) Poised() bool {
	quotesLive := func(q *quote) bool { return q.Mode == Live && q.Status == QuoteActive }
	return e.liveAllowed && e.desks[Live].Halt == "" && (e.firing && e.signedAhead > 0 || e.quoting && slices.ContainsFunc(e.quotes, quotesLive))
}

// newID is SplitMix64, which never repeats within a run and varies in its first
// digits, so that a short prefix names a thing.
func (e *Engine) newID() market.ID {
	e.lastID += 0x9e3779b97f4a7c15
	z := e.lastID
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return market.ID(z ^ z>>31)
}

// reviewAll makes everything that trades look again, after a change that
// concerns every market.
func (e *Engine) reviewAll() {
	for _, d := range e.desks {
		for _, a := range d.accounts {
			a.stir()
		}
	}
}
