package app

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/thesis"
	"github.com/sf-engine/sf/market"
)

// FindThesis returns the thesis that a prefix of its id names, and the claims of all.
func (a *App) FindThesis(ctx context.Context, prefix string) (*thesis.Thesis, thesis.Claims, error) {
	all, err := a.Store.Theses(ctx)
	if err != nil {
		return nil, nil, err
	}
	var found []*thesis.Thesis
	for _, t := range all {
		if t.ID == prefix {
			return t, thesis.ClaimsOf(all), nil
		} else if prefix != "" && strings.HasPrefix(t.ID, prefix) {
			found = append(found, t)
		}
	}
	switch len(found) {
	case 0:
		return nil, nil, fault.New(fault.NotFound, "no thesis's id starts with %.40q", prefix).WithHint("See `sf thesis list`.")
	case 1:
		return found[0], thesis.ClaimsOf(all), nil
	}
	return nil, nil, fault.New(fault.Usage, "more than one thesis's id starts with %q", prefix).WithHint("Type more of it.")
}

// ThesisContext is a thesis beside its markets, as current as the venues allow. A
// market that cannot be read says so in its edge.
func (a *App) ThesisContext(ctx context.Context, prefix string) (thesis.Context, error) {
	t, claims, err := a.FindThesis(ctx, prefix)
	if err != nil {
		return thesis.Context{}, err
	}
	_ = a.NeedBooks(ctx, t.MarketIDs()...)
	return View(a, func(e *engine.Engine) thesis.Context { return t.Context(e, claims) }), nil
}

// PutThesis stores a thesis whose markets the engine knows, in place of any with its
// id. One without an id is given one.
func (a *App) PutThesis(ctx context.Context, t *thesis.Thesis) error {
	return a.changeTheses(ctx, func() error {
		all, err := a.Store.Theses(ctx)
		if err != nil {
			return err
		}
		var old *thesis.Thesis
		if i := slices.IndexFunc(all, func(other *thesis.Thesis) bool { return other.ID == t.ID }); i >= 0 {
			old = all[i]
		} else if len(all) >= thesis.MaxTheses {
			return fault.New(fault.Usage, "there are already %d theses, which is the limit", len(all)).WithHint("Remove some with `sf thesis delete ID`.")
		}
		if t.Succeed(a.Runner.Clock.Now(), old); t.ID == "" {
			t.ID = market.ID(rand.Uint64()).String()
		}
		if err := a.Save(); err != nil { // no stored thesis may name a market that is not stored
			return err
		}
		return a.Store.SaveThesis(ctx, t)
	})
}

// EditThesis changes a thesis, unless edit finds fault with what was asked.
func (a *App) EditThesis(ctx context.Context, prefix string, edit func(market.Time, *thesis.Thesis) error) (t *thesis.Thesis, err error) {
	err = a.changeTheses(ctx, func() (err error) {
		if t, _, err = a.FindThesis(ctx, prefix); err != nil {
			return err
		}
		err = edit(a.Runner.Clock.Now(), t)
		if _, explained := errors.AsType[*fault.Error](err); explained {
			return err
		} else if err != nil {
			return fault.New(fault.Usage, "%w", err).WithHint("Nothing was changed. See `sf thesis get %s`.", prefix)
		}
		return a.Store.SaveThesis(ctx, t)
	})
	return t, err
}

// DeleteThesis forgets a thesis, and returns what it was.
func (a *App) DeleteThesis(ctx context.Context, prefix string) (t *thesis.Thesis, err error) {
	err = a.changeTheses(ctx, func() (err error) {
		if t, _, err = a.FindThesis(ctx, prefix); err != nil {
			return err
		}
		return a.Store.DeleteThesis(ctx, t.ID)
	})
	return t, err
}

// changeTheses writes first and prices second. A crash between the two is mended by
// the next start, which prices them again.
func (a *App) changeTheses(ctx context.Context, write func() error) error {
	a.thesesMu.Lock()
	defer a.thesesMu.Unlock()
	if err := write(); err != nil {
		return err
	}
	if err := a.priceTheses(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	return a.Save()
}

// priceTheses gives every market the price that the stored theses make of it, unless
// the user has given it one, even one that has lapsed. Theses that cannot be read give none.
func (a *App) priceTheses(ctx context.Context) error {
	prices, err := a.thesisPrices(ctx)
	a.Runner.Do(func(now market.Time, e *engine.Engine) {
		// Neither call can fail for a market that the engine knows, and no other needs a price.
		for _, f := range e.Fairs() {
			if p, priced := prices[f.MarketID]; f.ThesisID == "" || p == (thesis.Priced{ThesisID: f.ThesisID, Price: f.Price}) {
				delete(prices, f.MarketID)
			} else if !priced {
				_ = e.RemoveFair(now, f.MarketID)
			}
		}
		for _, id := range slices.Sorted(maps.Keys(prices)) {
			_ = setThesisPrice(now, e, id, prices[id])
		}
	})
	return err
}

func (a *App) thesisPrices(ctx context.Context) (map[string]thesis.Priced, error) {
	all, err := a.Store.Theses(ctx)
	if err != nil {
		return nil, err
	}
	return thesis.ClaimsOf(all).Prices(), nil
}

func setThesisPrice(now market.Time, e *engine.Engine, marketID string, p thesis.Priced) error {
	return e.SetFair(now, engine.Fair{MarketID: marketID, Price: p.Price, Set: now, ThesisID: p.ThesisID})
}

// RemoveFair withdraws the user's own price for a market. A thesis's takes its place.
func (a *App) RemoveFair(ctx context.Context, marketID string) error {
	a.thesesMu.Lock()
	defer a.thesesMu.Unlock()
	prices, err := a.thesisPrices(ctx)
	if err != nil {
		return err
	}
	return a.Step(func(now market.Time, e *engine.Engine) error {
		if fair, _ := e.Fair(marketID); fair.ThesisID != "" {
			return fault.New(fault.Usage, "that fair price comes from thesis %s", fair.ThesisID).
				WithHint("Override it with `sf fair set`, or withdraw it with `sf thesis archive %s`.", fair.ThesisID)
		}
		if p, priced := prices[marketID]; priced {
			return setThesisPrice(now, e, marketID, p)
		}
		return e.RemoveFair(now, marketID)
	})
}
