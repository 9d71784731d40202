package engine

import (
	"fmt"
	"slices"

	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/market"
)

// AlertStatus is where an alert is in its life.
type AlertStatus string

// The statuses.
const (
	AlertArmed  AlertStatus = "armed"  // fires when its condition is true and its cool-down is over
	AlertFired  AlertStatus = "fired"  // is armed again when its condition has ceased to be true
	AlertPaused AlertStatus = "paused" // is armed again by the user
	AlertEnded  AlertStatus = "ended"  // has fired its one time
)

// Alert is what is kept of an alert.
type Alert struct {
	ID market.ID `json:"id"`
	// MarketID may be empty for a time alert.
	MarketID  string    `json:"marketId"`
	Condition Condition `json:"condition"`
	// Cooldown is the least time between two firings.
	Cooldown market.Duration `json:"cooldown"`
	Once     bool            `json:"once"`

	Status    AlertStatus `json:"status"`
	Created   market.Time `json:"createdAt"`
	LastFired market.Time `json:"lastFiredAt"`
	Firings   int         `json:"firings"`
}

type alert struct {
	Alert
	e       *Engine
	m       *marketState // nil if it has no market
	entry   intents.Entry[*alert]
	joined  bool // counted in its market's alertSet
	deleted bool
	task    task
	unsaved
}

// alerting is what the engine tells of without trading on it.
type alerting struct {
	on      bool
	alerts  []*alert // in order of creation
	outages map[market.Venue]outage
}

// maxAlerts bounds what one tick can set off. Another is refused.
const maxAlerts = 1000

// SetAlerting says whether alerts are watched and the watchlist is streamed.
func (e *Engine) SetAlerting(now market.Time, on bool) {
	e.begin(now)
	e.alerting.on = on
	for _, a := range e.alerting.alerts {
		e.wake(&a.task)
	}
	for _, m := range e.watchlist() {
		e.wake(&m.task)
	}
	e.finish()
}

// CreateAlert arms an alert with the market, condition, cool-down and Once of record.
func (e *Engine) CreateAlert(now market.Time, record Alert) (AlertView, error) {
	e.begin(now)
	if err := e.checkAlert(&record); err != nil {
		return AlertView{}, err
	}
	record.ID, record.Status, record.Created = e.newID(), AlertArmed, e.now
	record.Once = record.Once || record.Condition.Type == TimeReached
	a := e.newAlert(record)
	e.touch(a)
	e.finish()
	return a.view(), nil
}

func (e *Engine) checkAlert(record *Alert) error {
	switch m := e.byID[record.MarketID]; {
	case len(e.alerting.alerts) >= maxAlerts:
		return invalid("there are already %d alerts, which is the limit; delete some", maxAlerts)
	case record.Cooldown < 0:
		return invalid("a cool-down cannot be negative")
	case record.Condition.Type == TimeReached && record.MarketID == "":
	case m == nil:
		return fmt.Errorf("market %s: %w", record.MarketID, ErrNotFound)
	case e.over(m.terms):
		return invalid("%s has closed, so its book will not move again", m.terms.Name)
	}
	return record.Condition.check(e.now)
}

func (e *Engine) newAlert(record Alert) *alert {
	a := &alert{Alert: record, e: e, m: e.byID[record.MarketID]}
	a.task.run, a.entry.Owner = a.tend, a
	e.alerting.alerts = append(e.alerting.alerts, a)
	e.wake(&a.task)
	return a
}

func (e *Engine) restoreAlerts(records []Alert) {
	for _, r := range records {
		e.newAlert(r)
	}
}

// changeAlert applies change to the alert whose id starts with prefix.
func (e *Engine) changeAlert(now market.Time, prefix string, change func(*alert) error) (AlertView, error) {
	e.begin(now)
	a, err := byPrefix("alert", prefix, e.alerting.alerts, func(a *alert) market.ID { return a.ID })
	if err == nil {
		err = change(a)
	}
	if err != nil {
		return AlertView{}, err
	}
	e.touch(a)
	e.wake(&a.task)
	e.finish()
	return a.view(), nil
}

// PauseAlert keeps an alert from firing until ResumeAlert.
func (e *Engine) PauseAlert(now market.Time, prefix string) (AlertView, error) {
	return e.changeAlert(now, prefix, func(a *alert) error { return a.setPaused(true) })
}

// ResumeAlert arms a paused alert.
func (e *Engine) ResumeAlert(now market.Time, prefix string) (AlertView, error) {
	return e.changeAlert(now, prefix, func(a *alert) error { return a.setPaused(false) })
}

func (a *alert) setPaused(paused bool) error {
	switch {
	case a.Status == AlertEnded:
		return invalid("alert %s has fired its one time; create another", a.ID.Short())
	case paused:
		a.Status = AlertPaused
	case a.Status == AlertPaused:
		a.Status = AlertArmed
	}
	return nil
}

// DeleteAlert forgets an alert.
func (e *Engine) DeleteAlert(now market.Time, prefix string) (AlertView, error) {
	return e.changeAlert(now, prefix, func(a *alert) error {
		a.deleted = true
		e.alerting.alerts = slices.DeleteFunc(e.alerting.alerts, func(other *alert) bool { return other == a })
		return nil
	})
}

// TestAlert raises an alert's event, marked as a test, and leaves the alert as it is.
func (e *Engine) TestAlert(now market.Time, prefix string) (AlertView, error) {
	return e.changeAlert(now, prefix, func(a *alert) error {
		e.announce(Event{Kind: Alerted, Subject: a.ID, Alert: new(a.view()), Test: true}, a.m,
			"a test of alert %s, which fires when %s", a.ID.Short(), a.Condition)
		return nil
	})
}

func (a *alert) saveTo(c *Changes) {
	if a.deleted {
		c.DeletedAlerts = append(c.DeletedAlerts, a.ID)
	} else {
		c.Alerts = append(c.Alerts, a.Alert)
	}
}

func (a *alert) watching() bool {
	return a.e.alerting.on && !a.deleted && (a.Status == AlertArmed || a.Status == AlertFired)
}

func (a *alert) tend() {
	switch {
	case !a.watching():
		a.e.unschedule(&a.task)
	case a.Condition.Type != TimeReached:
		a.judge()
	case a.e.now < a.Condition.At:
		a.e.wakeBy(&a.task, a.Condition.At)
	default:
		a.fire(a.Condition.String())
	}
	if a.Condition.Type != TimeReached {
		a.await()
	}
}

func (a *alert) cooledAt() market.Time {
	if a.LastFired == 0 {
		return 0
	}
	return a.LastFired.Add(a.Cooldown.Std())
}

// judge fires or re-arms the alert. A figure that is unknown does neither, so a
// feed that comes back, or a restart, does not repeat a firing.
func (a *alert) judge() {
	g := a.Condition.gauge()
	value, known := a.e.readGauge(a.m, g)
	switch met := a.Condition.metBy(value); {
	case !known:
	case a.Status == AlertArmed && met && a.e.now >= a.cooledAt():
		a.fire(fmt.Sprintf("%s (it is %s)", a.Condition, g.spell(value)))
	case a.Status == AlertFired && !met:
		a.Status = AlertArmed
		a.e.touch(a)
	}
}

func (a *alert) fire(what string) {
	a.Status, a.LastFired = AlertFired, a.e.now
	if a.Firings++; a.Once {
		a.Status = AlertEnded
	}
	a.e.touch(a)
	a.e.announce(Event{Kind: Alerted, Subject: a.ID, Alert: new(a.view())}, a.m, "alert %s: %s", a.ID.Short(), what)
}
