package polymarket

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

// Catalog reads markets, their terms and their books over REST, with no key.
// It is safe for concurrent use.
type Catalog struct {
	gamma, clob *feeds.REST
}

// NewCatalog reads from the Gamma and CLOB APIs at these URLs.
func NewCatalog(gamma, clob string) *Catalog {
	return &Catalog{gamma: feeds.NewREST(gamma, nil), clob: feeds.NewREST(clob, nil)}
}

// Resolve finds the market named by a slug, an event's slug, a condition id, a
// token id or a page's URL. The outcome is NO for the second token's id. It
// fails with feeds.ErrNotFound, or with a *feeds.ChoiceError for an event with
// several markets.
func (c *Catalog) Resolve(ctx context.Context, text string) (*market.Market, market.Outcome, error) {
	listed, err := c.find(ctx, text)
	if err != nil {
		return nil, market.Yes, err
	}
	m, err := c.complete(ctx, listed)
	if err != nil {
		return nil, market.Yes, err
	}
	outcome, named := Matches(m, text)
	if !named && catalogTokenForm.MatchString(text) {
		return nil, market.Yes, fmt.Errorf("token %s belongs to %q but is not one of the two that it trades; name the market by its slug", text, m.Name)
	}
	return m, outcome, nil
}

// Terms fetches a known market's terms again.
func (c *Catalog) Terms(ctx context.Context, m *market.Market) (*market.Market, error) {
	fresh, _, err := c.Resolve(ctx, m.ID)
	return fresh, err
}

func (c *Catalog) find(ctx context.Context, text string) (*restMarket, error) {
	name, eventPage, ok := catalogName(text)
	// Markets and events have separate slugs, and one slug may be both.
	first, second := c.bySlug, c.byEvent
	switch {
	case !ok:
		return nil, feeds.ErrNotFound
	case catalogConditionForm.MatchString(name):
		return c.byCondition(ctx, name)
	case catalogTokenForm.MatchString(name):
		return c.byToken(ctx, name)
	case eventPage:
		first, second = second, first
	}
	listed, err := first(ctx, name)
	if errors.Is(err, feeds.ErrNotFound) {
		return second(ctx, name)
	}
	return listed, err
}

func (c *Catalog) bySlug(ctx context.Context, slug string) (*restMarket, error) {
	listed, err := restLookUp[restMarket](ctx, c.gamma, "/markets/slug/", slug)
	if err == nil && listed.Slug == "" {
		err = feeds.ErrNotFound
	}
	return &listed, err
}

func (c *Catalog) byEvent(ctx context.Context, slug string) (*restMarket, error) {
	event, err := restLookUp[restEvent](ctx, c.gamma, "/events/slug/", slug)
	switch {
	case err != nil:
		return nil, err
	case len(event.Markets) == 0:
		return nil, feeds.ErrNotFound
	case len(event.Markets) == 1:
		event.Markets[0].Events = []restEvent{{Slug: slug}}
		return &event.Markets[0], nil
	}
	choice := &feeds.ChoiceError{Name: slug}
	for _, m := range event.Markets {
		choice.Markets = append(choice.Markets, m.listing())
	}
	choice.Markets = feeds.Rank(choice.Markets)
	return nil, choice
}

func (c *Catalog) byToken(ctx context.Context, token string) (*restMarket, error) {
	type parent struct {
		Condition string `json:"condition_id"`
	}
	reply, err := restLookUp[parent](ctx, c.clob, "/markets-by-token/", token)
	if err != nil {
		return nil, err
	}
	return c.byCondition(ctx, strings.ToLower(reply.Condition))
}

// byCondition asks up to four times, because Gamma lists Protocol V2 markets
// and closed ones only when told to.
func (c *Catalog) byCondition(ctx context.Context, id string) (*restMarket, error) {
	spellings := catalogSpellings(id)
	for _, filter := range []url.Values{{}, {"version": {"v2"}}, {"closed": {"true"}}, {"version": {"v2"}, "closed": {"true"}}} {
		query := url.Values{"condition_ids": spellings}
		maps.Copy(query, filter)
		page, err := feeds.Get[restMarketPage](ctx, c.gamma, "/markets/keyset", query)
		if err != nil {
			return nil, err
		}
		for _, listed := range page.Markets {
			if slices.Contains(spellings, listed.id()) {
				return &listed, nil
			}
		}
	}
	return nil, feeds.ErrNotFound
}

// complete adds what the CLOB knows. It knows nothing of a market that has yet
// to open, and may have forgotten one that has closed.
func (c *Catalog) complete(ctx context.Context, listed *restMarket) (*market.Market, error) {
	if listed.Condition == "" {
		return nil, fmt.Errorf("market %.100q: %w", listed.Slug, errCatalogNoTokens)
	}
	trading, err := restLookUp[restTrading](ctx, c.clob, "/clob-markets/", listed.id())
	if feeds.UnlessNotFound(err) != nil {
		return nil, err
	}
	m, err := listed.terms(&trading)
	if err != nil {
		return nil, fmt.Errorf("market %.100q: %w", listed.Slug, err)
	}
	return m, nil
}

// restLookUp reads one thing by its name. A name that the venue finds
// malformed names nothing.
func restLookUp[Reply any](ctx context.Context, api *feeds.REST, route, name string) (Reply, error) {
	reply, err := feeds.Get[Reply](ctx, api, route+url.PathEscape(name), nil)
	if refusal, ok := errors.AsType[*feeds.StatusError](err); ok {
		if refusal.Status == http.StatusBadRequest || refusal.Status == http.StatusUnprocessableEntity {
			err = feeds.ErrNotFound
		}
	}
	return reply, err
}
