package replay_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/replay"
	"github.com/sf-engine/sf/internal/runner"
	"github.com/sf-engine/sf/market"
)

func newCore() *runner.Core {
	return runner.NewCore(engine.New(engine.Config{}), 0, func(*engine.Action) {})
}

func play(t *testing.T, path string, options replay.Options, cores ...*runner.Core) (*replay.Player, error) {
	t.Helper()
	player, err := replay.Open(path, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { player.Close() })
	for {
		step, err := player.Next()
		if errors.Is(err, io.EOF) {
			return player, nil
		} else if err != nil {
			return player, err
		}
		for _, core := range cores {
			step.Apply(core)
		}
	}
}

func mustPlay(t *testing.T, path string, options replay.Options, cores ...*runner.Core) *replay.Player {
	t.Helper()
	player, err := play(t, path, options, cores...)
	if err != nil {
		t.Fatal(err)
	}
	return player
}

func captureOf(t *testing.T, lines ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "capture.ndjson")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func line(at time.Duration, venue, kind, data string) string {
	return fmt.Sprintf(`{"t":%d,"venue":%q,%q:%s}`+"\n", epoch.Add(at), venue, kind, data)
}

var (
	epoch     = market.At(time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC))
	condition = "0x" + strings.Repeat("ab", 32)
	snapshot  = line(0, "kalshi", "frame", `{"type":"orderbook_snapshot","sid":1,"seq":1,"msg":{"market_ticker":"KXA","yes_dollars_fp":[["0.3300","814.00"]],"no_dollars_fp":[["0.6500","500.00"]]}}`)
)

func delta(seq int) string {
	return line(time.Duration(seq)*time.Minute, "kalshi", "frame", fmt.Sprintf(
		`{"type":"orderbook_delta","sid":1,"seq":%d,"msg":{"market_ticker":"KXA","price_dollars":"0.3300","delta_fp":"1.00","side":"yes"}}`, seq))
}

func terms(t *testing.T, m market.Market) string {
	t.Helper()
	data, err := json.Marshal(m)
	if err != nil {
		t.Fatal(err)
	}
	return line(0, "kalshi", "market", string(data))
}

func TestOnePassDrivesSeveralCores(t *testing.T) {
	cores := []*runner.Core{newCore(), newCore()}
	player := mustPlay(t, captureOf(t, snapshot, delta(2), delta(3), delta(4)), replay.Options{Frames: 3}, cores...)
	for _, core := range cores {
		if got := fmt.Sprint(core.Engine.BookView(0, 0).Bids); got != "[{33 816}]" {
			t.Errorf("bids after three frames = %s", got)
		}
	}
	if got, want := player.Stats(), (replay.Stats{Frames: 3, First: epoch, Last: epoch.Add(3 * time.Minute)}); got != want {
		t.Errorf("stats = %+v, want %+v", got, want)
	}
}

func TestStateAtTheEnd(t *testing.T) {
	closing := terms(t, market.Market{ID: "KXA", Venue: "kalshi", Status: market.Open, ClosesOnTime: true, CloseTime: epoch.Add(150 * time.Second)})
	odd := line(0, "kalshi", "frame", `{"type":"orderbook_delta","sid":1,"seq":2,"msg":{"market_ticker":"KXA"}}`)
	for name, c := range map[string]struct {
		lines []string
		state book.State
		stats replay.Stats
	}{
		"before a close long past": {[]string{closing, snapshot, delta(2)}, book.Live, replay.Stats{Frames: 2}},
		"after it":                 {[]string{closing, snapshot, delta(2), delta(3)}, book.Closed, replay.Stats{Frames: 3}},
		"a gap":                    {[]string{snapshot, delta(3)}, book.Stale, replay.Stats{Frames: 2, Gaps: 1}},
		"an odd frame":             {[]string{snapshot, odd}, book.Stale, replay.Stats{Frames: 2, BadFrames: 1}},
		"cut off":                  {[]string{snapshot, delta(2), delta(3)[:90]}, book.Live, replay.Stats{Frames: 2, Truncated: true}},
	} {
		t.Run(name, func(t *testing.T) {
			core := newCore()
			stats := mustPlay(t, captureOf(t, c.lines...), replay.Options{}, core).Stats()
			stats.First, stats.Last = 0, 0
			if state, _ := core.Engine.Book(0).State(); state != c.state || stats != c.stats {
				t.Errorf("the book is %s with %+v, want %s with %+v", state, stats, c.state, c.stats)
			}
		})
	}
}

func TestBadLinesAreNamed(t *testing.T) {
	for name, bad := range map[string]string{
		"damage inside a frame": strings.Replace(delta(3), `"sid":1`, `"sid"1`, 1),
		"not JSON":              "hello\n",
		"an unknown venue":      line(0, "nyse", "frame", "{}"),
	} {
		_, err := play(t, captureOf(t, snapshot, delta(2), bad, delta(3)), replay.Options{}, newCore())
		if err == nil || !strings.Contains(err.Error(), "line 3") {
			t.Errorf("%s: error = %v", name, err)
		}
	}
}

func TestFeeRateFillsOnlyWhatIsUnknown(t *testing.T) {
	known, assumed := market.TakerFees(10_000), market.Rate(70_000)
	core := newCore()
	path := captureOf(t, terms(t, market.Market{ID: "KXB", Venue: "kalshi", Status: market.Open, Fees: known}), snapshot)
	mustPlay(t, path, replay.Options{FeeRate: &assumed}, core)
	if a, b := core.Engine.Market("KXA").Fees, core.Engine.Market("KXB").Fees; a != market.TakerFees(assumed) || b != known {
		t.Errorf("fees = %+v and %+v", a, b)
	}
}

func TestFindLearnsNamesFromFrames(t *testing.T) {
	player := mustPlay(t, captureOf(t, snapshot,
		line(0, "polymarket", "frame", `[{"event_type":"book","market":"`+condition+`","asset_id":"111","bids":[],"asks":[]}]`),
		line(0, "polymarket", "frame", `{"event_type":"price_change","market":"`+condition+`","price_changes":[`+
			`{"asset_id":"222","price":"0.6","size":"5","side":"SELL"},{"asset_id":"111","price":"0.4","size":"5","side":"BUY"}]}`),
	), replay.Options{})
	for text, want := range map[string]replay.Match{
		"kalshi:kxa": {Key: 0, ID: "KXA", Assumed: true, FeesUnstated: true},
		"111":        {Key: 1, ID: "111", Assumed: true, FeesUnstated: true},
		condition:    {Key: 1, ID: "111", Assumed: true, FeesUnstated: true},
		"222":        {Key: 1, ID: "111", Assumed: true, FeesUnstated: true, Outcome: market.No},
	} {
		if got, err := player.Find(text); err != nil || got != want {
			t.Errorf("Find(%s) = %+v, %v", text, got, err)
		}
	}
	if _, err := player.Find("KXZ"); err == nil || fault.From(err).Hint != "It has: KXA, 111." {
		t.Errorf("a stranger gave %#v", err)
	}
}

func TestRealCapturesGiveTheirBooks(t *testing.T) {
	paths, _ := filepath.Glob("../../../shared/captures/*.ndjson.gz")
	if len(paths) == 0 {
		t.Skip("there are no recorded captures in ../shared")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			core := newCore()
			player := mustPlay(t, path, replay.Options{}, core)
			if stats := player.Stats(); stats.Gaps+stats.BadFrames > 0 || stats.Truncated {
				t.Errorf("stats = %+v", stats)
			}
			listed := map[market.Key]bool{}
			for name, want := range referenceBooks(t, strings.TrimSuffix(path, "ndjson.gz")+"books.json") {
				match, err := player.Find(name)
				if err != nil {
					t.Fatal(err)
				}
				listed[match.Key] = true
				if got := inTermsOf(match.Outcome, core.Engine.Book(match.Key)); !slices.Equal(got[0], want[0]) || !slices.Equal(got[1], want[1]) {
					t.Errorf("%s:\n got %v\nwant %v", name, got, want)
				}
			}
			for key, m := range core.Engine.Markets {
				if !listed[key] {
					t.Errorf("%s is not in the reference", m.ID)
				}
			}
		})
	}
}

func inTermsOf(outcome market.Outcome, b *book.Book) [2][]market.Level {
	sides := [2][]market.Level{b.Levels(outcome.BuySide(), 0), b.Levels(outcome.BuySide().Opposite(), 0)}
	for _, levels := range sides {
		for i := range levels {
			levels[i].Price = outcome.Price(levels[i].Price)
		}
	}
	return sides
}

func referenceBooks(t *testing.T, path string) map[string][2][]market.Level {
	t.Helper()
	var spelled map[string]struct{ Bids, Asks [][2]string }
	data, err := os.ReadFile(path)
	if err = errors.Join(err, json.Unmarshal(data, &spelled)); err != nil {
		t.Fatal(err)
	}
	books := map[string][2][]market.Level{}
	for name, b := range spelled {
		var sides [2][]market.Level
		for side, levels := range [2][][2]string{b.Bids, b.Asks} {
			for _, level := range levels {
				price, badPrice := market.ParseDollars(level[0])
				size, badSize := market.ParseSize(level[1])
				if err := errors.Join(badPrice, badSize); err != nil {
					t.Fatal(err)
				}
				sides[side] = append(sides[side], market.Level{Price: price, Size: size})
			}
		}
		books[name] = sides
	}
	return books
}
