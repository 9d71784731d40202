package kalshi

import (
	"context"
	"net/url"

	"github.com/sf-engine/sf/feeds"
)

const (
	catalogPageSize    = "200" // events; the most that Kalshi gives
	catalogSearchPages = 60
)

// Search lists the open markets whose ticker or titles hold all the words,
// most traded first. Kalshi has no search, so this reads its open events,
// which leave out combos; cutShort says that there were too many to read.
func (c *Catalog) Search(ctx context.Context, words string) (listings []feeds.Listing, cutShort bool, err error) {
	return c.openMarkets(ctx, url.Values{}, catalogSearchPages, func(event *restEvent, m *restMarket) bool {
		return feeds.HasWords(words, m.Ticker, event.Title, event.Subtitle, m.Subtitle)
	})
}

func (c *Catalog) openMarkets(ctx context.Context, query url.Values, pages int, wanted func(*restEvent, *restMarket) bool) (listings []feeds.Listing, cutShort bool, err error) {
	type eventPage struct {
		Events []restEvent
		Cursor string
	}
	query.Set("status", "open")
	query.Set("with_nested_markets", "true")
	query.Set("limit", catalogPageSize)
	for range pages {
		page, err := feeds.Get[eventPage](ctx, c.public, "/events", query)
		if err != nil {
			return nil, false, err
		}
		for _, event := range page.Events {
			for _, m := range event.Markets {
				if m.Status == "active" && wanted(&event, &m) {
					listings = append(listings, m.listing(&event))
				}
			}
		}
		if page.Cursor == "" {
			return feeds.Rank(listings), false, nil
		}
		query.Set("cursor", page.Cursor)
	}
	return feeds.Rank(listings), true, nil
}
