package ops

import (
	"context"
	"slices"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/market"
)

// Name is something that a user might type, and what it stands for.
type Name struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// namers lists the names of each kind, by the first word of the commands that take them.
var namers = map[string]func(context.Context, *app.App) []Name{
	"market": func(_ context.Context, a *app.App) (names []Name) {
		a.Runner.Read(func(e *engine.Engine) {
			for _, m := range e.Markets {
				if m.Status != market.Settled {
					names = append(names, Name{m.Name, m.Title})
				}
			}
		})
		return names
	},
	"thesis": thesisNames, "context": thesisNames, "whatif": thesisNames, "signal": thesisNames, "changes": thesisNames, "evaluate": thesisNames,
	"quote": func(_ context.Context, a *app.App) (names []Name) {
		for _, q := range app.View(a, (*engine.Engine).Quotes) {
			names = append(names, Name{q.ID.Short(), q.Name})
		}
		return names
	},
	"intent": func(_ context.Context, a *app.App) (names []Name) {
		const newest = 200
		for _, it := range a.HeldIntents(newest) {
			names = append(names, Name{it.ID.Short(), it.Action + " " + it.Name + " on " + it.Trigger.String()})
		}
		return names
	},
	"watchlist": watchlistNames,
	"alerts":    alertNames,
	"webhooks":  webhookNames,
	"cancel": func(_ context.Context, a *app.App) (names []Name) {
		a.Runner.Read(func(e *engine.Engine) {
			for _, o := range slices.Concat(e.Orders(engine.Live), e.Orders(engine.Paper)) {
				names = append(names, Name{o.ID.Short(), o.Action + " " + o.Name + " at " + o.Price.String()})
			}
		})
		return names
	},
}

// Names lists the stored names of one kind, for shell completion. It asks no venue.
var Names = define("names", Reads, func(ctx context.Context, a *app.App, kind string) ([]Name, error) {
	if list := namers[kind]; list != nil {
		return list(ctx, a), nil
	}
	return nil, nil
})
