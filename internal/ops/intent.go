package ops

import (
	"context"
	"errors"
	"slices"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/marketdata"
	"github.com/sf-engine/sf/market"
)

// NewIntent is an intent to create. OCO and After are prefixes of ids.
type NewIntent struct {
	Deal
	Trigger  intents.Trigger `json:"trigger"`
	Slippage *market.Price   `json:"slippage"` // intents.DefaultSlippage if nil
	Hold     market.Duration `json:"hold"`
	Rest     bool            `json:"rest"`
	Expires  market.Time     `json:"expiresAt"`
	OCO      string          `json:"oco,omitempty"`
	After    string          `json:"after,omitempty"`
	Soft     string          `json:"soft,omitempty"`
}

// Spec is the intent in the core's terms, short of the intents that it names.
func (n *NewIntent) Spec(d market.Direction) intents.Spec {
	spec := intents.Spec{
		Direction: d, Quantity: n.Size, Trigger: n.Trigger, Price: n.Price,
		Slippage: intents.DefaultSlippage, Hold: n.Hold, Rest: n.Rest, Expires: n.Expires, Soft: n.Soft,
	}
	if n.Slippage != nil {
		spec.Slippage = *n.Slippage
	}
	return spec
}

// IntentPlan is what creating an intent would do.
type IntentPlan struct {
	engine.MarketRef
	engine.Trade
	engine.IntentPreview
	Watch

	spec   intents.Spec
	parent *engine.Intent
}

// Watch says whether something new would be worked on at once.
type Watch struct {
	Running bool `json:"running"`
	// CannotStream is set if its market's feed needs a key that there is not.
	CannotStream *fault.Error `json:"cannotStream,omitempty"`
}

func watchOf(a *app.App, service app.Service, venue market.Venue) Watch {
	w := Watch{Running: a.IsOn(service)}
	if err := marketdata.CanStream(a.Venues, venue); err != nil {
		w.CannotStream = fault.From(err)
	}
	return w
}

func planIntent(ctx context.Context, a *app.App, n NewIntent) (plan IntentPlan, err error) {
	if err := a.RequireTrading(n.Paper); err != nil {
		return plan, err
	}
	match, err := a.Resolve(ctx, n.Market)
	if err != nil {
		return plan, err
	}
	direction, err := n.direction(match)
	if err != nil {
		return plan, err
	}
	m := match.Market
	plan = IntentPlan{MarketRef: engine.RefTo(m), Trade: engine.TradeOf(direction), Watch: watchOf(a, app.Intents, m.Venue), spec: n.Spec(direction)}
	if err := plan.relate(ctx, a, &n); err != nil {
		return plan, err
	}
	if err := prepareToTrade(ctx, a, n.mode(), m, n.Sell); err != nil {
		return plan, err
	}
	a.Runner.Do(func(now market.Time, e *engine.Engine) {
		plan.IntentPreview, err = e.PreviewIntent(now, n.mode(), m.ID, plan.spec, plan.parent)
	})
	return plan, err
}

func (plan *IntentPlan) relate(ctx context.Context, a *app.App, n *NewIntent) (err error) {
	if n.OCO != "" {
		partner, err := findIntent(ctx, a, n.OCO)
		if err != nil {
			return err
		}
		plan.spec.OCO = partner.ID
	}
	if n.After != "" {
		if plan.parent, err = findIntent(ctx, a, n.After); err != nil {
			return err
		}
		plan.spec.After = plan.parent.ID
	}
	return nil
}

// findIntent looks in the store, which has the ended ones too.
func findIntent(ctx context.Context, a *app.App, prefix string) (*engine.Intent, error) {
	_ = a.Save() // a store that cannot be written can still be read
	found, err := a.Store.Intents(ctx, prefix, 2)
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0 || prefix == "":
		return nil, fault.New(fault.NotFound, "no intent's id starts with %.40q", prefix).WithHint("See `sf intent list --all`.")
	case len(found) > 1:
		return nil, fault.New(fault.Usage, "more than one intent's id starts with %q", prefix).WithHint("Type more of it.")
	}
	return &found[0], nil
}

// IntentPreview checks a new intent, and stores nothing.
var IntentPreview = define("intent.preview", Risks, planIntent)

// IntentCreate stores an intent. It is armed while the runtime runs.
var IntentCreate = define("intent.create", Risks, func(ctx context.Context, a *app.App, n NewIntent) (view engine.IntentView, err error) {
	plan, err := planIntent(ctx, a, n)
	if err != nil {
		return view, err
	}
	err = a.Step(func(now market.Time, e *engine.Engine) (err error) {
		view.ID, err = e.AddIntent(now, n.mode(), plan.MarketID, plan.spec, plan.parent)
		return err
	})
	if err != nil && view.ID != 0 {
		// It could not be stored, so it must not come to life when the store does.
		_ = a.Step(func(now market.Time, e *engine.Engine) error { return e.CancelIntent(now, view.ID) })
	}
	if err != nil {
		return view, err
	}
	return intentStatus(ctx, a, view.ID.String())
})

// IntentStatus tells the story of the intent that a prefix of its id names.
var IntentStatus = define("intent.status", Reads, intentStatus)

func intentStatus(ctx context.Context, a *app.App, prefix string) (engine.IntentView, error) {
	record, err := findIntent(ctx, a, prefix)
	if err != nil {
		return engine.IntentView{}, err
	}
	view := app.View(a, func(e *engine.Engine) engine.IntentView { return e.DescribeIntent(record) })
	if view.Status == "" {
		// It has ended, and been let go of, since it was read.
		return intentStatus(ctx, a, record.ID.String())
	}
	return view, nil
}

// IntentList lists the intents that have not ended or, with All, every one: live and
// paper together unless Paper is set, oldest first, and without their histories.
var IntentList = define("intent.list", Reads, func(ctx context.Context, a *app.App, l Listing) ([]engine.IntentView, error) {
	marketID, err := l.marketID(ctx, a)
	if err != nil {
		return nil, err
	}
	views := a.HeldIntents(0)
	if l.All {
		_ = a.Save() // a store that cannot be written can still be read
		var records []engine.Intent
		records, err = a.Store.Intents(ctx, "", 0)
		views = app.Describe(a, records, (*engine.Engine).DescribeIntent)
	}
	for i := range views {
		views[i].History = nil
	}
	return slices.DeleteFunc(inMarket(views, marketID), func(v engine.IntentView) bool { return l.Paper && !v.Paper || !l.All && v.Ended() }), err
})

// IntentCancel ends an intent at any stage, and returns once its orders are gone.
var IntentCancel = define("intent.cancel", Protects, func(ctx context.Context, a *app.App, prefix string) (engine.IntentView, error) {
	record, err := findIntent(ctx, a, prefix)
	if err != nil {
		return engine.IntentView{}, err
	}
	if record.End != engine.IntentCancelled {
		err = a.Step(func(now market.Time, e *engine.Engine) error { return e.CancelIntent(now, record.ID) })
	}
	err = errors.Join(err, a.AwaitCancels(ctx, func(o *engine.OrderView) bool { return o.Owner == record.ID }))
	view, unread := intentStatus(ctx, a, record.ID.String())
	return view, errors.Join(err, unread)
})
