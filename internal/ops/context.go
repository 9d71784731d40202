package ops

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/sf-engine/sf/edge"
	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/store"
	"github.com/sf-engine/sf/internal/thesis"
	"github.com/sf-engine/sf/market"
)

// Snapshot is the markets that we follow. Each of its lists of markets has the first ten.
type Snapshot struct {
	Followed    int               `json:"marketsFollowed"`
	Movers      []Glance          `json:"movers"`
	ClosingSoon []Glance          `json:"closingSoon"`
	BestEdges   []engine.EdgeView `json:"bestEdges"`
	Liquidity   []Glance          `json:"liquidity"`
	Theses      []ThesisSummary   `json:"theses"`
	Notes       []string          `json:"notes,omitempty"`
}

// Glance is one market in a snapshot.
type Glance struct {
	engine.MarketRef
	Mid *market.Cents `json:"marketPrice"`
	// Change is that of the mid, since the last snapshot that had one.
	Change    *market.Cents  `json:"change"`
	Since     market.Time    `json:"changeSince"`
	CloseTime market.Time    `json:"closeTime"`
	Liquidity edge.Liquidity `json:"orderbook"`
}

const (
	snapshotRows = 10
	closingSoon  = 7 * 24 * time.Hour
)

// MarketSnapshot looks at the markets that we follow, and if told to remembers their
// mids for the next look.
var MarketSnapshot = define("context", Reads, func(ctx context.Context, a *app.App, remember bool) (s Snapshot, err error) {
	theses, err := a.Store.Theses(ctx)
	if err != nil {
		return s, err
	}
	looks, err := a.Store.Looks(ctx)
	if err != nil {
		return s, err
	}
	ids := followed(a, theses)
	if err := a.NeedBooks(ctx, ids...); err != nil {
		s.Notes = append(s.Notes, err.Error())
	}
	now := a.Runner.Clock.Now()
	glances := app.Describe(a, ids, func(e *engine.Engine, id *string) Glance { return glanceAt(e, *id) })
	looks = compareWith(looks, glances, now)
	edges := a.Edges(edge.DefaultSize)
	s.Followed, s.Theses, s.BestEdges = len(ids), summariesOf(theses), edges[:min(len(edges), snapshotRows)]
	s.Movers = firstOf(glances, func(g Glance) bool { return g.Change != nil && *g.Change != 0 }, func(g Glance) market.Cents { return -market.Abs(*g.Change) })
	s.ClosingSoon = firstOf(glances, func(g Glance) bool { return g.CloseTime > now && g.CloseTime <= now.Add(closingSoon) }, func(g Glance) market.Time { return g.CloseTime })
	s.Liquidity = firstOf(glances, func(g Glance) bool { return g.Mid != nil }, func(g Glance) market.Size { return -min(g.Liquidity.BidDepth, g.Liquidity.AskDepth) })
	if a.Detached || !remember {
		return s, nil
	}
	return s, a.Store.SaveLooks(ctx, looks)
})

// followed lists the markets that are priced, paired, traded, watched or in a thesis.
func followed(a *app.App, theses []*thesis.Thesis) []string {
	ids := app.View(a, (*engine.Engine).Followed)
	for _, t := range theses {
		if t.Standing != thesis.Archived {
			ids = append(ids, t.MarketIDs()...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

func glanceAt(e *engine.Engine, id string) Glance {
	key, _ := e.Key(id)
	view := e.BookView(key, 1)
	return Glance{MarketRef: view.MarketRef, Mid: thesis.Mid(e, id), CloseTime: e.Market(id).CloseTime, Liquidity: view.Liquidity}
}

// compareWith fills in each change, and returns the looks that replace the earlier ones.
func compareWith(earlier []store.Look, glances []Glance, now market.Time) (looks []store.Look) {
	last := map[string]store.Look{}
	for _, look := range earlier {
		last[look.MarketID] = look
	}
	for i, g := range glances {
		if g.Mid == nil {
			continue
		}
		if look, seen := last[g.MarketID]; seen {
			glances[i].Change, glances[i].Since = new(*g.Mid-look.Mid), look.Time
		}
		looks = append(looks, store.Look{MarketID: g.MarketID, Mid: *g.Mid, Time: now})
	}
	return looks
}

func firstOf[Rank cmp.Ordered](glances []Glance, wanted func(Glance) bool, rank func(Glance) Rank) []Glance {
	chosen := slices.DeleteFunc(append([]Glance{}, glances...), func(g Glance) bool { return !wanted(g) })
	slices.SortStableFunc(chosen, func(a, b Glance) int { return cmp.Compare(rank(a), rank(b)) })
	return chosen[:min(len(chosen), snapshotRows)]
}
