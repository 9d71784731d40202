package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/marketdata"
	"github.com/sf-engine/sf/internal/smart"
	"github.com/sf-engine/sf/market"
)

// Service is one of the things that a daemon can be doing.
type Service string

// The services.
const (
	Quoting Service = "quoteengine"
	Intents Service = "runtime"
)

// Services lists them.
var Services = []Service{Quoting, Intents}

type services struct {
	switching  sync.Mutex // held through a start or a stop
	mu         sync.Mutex
	on         []Service
	idle       chan struct{}
	ending     bool
	leftBehind error
	endModel   func() // nil until a model has been consulted
}

// IsOn reports whether a service is running.
func (a *App) IsOn(service Service) bool {
	a.services.mu.Lock()
	defer a.services.mu.Unlock()
	return slices.Contains(a.services.on, service)
}

// Idle is closed once the last service has been stopped.
func (a *App) Idle() <-chan struct{} { return a.services.idle }

// Duty is a stored quote or intent that a service would work on.
type Duty struct {
	ID market.ID `json:"id"`
	engine.MarketRef
	Paper   bool   `json:"paper"`
	Summary string `json:"summary"`
	// WorstCost is the most that it can put at risk.
	WorstCost market.Cash `json:"worstCaseCost"`
}

// Duties lists what a service would work on.
func (a *App) Duties(service Service) (duties []Duty) {
	if service == Intents {
		for _, it := range a.HeldIntents(0) {
			if !it.Ended() {
				summary := fmt.Sprintf("%s %s %s on %s", it.Action, it.Quantity-it.Filled, it.Side, it.Trigger)
				duties = append(duties, Duty{ID: it.ID, MarketRef: it.MarketRef, Paper: it.Paper, Summary: summary, WorstCost: it.WorstCost})
			}
		}
		return duties
	}
	for _, q := range View(a, (*engine.Engine).Quotes) {
		if q.Status == engine.QuoteActive {
			summary := fmt.Sprintf("quote %s a side, %sc wide", q.Settings.Size, q.Settings.Spread)
			duties = append(duties, Duty{ID: q.ID, MarketRef: q.MarketRef, Paper: q.Paper, Summary: summary, WorstCost: q.Settings.WorstCost()})
		}
	}
	return duties
}

// readyWait is how long a start waits for its books and accounts. After that it
// goes ahead, and each quote or intent says what it is waiting for.
const readyWait = 5 * time.Second

// Start turns a service on, and returns once it is at work.
func (a *App) Start(ctx context.Context, service Service) error { return a.start(ctx, service, nil) }

func (a *App) start(ctx context.Context, service Service, model *smart.Client) error {
	s := &a.services
	s.switching.Lock()
	defer s.switching.Unlock()
	switch {
	case s.ending:
		return fault.New(fault.Failed, "the daemon is shutting down").WithHint("Try again in a moment.")
	case a.IsOn(service):
		return fault.New(fault.Failed, "the %s is already running on this home", service).WithHint("See `sf %[1]s status`, or run `sf %[1]s stop`.", service)
	}
	duties := a.Duties(service)
	if err := a.equip(duties); err != nil {
		return err
	}
	if model != nil {
		a.consult(model)
	}
	a.set(service, true)
	a.Within(ctx, readyWait, func(e *engine.Engine) bool {
		for len(duties) > 0 && e.Prepared(engine.ModeOf(duties[0].Paper), duties[0].MarketID) {
			duties = duties[1:]
		}
		return len(duties) == 0
	})
	return nil
}

// equip checks that the duties have their keys, and connects the live accounts
// if any duty, or any order left from an earlier run, needs them.
func (a *App) equip(duties []Duty) error {
	checked := map[market.Venue]bool{}
	for _, d := range duties {
		if !checked[d.Venue] {
			checked[d.Venue] = true
			if err := marketdata.CanStream(a.Venues, d.Venue); err != nil {
				return err
			}
		}
	}
	paper := !slices.ContainsFunc(duties, func(d Duty) bool { return !d.Paper })
	if err := a.RequireTrading(paper); err != nil {
		return err
	}
	if paper && View(a, func(e *engine.Engine) bool { return len(e.Orders(engine.Live)) == 0 }) {
		return nil
	}
	return a.ConnectAll()
}

// ConnectAll connects every account that has keys: the limits span them all.
func (a *App) ConnectAll() error {
	for _, venue := range a.Venues.Accounts() {
		if _, err := a.Gateway(venue); err != nil {
			return err
		}
	}
	return nil
}

func (a *App) set(service Service, on bool) {
	s := &a.services
	s.mu.Lock()
	if s.on = slices.DeleteFunc(s.on, func(other Service) bool { return other == service }); on {
		s.on = append(s.on, service)
	}
	working := len(s.on) > 0
	s.mu.Unlock()
	a.Runner.Do(func(now market.Time, e *engine.Engine) {
		e.SetAlerting(now, working)
		if service == Quoting {
			e.SetQuoting(now, on)
		} else {
			e.SetIntents(now, on)
		}
	})
}

// Stop turns services off, and verifies that they have left no order behind.
// Without a daemon that clears away what a crash left.
func (a *App) Stop(ctx context.Context, stopping ...Service) error {
	s := &a.services
	s.switching.Lock()
	defer s.switching.Unlock()
	wasOn := slices.ContainsFunc(stopping, a.IsOn)
	for _, service := range stopping {
		if a.set(service, false); service == Intents {
			a.dismissModel()
		}
	}
	err := a.AwaitCancels(ctx, func(o *engine.OrderView) bool { return slices.Contains(stopping, serviceOf(o)) })
	s.mu.Lock()
	s.leftBehind = err
	s.mu.Unlock()
	if wasOn && !slices.ContainsFunc(Services, a.IsOn) {
		s.ending = true
		close(s.idle)
	}
	return err
}

// serviceOf is the service whose stop must see an order gone, if there is one.
func serviceOf(o *engine.OrderView) Service {
	switch {
	case o.Source == engine.ByQuote || o.Source == engine.ByHedge:
		return Quoting
	case o.Source == engine.ByIntent && o.Status != engine.StatusResting:
		return Intents
	}
	return ""
}

// LeftBehind is the failure of the latest Stop, if it failed.
func (a *App) LeftBehind() error {
	a.services.mu.Lock()
	defer a.services.mu.Unlock()
	return a.services.leftBehind
}

// cancelWait is long enough to give up an order of which the venue has no trace.
const cancelWait = 20 * time.Second

// AwaitCancels waits until the venues have confirmed the end of every order that
// chosen accepts, and otherwise names those that may remain.
func (a *App) AwaitCancels(ctx context.Context, chosen func(*engine.OrderView) bool) error {
	working := func(e *engine.Engine) []engine.OrderView {
		return slices.DeleteFunc(slices.Concat(e.Orders(engine.Live), e.Orders(engine.Paper)), func(o engine.OrderView) bool { return !chosen(&o) })
	}
	var failure error
	for _, o := range View(a, working) {
		if !o.Paper {
			_, err := a.Gateway(o.Venue)
			failure = cmp.Or(failure, err)
		}
	}
	a.Within(ctx, cancelWait, func(e *engine.Engine) bool { return len(working(e)) == 0 })
	var names []string
	for _, o := range View(a, working) {
		names = append(names, fmt.Sprintf("%s (%s %s %s at %sc on %s, %s)", o.ID.Short(), o.Action, o.Size-o.Filled, o.Side, o.Price, o.Name, o.Status))
	}
	if len(names) == 0 {
		return nil
	}
	remaining := fault.New(fault.Failed, "these orders may still be resting: %s", strings.Join(names, "; ")).
		WithHint("Run `sf cancel --all` once the venue answers, or cancel them on its site.")
	return errors.Join(remaining, failure)
}
