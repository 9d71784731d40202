package marketdata

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/runner"
	"github.com/sf-engine/sf/internal/venues"
	"github.com/sf-engine/sf/market"
)

const (
	// auditPause lets audits gather into batches, so that their cost in requests
	// does not grow with the number of quiet markets.
	auditPause = 500 * time.Millisecond
	// parallelReads is how many markets' terms are fetched at once.
	parallelReads = 4
)

func (s *Supplier) audit(ctx context.Context, actions []engine.Action) {
	markets := make([]*market.Market, len(actions))
	for i := range actions {
		markets[i] = actions[i].Market
	}
	if err := loadBooks(ctx, s.Runner, s.Venues, markets, market.TickAudit); err != nil && ctx.Err() == nil {
		s.Log.Warn("quiet books could not be checked", "error", err)
	}
	select {
	case <-time.After(auditPause):
	case <-ctx.Done():
	}
}

func (s *Supplier) refresh(ctx context.Context, actions []engine.Action) {
	markets := make([]*market.Market, len(actions))
	for i := range actions {
		markets[i] = actions[i].Market
	}
	if err := LoadTerms(ctx, s.Runner, s.Venues, markets); err != nil && ctx.Err() == nil {
		s.Log.Warn("a market's terms could not be refreshed", "error", err)
	}
}

// LoadTerms fetches markets' terms again and gives them to the core. It does all
// that it can, and returns the first error.
func LoadTerms(ctx context.Context, r *runner.Runner, v *venues.Venues, markets []*market.Market) error {
	var group errgroup.Group
	group.SetLimit(parallelReads)
	for _, m := range markets {
		group.Go(func() error {
			terms, err := v.Terms(ctx, m)
			if err == nil {
				r.Do(func(now market.Time, e *engine.Engine) { e.AddMarket(now, terms) })
			}
			return err
		})
	}
	return group.Wait()
}

// LoadBooks gives the core the REST books of markets that it knows and is not
// streaming. One venue's failure does not keep the other's books from it.
func LoadBooks(ctx context.Context, r *runner.Runner, v *venues.Venues, markets []*market.Market) error {
	return loadBooks(ctx, r, v, markets, market.TickSnapshot)
}

func loadBooks(ctx context.Context, r *runner.Runner, v *venues.Venues, markets []*market.Market, kind market.TickKind) error {
	var failures []error
	for _, venue := range venues.Names() {
		var batch []*market.Market
		for _, m := range markets {
			if m.Venue == venue {
				batch = append(batch, m)
			}
		}
		books, err := v.Books(ctx, batch)
		failures = append(failures, err)
		for i, levels := range books {
			r.Do(func(now market.Time, e *engine.Engine) {
				key, _ := e.Key(batch[i].ID)
				e.OnTicks(now, []market.Tick{{Kind: kind, Market: key, Detail: &market.Detail{Levels: levels}}})
			})
		}
	}
	return errors.Join(failures...)
}
