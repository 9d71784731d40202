package app

import (
	"slices"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/market"
)

// Describe makes a view of each item. It takes the lock for a few at a time, so that
// no tick waits for a long list.
func Describe[Item, View any](a *App, items []Item, describe func(*engine.Engine, *Item) View) []View {
	const perTurn = 32
	views := make([]View, 0, len(items))
	for chunk := range slices.Chunk(items, perTurn) {
		a.Runner.Read(func(e *engine.Engine) {
			for i := range chunk {
				views = append(views, describe(e, &chunk[i]))
			}
		})
	}
	return views
}

// Edges ranks every edge for trades of a size.
func (a *App) Edges(size market.Size) []engine.EdgeView {
	keys := View(a, func(e *engine.Engine) (keys []market.Key) {
		for key := range e.Markets {
			keys = append(keys, key)
		}
		return keys
	})
	byMarket := Describe(a, keys, func(e *engine.Engine, key *market.Key) []engine.EdgeView { return e.EdgesFor(*key, size) })
	views := append([]engine.EdgeView{}, slices.Concat(byMarket...)...)
	engine.RankEdges(views)
	return views
}

// HeldIntents describes the intents that the engine holds, oldest first: the newest
// limit of them, or with zero all.
func (a *App) HeldIntents(limit int) []engine.IntentView {
	ids := View(a, func(e *engine.Engine) []market.ID { return e.IntentIDs(limit) })
	views := Describe(a, ids, func(e *engine.Engine, id *market.ID) engine.IntentView {
		view, _ := e.Intent(*id)
		view.History = nil
		return view
	})
	return slices.DeleteFunc(views, func(v engine.IntentView) bool { return v.ID == 0 })
}
