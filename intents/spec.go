package intents

import (
	"errors"
	"fmt"

	"github.com/sf-engine/sf/edge"
	"github.com/sf-engine/sf/market"
)

// DefaultSlippage is how far past its trigger a stop may trade unless told otherwise.
const DefaultSlippage = 5 * market.Cent

// Spec is what a user asks of an intent.
type Spec struct {
	market.Direction
	Quantity market.Size `json:"quantity"`
	Trigger  Trigger     `json:"trigger"`
	// Price is the worst that is accepted, in the outcome's own terms. If it is nil,
	// it follows from the trigger.
	Price    *market.Price `json:"price"`
	Slippage market.Price  `json:"slippage"`
	// Hold is how long the condition must last.
	Hold market.Duration `json:"hold,omitempty"`
	// Rest leaves what does not fill at once on the book, where otherwise the intent re-arms.
	Rest    bool        `json:"rest,omitempty"`
	Expires market.Time `json:"expiresAt"`
	// OCO is the intent with which this one shares its quantity.
	OCO market.ID `json:"oco,omitempty"`
	// After is the intent whose fills this one is armed for.
	After market.ID `json:"after,omitempty"`
	// Soft is a condition in words, which must be confirmed as well when the trigger is met.
	Soft string `json:"soft,omitempty"`
}

// Watched is the side of the book that the intent would trade with.
func (s *Spec) Watched() market.Side { return s.Side.Opposite() }

// IsStop reports whether the intent waits for the price to get worse for it.
func (s *Spec) IsStop() bool {
	kind := s.Trigger.Kind
	return kind == Trail || kind == Below && s.Sell || kind == Above && !s.Sell
}

// Check returns why the intent cannot work on m at now, or nil.
func (s *Spec) Check(m *market.Market, now market.Time) error {
	if err := m.CheckSize(s.Quantity); err != nil {
		return err
	}
	switch kind := s.Trigger.Kind; {
	case s.Slippage < 0 || s.Hold < 0:
		return errors.New("slippage and hold cannot be negative")
	case kind == At && s.Trigger.Time <= now:
		return fmt.Errorf("the trigger's time, %s, has passed", s.Trigger.Time)
	case s.Expires != 0 && s.Expires <= max(now, s.Trigger.Time):
		return fmt.Errorf("it would expire at %s, before it could fire", s.Expires)
	case kind == At && m.ClosesOnTime && m.CloseTime != 0 && s.Trigger.Time >= m.CloseTime:
		return fmt.Errorf("the market closes at %s, before the trigger's time", m.CloseTime)
	case s.Expires != 0 && s.Expires <= now.Add(s.Hold.Std()):
		return fmt.Errorf("it would expire at %s, before its condition could have lasted %s", s.Expires, s.Hold)
	case s.Price != nil && s.IsStop() && kind != Trail && !s.Rest && s.Side.Better(s.Outcome().Price(s.Trigger.Cents), s.Outcome().Price(*s.Price)):
		return fmt.Errorf("it could never fill: whenever %s is met, the price is past its limit of %sc", s.Trigger, *s.Price)
	case s.Price != nil:
		return m.Grid.Check(s.Outcome().Price(*s.Price), s.Outcome())
	case kind == Now || kind == At:
		return fmt.Errorf("a %s trigger needs a price: no order is unbounded", kindNames[kind])
	case kind == Below || kind == Above:
		return m.Grid.Check(s.Outcome().Price(s.Trigger.Cents), s.Outcome())
	}
	return nil
}

// Setting is what a trigger's level depends on besides the Spec.
type Setting struct {
	Fees *market.Fees
	Fair *market.Price // nil if there is none
	Mark market.Price  // of a trailing trigger: the best YES price since arming, or zero
}

// Level is the YES price at which the trigger is met. For an edge trigger it is the
// worst price that has the edge by itself, which the best price must at least be.
// There is none for a trigger without a price, or without the setting that it needs.
func (s *Spec) Level(in Setting) (market.Price, bool) {
	switch t := s.Trigger; t.Kind {
	case Below, Above:
		return s.Outcome().Price(t.Cents), true
	case Trail:
		return s.Watched().Ahead(in.Mark, -t.Cents), in.Mark != 0
	case Edge:
		if in.Fair == nil || !in.Fees.Known {
			return 0, false
		}
		bought := s.Side.Buys()
		return edge.WorstPrice(in.Fees, bought, (bought.Price(*in.Fair)-t.Cents).Cents()+1), true
	default:
		return 0, false
	}
}

// Reached reports whether a best price is at or past a level of this trigger.
func (s *Spec) Reached(level, best market.Price) bool {
	if s.IsStop() {
		return !s.Watched().Better(best, level)
	}
	return !s.Watched().Better(level, best)
}

// Limit is the worst YES price at which the intent trades, on the grid as it is now.
func (s *Spec) Limit(grid market.Grid, in Setting) (market.Price, bool) {
	limit, ok := s.Level(in)
	switch {
	case s.Price != nil:
		limit = s.Outcome().Price(*s.Price)
	case !ok:
		return 0, false
	case s.IsStop():
		limit = s.Side.Ahead(limit, s.Slippage)
	}
	return grid.Passive(s.Side, limit)
}
