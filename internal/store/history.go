package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/market"
)

// Filter chooses part of a mode's history.
type Filter struct {
	Mode     engine.Mode
	MarketID string // all markets if empty
	Limit    int    // no limit if zero
}

const filtered = inScope + " AND ?2 IN ('', market)"

func (s *Store) filterArgs(f Filter) []any {
	limit := f.Limit
	if limit <= 0 {
		limit = -1
	}
	return []any{s.scopeList(f.Mode), f.MarketID, limit}
}

// Fills lists fills, newest first.
func (s *Store) Fills(ctx context.Context, f Filter) (fills []engine.Fill, err error) {
	err = query(ctx, s, &fills, "SELECT doc FROM fills INDEXED BY fills_by_time WHERE "+filtered+" ORDER BY time DESC, rowid DESC LIMIT ?3", s.filterArgs(f)...)
	return fills, s.explain(err)
}

// Orders lists the orders that have been sent, most recently changed first.
func (s *Store) Orders(ctx context.Context, f Filter) (orders []engine.Order, err error) {
	err = query(ctx, s, &orders, "SELECT doc FROM orders INDEXED BY orders_by_time WHERE updated > 0 AND "+filtered+" ORDER BY updated DESC LIMIT ?3", s.filterArgs(f)...)
	return orders, s.explain(err)
}

// StrandedOrders lists our orders on a venue that may still be working, in any
// scope. It is for a venue that has no account set up, where nothing else sees them.
func (s *Store) StrandedOrders(ctx context.Context, venue market.Venue) (orders []engine.Order, err error) {
	err = query(ctx, s, &orders, "SELECT doc FROM orders INDEXED BY orders_open WHERE NOT final")
	return slices.DeleteFunc(orders, func(o engine.Order) bool {
		return o.Mode != engine.Live || o.Venue != venue || o.Source == engine.Elsewhere || o.State < engine.Sent || o.State > engine.Open
	}), s.explain(err)
}

// CancelledQuotes lists the quotes that have ended, oldest first.
func (s *Store) CancelledQuotes(ctx context.Context) (quotes []engine.Quote, err error) {
	err = query(ctx, s, &quotes, "SELECT doc FROM quotes WHERE ended AND "+inScope+" ORDER BY rowid", s.scopeList(engine.Live, engine.Paper))
	return quotes, s.explain(err)
}

// Intents lists the intents whose ids start with prefix, oldest first, and at most
// limit of them if that is positive.
func (s *Store) Intents(ctx context.Context, prefix string, limit int) (intents []engine.Intent, err error) {
	if limit <= 0 {
		limit = -1
	}
	err = query(ctx, s, &intents, "SELECT doc FROM intents WHERE "+inScope+" AND id >= ?2 AND id < ?2 || 'g' ORDER BY rowid LIMIT ?3",
		s.scopeList(engine.Live, engine.Paper), strings.ToLower(prefix), limit)
	return intents, s.explain(err)
}

// Event is an event with its place among all that have been stored.
type Event struct {
	Cursor int64 `json:"cursor"`
	engine.Event
}

// Events lists up to limit events after a cursor, oldest first.
func (s *Store) Events(ctx context.Context, after int64, limit int) (events []Event, err error) {
	err = query(ctx, s, &events, "SELECT json_set(doc, '$.cursor', seq) FROM events WHERE seq > ? ORDER BY seq LIMIT ?", after, limit)
	return events, s.explain(err)
}

// LatestCursor is the cursor of the newest event, or zero.
func (s *Store) LatestCursor(ctx context.Context) (cursor int64, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT coalesce(max(seq), 0) FROM events").Scan(&cursor)
	return cursor, s.explain(err)
}

// Retention of history that is not about money. Fills, positions and orders that
// traded are kept for ever.
const (
	UntradedOrderRetention = 7 * 24 * time.Hour
	EventRetention         = 30 * 24 * time.Hour
)

// pruneBatch bounds one transaction, so that an order waiting to be stored is not held up.
const pruneBatch = 1000

// Prune deletes some of what is past its retention.
func (s *Store) Prune(ctx context.Context, now market.Time) error {
	return s.explain(s.transact(ctx, func(tx *sql.Tx) error {
		w := &writer{ctx: ctx, tx: tx}
		w.exec("DELETE FROM orders WHERE id IN (SELECT id FROM orders WHERE final AND NOT traded AND updated < ? LIMIT ?)", now.Add(-UntradedOrderRetention), pruneBatch)
		w.exec("DELETE FROM events WHERE seq IN (SELECT seq FROM events ORDER BY seq LIMIT ?) AND time < ?", pruneBatch, now.Add(-EventRetention))
		return w.err
	}))
}
