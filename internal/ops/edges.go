package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/edge"
	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/market"
)

// EdgeQuery chooses edges.
type EdgeQuery struct {
	Size    market.Size   `json:"size"`    // edge.DefaultSize if zero
	MinEdge *market.Price `json:"minEdge"` // of net edge
	// Again does not wait for books that an earlier query has already asked for.
	Again bool `json:"again"`
}

// EdgeList is the edges, and why any market that should have one has not.
type EdgeList struct {
	Edges []engine.EdgeView `json:"edges"`
	Notes []string          `json:"notes"`
}

// Edges ranks the fair prices and pairs by net edge.
var Edges = define("edges", Reads, func(ctx context.Context, a *app.App, q EdgeQuery) (EdgeList, error) {
	if q.Size < 0 {
		return EdgeList{}, fault.New(fault.Usage, "the size must be above 0")
	}
	var ids []string
	list := app.View(a, func(e *engine.Engine) (list EdgeList) {
		for _, f := range e.Fairs() {
			if f.Lapsed {
				list.Notes = append(list.Notes, fmt.Sprintf("%s: its fair price has lapsed", e.Market(f.MarketID).Name))
			} else {
				ids = append(ids, f.MarketID)
			}
		}
		for _, p := range e.Pairs() {
			ids = append(ids, p.A, p.B)
		}
		return list
	})
	var failure error
	if !q.Again || !a.Streaming {
		failure = a.NeedBooks(ctx, ids...)
	}
	list.Edges = a.Edges(cmp.Or(q.Size, edge.DefaultSize))
	a.Runner.Read(func(e *engine.Engine) {
		for _, id := range ids {
			key, _ := e.Key(id)
			if state, reason := e.Book(key).State(); state != book.Live {
				list.Notes = append(list.Notes, fmt.Sprintf("%s: its book is %s: %s", e.Market(id).Name, state, reason))
			}
		}
	})
	if failure != nil && len(list.Edges) == 0 {
		return list, failure
	} else if failure != nil {
		list.Notes = append(list.Notes, failure.Error())
	}
	if q.MinEdge != nil {
		list.Edges = slices.DeleteFunc(list.Edges, func(v engine.EdgeView) bool { return v.Net == nil || *v.Net < q.MinEdge.Cents() })
	}
	return list, nil
})
