package ops

import (
	"cmp"
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/venues"
	"github.com/sf-engine/sf/market"
)

// FairPrice is a fair price to set.
type FairPrice struct {
	Market string       `json:"market"`
	Price  market.Price `json:"price"`
	// TTL is how long it lasts; zero is for ever.
	TTL market.Duration `json:"ttl"`
	// Origin says where in a file it came from, for errors.
	Origin string `json:"origin,omitempty"`
}

// FairView is a market's fair price.
type FairView struct {
	engine.MarketRef
	Price   market.Price `json:"price"`
	Set     market.Time  `json:"setAt"`
	Expires market.Time  `json:"expiresAt"`
	Lapsed  bool         `json:"lapsed"`
	// Source is "manual", or the id of a thesis.
	Source string `json:"source"`
}

func fairView(e *engine.Engine, f engine.Fair) FairView {
	return FairView{
		MarketRef: engine.RefTo(e.Market(f.MarketID)), Price: f.Price, Set: f.Set, Expires: f.Expires, Lapsed: f.Lapsed,
		Source: cmp.Or(f.ThesisID, "manual"),
	}
}

// FairSet sets fair prices: all of them or, if any is wrong, none. A price given
// for a second outcome's token is that outcome's.
var FairSet = define("fair.set", Risks, func(ctx context.Context, a *app.App, prices []FairPrice) (views []FairView, err error) {
	matches, err := findAll(ctx, a, prices)
	if err != nil {
		return nil, err
	}
	err = a.Step(func(now market.Time, e *engine.Engine) error {
		for i, p := range prices {
			fair := engine.Fair{MarketID: matches[i].Market.ID, Price: matches[i].Outcome.Price(p.Price), Set: now}
			if p.TTL > 0 {
				fair.Expires = now.Add(p.TTL.Std())
			}
			if err := e.SetFair(now, fair); err != nil {
				return err
			}
			views = append(views, fairView(e, fair))
		}
		return nil
	})
	return views, err
})

func findAll(ctx context.Context, a *app.App, prices []FairPrice) ([]venues.Match, error) {
	const parallelLookups = 8
	matches := make([]venues.Match, len(prices))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelLookups)
	for i, p := range prices {
		group.Go(func() (err error) {
			if p.Price < 0 || p.Price > market.Payout || p.TTL < 0 {
				err = fault.New(fault.Usage, "a fair price must be from 0 to 100 cents, and its ttl cannot be negative")
			} else {
				matches[i], err = a.Find(ctx, p.Market)
			}
			if err != nil && p.Origin != "" {
				return fmt.Errorf("%s: %w", p.Origin, err)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	first := map[string]int{}
	for i, match := range matches {
		if j, repeated := first[match.Market.ID]; repeated {
			return nil, fault.New(fault.Usage, "%s and %s both price %s", prices[j].Origin, prices[i].Origin, match.Market.Name).WithHint("Keep one of them.")
		}
		first[match.Market.ID] = i
	}
	return matches, nil
}

// FairList lists the fair prices.
var FairList = define("fair.list", Reads, func(_ context.Context, a *app.App, _ Nothing) ([]FairView, error) {
	return app.View(a, func(e *engine.Engine) []FairView {
		views := []FairView{}
		for _, f := range e.Fairs() {
			views = append(views, fairView(e, f))
		}
		return views
	}), nil
})

// FairRemove withdraws the user's own price for a market, which can put a thesis's in force.
var FairRemove = define("fair.rm", Risks, func(ctx context.Context, a *app.App, text string) (engine.MarketRef, error) {
	match, err := a.Find(ctx, text)
	if err != nil {
		return engine.MarketRef{}, err
	}
	return engine.RefTo(match.Market), a.RemoveFair(ctx, match.Market.ID)
})
