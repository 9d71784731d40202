package venues

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

// SearchResult is the markets that a search found, most traded first.
type SearchResult struct {
	Listings []feeds.Listing `json:"markets"`
	// Notes say why there may be more: a venue failed or was not read to its end.
	Notes []string `json:"notes"`
}

// Search finds the open markets that match all the words, on one venue or, if
// venue is empty, on both. A limit of zero keeps them all. It fails when a
// venue has failed and there is nothing to show.
func (v *Venues) Search(ctx context.Context, words string, venue market.Venue, limit int) (SearchResult, error) {
	asked := Names()
	if venue != "" {
		if _, err := v.catalog(venue); err != nil {
			return SearchResult{}, err
		}
		asked = []market.Venue{venue}
	}
	found, cutShort, failures := make([][]feeds.Listing, len(asked)), make([]bool, len(asked)), make([]error, len(asked))
	var searches sync.WaitGroup
	for i, venue := range asked {
		searches.Go(func() {
			var err error
			found[i], cutShort[i], err = v.catalogs[venue].Search(ctx, words)
			failures[i] = v.explain(venue, err)
		})
	}
	searches.Wait()

	result := SearchResult{Listings: feeds.Rank(append([]feeds.Listing{}, slices.Concat(found...)...)), Notes: []string{}}
	if err := cmp.Or(failures...); err != nil && len(result.Listings) == 0 {
		return SearchResult{}, err
	}
	for i, venue := range asked {
		if failures[i] != nil {
			result.Notes = append(result.Notes, fmt.Sprintf("not searched: %v", failures[i]))
		} else if cutShort[i] {
			result.Notes = append(result.Notes, fmt.Sprintf("%s has more open markets than were searched", venue))
		}
	}
	if limit > 0 {
		result.Listings = result.Listings[:min(limit, len(result.Listings))]
	}
	return result, nil
}
