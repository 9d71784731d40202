package venues

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/sf-engine/sf/market"
)

// Books reads the markets' books over REST, with or without a key. Each is
// indexed by side, in YES prices and best first.
func (v *Venues) Books(ctx context.Context, markets []*market.Market) ([][2][]market.Level, error) {
	places := map[market.Venue][]int{}
	for i, m := range markets {
		if _, err := v.catalog(m.Venue); err != nil {
			return nil, err
		}
		places[m.Venue] = append(places[m.Venue], i)
	}
	books := make([][2][]market.Level, len(markets))
	reads, ctx := errgroup.WithContext(ctx)
	for venue, at := range places {
		reads.Go(func() error {
			batch := make([]*market.Market, len(at))
			for i, place := range at {
				batch[i] = markets[place]
			}
			read, err := v.catalogs[venue].Books(ctx, batch)
			for i, book := range read {
				books[at[i]] = book
			}
			return v.explain(venue, err)
		})
	}
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	return books, nil
}
