// Package store keeps the core's records in SQLite. A transaction that it has
// committed survives a crash or a power cut.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/market"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Account is one mode's account on one venue.
type Account struct {
	Mode  engine.Mode
	Venue market.Venue
}

// Scopes names the account and endpoint behind each Account that is in use.
// Trading records of any other scope stay in the file, and are not seen.
type Scopes map[Account]string

// Store is one database. It is safe for concurrent use.
type Store struct {
	db     *sql.DB
	path   string
	scopes Scopes
}

// Open opens the database at path, creating or migrating it as needed. A file
// that is damaged, or of a newer format, is refused and left as it is.
func Open(ctx context.Context, path string, scopes Scopes) (*Store, error) {
	// SQLite gives its side files the permissions of this one.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, fmt.Errorf("open the store: %w", err)
	}
	file.Close()
	options := url.Values{"_pragma": {"busy_timeout(10000)", "journal_mode(WAL)", "synchronous(FULL)"}, "_txlock": {"immediate"}}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String())
	if err != nil {
		return nil, err
	}
	s := &Store{db: db, path: path, scopes: scopes}
	if err := s.migrate(ctx); err != nil {
		db.Close()
		return nil, s.explain(err)
	}
	return s, nil
}

// Close releases the database.
func (s *Store) Close() error { return s.db.Close() }

func (s *Store) migrate(ctx context.Context) error {
	steps, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	var version int
	if err := s.db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version > len(steps) {
		return fault.New(fault.NotSetUp, "%s is in format %d, and this build of sf reads up to %d", s.path, version, len(steps)).
			WithHint("Upgrade sf. The file has not been changed.")
	}
	for ; version < len(steps); version++ {
		script, err := migrations.ReadFile(steps[version])
		if err != nil {
			return err
		}
		err = s.transact(ctx, func(tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, fmt.Sprintf("%s\nPRAGMA user_version = %d;", script, version+1))
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) transact(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // SQLite has already done so after the worst errors
		return err
	}
	return tx.Commit()
}

// errUnreadable marks a row that is not the record that it should be.
var errUnreadable = errors.New("a record cannot be read")

// explain adds the remedy to the failures that a user can meet.
func (s *Store) explain(err error) error {
	if _, explained := errors.AsType[*fault.Error](err); explained || err == nil {
		return err
	}
	code := 0
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		code = cause.Code() & 0xff
	}
	switch {
	case code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB || errors.Is(err, errUnreadable):
		return fault.New(fault.Failed, "the store %s is damaged: %w", s.path, err).
			WithHint("It has not been changed. Restore it from a backup, or move it away to start afresh: positions are then read from the venues, and open orders show as made elsewhere.")
	case code == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR:
		return fault.New(fault.Failed, "the store %s cannot be written: %w", s.path, err).WithHint("Free some space on its disk.")
	}
	return fmt.Errorf("the store %s: %w", s.path, err)
}
