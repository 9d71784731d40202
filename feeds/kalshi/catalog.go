package kalshi

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

// Catalog reads markets, their terms and their books over REST. It is safe for
// concurrent use.
type Catalog struct {
	public, signed *feeds.REST
}

// NewCatalog reads from base, which ends in /trade-api/v2. Only books are
// signed, because Kalshi's documents disagree on whether they must be;
// authorize may be nil.
func NewCatalog(base string, authorize feeds.Authorize) *Catalog {
	return &Catalog{public: feeds.NewREST(base, nil), signed: feeds.NewREST(base, authorize)}
}

// Resolve finds the market named by a ticker in any letter case, an event's
// ticker or a page's URL. The outcome is always YES. It fails with
// feeds.ErrNotFound, or with a *feeds.ChoiceError for a group of markets.
func (c *Catalog) Resolve(ctx context.Context, text string) (*market.Market, market.Outcome, error) {
	ticker, ok := catalogTicker(text)
	if !ok {
		return nil, market.Yes, feeds.ErrNotFound
	}
	m, err := c.byTicker(ctx, ticker)
	if errors.Is(err, feeds.ErrNotFound) {
		m, err = c.byEvent(ctx, ticker)
	}
	if errors.Is(err, feeds.ErrNotFound) {
		err = c.seriesChoice(ctx, ticker)
	}
	return m, market.Yes, err
}

// Terms fetches a known market's terms again.
func (c *Catalog) Terms(ctx context.Context, m *market.Market) (*market.Market, error) {
	return c.byTicker(ctx, m.ID)
}

func (c *Catalog) byTicker(ctx context.Context, ticker string) (*market.Market, error) {
	reply, err := feeds.Get[struct{ Market restMarket }](ctx, c.public, "/markets/"+url.PathEscape(ticker), nil)
	if err != nil {
		return nil, err
	}
	if !strings.EqualFold(reply.Market.Ticker, ticker) {
		return nil, fmt.Errorf("asked for market %s and was sent %.60q", ticker, reply.Market.Ticker)
	}
	event, err := c.event(ctx, reply.Market.Event, url.Values{"exclude_markets": {"true"}})
	if feeds.UnlessNotFound(err) != nil {
		return nil, err
	}
	return c.complete(ctx, &reply.Market, &event)
}

func (c *Catalog) byEvent(ctx context.Context, ticker string) (*market.Market, error) {
	event, err := c.event(ctx, ticker, url.Values{"with_nested_markets": {"true"}})
	switch {
	case err != nil:
		return nil, err
	case len(event.Markets) == 0:
		return nil, feeds.ErrNotFound
	case len(event.Markets) == 1:
		return c.complete(ctx, &event.Markets[0], &event)
	}
	choice := &feeds.ChoiceError{Name: ticker}
	for _, m := range event.Markets {
		choice.Markets = append(choice.Markets, m.listing(&event))
	}
	choice.Markets = feeds.Rank(choice.Markets)
	return nil, choice
}

// seriesChoice lists even a lone market: a series' name would stand for
// another one tomorrow.
func (c *Catalog) seriesChoice(ctx context.Context, ticker string) error {
	inSeries := func(event *restEvent, _ *restMarket) bool { return event.Series == ticker }
	listings, _, err := c.openMarkets(ctx, url.Values{"series_ticker": {ticker}}, 1, inSeries)
	switch {
	case err != nil:
		return err
	case len(listings) == 0:
		return feeds.ErrNotFound
	}
	return &feeds.ChoiceError{Name: ticker, Markets: listings}
}

func (c *Catalog) event(ctx context.Context, ticker string, query url.Values) (restEvent, error) {
	if ticker == "" {
		return restEvent{}, feeds.ErrNotFound
	}
	reply, err := feeds.Get[struct{ Event restEvent }](ctx, c.public, "/events/"+url.PathEscape(ticker), query)
	return reply.Event, err
}

func (c *Catalog) complete(ctx context.Context, listed *restMarket, event *restEvent) (*market.Market, error) {
	m, err := listed.terms(event)
	if err != nil {
		return nil, fmt.Errorf("market %.60q: %w", listed.Ticker, err)
	}
	if m.Fees, err = c.fees(ctx, event); err != nil {
		return nil, err
	}
	return m, nil
}
