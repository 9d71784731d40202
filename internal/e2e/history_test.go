package e2e

import (
	"context"
	"database/sql"
	"errors"
	"testing"
	"time"

	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/sim"
)

// copies are of the store's one order and its fill, a second apart and from a day ago back.
const copies = `PRAGMA synchronous = OFF; PRAGMA cache_size = -200000;
	CREATE TEMP TABLE n AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?1)
		SELECT printf('%016x', i) id, (86400 + ?1 - i) * 1000000000 age FROM n;
	INSERT INTO orders SELECT n.id, scope, market, owner, final, traded, updated - age, json_set(doc, '$.id', n.id) FROM orders, n;
	INSERT INTO fills SELECT scope, n.id, n.id, n.id, market, final, time - age, json_set(doc, '$.tradeId', n.id) FROM fills, n`

func copyHistory(ctx context.Context, home string, count int) error {
	db, err := sql.Open("sqlite", app.StorePath(home))
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, copies, count)
	return errors.Join(err, db.Close())
}

func TestLongHistoryDoesNotSlowARestart(t *testing.T) {
	slow(t)
	r := newRig(t, sim.Kalshi)
	r.sf("buy", r.market.Name, "10", "--market")
	list := []string{"fills", "--limit", "20"}
	usual := r.measure(list...)

	count := scale(50_000, 1_000_000)
	r.check(copyHistory(t.Context(), r.home(), count))

	alone := r.measure(list...)
	began := time.Now()
	r.startRuntime()
	restart := time.Since(began)
	t.Logf("with %d fills: a restart took %s; 20 fills %s from the daemon, and %s without one (%s with one fill)",
		count, restart, r.measure(list...), alone, usual)
	if alone.cpu > 5*usual.cpu+100*time.Millisecond || alone.megabytes > 2*usual.megabytes {
		t.Errorf("listing took %s, against %s with one fill", alone, usual)
	}
	if got := len(decode[[]fill](r, list...)); got != 20 {
		t.Errorf("%d fills were listed", got)
	}
	r.requireLedgerAgrees()
	r.stopRuntime()
}
