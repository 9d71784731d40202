package ops

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/gateway"
	"github.com/sf-engine/sf/internal/venues"
	"github.com/sf-engine/sf/market"
)

// Deal is what to trade, in the words of a trader.
type Deal struct {
	Scope
	Sell bool `json:"sell"`
	// Side is YES if it is left out, unless Market is the second outcome's token.
	Side *market.Outcome `json:"side"`
	Size market.Size     `json:"size"`
	// Price is in the chosen side's terms.
	Price *market.Price `json:"price"`
}

func (d *Deal) direction(match venues.Match) (market.Direction, error) {
	outcome := match.Outcome
	if d.Side != nil {
		if outcome == market.No && *d.Side == market.Yes {
			return market.Direction{}, fault.New(fault.Usage, "that token is the market's NO, but the side given is YES").WithHint("Leave --side out, or name the market itself.")
		}
		outcome = *d.Side
	}
	if d.Sell {
		return market.Selling(outcome), nil
	}
	return market.Buying(outcome), nil
}

// NewOrder is a manual order. Without a Price, it is at the best price plus Slippage.
type NewOrder struct {
	Deal
	Slippage    market.Price       `json:"slippage"`
	TimeInForce market.TimeInForce `json:"tif"`
	PostOnly    bool               `json:"postOnly"`
	// DryRun lets a preview be made before trading is enabled.
	DryRun bool `json:"dryRun"`
}

// OrderPlan is an order that has passed the risk gate, and has not been sent.
type OrderPlan struct {
	engine.MarketRef
	engine.Trade
	Paper       bool               `json:"paper"`
	Price       market.Price       `json:"price"`
	Size        market.Size        `json:"size"`
	TimeInForce market.TimeInForce `json:"tif"`
	PostOnly    bool               `json:"postOnly"`
	engine.Preview
	// Request is what the venue would be sent; nil on paper.
	Request *gateway.Request `json:"request"`

	request market.Request
}

// OrderPreview checks an order, and sends nothing.
var OrderPreview = define("order.preview", Risks, planOrder)

// settlementWait is how long a sale waits for the purchase before it to settle.
const settlementWait = 10 * time.Second

func planOrder(ctx context.Context, a *app.App, o NewOrder) (plan OrderPlan, err error) {
	if err := a.RequireTrading(o.Paper || o.DryRun); err != nil {
		return plan, err
	}
	match, err := a.Resolve(ctx, o.Market)
	if err != nil {
		return plan, err
	}
	m := match.Market
	r := market.Request{Size: o.Size, TimeInForce: o.TimeInForce, PostOnly: o.PostOnly}
	if r.Direction, err = o.direction(match); err != nil {
		return plan, err
	}
	if err := prepareToTrade(ctx, a, o.mode(), m, o.Sell); err != nil {
		return plan, err
	}
	if r.Price, err = o.limit(a, m, r.Direction); err != nil {
		return plan, err
	}
	plan = OrderPlan{
		MarketRef: engine.RefTo(m), Trade: engine.TradeOf(r.Direction), Paper: o.Paper, request: r,
		Price: r.Outcome().Price(r.Price), Size: r.Size, TimeInForce: r.TimeInForce, PostOnly: r.PostOnly,
	}
	a.Within(ctx, settlementWait, func(e *engine.Engine) bool {
		plan.Preview, err = e.Preview(o.mode(), m.ID, r)
		refused, ok := errors.AsType[*engine.RefusedError](err)
		return !ok || refused.Rule != engine.RuleUnsettled && refused.Rule != engine.RuleNotReady
	})
	if err == nil && !o.Paper {
		plan.Request, err = describe(a, m, r)
	}
	return plan, err
}

// otherAccountAge is how old the reading of another venue's account may be when
// its exposure is counted: no older than a daemon lets it grow.
const otherAccountAge = 30 * time.Second

// prepareToTrade brings up to date all that the risk gate reads: the accounts, the
// market's book, and the marks of whatever else is held. Only the first is needed
// for an exit.
func prepareToTrade(ctx context.Context, a *app.App, mode engine.Mode, m *market.Market, exit bool) error {
	if mode == engine.Live {
		outdated := app.View(a, func(e *engine.Engine) []market.Venue {
			return slices.DeleteFunc(a.Venues.Accounts(), func(v market.Venue) bool {
				return v == m.Venue || exit || e.Now().Sub(e.ReadAt(v)) < otherAccountAge
			})
		})
		var others sync.WaitGroup
		others.Go(func() { _ = a.Reconcile(ctx, 0, outdated...) }) // what is known of a venue that cannot be read still counts
		err := a.Reconcile(ctx, 0, m.Venue)
		if others.Wait(); err != nil {
			return err
		}
	}
	if !exit {
		_ = markHoldings(ctx, a, mode) // a book that cannot be read keeps its last mark
	}
	if err := a.NeedBooks(ctx, m.ID); err != nil && !exit {
		return err
	}
	return nil
}

func (o *NewOrder) limit(a *app.App, m *market.Market, d market.Direction) (market.Price, error) {
	if o.Price != nil {
		return d.Outcome().Price(*o.Price), nil
	}
	if o.Slippage < 0 {
		return 0, fault.New(fault.Usage, "slippage cannot be negative")
	}
	var best market.Level
	var ok bool
	a.Runner.Read(func(e *engine.Engine) {
		if key, _ := e.Key(m.ID); e.Book(key).Live() {
			best, ok = e.Book(key).Best(d.Side.Opposite())
		}
	})
	if !ok {
		return 0, fault.New(fault.Failed, "%s has no live price at which to %s %s", m.Name, d.Verb(), d.Outcome()).WithHint("See `sf book`, and give --price.")
	}
	limit, _ := m.Grid.Passive(d.Side, d.Side.Ahead(best.Price, o.Slippage))
	return limit, nil
}

func describe(a *app.App, m *market.Market, r market.Request) (*gateway.Request, error) {
	g, err := a.Gateway(m.Venue)
	if err != nil {
		return nil, err
	}
	request, err := g.Describe(m, r)
	if err != nil {
		return nil, fault.New(fault.Refused, "refused: %w", err)
	}
	return &request, nil
}

const (
	// outcomeWait is long enough to learn that an unanswered order was never placed.
	outcomeWait = 25 * time.Second
	// fillWait is how long a crossing order's fills get to follow its acceptance.
	fillWait = 1500 * time.Millisecond
)

// OrderPlace sends a manual order, and returns once its outcome is known.
var OrderPlace = define("order.place", Risks, func(ctx context.Context, a *app.App, o NewOrder) (view engine.OrderView, err error) {
	o.DryRun = false
	plan, err := planOrder(ctx, a, o)
	if err != nil {
		return view, err
	}
	a.Runner.Do(func(now market.Time, e *engine.Engine) {
		view.ID, err = e.Place(now, o.mode(), plan.MarketID, plan.request)
	})
	if err != nil {
		return view, err
	}
	follow := func(limit time.Duration, done func() bool) bool {
		return a.Within(ctx, limit, func(e *engine.Engine) bool {
			view, _ = e.Order(view.ID)
			return done()
		})
	}
	known := func() bool { return view.Ended() || view.Status == engine.StatusResting }
	if follow(outcomeWait, known) && plan.Crosses && !view.Ended() {
		follow(fillWait, func() bool { return view.Ended() || known() && view.Filled >= plan.Available })
	}
	return view, orderOutcome(&view)
})

func orderOutcome(view *engine.OrderView) error {
	switch {
	case view.Rule != "":
		return &engine.RefusedError{Rule: view.Rule, Reason: view.Reason}
	case view.Status == engine.StatusRejected:
		return fault.New(fault.Failed, "order %s was not placed: %s", view.ID, view.Reason)
	case view.Ended() || view.Status == engine.StatusResting:
		return nil
	}
	return fault.New(fault.OrderUnknown, "the outcome of order %s is not yet known", view.ID).
		WithHint("Do not send it again. `sf orders --all` looks it up, and its risk stays reserved until then.")
}
