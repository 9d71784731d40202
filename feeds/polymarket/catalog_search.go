package polymarket

import (
	"context"
	"net/url"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sf-engine/sf/feeds"
)

const (
	catalogPageSize    = "100" // markets; the most that Gamma gives
	catalogSearchPages = 20    // of each protocol's listing
)

type restMarketPage struct {
	Markets []restMarket `json:"markets"`
	Cursor  string       `json:"next_cursor"`
}

// Search lists the open markets whose slug or titles hold all the words, most
// traded first. It reads the most traded markets of both protocols, and leaves
// the long tail to Gamma's own search; cutShort says that there may be more.
func (c *Catalog) Search(ctx context.Context, words string) (listings []feeds.Listing, cutShort bool, err error) {
	var (
		ofV2    []feeds.Listing
		v2Short bool
	)
	reads, readCtx := errgroup.WithContext(ctx)
	reads.Go(func() (err error) {
		listings, cutShort, err = c.mostTraded(readCtx, url.Values{}, words)
		return err
	})
	reads.Go(func() (err error) {
		ofV2, v2Short, err = c.mostTraded(readCtx, url.Values{"version": {"v2"}}, words)
		return err
	})
	if err := reads.Wait(); err != nil {
		return nil, false, err
	}
	if cutShort && strings.TrimSpace(words) != "" {
		var tail []feeds.Listing
		tail, cutShort = c.longTail(ctx, words)
		listings = append(listings, tail...)
	}
	return feeds.Rank(append(listings, ofV2...)), cutShort || v2Short, nil
}

func (c *Catalog) mostTraded(ctx context.Context, query url.Values, words string) (listings []feeds.Listing, cutShort bool, err error) {
	query.Set("closed", "false")
	query.Set("order", "volume_num")
	query.Set("ascending", "false")
	query.Set("limit", catalogPageSize)
	for range catalogSearchPages {
		page, err := feeds.Get[restMarketPage](ctx, c.gamma, "/markets/keyset", query)
		if err != nil {
			return nil, false, err
		}
		listings = append(listings, catalogMatching(page.Markets, "", words)...)
		if page.Cursor == "" {
			return listings, false, nil
		}
		query.Set("after_cursor", page.Cursor)
	}
	return listings, true, nil
}

// longTail only adds to a search, so its failure leaves that search cut short.
func (c *Catalog) longTail(ctx context.Context, words string) (listings []feeds.Listing, cutShort bool) {
	type results struct {
		Events     []restEvent
		Pagination struct{ HasMore bool }
	}
	found, err := feeds.Get[results](ctx, c.gamma, "/public-search", url.Values{"q": {words}, "events_status": {"active"}, "limit_per_type": {"50"}})
	for _, event := range found.Events {
		listings = append(listings, catalogMatching(event.Markets, event.Title, words)...)
	}
	return listings, err != nil || found.Pagination.HasMore
}

func catalogMatching(markets []restMarket, eventTitle, words string) (listings []feeds.Listing) {
	for _, m := range markets {
		if m.Accepting && !m.Closed && feeds.HasWords(words, m.Slug, m.Question, m.event().Title, eventTitle) {
			listings = append(listings, m.listing())
		}
	}
	return listings
}

// listing leaves out what it cannot read, so that one odd market spoils no search.
func (r *restMarket) listing() feeds.Listing {
	listing := feeds.Listing{
		ID:    r.id(),
		Venue: Venue,
		Name:  r.Slug,
		Title: r.Question,
		Bid:   feeds.ListedPrice(string(r.Bid)),
		Ask:   feeds.ListedPrice(string(r.Ask)),
	}
	listing.CloseTime, _ = restTime(r.EndDate)
	// Gamma adds volumes up in floating point, so the last decimals are noise.
	volume := string(r.Volume)
	if point := strings.IndexByte(volume, '.'); point >= 0 && !strings.ContainsAny(volume, "eE") {
		volume = volume[:min(len(volume), point+len(".00"))]
	}
	_ = listing.Volume.UnmarshalJSON([]byte(volume))
	return listing
}
