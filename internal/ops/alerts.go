package ops

import (
	"context"
	"errors"
	"slices"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/venues"
	"github.com/sf-engine/sf/market"
)

// NewAlert is an alert to create.
type NewAlert struct {
	// Watch is the id of a watchlist entry, or a market. A time alert needs none.
	Watch string           `json:"watch"`
	Type  engine.AlertType `json:"type"`
	// Threshold is as it is typed, since its unit depends on Type.
	Threshold string          `json:"threshold"`
	At        market.Time     `json:"at"`
	Cooldown  market.Duration `json:"cooldown"`
	Once      bool            `json:"once"`
}

// CreatedAlert is a new alert, and whether anything is watching it.
type CreatedAlert struct {
	Alert engine.AlertView `json:"alert"`
	Watch Watch            `json:"watch"`
}

func (n *NewAlert) condition() (engine.Condition, error) {
	c := engine.Condition{Type: n.Type, At: n.At}
	switch timed := n.Type == engine.TimeReached; {
	case timed && n.At == 0:
		return c, fault.New(fault.Usage, "a time alert needs --at").WithHint("For example: --at 2027-03-01T15:00:00Z, or --at 90m.")
	case timed && n.Threshold == "":
		return c, nil
	case !timed && (n.Watch == "" || n.Threshold == ""):
		return c, fault.New(fault.Usage, "an alert of type %s needs --watch and --threshold", n.Type)
	}
	err := c.SetThreshold(n.Threshold)
	return c, err
}

// AlertCreate stores an alert. A price given for a second outcome's token is that outcome's.
var AlertCreate = define("alerts.create", Protects, func(ctx context.Context, a *app.App, n NewAlert) (created CreatedAlert, err error) {
	record := engine.Alert{Cooldown: n.Cooldown, Once: n.Once}
	if record.Condition, err = n.condition(); err != nil {
		return created, err
	}
	if n.Watch != "" {
		match, err := findWatched(ctx, a, n.Watch)
		if err != nil {
			return created, err
		}
		record.MarketID, record.Condition = match.Market.ID, record.Condition.For(match.Outcome)
		if n.Type != engine.TimeReached {
			created.Watch = watchOf(a, app.Intents, match.Market.Venue)
		}
	}
	created.Watch.Running = slices.ContainsFunc(app.Services, a.IsOn)
	err = a.Step(func(now market.Time, e *engine.Engine) (err error) {
		created.Alert, err = e.CreateAlert(now, record)
		return err
	})
	return created, err
})

// findWatched takes the id of a watchlist entry or, failing that, a market.
func findWatched(ctx context.Context, a *app.App, text string) (venues.Match, error) {
	m, err := watchedMarket(a, text)
	if errors.Is(err, engine.ErrNotFound) {
		return a.Find(ctx, text)
	}
	return venues.Match{Market: m}, err
}

// AlertList lists the alerts.
var AlertList = define("alerts.list", Reads, func(_ context.Context, a *app.App, _ Nothing) ([]engine.AlertView, error) {
	return app.View(a, (*engine.Engine).Alerts), nil
})

// These take an alert's id.
var (
	AlertPause  = define("alerts.pause", Protects, onAlert((*engine.Engine).PauseAlert))
	AlertResume = define("alerts.resume", Protects, onAlert((*engine.Engine).ResumeAlert))
	AlertDelete = define("alerts.delete", Protects, onAlert((*engine.Engine).DeleteAlert))
)

// AlertTest raises an alert's event as a test. Without a daemon, the outbox gets
// the same brief chance to go as at a stop.
var AlertTest = define("alerts.test", Protects, func(ctx context.Context, a *app.App, prefix string) (engine.AlertView, error) {
	view, err := onAlert((*engine.Engine).TestAlert)(ctx, a, prefix)
	if err != nil {
		return view, err
	}
	return view, a.Notifier.Start(ctx)
})

func onAlert(change func(*engine.Engine, market.Time, string) (engine.AlertView, error)) func(context.Context, *app.App, string) (engine.AlertView, error) {
	return func(_ context.Context, a *app.App, prefix string) (view engine.AlertView, err error) {
		err = a.Step(func(now market.Time, e *engine.Engine) (err error) {
			view, err = change(e, now, prefix)
			return err
		})
		return view, err
	}
}

func alertNames(_ context.Context, a *app.App) (names []Name) {
	for _, alert := range app.View(a, (*engine.Engine).Alerts) {
		names = append(names, Name{alert.ID.Short(), alert.Type.String() + " " + alert.Name})
	}
	return names
}
