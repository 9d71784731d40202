package engine

import "github.com/sf-engine/sf/market"

// ActionKind says what the core's caller must do.
type ActionKind uint8

// Actions for the gateway of Mode and Venue. Their outcomes come back through
// OnReport and OnStatement.
const (
	// Prepare signs Order and keeps it ready. Urgent ones are being waited for.
	Prepare ActionKind = iota
	// Discard forgets a prepared Order, which will never be sent.
	Discard
	// Send writes a prepared Order, once. Its identity is already durable.
	Send
	// Cancel takes Order off the book.
	Cancel
	// Extend renews the lease of a guarded Order.
	Extend
	// Heartbeat tells the venue that the core is alive.
	Heartbeat
	// Reconcile reads the account, as far as Inquiry says.
	Reconcile
)

// Actions for the feed of Venue, about Market. Their outcomes come back through
// OnTicks and AddMarket.
const (
	// Watch starts its ticks under Key.
	Watch ActionKind = iota + Reconcile + 1
	// Unwatch stops them.
	Unwatch
	// Resync asks for a snapshot.
	Resync
	// Reconnect replaces the connection, which has frozen.
	Reconnect
	// Audit fetches its book by REST, as a market.TickAudit.
	Audit
	// Refresh fetches its terms again.
	Refresh
)

// ForGateway tells the two groups apart.
func (k ActionKind) ForGateway() bool { return k <= Reconcile }

// Action is one piece of work for the core's caller. What it points to is never
// changed afterwards, so it may be handed to another goroutine.
type Action struct {
	Kind    ActionKind
	Mode    Mode
	Urgent  bool
	Key     market.Key
	Venue   market.Venue
	Market  *market.Market
	Order   market.Order
	Inquiry *market.Inquiry
}

// Actions returns what the steps since the last call ask for, in order. The
// slice is valid until the next step.
func (e *Engine) Actions() []Action {
	actions := e.actions
	e.actions = e.actions[:0]
	return actions
}

// HasActions reports whether Actions would return any.
func (e *Engine) HasActions() bool { return len(e.actions) > 0 }

func (e *Engine) askFeed(kind ActionKind, m *marketState) {
	e.actions = append(e.actions, Action{Kind: kind, Key: m.key, Venue: m.terms.Venue, Market: m.terms})
}

func (e *Engine) askGateway(kind ActionKind, o *order) {
	m := o.stake.m
	e.actions = append(e.actions, Action{
		Kind: kind, Mode: o.Mode, Urgent: o.urgent, Key: m.key, Venue: o.Venue, Market: m.terms, Order: o.Order.Order,
	})
}
