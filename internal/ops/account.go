package ops

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/store"
	"github.com/sf-engine/sf/market"
)

// readAccounts reconciles every live account. A daemon keeps them in step, and
// reads them again only if fresh is set.
func readAccounts(ctx context.Context, a *app.App, fresh bool) error {
	if len(a.Venues.Accounts()) == 0 {
		return fault.New(fault.NotSetUp, "no venue account is set up").WithHint("Run `sf setup`, or add --paper for the paper ledger.")
	}
	var since market.Time
	if fresh && a.Streaming {
		since = a.Runner.Clock.Now()
	}
	return a.Reconcile(ctx, since, a.Venues.Accounts()...)
}

// markHoldings reads the books of what is held, unless they are being streamed.
func markHoldings(ctx context.Context, a *app.App, mode engine.Mode) error {
	if a.Streaming {
		return nil
	}
	return a.NeedBooks(ctx, app.View(a, func(e *engine.Engine) (ids []string) {
		for _, p := range e.Positions(mode) {
			if !p.Closed() {
				ids = append(ids, p.MarketID)
			}
		}
		return ids
	})...)
}

// current brings a scope's ledger up to date, with its marks if marked is set, and
// returns the id of its market if it has one.
func (s Scope) current(ctx context.Context, a *app.App, marked bool) (string, error) {
	if !s.Paper {
		if err := readAccounts(ctx, a, false); err != nil {
			return "", err
		}
	}
	if marked {
		_ = markHoldings(ctx, a, s.mode()) // a book that cannot be read keeps its last mark
	}
	return s.marketID(ctx, a)
}

func inMarket[T interface{ In(marketID string) bool }](items []T, marketID string) []T {
	return slices.DeleteFunc(items, func(item T) bool { return marketID != "" && !item.In(marketID) })
}

// Orders lists the working orders or, with All, every order that is kept, newest first.
var Orders = define("orders", Reads, func(ctx context.Context, a *app.App, l Listing) ([]engine.OrderView, error) {
	marketID, err := l.current(ctx, a, false)
	if err != nil || !l.All {
		return inMarket(app.View(a, func(e *engine.Engine) []engine.OrderView { return e.Orders(l.mode()) }), marketID), err
	}
	_ = a.Save() // a store that cannot be written can still be read
	records, err := a.Store.Orders(ctx, store.Filter{Mode: l.mode(), MarketID: marketID, Limit: l.Limit})
	return app.Describe(a, records, (*engine.Engine).DescribeOrder), err
})

// Fills lists fills, newest first.
var Fills = define("fills", Reads, func(ctx context.Context, a *app.App, l Listing) ([]engine.FillView, error) {
	marketID, err := l.current(ctx, a, false)
	if err != nil {
		return nil, err
	}
	records, err := a.Fills(ctx, store.Filter{Mode: l.mode(), MarketID: marketID, Limit: l.Limit})
	return app.Describe(a, records, (*engine.Engine).DescribeFill), err
})

// Positions lists what is held or, with All, every market that has been.
var Positions = define("positions", Reads, positions)

func positions(ctx context.Context, a *app.App, l Listing) ([]engine.PositionView, error) {
	marketID, err := l.current(ctx, a, true)
	views := inMarket(app.View(a, func(e *engine.Engine) []engine.PositionView { return e.Positions(l.mode()) }), marketID)
	return slices.DeleteFunc(views, func(p engine.PositionView) bool { return !l.All && p.Closed() }), err
}

// PositionAccept ends a difference between the ledger and a venue by taking the venue's figures.
var PositionAccept = define("positions.accept", Risks, func(ctx context.Context, a *app.App, text string) ([]engine.PositionView, error) {
	match, err := a.Find(ctx, text)
	if err == nil {
		err = a.Reconcile(ctx, a.Runner.Clock.Now(), match.Market.Venue)
	}
	if err == nil {
		err = a.Step(func(now market.Time, e *engine.Engine) error { return e.AcceptVenuePosition(now, match.Market.ID) })
	}
	if err != nil {
		return nil, err
	}
	return positions(ctx, a, Listing{Market: match.Market.ID, All: true})
})

// Balances lists each account's cash.
var Balances = define("balance", Reads, func(ctx context.Context, a *app.App, s Scope) (views []engine.AccountView, err error) {
	if !s.Paper {
		a.Runner.Read((*engine.Engine).ForgetCash)
		err = readAccounts(ctx, a, true)
	}
	return app.View(a, func(e *engine.Engine) []engine.AccountView { return e.Accounts(s.mode()) }), err
})

// Earnings is profit and loss, in all and by market.
type Earnings struct {
	engine.Profit
	Today   market.Cash           `json:"dayPnl"` // over all markets, from 00:00 UTC
	Markets []engine.PositionView `json:"markets"`
}

// PnL adds up a ledger.
var PnL = define("pnl", Reads, func(ctx context.Context, a *app.App, s Scope) (sum Earnings, err error) {
	sum.Markets, err = positions(ctx, a, Listing{Scope: s, All: true})
	var unrealised market.Cash
	marked := true
	for _, p := range sum.Markets {
		sum.Realised, sum.Fees = sum.Realised+p.Realised, sum.Fees+p.Fees
		if marked = marked && p.Unrealised != nil; marked {
			unrealised += *p.Unrealised
		}
	}
	if marked {
		sum.Unrealised, sum.Total = &unrealised, new(sum.Realised+unrealised)
	}
	sum.Today = riskView(a, s).DayProfit
	return sum, err
})

func riskView(a *app.App, s Scope) engine.RiskView {
	return app.View(a, func(e *engine.Engine) engine.RiskView { return e.Risk(s.mode()) })
}

// RiskReport is the limits and their use.
type RiskReport struct {
	engine.RiskView
	// Note says why the use may be out of date.
	Note string `json:"note,omitempty"`
}

// Risk shows the limits and their use. It works from the store if a venue cannot be read.
var Risk = define("risk", Reads, func(ctx context.Context, a *app.App, s Scope) (report RiskReport, err error) {
	if err := a.ReloadSettings(); err != nil {
		return report, err
	}
	if s.Paper || len(a.Venues.Accounts()) > 0 {
		if _, err := s.current(ctx, a, true); err != nil {
			report.Note = "the use shown is as last stored: " + err.Error()
		}
	}
	report.RiskView = riskView(a, s)
	return report, nil
})

// Limit is a new value for one risk limit.
type Limit struct {
	Name  string      `json:"name"`
	Value json.Number `json:"value"`
}

// RiskSet changes a limit, in config.json and in the running engine.
var RiskSet = define("risk.set", Risks, func(_ context.Context, a *app.App, limit Limit) (report RiskReport, err error) {
	name, err := app.LimitName(limit.Name)
	if err != nil {
		return report, fault.New(fault.Usage, "%w", err).WithHint("The limits are %s.", strings.Join(engine.LimitNames, ", "))
	}
	if _, err := app.Limits(map[string]json.Number{name: limit.Value}); err != nil {
		return report, fault.New(fault.Usage, "%s cannot be %.40s", name, limit.Value).WithHint("Give a number that is not negative; maxPositions is a whole one.")
	}
	cfg, err := a.Config.Reread()
	if err == nil {
		err = errors.Join(cfg.Update(func(file *config.File) { file.Risk[name] = limit.Value }), a.ReloadSettings())
	}
	return RiskReport{RiskView: riskView(a, Scope{})}, err
})

// Reload makes the engine take up config.json's limits and opt-in now, and not within a second.
var Reload = define("reload", Protects, func(_ context.Context, a *app.App, _ Nothing) (Nothing, error) {
	return Nothing{}, a.ReloadSettings()
})
