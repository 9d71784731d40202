// Package intents says when a standing order should fire and at what worst price,
// and indexes any number of them so that a tick costs the same.
package intents

import (
	"fmt"
	"strings"
	"time"

	"github.com/sf-engine/sf/market"
)

// Kind is the sort of condition that a trigger waits for. "The price" is the one
// that the intent would trade at, in the terms of its own outcome.
type Kind uint8

// The kinds.
const (
	Now   Kind = iota // nothing
	Below             // the price is at or below Cents
	Above             // the price is at or above Cents
	Trail             // the price has come back Cents from its best since arming
	Edge              // the net edge on the remaining quantity is at least Cents
	At                // Time has come
)

var kindNames = []string{"now", "below", "above", "trail", "edge", "time"}

// Trigger is a condition, written "below:28" or "time:2027-03-01T15:00:00Z".
type Trigger struct {
	Kind  Kind
	Cents market.Price
	Time  market.Time
}

func (t Trigger) String() string {
	switch {
	case t.Kind == Now:
		return kindNames[Now]
	case t.Kind == At:
		return kindNames[At] + ":" + t.Time.Std().Format(time.RFC3339Nano)
	case t.Cents > 0 && t.Cents < market.Cent:
		return kindNames[t.Kind] + ":" + t.Cents.String() + "c"
	}
	return kindNames[t.Kind] + ":" + t.Cents.String()
}

// MarshalText writes the trigger as it is typed.
func (t Trigger) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads it.
func (t *Trigger) UnmarshalText(text []byte) (err error) {
	*t, err = ParseTrigger(string(text))
	return err
}

// ParseTrigger reads a trigger as it is typed.
func ParseTrigger(text string) (t Trigger, err error) {
	name, value, valued := strings.Cut(strings.TrimSpace(text), ":")
	if market.ParseName(&t.Kind, kindNames, []byte(name)) != nil || valued == (t.Kind == Now) {
		return Trigger{}, fmt.Errorf("%.40q is not a trigger; write now, below:C, above:C, trail:C, edge:C or time:RFC3339", text)
	}
	switch t.Kind {
	case Now:
	case At:
		t.Time, err = parseTime(value)
	case Below, Above:
		if t.Cents, err = market.ParsePrice(value); err == nil && !t.Cents.Tradable() {
			err = fmt.Errorf("the price of a trigger is between 0 and 100 cents, not %s", t.Cents)
		}
	case Trail, Edge:
		if t.Cents, err = market.ParseOffset(value); err == nil && (t.Cents < 0 || t.Cents == 0 && t.Kind == Trail) {
			err = fmt.Errorf("%s must be above 0 cents", name)
		}
	}
	if err != nil {
		return Trigger{}, err
	}
	return t, nil
}

func parseTime(text string) (market.Time, error) {
	moment, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a time; write it like 2027-03-01T15:00:00Z, with its zone", text)
	}
	return max(market.At(moment), 1), nil
}
