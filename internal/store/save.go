package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/market"
)

// Save writes changes in one transaction.
func (s *Store) Save(ctx context.Context, c *engine.Changes) error {
	return s.explain(s.transact(ctx, func(tx *sql.Tx) error {
		w := &writer{ctx: ctx, tx: tx, scopes: s.scopes}
		w.records(&c.Records)
		w.alerts(c)
		for _, id := range c.Discarded {
			w.exec("DELETE FROM orders WHERE id = ?", id.String())
		}
		for _, event := range c.Events {
			w.exec("INSERT INTO events (time, doc) VALUES (?, ?)", event.Time, doc(w, event))
		}
		return w.err
	}))
}

// writer runs statements until the first fails. Each is prepared once for a run of rows.
type writer struct {
	ctx    context.Context
	tx     *sql.Tx
	scopes Scopes
	query  string
	stmt   *sql.Stmt
	err    error
}

func (w *writer) records(r *engine.Records) {
	for _, m := range r.Markets {
		w.exec("INSERT INTO markets VALUES (?, ?) ON CONFLICT DO UPDATE SET doc = excluded.doc", m.Terms.ID, doc(w, m))
	}
	for _, risk := range r.Risk {
		w.exec("REPLACE INTO risk VALUES (?, ?)", risk.Mode.String(), doc(w, risk))
	}
	for _, a := range r.Accounts {
		w.exec("REPLACE INTO accounts VALUES (?, ?, ?)", w.scope(a.Mode, a.Venue), a.Horizon, doc(w, a))
	}
	for _, p := range r.Positions {
		w.exec("INSERT INTO positions VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET doc = excluded.doc",
			w.scope(p.Mode, p.Venue), p.MarketID, doc(w, p))
	}
	for _, q := range r.Quotes {
		w.exec("INSERT INTO quotes VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET ended = excluded.ended, doc = excluded.doc",
			q.ID.String(), w.scope(q.Mode, q.Venue), q.Status == engine.QuoteCancelled, doc(w, q))
	}
	for _, it := range r.Intents {
		w.exec("INSERT INTO intents VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET ended = excluded.ended, doc = excluded.doc",
			it.ID.String(), w.scope(it.Mode, it.Venue), it.End != "", doc(w, it))
	}
	for _, o := range r.Orders {
		w.exec(`INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
			SET final = excluded.final, traded = excluded.traded, updated = excluded.updated, doc = excluded.doc`,
			o.ID.String(), w.scope(o.Mode, o.Venue), o.MarketID, o.Owner.String(), o.Final(), o.Matched > 0, o.Updated, doc(w, o))
	}
	for _, f := range r.Fills {
		w.exec(`INSERT INTO fills VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
			SET order_id = excluded.order_id, final = excluded.final, doc = excluded.doc`,
			w.scope(f.Mode, f.Venue), f.TradeID, f.VenueOrderID, f.OrderID.String(), f.MarketID, f.Status.Final(), f.Time, doc(w, f))
	}
}

func (w *writer) exec(query string, args ...any) {
	if w.err == nil && query != w.query {
		w.query = query
		w.stmt, w.err = w.tx.PrepareContext(w.ctx, query) // closed with the transaction
	}
	if w.err == nil {
		_, w.err = w.stmt.ExecContext(w.ctx, args...)
	}
}

func (w *writer) scope(mode engine.Mode, venue market.Venue) string {
	scope, ok := w.scopes[Account{mode, venue}]
	if !ok && w.err == nil {
		w.err = fmt.Errorf("no %s account is set up on %s", mode, venue)
	}
	return scope
}

func doc[Record any](w *writer, record Record) string {
	text, err := json.Marshal(record)
	if w.err == nil {
		w.err = err
	}
	return string(text)
}
