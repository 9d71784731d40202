package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/market"
)

// inScope is the condition that a row belongs to one of the scopes in parameter 1.
const inScope = "scope IN (SELECT value FROM json_each(?1))"

// Recovery needs the fills that can still fail or be listed again, and the orders
// that can still change or that own such a fill. Paper fills are never listed again.
const (
	recentFills = `SELECT rowid FROM fills INDEXED BY fills_open WHERE NOT final AND ` + inScope + `
		UNION SELECT f.rowid FROM accounts a CROSS JOIN fills f INDEXED BY fills_by_time
		ON f.time >= a.horizon AND f.scope = a.scope WHERE a.` + inScope
	recentOrders = `SELECT id FROM orders INDEXED BY orders_open WHERE NOT final AND ` + inScope + `
		UNION SELECT id FROM orders INDEXED BY orders_by_time WHERE updated >= ?2 AND ` + inScope + `
		UNION SELECT order_id FROM fills WHERE rowid IN (` + recentFills + `)`
	neededOwners = `SELECT owner FROM orders WHERE id IN (` + recentOrders + `)`
)

// Load reads what engine.Restore needs. Orders that ended after since are
// included, since a venue may yet speak of them.
func (s *Store) Load(ctx context.Context, since market.Time) (*engine.Records, error) {
	var r engine.Records
	scopes := s.scopeList(engine.Live, engine.Paper)
	err := errors.Join(
		query(ctx, s, &r.Markets, "SELECT doc FROM markets ORDER BY rowid"),
		query(ctx, s, &r.Alerts, "SELECT doc FROM alerts ORDER BY rowid"),
		query(ctx, s, &r.Risk, "SELECT doc FROM risk"),
		query(ctx, s, &r.Accounts, "SELECT doc FROM accounts WHERE "+inScope, scopes),
		query(ctx, s, &r.Positions, "SELECT doc FROM positions WHERE "+inScope+" ORDER BY rowid", scopes),
		query(ctx, s, &r.Quotes, "SELECT doc FROM quotes WHERE "+inScope+" AND (NOT ended OR id IN ("+neededOwners+")) ORDER BY rowid", scopes, since),
		query(ctx, s, &r.Intents, `SELECT doc FROM intents WHERE rowid IN (SELECT rowid FROM intents INDEXED BY intents_open WHERE NOT ended AND `+inScope+`
			UNION SELECT rowid FROM intents WHERE id IN (`+neededOwners+`)) ORDER BY rowid`, scopes, since),
		query(ctx, s, &r.Orders, "SELECT doc FROM orders WHERE id IN ("+recentOrders+") ORDER BY rowid", scopes, since),
		query(ctx, s, &r.Fills, "SELECT doc FROM fills WHERE rowid IN ("+recentFills+") OR order_id IN ("+recentOrders+") ORDER BY rowid", scopes, since),
	)
	return &r, s.explain(err)
}

// scopeList is the scopes of some modes, as a JSON array.
func (s *Store) scopeList(modes ...engine.Mode) string {
	list := []string{}
	for account, scope := range s.scopes {
		if slices.Contains(modes, account.Mode) {
			list = append(list, scope)
		}
	}
	text, _ := json.Marshal(list) // strings always marshal
	return string(text)
}

// query appends the record in each row's one column.
func query[Record any](ctx context.Context, s *Store, records *[]Record, statement string, args ...any) error {
	rows, err := s.db.QueryContext(ctx, statement, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var text sql.RawBytes
		if err := rows.Scan(&text); err != nil {
			return err
		}
		var record Record
		if err := json.Unmarshal(text, &record); err != nil {
			return fmt.Errorf("%w: %w", errUnreadable, err)
		}
		*records = append(*records, record)
	}
	return rows.Err()
}
