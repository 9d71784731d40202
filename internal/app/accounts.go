package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/gateway"
	"github.com/sf-engine/sf/internal/store"
	"github.com/sf-engine/sf/internal/venues"
	"github.com/sf-engine/sf/market"
)

// account joins one live account's gateway to the core. It is that gateway's Host.
type account struct {
	app       *App
	venue     market.Venue
	connect   func() (gateway.Gateway, error) // once
	connected atomic.Bool
	inquiries chan *market.Inquiry
	failure   atomic.Pointer[failedReading]
}

type failedReading struct {
	began market.Time
	err   error
}

// openAccounts notes the venues that have keys, and returns the store's scopes.
// No key is read, and nothing is connected, before it is needed.
func (a *App) openAccounts() store.Scopes {
	scopes := store.Scopes{}
	for _, venue := range venues.Names() {
		scopes[store.Account{Mode: engine.Paper, Venue: venue}] = "paper " + string(venue)
		if name := a.Venues.AccountName(venue); name != "" {
			scopes[store.Account{Mode: engine.Live, Venue: venue}] = name
			live := &account{app: a, venue: venue, inquiries: make(chan *market.Inquiry, 1)}
			live.connect = sync.OnceValues(live.start)
			a.accounts = append(a.accounts, live)
		}
	}
	return scopes
}

func (a *App) account(venue market.Venue) *account {
	if i := slices.IndexFunc(a.accounts, func(live *account) bool { return live.venue == venue }); i >= 0 {
		return a.accounts[i]
	}
	return nil
}

// CheckStranded fails if orders of ours may be resting on a venue whose keys are not
// set up here, so that they could not have been cancelled.
func (a *App) CheckStranded(ctx context.Context) error {
	for _, venue := range venues.Names() {
		if a.account(venue) != nil {
			continue
		}
		if orders, err := a.Store.StrandedOrders(ctx, venue); err != nil {
			return err
		} else if len(orders) > 0 {
			return fmt.Errorf("orders of ours may still be resting on %s (%d, such as %s): %w", venue, len(orders), orders[0].ID.Short(), venues.NoAccount(venue))
		}
	}
	return nil
}

// Gateway connects a venue's live account, if it is not yet connected.
func (a *App) Gateway(venue market.Venue) (gateway.Gateway, error) {
	if live := a.account(venue); live != nil {
		return live.connect()
	}
	return nil, venues.NoAccount(venue)
}

func (c *account) start() (gateway.Gateway, error) {
	g, err := c.app.Venues.NewGateway(c.venue, c)
	if err != nil {
		return nil, err
	}
	c.app.Runner.Route(c, func(a *engine.Action) bool { return a.Kind == engine.Reconcile && a.Venue == c.venue })
	c.app.Runner.Route(g, func(a *engine.Action) bool { return a.Kind.ForGateway() && a.Venue == c.venue && !c.app.Passive })
	c.connected.Store(true)
	c.app.spawn(g.Run)
	c.app.spawn(func(ctx context.Context) { c.keepReading(ctx, g) })
	return g, nil
}

func (c *account) Report(r *market.Report) {
	c.app.Runner.Do(func(now market.Time, e *engine.Engine) { e.OnReport(now, engine.Live, c.venue, r) })
}

func (c *account) Stream(up bool, reason string) {
	if c.app.life.Err() == nil {
		c.app.Runner.Do(func(now market.Time, e *engine.Engine) { e.OnStream(now, c.venue, up, reason) })
	}
}

func (c *account) Market(id string) (terms *market.Market) {
	c.app.Runner.Read(func(e *engine.Engine) { terms = e.Market(id) })
	return terms
}

// Submit takes a Reconcile. The core asks for one at a time.
func (c *account) Submit(a *engine.Action) gateway.Flusher {
	select {
	case c.inquiries <- a.Inquiry:
	default:
	}
	return nil
}

// readingLimit is how long one reading of an account may take.
const readingLimit = 45 * time.Second

func (c *account) keepReading(ctx context.Context, g gateway.Gateway) {
	for {
		select {
		case q := <-c.inquiries:
			c.read(ctx, g, q)
		case <-ctx.Done():
			return
		}
	}
}

func (c *account) read(life context.Context, g gateway.Gateway, q *market.Inquiry) {
	ctx, cancel := context.WithTimeout(life, readingLimit)
	defer cancel()
	began := c.app.Runner.Clock.Now()
	statement, err := g.Statement(ctx, q)
	if err == nil {
		// The core compares these with its own times, so they must be by its clock.
		statement.Began, statement.AsOf = began, began+min(statement.AsOf-statement.Began, 0)
		err = c.learnMarkets(ctx, statement)
	}
	if err != nil && life.Err() == nil {
		c.failure.Store(&failedReading{began: began, err: err})
		c.app.Log.Warn("the account could not be read", "venue", c.venue, "error", err)
	}
	c.app.Runner.Do(func(now market.Time, e *engine.Engine) {
		if err != nil {
			e.OnStatementFailed(now, c.venue, err.Error())
		} else {
			e.OnStatement(now, c.venue, statement)
		}
	})
}

// learnMarkets gives the core the terms of markets that were traded elsewhere.
func (c *account) learnMarkets(ctx context.Context, statement *market.Statement) error {
	var ids []string
	for i := range statement.Reports {
		ids = append(ids, statement.Reports[i].MarketID, statement.Reports[i].Fill.MarketID)
	}
	for _, h := range statement.Holdings {
		ids = append(ids, h.MarketID)
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if id == "" || c.Market(id) != nil {
			continue
		}
		match, err := c.app.Venues.Resolve(ctx, string(c.venue)+":"+id)
		if err != nil && fault.From(err).Code != fault.NotFound {
			return err
		} else if err != nil {
			// It still counts as exposure, although the venue no longer describes it.
			match.Market = &market.Market{ID: id, Venue: c.venue, Name: id, Status: market.Closed}
		}
		c.app.Runner.Do(func(now market.Time, e *engine.Engine) { e.AddMarket(now, match.Market) })
	}
	return nil
}

// Reconcile connects the given venues, and returns once each has been read in a
// statement that began no earlier than since, or has failed to be.
func (a *App) Reconcile(ctx context.Context, since market.Time, names ...market.Venue) error {
	failures := make([]error, len(names))
	var reading sync.WaitGroup
	for i, venue := range names {
		reading.Go(func() {
			if _, failures[i] = a.Gateway(venue); failures[i] == nil {
				failures[i] = a.account(venue).await(ctx, since)
			}
		})
	}
	reading.Wait()
	return errors.Join(failures...)
}

func (c *account) await(ctx context.Context, since market.Time) (err error) {
	a, asked := c.app, c.app.Runner.Clock.Now()
	current := func(e *engine.Engine) bool { return e.ReconciledSince(c.venue, since) }
	a.Runner.Do(func(now market.Time, e *engine.Engine) {
		if !current(e) {
			e.Reconcile(now, c.venue)
		}
	})
	answered := a.Within(ctx, readingLimit, func(e *engine.Engine) bool {
		if failed := c.failure.Load(); !current(e) && failed != nil && failed.began >= asked {
			err = failed.err
		}
		return err != nil || current(e)
	})
	if !answered {
		return fault.New(fault.Unreachable, "the %s account could not be read in time", c.venue).WithHint("Check the network, and try again.")
	}
	return err
}
