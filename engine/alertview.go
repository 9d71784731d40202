package engine

import (
	"encoding/json"

	"github.com/sf-engine/sf/market"
)

// AlertView is an alert as users see it. Threshold and Value are contracts for the
// liquidity types, and otherwise cents.
type AlertView struct {
	ID market.ID `json:"id"`
	MarketRef
	Type      AlertType    `json:"type"`
	Threshold *json.Number `json:"threshold"`
	At        market.Time  `json:"at"`
	// Value is the figure now, if it is known.
	Value    *json.Number    `json:"value"`
	Cooldown market.Duration `json:"cooldown"`
	Once     bool            `json:"once"`
	Status   AlertStatus     `json:"status"`
	// Reason is why it could not fire now, even if its condition were true.
	Reason    string      `json:"reason,omitempty"`
	Firings   int         `json:"firings"`
	LastFired market.Time `json:"lastFiredAt"`
	Created   market.Time `json:"createdAt"`
}

// Alerts lists the alerts, oldest first.
func (e *Engine) Alerts() []AlertView {
	views := []AlertView{}
	for _, a := range e.alerting.alerts {
		views = append(views, a.view())
	}
	return views
}

func (a *alert) view() AlertView {
	c := a.Condition
	v := AlertView{
		ID: a.ID, Type: c.Type, At: c.At, Cooldown: a.Cooldown, Once: a.Once, Status: a.Status, Reason: a.hindrance(),
		Firings: a.Firings, LastFired: a.LastFired, Created: a.Created,
	}
	if a.m != nil {
		v.MarketRef = RefTo(a.m.terms)
	}
	if c.Type != TimeReached {
		v.Threshold = new(c.gauge().number(c.threshold()))
		if value, known := a.e.readGauge(a.m, c.gauge()); known {
			v.Value = new(c.gauge().number(value))
		}
	}
	return v
}

func (a *alert) hindrance() string {
	switch {
	case a.deleted || a.Status == AlertPaused || a.Status == AlertEnded:
		return ""
	case a.Condition.Type == EdgeAbove && a.m.fairPrice() == nil:
		return "the market has no current fair price"
	case !a.e.alerting.on:
		return "nothing is watching"
	case a.Condition.Type == TimeReached:
		return ""
	case a.Condition.Type == EdgeAbove && !a.m.fees.Known:
		return "the market's fees are unknown"
	case a.Status == AlertArmed && a.e.now < a.cooledAt():
		return "cooling down until " + a.cooledAt().String()
	}
	_, reason := a.m.book.State()
	return reason
}
