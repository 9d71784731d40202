package engine

import (
	"fmt"

	"github.com/sf-engine/sf/market"
)

// EventKind is the stable name of something that an operator should hear of.
type EventKind string

// The kinds of event.
const (
	BookUnusable    EventKind = "book_unusable"
	BookLive        EventKind = "book_live"
	FairLapsed      EventKind = "fair_lapsed"
	Filled          EventKind = "fill"
	FillFailed      EventKind = "fill_failed"
	FillHanging     EventKind = "fill_hanging"
	OrderUnknown    EventKind = "order_unknown"
	OrderRefused    EventKind = "order_refused"
	PositionSettled EventKind = "settlement"
	PositionDiffers EventKind = "position_differs"
	AccountDown     EventKind = "account_down"
	AccountReady    EventKind = "account_ready"
	Halted          EventKind = "halt"
	Resumed         EventKind = "resume"
	LossLimit       EventKind = "daily_loss_limit"
	IntentEnded     EventKind = "intent_ended"
	IntentStuck     EventKind = "intent_stuck"
	QuoteStopped    EventKind = "quote_stopped"
	Alerted         EventKind = "alert"
	FeedDown        EventKind = "feed_down"
	FeedUp          EventKind = "feed_up"
	ThesisMoved     EventKind = "thesis_moved"
)

// EventKinds lists them all.
var EventKinds = []EventKind{
	BookUnusable, BookLive, FairLapsed, Filled, FillFailed, FillHanging, OrderUnknown, OrderRefused, PositionSettled, PositionDiffers,
	AccountDown, AccountReady, Halted, Resumed, LossLimit, IntentEnded, IntentStuck, QuoteStopped, Alerted, FeedDown, FeedUp, ThesisMoved,
}

// Troubling reports whether an event of this kind may need the operator to act.
func (k EventKind) Troubling() bool {
	switch k {
	case BookLive, Filled, PositionSettled, AccountReady, Resumed, IntentEnded, FeedUp:
		return false
	default:
		return true
	}
}

// Event is something that an operator should hear of. Text may quote a venue.
type Event struct {
	Time     market.Time `json:"time"`
	Kind     EventKind   `json:"kind"`
	Mode     Mode        `json:"mode"`
	MarketID string      `json:"marketId,omitempty"`
	Name     string      `json:"name,omitempty"`
	// Subject is the order, quote, intent or alert concerned.
	Subject market.ID  `json:"subject,omitempty"`
	Text    string     `json:"text"`
	Fill    *FillView  `json:"fill,omitempty"`
	Alert   *AlertView `json:"alert,omitempty"`
	// Venue is set on an event about a whole feed.
	Venue market.Venue `json:"venue,omitempty"`
	// Test is set on an event that was asked for, and tells of nothing.
	Test bool `json:"test,omitempty"`
}

// maxPendingEvents bounds the events waiting for TakeChanges. Later ones are
// dropped; what they tell of is still in the records.
const maxPendingEvents = 10_000

// Announce adds an event from outside the core to its own.
func (e *Engine) Announce(now market.Time, kind EventKind, text string) {
	e.begin(now)
	e.announce(Event{Kind: kind}, nil, "%s", text)
}

// announce completes an event. The market may be nil.
func (e *Engine) announce(event Event, m *marketState, format string, args ...any) {
	if len(e.journal.events) >= maxPendingEvents {
		return
	}
	event.Time, event.Text = e.now, fmt.Sprintf(format, args...)
	if m != nil {
		event.MarketID, event.Name = m.terms.ID, RefTo(m.terms).Name
	}
	e.journal.events = append(e.journal.events, event)
	e.journal.pressing = true
}
