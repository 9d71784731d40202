package e2e

import (
	"fmt"
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/sf-engine/sf/internal/sim"
)

// figures are exact amounts by name. One that is absent is zero.
type figures map[string]decimal.Decimal

func (f figures) add(amount decimal.Decimal, name ...any) {
	key := fmt.Sprintln(name...)
	f[key] = f[key].Add(amount)
}

func exact(n sim.Number) decimal.Decimal { return decimal.RequireFromString(string(n)) }

// venueFigures is the simulator's record of what has happened since an opening one.
func venueFigures(opening, now sim.Account) figures {
	f := figures{}
	for _, venue := range venues {
		f.add(exact(now.Cash[venue]).Sub(exact(opening.Cash[venue])), "cash on", venue)
		f.add(exact(now.Fees[venue]), "fees on", venue)
	}
	for market, position := range now.Positions {
		f.add(exact(position), "position in", market)
		f.add(exact(position), "sum of fills in", market)
	}
	return f
}

type fill struct {
	OrderID, MarketID, Action, Side, Status, Source, Owner string
	Size                                                   decimal.Decimal
}

// fills lists every stored fill that stands.
func (r *rig) fills() []fill {
	return slices.DeleteFunc(decode[[]fill](r, "fills", "--limit", "1000000"), func(f fill) bool { return f.Status == "failed" })
}

// ownFigures is sf's record of the same.
func (r *rig) ownFigures() figures {
	f := figures{}
	for _, p := range decode[[]struct {
		MarketID, Venue                   string
		Position, Cost, RealisedPnl, Fees decimal.Decimal
	}](r, "positions", "--all") {
		f.add(p.RealisedPnl.Sub(p.Cost), "cash on", p.Venue)
		f.add(p.Fees, "fees on", p.Venue)
		f.add(p.Position, "position in", p.MarketID)
	}
	for _, one := range r.fills() {
		sign := decimal.NewFromInt(int64(deal{action: one.Action, side: one.Side}.sign()))
		f.add(one.Size.Mul(sign), "sum of fills in", one.MarketID)
	}
	return f
}

// requireBooksBalance waits until ledger, fills, cash and fees equal the venues' to the millionth.
func (r *rig) requireBooksBalance(opening sim.Account) {
	r.t.Helper()
	await(r, "sf's books to equal the venues'", func() (differences []string) {
		ours, theirs := r.ownFigures(), venueFigures(opening, r.sim.Account())
		names := maps.Clone(ours)
		maps.Copy(names, theirs)
		for name := range names {
			if !ours[name].Equal(theirs[name]) {
				differences = append(differences, fmt.Sprintf("%s  sf has %s, and the venue %s\n", name, ours[name], theirs[name]))
			}
		}
		return differences
	}, func(differences []string) bool { return len(differences) == 0 })
}

// requireOrdersAccountedFor holds each order that rests or has traded at a venue to
// be known as ours, and the orders of an intent to be within its quantity.
func (r *rig) requireOrdersAccountedFor() {
	r.t.Helper()
	type order struct{ VenueOrderID, Source, Owner, Status string }
	known := map[string]order{}
	for _, o := range decode[[]order](r, "orders", "--all", "--limit", "1000000") {
		known[o.VenueOrderID] = o
	}
	for _, o := range r.orders() {
		ours, found := known[o.ID]
		stray := o.Status == "resting" && (ours.Status != "resting" || ours.Source == "quote")
		if stray || o.Filled != "0" && (!found || ours.Source == "elsewhere") {
			r.t.Errorf("the venue has %+v, and sf has %+v", o, ours)
		}
	}
	traded := figures{}
	for _, f := range r.fills() {
		traded[f.Owner] = traded[f.Owner].Add(f.Size)
	}
	for _, it := range decode[[]struct {
		ID               string
		Quantity, Filled decimal.Decimal
	}](r, "intent", "list", "--all") {
		if !traded[it.ID].Equal(it.Filled) || it.Filled.GreaterThan(it.Quantity) {
			r.t.Errorf("the intent %+v has fills of %s", it, traded[it.ID])
		}
	}
}
