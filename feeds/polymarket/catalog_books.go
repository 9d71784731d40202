package polymarket

import (
	"context"
	"fmt"
	"slices"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

const catalogBooksPerRequest = 100

type restBookRequest struct {
	Token string `json:"token_id"`
}

type restBook struct {
	Token string            `json:"asset_id"`
	Bids  []feeds.RESTLevel `json:"bids"`
	Asks  []feeds.RESTLevel `json:"asks"`
}

// Books returns each market's levels by side, in YES prices and best first.
// The first token's book is the whole book. A market that has stopped trading
// has none, and reads as empty.
func (c *Catalog) Books(ctx context.Context, markets []*market.Market) ([][2][]market.Level, error) {
	books := make([][2][]market.Level, 0, len(markets))
	for batch := range slices.Chunk(markets, catalogBooksPerRequest) {
		byToken, err := c.booksByToken(ctx, batch)
		if err != nil {
			return nil, err
		}
		for _, m := range batch {
			spelled := byToken[m.Tokens[market.Yes]]
			book, err := feeds.ParseRESTBook(spelled.Bids, spelled.Asks, market.Yes)
			if err != nil {
				return nil, fmt.Errorf("the book of %s: %w", m.Name, err)
			}
			books = append(books, book)
		}
	}
	return books, nil
}

func (c *Catalog) booksByToken(ctx context.Context, markets []*market.Market) (map[string]restBook, error) {
	wanted := make([]restBookRequest, len(markets))
	for i, m := range markets {
		wanted[i].Token = m.Tokens[market.Yes]
	}
	reply, err := feeds.Post[[]restBook](ctx, c.clob, "/books", wanted)
	if !slices.ContainsFunc(markets, func(m *market.Market) bool { return m.Status == market.Open }) {
		err = feeds.UnlessNotFound(err)
	}
	byToken := make(map[string]restBook, len(reply))
	for _, book := range reply {
		byToken[book.Token] = book
	}
	return byToken, err
}
