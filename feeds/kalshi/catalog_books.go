package kalshi

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

const catalogBooksPerRequest = 100

type restBooks struct {
	Books []restBook `json:"orderbooks"`
}

// restBook holds bids only: those for NO, in NO prices, are the asks.
type restBook struct {
	Ticker string `json:"ticker"`
	Bids   struct {
		Yes [][2]string `json:"yes_dollars"`
		No  [][2]string `json:"no_dollars"`
	} `json:"orderbook_fp"`
}

// Books returns each market's levels by side, in YES prices and best first.
func (c *Catalog) Books(ctx context.Context, markets []*market.Market) ([][2][]market.Level, error) {
	books := make([][2][]market.Level, 0, len(markets))
	for batch := range slices.Chunk(markets, catalogBooksPerRequest) {
		query := url.Values{}
		for _, m := range batch {
			query.Add("tickers", m.ID)
		}
		reply, err := feeds.Get[restBooks](ctx, c.signed, "/markets/orderbooks", query)
		if err != nil {
			return nil, err
		}
		for _, m := range batch {
			book, err := reply.of(m)
			if err != nil {
				return nil, fmt.Errorf("the book of %s: %w", m.Name, err)
			}
			books = append(books, book)
		}
	}
	return books, nil
}

func (r restBooks) of(m *market.Market) (book [2][]market.Level, err error) {
	var found restBook
	if i := slices.IndexFunc(r.Books, func(b restBook) bool { return b.Ticker == m.ID }); i >= 0 {
		found = r.Books[i]
	} else if m.Status == market.Open {
		return book, feeds.ErrNotFound
	}
	return feeds.ParseRESTBook(restLevels(found.Bids.Yes), restLevels(found.Bids.No), market.No)
}

func restLevels(pairs [][2]string) []feeds.RESTLevel {
	levels := make([]feeds.RESTLevel, len(pairs))
	for i, pair := range pairs {
		levels[i] = feeds.RESTLevel{Price: pair[0], Size: pair[1]}
	}
	return levels
}
