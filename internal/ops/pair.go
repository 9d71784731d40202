package ops

import (
	"context"
	"slices"
	"strings"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/market"
)

// PairView is a declared pair.
type PairView struct {
	A       engine.MarketRef `json:"a"`
	B       engine.MarketRef `json:"b"`
	Inverse bool             `json:"inverse"`
}

func pairView(e *engine.Engine, p engine.Pair) PairView {
	return PairView{A: engine.RefTo(e.Market(p.A)), B: engine.RefTo(e.Market(p.B)), Inverse: p.Inverse}
}

// PairAdd declares a pair of markets, named as users name them. Naming a second
// outcome's token turns the polarity over.
var PairAdd = define("pair.add", Risks, func(ctx context.Context, a *app.App, p engine.Pair) (view PairView, err error) {
	for _, name := range []*string{&p.A, &p.B} {
		match, err := a.Find(ctx, *name)
		if err != nil {
			return view, err
		}
		*name, p.Inverse = match.Market.ID, p.Inverse != (match.Outcome == market.No)
	}
	err = a.Step(func(now market.Time, e *engine.Engine) error {
		view = pairView(e, p)
		return e.AddPair(now, p)
	})
	return view, err
})

// PairList lists the pairs.
var PairList = define("pair.list", Reads, func(_ context.Context, a *app.App, _ Nothing) ([]PairView, error) {
	return app.View(a, func(e *engine.Engine) []PairView {
		views := []PairView{}
		for _, p := range e.Pairs() {
			views = append(views, pairView(e, p))
		}
		return views
	}), nil
})

// PairRemove removes the pair that one market, or two, are in.
var PairRemove = define("pair.rm", Protects, func(ctx context.Context, a *app.App, names []string) (view PairView, err error) {
	var ids []string
	for _, name := range names {
		match, err := a.Find(ctx, name)
		if err != nil {
			return view, err
		}
		ids = append(ids, match.Market.ID)
	}
	err = a.Step(func(now market.Time, e *engine.Engine) error {
		for _, p := range e.Pairs() {
			if len(ids) > 0 && !slices.ContainsFunc(ids, func(id string) bool { return id != p.A && id != p.B }) {
				view = pairView(e, p)
				return e.RemovePair(now, p.A)
			}
		}
		return fault.New(fault.NotFound, "there is no pair of %s", strings.Join(names, " and ")).WithHint("See `sf pair list`.")
	})
	return view, err
})
