package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/internal/capture"
	"github.com/sf-engine/sf/internal/sim"
	"github.com/sf-engine/sf/market"
)

// stillMarkets is a lookout on the first market of each venue of a still simulator.
func stillMarkets(t *testing.T) (*sim.Server, *invocation, *lookout) {
	t.Helper()
	server, err := sim.Start(sim.Options{Still: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	info := server.Info()
	info.Env["SF_HOME"] = t.TempDir()
	in := &invocation{stdout: io.Discard, stderr: io.Discard, getenv: func(name string) string { return info.Env[name] }}
	l, err := in.lookToStream(t.Context(), []string{info.First(sim.Kalshi).ID, info.First(sim.Polymarket).ID}, 0)
	if err != nil {
		t.Fatal(err)
	}
	return server, in, l
}

func setTop(t *testing.T, server *sim.Server, id string, bid, size int) {
	t.Helper()
	level := func(price int) []sim.Level {
		return []sim.Level{{Price: sim.Number(strconv.Itoa(price)), Size: sim.Number(strconv.Itoa(size))}}
	}
	if err := server.SetBook(sim.Book{Market: id, Bids: level(bid), Asks: level(bid + 2)}); err != nil {
		t.Fatal(err)
	}
}

// levelsOf spells a book's levels, whether it is ours or the simulator's.
func levelsOf[Book any](t *testing.T, b Book) string {
	t.Helper()
	var levels struct{ Bids, Asks json.RawMessage }
	data, err := json.Marshal(b)
	if err != nil || json.Unmarshal(data, &levels) != nil {
		t.Fatalf("%s: %v", data, err)
	}
	return string(levels.Bids) + string(levels.Asks)
}

func awaitSimulatorsBooks(t *testing.T, server *sim.Server, l *lookout) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		same := true
		for _, b := range l.books(0) {
			theirs, _ := server.Book(b.MarketID)
			same = same && b.State == book.Live && levelsOf(t, b) == levelsOf(t, theirs)
		}
		if same {
			return
		}
	}
	t.Fatalf("the books never came to be the simulator's: %+v", l.books(0))
}

func TestAStalledWatchDropsLinesAndCatchesUp(t *testing.T) {
	server, _, l := stillMarkets(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	lines, ended := make(chan sighting), make(chan error)
	go func() {
		defer close(lines)
		ended <- newWatcher(l, 16).run(ctx, 0, nil, func(s sighting) error {
			select {
			case lines <- s:
			case <-ctx.Done():
			}
			return nil
		})
	}()
	for size := 1; size <= 40; size++ {
		awaitSimulatorsBooks(t, server, l)
		setTop(t, server, l.markets[0].ID, 30, size)
	}
	awaitSimulatorsBooks(t, server, l)

	told, current := false, false
	for !current {
		select {
		case s := <-lines:
			drops, _ := s.(dropSighting)
			top, _ := s.(topSighting)
			told = told || drops.Count > 0
			current = top.Bid != nil && *top.Bid == market.Level{Price: 30 * market.Cent, Size: 40 * market.Contract}
		case <-ctx.Done():
			t.Fatal("the present top of book never came")
		}
	}
	cancel()
	if err := <-ended; err != nil || !told {
		t.Errorf("error %v; the drops were told: %t", err, told)
	}
}

func TestARecordingReplaysToTheSimulatorsBooks(t *testing.T) {
	server, in, l := stillMarkets(t)
	path := filepath.Join(t.TempDir(), "capture.ndjson.zst")
	writer, err := capture.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- in.newRecorder(l, writer).run(ctx, 0) }()
	awaitSimulatorsBooks(t, server, l)
	for _, m := range l.markets {
		setTop(t, server, m.ID, 20, 100)
		setTop(t, server, m.ID, 70, 100)
		if err := server.Trade(sim.Trade{Market: m.ID, Side: "buy", Price: "72", Size: "35"}); err != nil {
			t.Fatal(err)
		}
	}
	awaitSimulatorsBooks(t, server, l)
	cancel()
	if err, closing := <-ended, writer.Close(); err != nil || closing != nil {
		t.Fatal(err, closing)
	}

	var out bytes.Buffer
	in.stdout = &out
	var result replayed
	if status := in.run(t.Context(), []string{"replay", path, "--json"}); status != 0 || json.Unmarshal(out.Bytes(), &result) != nil || len(result.Books) != 2 {
		t.Fatalf("status %d: %s", status, &out)
	}
	for _, b := range result.Books {
		if theirs, _ := server.Book(b.MarketID); b.State != book.Live || levelsOf(t, b) != levelsOf(t, theirs) {
			t.Errorf("replayed %+v, but the simulator has %+v", b, theirs)
		}
	}
}
