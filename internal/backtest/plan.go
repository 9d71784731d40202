package backtest

import (
	"fmt"
	"slices"
	"time"

	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/quoteengine"
)

// MaxStrategies bounds a sweep. Each strategy has a core of its own.
const MaxStrategies = 64

// Plan is what to test. Markets are named in any MARKET form, and Fair and
// Settle are NO prices if Market is the second outcome's token.
type Plan struct {
	Market  string
	Pair    string // or ""
	Inverse bool
	Fair    *market.Price
	// Settle is the result, if the capture ends without one.
	Settle     *market.Price
	Latency    time.Duration
	Strategies []Strategy
}

// Strategy is a quote, or else some intents.
type Strategy struct {
	Label   string // what sets it apart in a sweep
	Quote   *quoteengine.Settings
	Until   Moment // stands for Quote.Until
	Intents []Intent
}

// Intent is an intent that names others by position, from 1. They precede it.
type Intent struct {
	// Spec's direction is restated for NO if the plan's market is named by that token.
	Spec       intents.Spec
	Expires    Moment // stands for Spec.Expires
	After, OCO int
}

// decidesOnTakerFees reports whether it cannot choose a price without knowing them.
func (s *Strategy) decidesOnTakerFees() bool {
	return s.Quote != nil && s.Quote.Hedge ||
		slices.ContainsFunc(s.Intents, func(it Intent) bool { return it.Spec.Trigger.Kind == intents.Edge })
}

// Moment is a time, or a duration from the start of the test: the wall clock has
// no part in one. The zero Moment is not set.
type Moment struct {
	at    market.Time
	after market.Duration
}

// UnmarshalText reads RFC 3339 or a positive duration.
func (m *Moment) UnmarshalText(text []byte) error {
	if *m = (Moment{}); m.after.UnmarshalText(text) == nil && m.after > 0 {
		return nil
	}
	at, err := time.Parse(time.RFC3339, string(text))
	if err != nil {
		return fmt.Errorf("%q is neither a time like 2027-03-01T15:00:00Z nor a positive duration like 90m", text)
	}
	m.at = max(market.At(at), 1)
	return nil
}

func (m Moment) String() string {
	switch {
	case m.after > 0:
		return m.after.String()
	case m.at != 0:
		return m.at.String()
	}
	return ""
}

func (m Moment) from(start market.Time) market.Time {
	if m.after > 0 {
		return start.Add(m.after.Std())
	}
	return m.at
}
