package store

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/market"
)

const venue market.Venue = "kalshi"

var (
	noon = market.Time(time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC).UnixNano())
	live = engine.Place{Mode: engine.Live, Venue: venue, MarketID: "KXA"}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "a store?#%.db") }

func open(t *testing.T, path, account string) *Store {
	t.Helper()
	s, err := Open(t.Context(), path, Scopes{{engine.Live, venue}: account, {engine.Paper, venue}: "paper"})
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func save(t *testing.T, s *Store, r engine.Records) {
	t.Helper()
	must(t, s.Save(t.Context(), &engine.Changes{Records: r}))
}

func load(t *testing.T, s *Store) *engine.Records {
	t.Helper()
	r, err := s.Load(t.Context(), noon)
	must(t, err)
	return r
}

func order(id market.ID, state engine.OrderState, updated market.Time) engine.Order {
	return engine.Order{ID: id, Place: live, State: state, Updated: updated}
}

func fill(trade string, of market.ID, status market.FillStatus, at market.Time) engine.Fill {
	return engine.Fill{
		TradeID: trade, VenueOrderID: of.String(), MarketID: live.MarketID, Time: at, Size: market.Contract, Status: status,
		Mode: engine.Live, Venue: venue, OrderID: of,
	}
}

func wantOrders(t *testing.T, orders []engine.Order, want ...market.ID) {
	t.Helper()
	var got []market.ID
	for _, o := range orders {
		got = append(got, o.ID)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got orders %v, want %v", got, want)
	}
}

func wantFills(t *testing.T, fills []engine.Fill, want ...string) {
	t.Helper()
	var got []string
	for _, f := range fills {
		got = append(got, f.TradeID)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got fills %v, want %v", got, want)
	}
}

func TestRecordsReturnToTheirOwnAccount(t *testing.T) {
	path := newPath(t)
	want := engine.Records{
		Accounts:  []engine.AccountRecord{{Mode: engine.Live, Venue: venue, Horizon: noon}},
		Positions: []engine.Position{{Place: live, Held: [2]market.Size{market.Contract}, Flow: -420_001}},
		Orders:    []engine.Order{order(1, engine.Unknown, noon)},
		Fills:     []engine.Fill{fill("'); DROP TABLE fills; --", 1, market.Matched, noon)},
	}
	s := open(t, path, "mine")
	save(t, s, want)
	must(t, s.Close())

	if got := load(t, open(t, path, "another")); !reflect.DeepEqual(*got, engine.Records{}) {
		t.Errorf("another account sees %+v", got)
	}
	if got := load(t, open(t, path, "mine")); !reflect.DeepEqual(*got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	info, err := os.Stat(path)
	must(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the file's mode is %v", info.Mode())
	}
}

func TestLoadLeavesOutWhatCannotChange(t *testing.T) {
	s, old := open(t, newPath(t), "mine"), noon.Add(-time.Hour)
	save(t, s, engine.Records{
		Accounts: []engine.AccountRecord{{Mode: engine.Live, Venue: venue, Horizon: noon}},
		Orders: []engine.Order{
			order(1, engine.Done, old), order(2, engine.Open, old), order(3, engine.Done, noon),
			order(4, engine.Done, old), order(5, engine.Done, old),
		},
		Fills: []engine.Fill{
			fill("history", 1, market.Confirmed, old), fill("of an open order", 2, market.Confirmed, old),
			fill("can fail", 4, market.Matched, old), fill("can be listed again", 5, market.Confirmed, noon),
		},
	})
	got := load(t, s)
	wantOrders(t, got.Orders, 2, 3, 4, 5)
	wantFills(t, got.Fills, "of an open order", "can fail", "can be listed again")
}

func TestAFillIsKeyedByTradeAndOrder(t *testing.T) {
	s := open(t, newPath(t), "mine")
	for _, status := range []market.FillStatus{market.Matched, market.Confirmed} {
		save(t, s, engine.Records{Fills: []engine.Fill{fill("shared", 1, status, noon), fill("shared", 2, status, noon)}})
	}
	fills, err := s.Fills(t.Context(), Filter{Mode: engine.Live})
	must(t, err)
	if len(fills) != 2 || fills[0].Status != market.Confirmed || fills[1].Status != market.Confirmed {
		t.Errorf("got %+v, want two confirmed fills", fills)
	}
}

func TestFillsAreFilteredNewestFirst(t *testing.T) {
	s := open(t, newPath(t), "mine")
	other, paper := fill("other", 2, market.Confirmed, noon+1), fill("paper", 3, market.Confirmed, noon)
	other.MarketID, paper.Mode = "KXB", engine.Paper
	save(t, s, engine.Records{Fills: []engine.Fill{fill("last", 1, market.Confirmed, noon+2), fill("first", 1, market.Confirmed, noon), other, paper}})
	for filter, want := range map[Filter][]string{
		{Mode: engine.Live}:                  {"last", "other", "first"},
		{Mode: engine.Live, Limit: 1}:        {"last"},
		{Mode: engine.Live, MarketID: "KXA"}: {"last", "first"},
		{Mode: engine.Paper}:                 {"paper"},
	} {
		fills, err := s.Fills(t.Context(), filter)
		must(t, err)
		wantFills(t, fills, want...)
	}
}

func TestSaveIsAllOrNothing(t *testing.T) {
	s := open(t, newPath(t), "mine")
	stray := order(2, engine.Open, noon)
	stray.Venue = "polymarket"
	if s.Save(t.Context(), &engine.Changes{Orders: []engine.Order{order(1, engine.Open, noon), stray}}) == nil {
		t.Error("an order of no account was saved")
	}
	wantOrders(t, load(t, s).Orders)
}

func TestAnIdentityThatNeverLeftIsNotHistory(t *testing.T) {
	s := open(t, newPath(t), "mine")
	save(t, s, engine.Records{Orders: []engine.Order{order(1, engine.Storing, 0)}})
	wantOrders(t, load(t, s).Orders, 1)
	sent, err := s.Orders(t.Context(), Filter{Mode: engine.Live})
	must(t, err)
	wantOrders(t, sent)
	must(t, s.Save(t.Context(), &engine.Changes{Discarded: []market.ID{1}}))
	wantOrders(t, load(t, s).Orders)
}

func TestPruneKeepsWhatIsAboutMoney(t *testing.T) {
	s, old := open(t, newPath(t), "mine"), noon.Add(-UntradedOrderRetention-time.Hour)
	traded := order(2, engine.Done, old)
	traded.Matched, traded.Filled = market.Contract, market.Contract
	save(t, s, engine.Records{Orders: []engine.Order{order(1, engine.Done, old), traded, order(3, engine.Open, old+1), order(4, engine.Done, noon)}})
	must(t, s.Prune(t.Context(), noon))
	orders, err := s.Orders(t.Context(), Filter{Mode: engine.Live})
	must(t, err)
	wantOrders(t, orders, 4, 3, 2)
}

func TestAFileThatCannotBeUsedIsLeftAlone(t *testing.T) {
	damaged, newer := newPath(t), newPath(t)
	must(t, os.WriteFile(damaged, bytes.Repeat([]byte("not a database\n"), 100), 0o600))
	s := open(t, newer, "mine")
	_, err := s.db.ExecContext(t.Context(), "PRAGMA user_version = 999")
	must(t, err)
	must(t, s.Close())

	for path, want := range map[string]string{damaged: "is damaged", newer: "is in format 999"} {
		before, err := os.ReadFile(path)
		must(t, err)
		if _, err = Open(t.Context(), path, nil); err == nil || !strings.Contains(err.Error(), want) || fault.From(err).Hint == "" {
			t.Errorf("got %v, want %q and a remedy", err, want)
		}
		after, err := os.ReadFile(path)
		must(t, err)
		if !bytes.Equal(before, after) {
			t.Errorf("the file that %s was changed", want)
		}
	}
}

func TestAnUnreadableRecordIsAnError(t *testing.T) {
	s := open(t, newPath(t), "mine")
	_, err := s.db.ExecContext(t.Context(), "INSERT INTO positions VALUES ('mine', 'KXA', '{')")
	must(t, err)
	if _, err := s.Load(t.Context(), noon); err == nil || !strings.Contains(err.Error(), "is damaged") {
		t.Errorf("got %v", err)
	}
}
