package store

import (
	"context"

	"github.com/sf-engine/sf/internal/thesis"
	"github.com/sf-engine/sf/market"
)

// Theses lists them, oldest first.
func (s *Store) Theses(ctx context.Context) (theses []*thesis.Thesis, err error) {
	err = query(ctx, s, &theses, "SELECT doc FROM theses ORDER BY rowid")
	return theses, s.explain(err)
}

// SaveThesis stores a thesis, in place of any with its id.
func (s *Store) SaveThesis(ctx context.Context, t *thesis.Thesis) error {
	return s.writeOutbox(ctx, func(w *writer) {
		w.exec("INSERT INTO theses VALUES (?, ?) ON CONFLICT DO UPDATE SET doc = excluded.doc", t.ID, doc(w, t))
	})
}

// DeleteThesis forgets a thesis.
func (s *Store) DeleteThesis(ctx context.Context, id string) error {
	return s.writeOutbox(ctx, func(w *writer) { w.exec("DELETE FROM theses WHERE id = ?", id) })
}

// Look is a market's mid at some time.
type Look struct {
	MarketID string       `json:"marketId"`
	Mid      market.Cents `json:"mid"`
	Time     market.Time  `json:"time"`
}

// Looks lists the latest look at each market.
func (s *Store) Looks(ctx context.Context) (looks []Look, err error) {
	err = query(ctx, s, &looks, "SELECT doc FROM looks")
	return looks, s.explain(err)
}

// SaveLooks replaces the looks at some markets.
func (s *Store) SaveLooks(ctx context.Context, looks []Look) error {
	return s.writeOutbox(ctx, func(w *writer) {
		for _, look := range looks {
			w.exec("REPLACE INTO looks VALUES (?, ?)", look.MarketID, doc(w, look))
		}
	})
}
