package ops

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/market"
)

// Cancellation chooses orders to cancel: one by a prefix of its id, or all in a scope.
type Cancellation struct {
	Scope
	ID string `json:"id,omitempty"`
	// Elsewhere makes all include the orders that sf did not make.
	Elsewhere bool `json:"elsewhere"`
}

// Cancelled is the orders that a cancellation ended, each as it ended.
type Cancelled struct {
	Orders []engine.OrderView `json:"orders"`
	// LeftElsewhere counts the orders made elsewhere that were left resting.
	LeftElsewhere int `json:"leftElsewhere"`
}

// Cancel cancels orders, and returns once the venues have confirmed their end. A
// quote or an intent whose order is cancelled is stopped with it.
var Cancel = define("order.cancel", Protects, func(ctx context.Context, a *app.App, c Cancellation) (Cancelled, error) {
	marketID, err := c.marketID(ctx, a)
	if err != nil {
		return Cancelled{}, err
	}
	var ids []market.ID
	cancel := func(now market.Time, e *engine.Engine) {
		if c.ID == "" {
			ids = append(ids, e.CancelAll(now, c.mode(), marketID, c.Elsewhere)...)
		} else if len(ids) == 0 {
			var id market.ID
			if id, err = e.CancelOrder(now, c.ID); err == nil {
				ids = append(ids, id)
			}
		}
	}
	// What is known is cancelled at once, and the rest when the accounts have been read.
	a.Runner.Do(cancel)
	var unread error
	if !c.Paper && (c.ID == "" || errors.Is(err, engine.ErrNotFound)) {
		if unread = readAccounts(ctx, a, true); c.ID == "" && marketID == "" {
			unread = cmp.Or(unread, a.CheckStranded(ctx))
		}
		a.Runner.Do(cancel)
	}
	if errors.Is(err, engine.ErrNotFound) {
		err = fault.New(fault.NotFound, "%w", err).WithHint("It may have filled or been cancelled already; see `sf orders --all`.")
	}
	if err != nil {
		return Cancelled{}, err
	}
	err = a.AwaitCancels(ctx, func(o *engine.OrderView) bool { return slices.Contains(ids, o.ID) })
	return cancelled(a, c.mode(), marketID, ids), errors.Join(err, unread)
})

func cancelled(a *app.App, mode engine.Mode, marketID string, ids []market.ID) Cancelled {
	return app.View(a, func(e *engine.Engine) Cancelled {
		result := Cancelled{Orders: []engine.OrderView{}}
		for i, id := range ids {
			if view, ok := e.Order(id); ok && slices.Index(ids, id) == i && view.Status != engine.StatusRejected {
				result.Orders = append(result.Orders, view)
			}
		}
		for _, o := range e.Orders(mode) {
			if o.Source == engine.Elsewhere && (marketID == "" || marketID == o.MarketID) {
				result.LeftElsewhere++
			}
		}
		return result
	})
}

// Halt cancels every order of ours and blocks new risk until Resume. The halt
// holds even if it returns an error.
var Halt = define("halt", Protects, func(ctx context.Context, a *app.App, _ Nothing) (Cancelled, error) {
	stored := app.StoreHalt(a.Config.Home)
	ours := func(o *engine.OrderView) bool { return o.Source != engine.Elsewhere }
	var ids []market.ID
	halt := func(now market.Time, e *engine.Engine) {
		for _, o := range slices.Concat(e.Orders(engine.Live), e.Orders(engine.Paper)) {
			if ours(&o) {
				ids = append(ids, o.ID)
			}
		}
		e.Halt(now, app.HaltReason)
	}
	a.Runner.Do(halt)
	if stored != nil && a.Save() == nil {
		stored = nil
	}
	err := a.AwaitCancels(ctx, func(o *engine.OrderView) bool { return slices.Contains(ids, o.ID) })
	return cancelled(a, engine.Live, "", ids), errors.Join(err, stored, a.CheckStranded(ctx))
})

// Resume ends a halt.
var Resume = define("resume", Risks, func(_ context.Context, a *app.App, _ Nothing) (engine.RiskView, error) {
	err := a.Resume()
	return app.View(a, func(e *engine.Engine) engine.RiskView { return e.Risk(engine.Live) }), err
})

// RunningDuties lists the live quotes and intents that the daemon is working on,
// and that a resume would set trading again.
var RunningDuties = define("duties", Reads, func(_ context.Context, a *app.App, _ Nothing) (duties []app.Duty, _ error) {
	for _, service := range app.Services {
		if a.IsOn(service) {
			duties = append(duties, a.Duties(service)...)
		}
	}
	return slices.DeleteFunc(duties, func(d app.Duty) bool { return d.Paper }), nil
})
