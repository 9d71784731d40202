package ops

import (
	"context"
	"errors"
	"slices"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/quoteengine"
)

// NewQuote is a quote to create.
type NewQuote struct {
	Scope
	Settings quoteengine.Settings `json:"settings"`
}

// QuotePlan is what creating a quote would do.
type QuotePlan struct {
	engine.MarketRef
	WorstCost market.Cash `json:"worstCaseCost"`
	Watch
}

func planQuote(ctx context.Context, a *app.App, q NewQuote) (plan QuotePlan, err error) {
	if err := a.RequireTrading(q.Paper); err != nil {
		return plan, err
	}
	match, err := a.Resolve(ctx, q.Market)
	if err != nil {
		return plan, err
	}
	if match.Outcome == market.No {
		return plan, fault.New(fault.Usage, "a quote is on both outcomes, and its settings are in YES terms").WithHint("Name the market itself: %s.", match.Market.Name)
	}
	plan = QuotePlan{MarketRef: engine.RefTo(match.Market), WorstCost: q.Settings.WorstCost(), Watch: watchOf(a, app.Quoting, match.Market.Venue)}
	if err := app.View(a, func(e *engine.Engine) error { return e.CheckQuote(q.mode(), plan.MarketID, q.Settings) }); err != nil {
		return plan, err
	}
	return plan, equipQuote(a, q.Paper, plan.MarketID, &q.Settings)
}

// equipQuote checks that a live quote has its accounts, and in a daemon connects them.
func equipQuote(a *app.App, paper bool, marketID string, settings *quoteengine.Settings) error {
	if paper {
		return nil
	}
	for _, venue := range app.View(a, func(e *engine.Engine) []market.Venue { return e.QuoteVenues(marketID, settings) }) {
		if err := a.Venues.CheckAccount(venue); err != nil {
			return err
		}
	}
	if a.Streaming {
		return a.ConnectAll()
	}
	return nil
}

// QuotePreview checks a new quote, and stores nothing.
var QuotePreview = define("quote.preview", Reads, planQuote)

// QuoteCreate stores a quote. It rests orders while the quote engine runs.
var QuoteCreate = define("quote.create", Risks, func(ctx context.Context, a *app.App, q NewQuote) (view engine.QuoteView, err error) {
	plan, err := planQuote(ctx, a, q)
	if err != nil {
		return view, err
	}
	err = a.Step(func(now market.Time, e *engine.Engine) error {
		id, err := e.AddQuote(now, q.mode(), plan.MarketID, q.Settings)
		view, _ = e.Quote(id)
		return err
	})
	if err != nil && view.ID != 0 {
		// It could not be stored, so it must not come to life when the store does.
		_ = a.Step(func(now market.Time, e *engine.Engine) error {
			return e.SetQuoteStatus(now, view.ID, engine.QuoteCancelled)
		})
	}
	return view, err
})

// Listing chooses what a list includes.
type Listing struct {
	Scope
	All   bool `json:"all"` // those that have ended too
	Limit int  `json:"limit,omitempty"`
}

// QuoteList lists the quotes, live and paper together unless Paper is set.
var QuoteList = define("quote.list", Reads, func(ctx context.Context, a *app.App, l Listing) (views []engine.QuoteView, err error) {
	var ended []engine.Quote
	if l.All {
		ended, err = a.Store.CancelledQuotes(ctx)
	}
	views = app.View(a, func(e *engine.Engine) []engine.QuoteView {
		views := slices.DeleteFunc(e.Quotes(), func(q engine.QuoteView) bool { return q.Status == engine.QuoteCancelled })
		for _, record := range ended {
			views = append(views, e.DescribeQuote(record))
		}
		return views
	})
	return slices.DeleteFunc(views, func(q engine.QuoteView) bool { return l.Paper && !q.Paper }), err
})

// QuoteGet describes the quote that a prefix of its id names.
var QuoteGet = define("quote.get", Reads, func(_ context.Context, a *app.App, prefix string) (engine.QuoteView, error) {
	return findQuote(a, prefix)
})

func findQuote(a *app.App, prefix string) (view engine.QuoteView, err error) {
	view = app.View(a, func(e *engine.Engine) (view engine.QuoteView) {
		if view.ID, err = e.FindQuote(prefix); err == nil {
			view, _ = e.Quote(view.ID)
		}
		return view
	})
	if errors.Is(err, engine.ErrNotFound) {
		err = fault.New(fault.NotFound, "%w", err).WithHint("See `sf quote list`.")
	}
	return view, err
}

// QuoteChange is new settings for a quote.
type QuoteChange struct {
	ID       string               `json:"id"`
	Settings quoteengine.Settings `json:"settings"`
}

// QuoteUpdate changes a quote's settings.
var QuoteUpdate = define("quote.update", Risks, func(_ context.Context, a *app.App, change QuoteChange) (engine.QuoteView, error) {
	view, err := findQuote(a, change.ID)
	if err == nil {
		err = equipQuote(a, view.Paper, view.MarketID, &change.Settings)
	}
	if err == nil {
		err = a.Step(func(now market.Time, e *engine.Engine) error { return e.UpdateQuote(now, view.ID, change.Settings) })
	}
	if err != nil {
		return view, err
	}
	return findQuote(a, change.ID)
})

// These change the status of the quote that a prefix of its id names. Pausing and
// cancelling return once its orders are gone.
var (
	QuotePause  = define("quote.pause", Protects, setQuoteStatus(engine.QuotePaused))
	QuoteResume = define("quote.resume", Risks, setQuoteStatus(engine.QuoteActive))
	QuoteCancel = define("quote.cancel", Protects, setQuoteStatus(engine.QuoteCancelled))
)

func setQuoteStatus(status engine.QuoteStatus) func(context.Context, *app.App, string) (engine.QuoteView, error) {
	return func(ctx context.Context, a *app.App, prefix string) (engine.QuoteView, error) {
		view, err := findQuote(a, prefix)
		if err == nil && status == engine.QuoteActive && !view.Paper {
			err = errors.Join(a.RequireTrading(false), equipQuote(a, false, view.MarketID, &view.Settings))
		}
		if err != nil {
			return view, err
		}
		err = a.Step(func(now market.Time, e *engine.Engine) error { return e.SetQuoteStatus(now, view.ID, status) })
		if status != engine.QuoteActive {
			err = errors.Join(err, a.AwaitCancels(ctx, func(o *engine.OrderView) bool { return o.Owner == view.ID }))
		}
		if current, missing := findQuote(a, view.ID.String()); missing == nil {
			return current, err
		}
		view.Status, view.Bids, view.Asks = status, view.Bids[:0], view.Asks[:0]
		return view, err
	}
}
