package store

import (
	"context"
	"database/sql"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/market"
)

// Destination is somewhere that events are sent. Its outbox is the events of its
// kinds that lie past its cursor.
type Destination struct {
	ID      market.ID `json:"id"`
	Channel string    `json:"channel"`
	// Target is as much of its address as may be shown.
	Target  string             `json:"target"`
	Kinds   []engine.EventKind `json:"events"`
	Created market.Time        `json:"createdAt"`
	Progress
}

// Progress is how delivery to a destination has gone.
type Progress struct {
	Cursor      int64       `json:"cursor,omitzero"`
	LastSuccess market.Time `json:"lastSuccessAt,omitzero"`
	LastFailure market.Time `json:"lastErrorAt,omitzero"`
	LastError   string      `json:"lastError,omitzero"`
	GivenUp     int         `json:"givenUp,omitzero"`
}

// AddDestination stores a new destination.
func (s *Store) AddDestination(ctx context.Context, d *Destination) error {
	return s.writeOutbox(ctx, func(w *writer) { w.exec("INSERT INTO destinations VALUES (?, ?)", d.ID.String(), doc(w, d)) })
}

// NoteProgress stores the fields of p that are set, if the destination still exists.
func (s *Store) NoteProgress(ctx context.Context, id market.ID, p Progress) error {
	return s.writeOutbox(ctx, func(w *writer) {
		w.exec("UPDATE destinations SET doc = json_patch(doc, ?) WHERE id = ?", doc(w, p), id.String())
	})
}

// DeleteDestination forgets a destination.
func (s *Store) DeleteDestination(ctx context.Context, id market.ID) error {
	return s.writeOutbox(ctx, func(w *writer) { w.exec("DELETE FROM destinations WHERE id = ?", id.String()) })
}

func (s *Store) writeOutbox(ctx context.Context, write func(*writer)) error {
	return s.explain(s.transact(ctx, func(tx *sql.Tx) error {
		w := &writer{ctx: ctx, tx: tx}
		write(w)
		return w.err
	}))
}

// Destinations lists them, oldest first.
func (s *Store) Destinations(ctx context.Context) (destinations []Destination, err error) {
	err = query(ctx, s, &destinations, "SELECT doc FROM destinations ORDER BY rowid")
	return destinations, s.explain(err)
}

// Pending counts the events in a destination's outbox.
func (s *Store) Pending(ctx context.Context, id market.ID) (count int, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT count(*) FROM destinations d CROSS JOIN events e ON e.seq > coalesce(d.doc ->> 'cursor', 0)
		WHERE d.id = ? AND e.doc ->> 'kind' IN (SELECT value FROM json_each(d.doc, '$.events'))`, id.String()).Scan(&count)
	return count, s.explain(err)
}
