package venues

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/feeds/kalshi"
	"github.com/sf-engine/sf/feeds/polymarket"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/market"
)

// concurrentLookups keeps a long list of markets near the venues' read limits.
const concurrentLookups = 4

// Match is the market that a user named.
type Match struct {
	Market  *market.Market
	Outcome market.Outcome // No when the second token's id was typed
}

// Resolve finds the market that text names. It says "not found" only when
// every venue that might have had the market has answered.
func (v *Venues) Resolve(ctx context.Context, text string) (Match, error) {
	name, candidates := splitName(text)
	if name == "" {
		return Match{}, fault.New(fault.Usage, "no market was named").
			WithHint("Give a Kalshi ticker, a Polymarket slug, condition id or token id, or the URL of a market's page.")
	}
	var failure error
	for _, venue := range candidates {
		m, outcome, err := v.catalogs[venue].Resolve(ctx, name)
		if err == nil {
			return Match{m, outcome}, nil
		}
		if _, group := errors.AsType[*feeds.ChoiceError](err); group {
			return Match{}, v.explain(venue, err)
		}
		if !errors.Is(err, feeds.ErrNotFound) {
			v.log.Debug("market lookup failed", "venue", venue, "error", err)
			failure = cmp.Or(failure, v.explain(venue, fmt.Errorf("looking up %.100q: %w", name, err)))
		}
	}
	if failure != nil {
		return Match{}, failure
	}
	return Match{}, fault.New(fault.NotFound, "there is no market %.200q", strings.TrimSpace(text)).WithHint(scanHint)
}

// ResolveAll resolves each text, in order. If any fails, it returns the error
// of the first that did.
func (v *Venues) ResolveAll(ctx context.Context, texts []string) ([]Match, error) {
	matches, failures := make([]Match, len(texts)), make([]error, len(texts))
	lookups, failed := errgroup.WithContext(context.WithoutCancel(ctx))
	lookups.SetLimit(concurrentLookups)
	for i, text := range texts {
		if failed.Err() != nil {
			break
		}
		lookups.Go(func() error {
			matches[i], failures[i] = v.Resolve(ctx, text)
			return failures[i]
		})
	}
	if lookups.Wait() != nil {
		return nil, cmp.Or(failures...)
	}
	return matches, nil
}

// Terms fetches a known market's terms again.
func (v *Venues) Terms(ctx context.Context, m *market.Market) (*market.Market, error) {
	source, err := v.catalog(m.Venue)
	if err != nil {
		return nil, err
	}
	fresh, err := source.Terms(ctx, m)
	if err != nil {
		return nil, v.explain(m.Venue, fmt.Errorf("the terms of %s: %w", cmp.Or(m.Name, m.ID), err))
	}
	return fresh, nil
}

// Matches reports, without asking a venue, whether text names m. An event's
// name or page never does, since only the venue knows what else the event holds.
func Matches(m *market.Market, text string) (market.Outcome, bool) {
	name, candidates := splitName(text)
	switch {
	case !slices.Contains(candidates, m.Venue):
		return market.Yes, false
	case m.Venue == kalshi.Venue:
		return kalshi.Matches(m, name)
	}
	return polymarket.Matches(m, name)
}

// splitName takes a venue's prefix off text, and lists the venues that may
// know the rest, the likeliest first.
func splitName(text string) (name string, candidates []market.Venue) {
	name = strings.TrimSpace(text)
	if prefix, rest, ok := strings.Cut(name, ":"); ok {
		if venue, err := ParseVenue(prefix); err == nil {
			return strings.TrimSpace(rest), []market.Venue{venue}
		}
	}
	if polymarket.Likely(name) && !kalshi.Likely(name) {
		return name, []market.Venue{polymarket.Venue, kalshi.Venue}
	}
	return name, Names()
}
