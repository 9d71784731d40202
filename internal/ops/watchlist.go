package ops

import (
	"context"
	"errors"
	"slices"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/venues"
	"github.com/sf-engine/sf/market"
)

// WatchlistAdd puts a market on the watchlist, unless it is there already.
var WatchlistAdd = define("watchlist.add", Protects, func(ctx context.Context, a *app.App, text string) (entry engine.WatchView, err error) {
	match, err := a.Find(ctx, text)
	if err != nil {
		return entry, err
	}
	id := match.Market.ID
	if err := a.Step(func(now market.Time, e *engine.Engine) error { return e.AddToWatchlist(now, id) }); err != nil {
		return entry, err
	}
	unread := a.NeedBooks(ctx, id)
	a.Runner.Read(func(e *engine.Engine) { entry, err = e.WatchEntry(id) })
	blame(&entry, unread)
	return entry, err
})

// WatchlistList lists the watched markets. One whose book cannot be read says why.
var WatchlistList = define("watchlist.list", Reads, func(ctx context.Context, a *app.App, _ Nothing) ([]engine.WatchView, error) {
	var ids []string
	for _, entry := range app.View(a, (*engine.Engine).Watchlist) {
		ids = append(ids, entry.MarketID)
	}
	unread := a.NeedBooks(ctx, ids...)
	entries := app.View(a, (*engine.Engine).Watchlist)
	for i := range entries {
		blame(&entries[i], unread)
	}
	return entries, nil
})

// blame gives a book that never came the reason for that.
func blame(entry *engine.WatchView, unread error) {
	if unread != nil && entry.State == book.Waiting {
		entry.Reason = unread.Error()
	}
}

// WatchlistRemove takes an entry, or a market, off the watchlist.
var WatchlistRemove = define("watchlist.remove", Protects, func(_ context.Context, a *app.App, text string) (entry engine.WatchView, err error) {
	m, err := watchedMarket(a, text)
	if errors.Is(err, engine.ErrNotFound) {
		a.Runner.Read(func(e *engine.Engine) {
			entries := e.Watchlist()
			i := slices.IndexFunc(entries, func(entry engine.WatchView) bool {
				_, named := venues.Matches(e.Market(entry.MarketID), text)
				return named
			})
			if i >= 0 {
				m, err = e.Market(entries[i].MarketID), nil
			}
		})
	}
	if err != nil {
		return entry, err
	}
	err = a.Step(func(now market.Time, e *engine.Engine) (err error) {
		entry, err = e.RemoveFromWatchlist(now, m.ID)
		return err
	})
	return entry, err
})

func watchedMarket(a *app.App, prefix string) (m *market.Market, err error) {
	a.Runner.Read(func(e *engine.Engine) { m, err = e.WatchedMarket(prefix) })
	return m, err
}

func watchlistNames(_ context.Context, a *app.App) (names []Name) {
	for _, entry := range app.View(a, (*engine.Engine).Watchlist) {
		names = append(names, Name{entry.ID.Short(), entry.Name})
	}
	return names
}
