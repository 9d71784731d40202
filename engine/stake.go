package engine

import (
	"slices"

	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/quoteengine"
)

// Mode tells real money from paper. The two have separate ledgers and limits' use.
type Mode uint8

// The modes.
const (
	Live Mode = iota
	Paper
)

// ModeOf is Paper if paper is set.
func ModeOf(paper bool) Mode {
	if paper {
		return Paper
	}
	return Live
}

var modeNames = []string{"live", "paper"}

func (m Mode) String() string { return modeNames[m] }

// MarshalText writes "live" or "paper".
func (m Mode) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads them.
func (m *Mode) UnmarshalText(text []byte) error { return market.ParseName(m, modeNames, text) }

// Place says whose a record is, and in which market.
type Place struct {
	Mode     Mode         `json:"mode"`
	Venue    market.Venue `json:"venue"`
	MarketID string       `json:"marketId"`
}

// Position is an account's ledger in one market.
type Position struct {
	Place
	Ledger
	// Mark is the latest mid; zero if there has been none.
	Mark market.Cents `json:"mark"`
	// Traded is set once an order of ours has filled here. Until then the ledger
	// simply follows the venue's figures.
	Traded bool `json:"traded"`
	// Adoption is the latest, until fills explain it or no more can be expected.
	Adoption Adoption `json:"adoption,omitzero"`
}

// stake is everything that one account has in one market.
type stake struct {
	quote   *quote
	intents *intentSet // nil until it has had one
	e       *Engine
	m       *marketState
	Position
	account *account
	// heldIntents is what intents points to, so that a tick finds it beside the stake in memory.
	heldIntents intentSet

	orders    []*order // that could still fill, or whose fills are awaited
	prepared  []*order // not yet sent
	unsettled [2]market.Size
	tally     tally
	profit    market.Cash // as last counted toward the day's loss

	unreadable string // what is wrong with one of the venue's records of it
	difference difference
	refusals   int
	retryAt    market.Time // no new risk before this, after a refusal
	refusal    string
	unsaved
}

// tally sums up a stake's working orders and holdings.
type tally struct {
	working   [2]quoteengine.Working // by Side
	reserved  [2]market.Size         // by Outcome: holdings that working orders would use up
	committed market.Cash            // what working buys would cost
	exposure  market.Cash
	counted   int // 1 if it counts toward maxPositions
}

func (e *Engine) stakeIn(m *marketState, mode Mode) *stake {
	if m.stakes[mode] == nil {
		a := e.accountAt(mode, m.terms.Venue)
		s := &stake{e: e, m: m, account: a}
		s.Place = Place{Mode: mode, Venue: m.terms.Venue, MarketID: m.terms.ID}
		m.stakes[mode], a.stakes = s, append(a.stakes, s)
	}
	return m.stakes[mode]
}

func (s *stake) saveTo(c *Changes) { c.Positions = append(c.Positions, s.Position) }

// active reports whether the stake needs its market streamed.
func (s *stake) active() bool {
	return !s.Flat() || len(s.orders) > 0 || s.quote != nil && s.quote.running() || s.e.firing && s.intents != nil && s.intents.count > 0
}

// recount brings the tally, and the desk's totals, up to date.
func (s *stake) recount() {
	var t tally
	covering := s.Held
	if !s.Flat() {
		t.counted = 1
	}
	for _, o := range s.orders {
		size := o.atRisk()
		if size == 0 {
			continue
		}
		w := &t.working[o.Side]
		if w.Size == 0 || o.Side.Better(o.Price, w.Best) {
			w.Best = o.Price
		}
		w.Size += size
		if o.usesHolding() {
			t.reserved[o.Side.Buys().Opposite()] += size
		}
		if bought := o.Side.Buys(); o.Sell && s.m.terms.Netted {
			// If other fills have taken the holding, this one opens the opposite position.
			uncovered := max(size-covering[o.Outcome()], 0)
			covering[o.Outcome()] -= size - uncovered
			t.committed += market.Buying(bought).Value(o.Price, uncovered)
		} else if !o.Sell {
			t.committed += o.Value(o.Price, size)
			if !o.Guarded { // quotes come off when the limit is reached
				t.counted = 1
			}
		}
	}
	t.exposure = s.Invested() + t.committed
	d := s.account.desk
	d.exposure += t.exposure - s.tally.exposure
	d.positions += t.counted - s.tally.counted
	s.account.shard(s.m.terms.Shard).committed += t.committed - s.tally.committed
	freed := t.exposure < s.tally.exposure || t.counted != s.tally.counted
	if s.tally = t; freed {
		d.reviewRefused()
	}
}

// usesHolding reports whether a fill would reduce a holding of the opposite outcome.
func (o *order) usesHolding() bool { return o.Sell || o.stake.m.terms.Netted }

// unreserved is the part of a holding that no working order would use up.
func (s *stake) unreserved(o market.Outcome) market.Size {
	return max(s.Held[o]-s.tally.reserved[o], 0)
}

// sellable is the part of that which the venue has delivered.
func (s *stake) sellable(o market.Outcome) market.Size {
	return max(s.unreserved(o)-s.unsettled[o], 0)
}

// stir makes everything that trades here look again.
func (s *stake) stir() {
	if s.quote != nil {
		s.e.wake(&s.quote.task)
	}
	if s.m.pair != nil {
		if other := s.m.pair.other(s.m).stakes[s.Mode]; other != nil && other.quote != nil {
			other.quote.pairMoved()
		}
	}
	if s.intents != nil {
		s.wakeParked()
		s.reviewIntents()
	}
	for _, o := range s.prepared {
		if o.Source == Manual {
			s.e.wake(&o.task)
		}
	}
}

func (s *stake) bookMoved() {
	if s.intents != nil {
		s.checkTriggers()
	}
	if s.quote != nil {
		s.e.wake(&s.quote.task)
	}
	if !s.Flat() {
		s.remark()
	}
}

func (s *stake) fairChanged() {
	s.wakeIntents(leansOnFair)
	s.stir()
}

// remark values the holding at the mid. A book with one side only moves the last
// mark as far as that side contradicts it, and an empty one keeps it.
func (s *stake) remark() {
	if !s.m.live {
		return
	}
	bid, ask := s.m.tracker.Best(market.Bid).Cents(), s.m.tracker.Best(market.Ask).Cents()
	mark := max(s.Mark, bid)
	switch {
	case bid != 0 && ask != 0:
		mark = (bid + ask) / 2
	case ask != 0 && (mark == 0 || ask < mark):
		mark = ask
	}
	if mark == s.Mark {
		return
	}
	// What a position made before we first saw it is not today's doing.
	inherited := s.Mark == 0 && !s.Traded
	s.Mark = mark
	s.revalue(!inherited)
}

// revalue follows a change to the ledger or the mark.
func (s *stake) revalue(countsTowardLoss bool) {
	profit := s.Realised() + s.Unrealised(s.Mark)
	if countsTowardLoss {
		s.account.desk.addProfit(profit - s.profit)
	}
	s.profit = profit
	s.e.touchLightly(s)
}

// ledgerChanged follows a fill, a settlement or a correction.
func (s *stake) ledgerChanged(countsTowardLoss bool) {
	s.revalue(countsTowardLoss)
	s.remark()
	s.recount()
	s.e.touch(s)
	s.e.wakeNext(&s.m.task)
	s.trimSales()
	s.stir()
}

// trimSales cancels the newest resting sales that the holding no longer covers.
// On a netted market they would open the opposite position.
func (s *stake) trimSales() {
	left := s.Held
	for _, o := range s.orders {
		if o.Sell && o.Source != Elsewhere && !o.CancelWanted {
			if left[o.Outcome()] -= o.atRisk(); left[o.Outcome()] < 0 && o.TimeInForce == market.GTC {
				o.cancel(urgentCancels, "the position that it was to sell has gone")
			}
		}
	}
}

// settle pays out a holding in a market that has settled.
func (s *stake) settle() {
	price := s.m.terms.Settlement
	if s.m.terms.Status != market.Settled || price == nil {
		return
	}
	for _, q := range s.e.quotes {
		q.settle(s, *price)
	}
	if !s.Flat() {
		paid := s.payOut(*price)
		s.e.announce(Event{Kind: PositionSettled, Mode: s.Mode}, s.m, "settled at %sc and paid %s", *price, paid.Money())
		s.ledgerChanged(s.Traded || s.Mark != 0)
	}
}

func (s *stake) discardPrepared() {
	for _, o := range slices.Clone(s.prepared) {
		if o.Source != Manual {
			o.discard()
		}
	}
}

func without[T comparable](items []T, item T) []T {
	if i := slices.Index(items, item); i >= 0 {
		return slices.Delete(items, i, i+1)
	}
	return items
}
