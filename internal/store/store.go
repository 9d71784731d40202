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
	s := &Store{path: path, scopes: scopes}
	err = s.connect(ctx, "NORMAL")
	if cannotWrite(err) {
		// Sharing needs a file of its own, for which a full disk has no room. Without
		// it the orders can still be read, and so cancelled.
		if err = s.connect(ctx, "EXCLUSIVE"); err == nil {
			s.db.SetMaxOpenConns(1)
		}
	}
	if err != nil {
		return nil, s.explain(err)
	}
	return s, nil
}

func (s *Store) connect(ctx context.Context, locking string) (err error) {
	// The driver runs these in alphabetical order, and the locking mode must be set before the log is first read.
	pragmas := []string{"busy_timeout(10000)", "locking_mode(" + locking + ")", "main.journal_mode(WAL)", "synchronous(FULL)"}
	options := url.Values{"_pragma": pragmas, "_txlock": {"immediate"}}
	if s.db, err = sql.Open("sqlite", (&url.URL{Scheme: "file", Path: s.path, RawQuery: options.Encode()}).String()); err != nil {
		return err
	}
	if err = s.migrate(ctx); err != nil {
		s.db.Close()
	}
	return err
}

// maxVerified bounds, in bytes, the database that Verify reads in full, and so the
// time that it adds to a start.
const maxVerified = 2 << 20

// Verify looks for damage before anything is written. In a larger database a damaged
// page is found only when it is needed, or by Inspect.
func (s *Store) Verify(ctx context.Context) error {
	info, err := os.Stat(s.path)
	if err != nil || info.Size() > maxVerified {
		return err
	}
	return s.explain(s.checkIntegrity(ctx))
}

// Close releases the database.
func (s *Store) Close() error { return s.db.Close() }

// format is how many of the migration steps the database has had.
func (s *Store) format(ctx context.Context) (version int, steps []string, err error) {
	if steps, err = fs.Glob(migrations, "migrations/*.sql"); err != nil {
		return 0, nil, err
	}
	if err = s.db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err == nil && version > len(steps) {
		err = fault.New(fault.NotSetUp, "%s is in format %d, and this build of sf reads up to %d", s.path, version, len(steps)).
			WithHint("Upgrade sf. The file has not been changed.")
	}
	return version, steps, err
}

func (s *Store) migrate(ctx context.Context) error {
	version, steps, err := s.format(ctx)
	if err != nil {
		return err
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

func resultCode(err error) int {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		return cause.Code() & 0xff
	}
	return sqlite3.SQLITE_OK
}

func cannotWrite(err error) bool {
	return resultCode(err) == sqlite3.SQLITE_FULL || resultCode(err) == sqlite3.SQLITE_IOERR
}

// explain adds the remedy to the failures that a user can meet.
func (s *Store) explain(err error) error {
	if _, explained := errors.AsType[*fault.Error](err); explained || err == nil {
		return err
	}
	switch code := resultCode(err); {
	case code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB || errors.Is(err, errUnreadable):
		return fault.New(fault.Failed, "the store %s is damaged: %w", s.path, err).
			WithHint("sf never repairs or replaces it. Restore it from a backup, or move it away to start afresh: positions are then read from the venues, and open orders show as made elsewhere.")
	case cannotWrite(err):
		return fault.New(fault.Failed, "the store %s cannot be written: %w", s.path, err).WithHint("Free some space on its disk.")
	}
	return fmt.Errorf("the store %s: %w", s.path, err)
}
