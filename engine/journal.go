package engine

import "github.com/sf-engine/sf/market"

// MarketRecord is what is kept of a market.
type MarketRecord struct {
	Terms   *market.Market `json:"terms"`
	Fetched market.Time    `json:"fetchedAt"`
	Fair    *Fair          `json:"fair,omitempty"`
	Pair    *Pair          `json:"pair,omitempty"`
	WatchID market.ID      `json:"watchId,omitempty"`
}

// Records is durable state: all of it for Restore, or what has changed.
type Records struct {
	Markets   []MarketRecord
	Risk      []RiskState
	Accounts  []AccountRecord
	Positions []Position
	Quotes    []Quote
	Intents   []Intent
	Orders    []Order
	Fills     []Fill
	Alerts    []Alert
}

// Changes is the records that steps have touched. Written in one transaction,
// they leave the store as the core was at one instant.
type Changes struct {
	Records
	// Discarded are prepared orders that were never sent, to be deleted.
	Discarded     []market.ID
	DeletedAlerts []market.ID
	Events        []Event
}

// Empty reports whether there is nothing to write.
func (c *Changes) Empty() bool {
	return len(c.Markets)+len(c.Risk)+len(c.Accounts)+len(c.Positions)+len(c.Quotes)+len(c.Intents)+
		len(c.Orders)+len(c.Fills)+len(c.Alerts)+len(c.Discarded)+len(c.DeletedAlerts)+len(c.Events) == 0
}

// journal lists what has changed, not each change, so it cannot outgrow the
// state however slow the store is.
type journal struct {
	pressing bool
	touched  []durable
	events   []Event
}

type durable interface {
	flag() *unsaved
	saveTo(*Changes)
}

type unsaved struct{ listed bool }

func (u *unsaved) flag() *unsaved { return u }

// touch has d written at once.
func (e *Engine) touch(d durable) {
	e.journal.pressing = true
	e.touchLightly(d)
}

// touchLightly has d written with whatever is next: it changes on every tick,
// and is not worth a write of its own.
func (e *Engine) touchLightly(d durable) {
	if flag := d.flag(); !flag.listed {
		flag.listed = true
		e.journal.touched = append(e.journal.touched, d)
	}
}

// HasPressingChanges reports whether TakeChanges should be called now. It should
// also be called every few seconds, and at the end.
func (e *Engine) HasPressingChanges() bool { return e.journal.pressing }

// TakeChanges returns what has changed since the last call. Hand them to
// OnStored once they are durable: no live order is sent before that.
func (e *Engine) TakeChanges() *Changes {
	changes := &Changes{Events: e.journal.events}
	for _, d := range e.journal.touched {
		d.flag().listed = false
		d.saveTo(changes)
	}
	clear(e.journal.touched)
	e.journal = journal{touched: e.journal.touched[:0]}
	return changes
}

// OnStored says that changes are durable.
func (e *Engine) OnStored(now market.Time, changes *Changes) {
	e.begin(now)
	for i := range changes.Orders {
		if o := e.orders.byID[changes.Orders[i].ID]; o != nil && o.State == Storing {
			o.State = Ready
			o.tellOwner()
		}
	}
	e.setStoreFault("")
	e.finish()
}

// OnStoreFailed blocks new risk until the next OnStored. The caller keeps the
// changes that it could not write, and tries them again before any others.
func (e *Engine) OnStoreFailed(now market.Time, reason string) {
	e.begin(now)
	e.setStoreFault(reason)
	e.finish()
}

func (e *Engine) setStoreFault(reason string) {
	if reason != e.storeFault {
		e.storeFault = reason
		e.reviewAll()
	}
}

func (m *marketState) saveTo(c *Changes) {
	record := MarketRecord{Terms: m.terms, Fetched: m.fetched, WatchID: m.watchID}
	if m.fair != nil {
		record.Fair = new(*m.fair)
	}
	if m.pair != nil {
		record.Pair = new(m.pair.Pair)
	}
	c.Markets = append(c.Markets, record)
}
