package store

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"

	"github.com/sf-engine/sf/engine"
)

// Inspect reads the stored risk state of a database that exists, without migrating
// or otherwise changing it. If thorough, it first checks every page and index.
func Inspect(ctx context.Context, path string, thorough bool) (risk []engine.RiskState, err error) {
	// A connection in mode=ro would leave its side files behind.
	options := url.Values{"mode": {"rw"}, "_pragma": {"busy_timeout(2000)", "query_only(1)"}}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String())
	if err != nil {
		return nil, err
	}
	defer db.Close()
	s := &Store{db: db, path: path}
	version, _, err := s.format(ctx)
	if err == nil && thorough {
		err = s.checkIntegrity(ctx)
	}
	if err == nil && version > 0 {
		err = query(ctx, s, &risk, "SELECT doc FROM risk")
	}
	return risk, s.explain(err)
}

func (s *Store) checkIntegrity(ctx context.Context) error {
	var verdict string
	if err := s.db.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return fmt.Errorf("%w: %s", errUnreadable, verdict)
}
