package e2e

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/internal/capture"
	"github.com/sf-engine/sf/internal/fairtable"
	"github.com/sf-engine/sf/internal/sim"
)

// repeated is a capture, compressed, of a head, many copies of a middle, and a tail.
func (r *rig) repeated(head, middle string, times int, tail string) string {
	r.t.Helper()
	file, err := os.Create(filepath.Join(r.t.TempDir(), "capture.gz"))
	r.check(err)
	defer file.Close()
	packed, _ := gzip.NewWriterLevel(file, gzip.BestSpeed) // the level is valid
	const batch = 1 << 12
	_, _ = io.WriteString(packed, head) // Close reports any failure
	for block := strings.Repeat(middle, batch); times > 0; times -= batch {
		_, _ = io.WriteString(packed, block[:min(times, batch)*len(middle)])
	}
	_, _ = io.WriteString(packed, tail)
	r.check(packed.Close())
	return file.Name()
}

const (
	snapshotHead = `{"t":1,"venue":"kalshi","frame":{"type":"orderbook_snapshot","sid":1,"seq":1,"msg":{"market_ticker":"KXA","yes_dollars_fp":[["0.4000","5.00"]`
	snapshotTail = "]}}}\n"
)

func TestWhatIsPastALimitIsRefusedCheaply(t *testing.T) {
	slow(t)
	const mostCPU, mostMegabytes = 5 * time.Second, 400
	r := newRig(t, sim.Kalshi)
	skipped := snapshotHead + `],"x":`
	const bad = "1 bad frame"
	for _, c := range []struct{ limit, saying, command, file string }{
		{"line", "longer than the limit of 65 MiB", "replay", r.repeated(skipped+`"`, "a", 2*capture.MaxLine, `"}}}`+"\n")},
		{"frame", bad, "replay", r.repeated(skipped+`"`, "a", feeds.MaxFrame, `"}}}`+"\n")},
		{"nesting of a line", "max depth", "replay", r.repeated(skipped, "[", 1<<20, snapshotTail)},
		{"nesting of a frame", bad, "replay", r.repeated(skipped, "[", 100, strings.Repeat("]", 99)+snapshotTail)},
		{"levels", bad, "replay", r.repeated(snapshotHead, `,["0.3000","5.00"]`, 50*feeds.MaxLevels, snapshotTail)},
		{"digits", bad, "replay", r.repeated(snapshotHead+`,["0.3000","`, "9", 1<<20, `"]`+snapshotTail)},
		{"zstd window", "window size", "replay", r.write("capture.zst", "\x28\xb5\x2f\xfd\x00\x98\x01\x00\x00")},
		{"table", "larger than 4 MB", "fair import", r.write("table", strings.Repeat("KXA,50\n", fairtable.MaxBytes/6))},
		{"none", "0 bad frames", "replay", r.repeated(skipped, "[", 10, strings.Repeat("]", 9)+snapshotTail)},
	} {
		got := r.measure(append(strings.Fields(c.command), c.file)...)
		t.Logf("%s: %s", c.limit, got)
		if !strings.Contains(got.output, c.saying) || got.cpu > mostCPU || got.megabytes > mostMegabytes {
			t.Errorf("%s: want %q, and after %s got:\n%.1000s", c.limit, c.saying, got, got.output)
		}
	}
	r.check(os.Truncate(filepath.Join(r.home(), "config.json"), 1<<30))
	if got := r.measure("risk"); !strings.Contains(got.output, "larger than") || got.megabytes > mostMegabytes {
		t.Errorf("a config.json of 1 GiB gave, after %s:\n%.1000s", got, got.output)
	}
}

func TestTenTimesTheWorkCostsTenTimesAsMuch(t *testing.T) {
	slow(t)
	r := newRig(t, sim.Kalshi)
	const book = `{"t":1,"venue":"polymarket","frame":{"event_type":"book","market":"0xa","asset_id":"1","bids":[{"price":"0.4","size":"5"}],"asks":[]}}` + "\n"
	for name, job := range map[string]func(times int) []string{
		"frames": func(times int) []string { return []string{"replay", r.repeated("", book, 50_000*times, "")} },
		"markets": func(times int) []string {
			var lines strings.Builder
			for i := range 100 * times {
				lines.WriteString(strings.NewReplacer(`"0xa"`, fmt.Sprintf(`"0x%x"`, i), `"1"`, fmt.Sprintf(`"%d"`, i)).Replace(book))
			}
			return []string{"replay", r.write("markets", lines.String())}
		},
	} {
		usual, large := r.measure(job(1)...), r.measure(job(10)...)
		t.Logf("%s: %s, and %s for ten times as many", name, usual, large)
		if usual.status != 0 || large.status != 0 || large.cpu > 25*usual.cpu || large.megabytes > 10*usual.megabytes {
			t.Errorf("%s: out of step, or failed:\n%.1000s", name, large.output)
		}
	}
}

// enormous are numbers at and around where a count of millionths, or an int64, wraps.
var enormous = []string{"900000001", "9223372036854.775807", "9223372036855", "18446744073709.551626", "9223372036854775807", "18446744073709551626", "1e400"}

func TestEnormousNumbersAreRefusedOrKeptExactly(t *testing.T) {
	slow(t)
	r := newRig(t, sim.Kalshi)
	m := r.market.Name
	r.startQuoting()
	for _, n := range enormous {
		for _, args := range [][]string{
			{"buy", m, n, "--price", "40"}, {"buy", m, "10", "--price", n}, {"buy", m, "10", "--market", "--slippage", n},
			{"intent", "buy", m, n, "--price", "40"}, {"intent", "buy", m, "10", "--trigger", "trail:" + n}, {"fair", "set", m, n},
			{"fair", "set", m, "50", "--ttl", n + "h"}, {"quote", "create", m, "--size", n}, {"quote", "create", m, "--max-long", n},
			{"quote", "create", m, "--layers", n}, {"quote", "create", m, "--bias", n}, {"edges", "--size", n},
		} {
			if got := r.try(args...); got.status != exitUsage && got.status != exitRefused {
				t.Errorf("sf %v ended with %d:\n%s", args, got.status, got.output)
			}
		}
		if r.try("risk", "set", "minBalanceUsd", n).status == 0 {
			if kept := decode[struct{ Limits map[string]sim.Number }](r, "risk").Limits["minBalanceUsd"]; string(kept) != n {
				t.Errorf("a limit of %s became %s", n, kept)
			}
			r.refused(exitRefused, "minBalanceUsd", "buy", m, "10", "--price", "40")
			r.sf("risk", "set", "minBalanceUsd", "0")
		}
	}
	if r.stopQuoting(); len(r.orders()) > 0 {
		t.Errorf("the venue has %+v", r.orders())
	}
}

func TestEnormousLevelsAreSummedExactlyOrHaltTheMarket(t *testing.T) {
	t.Parallel()
	for _, venue := range venues {
		parallel(t, venue, false, func(t *testing.T) {
			r := newRig(t, venue)
			r.sf("fair", "set", r.market.Name, "99")
			r.sf("quote", "create", r.market.Name)
			r.startQuoting()
			book := sim.Book{Market: r.market.ID, Bids: []sim.Level{{Price: "40", Size: "900000000"}}}
			for price := 50; price < 90; price++ {
				book.Asks = append(book.Asks, sim.Level{Price: number(price), Size: "900000000"})
			}
			r.check(r.sim.SetBook(book))
			type edge struct{ MaxSize sim.Number }
			await(r, "the whole depth", func() []edge { return decode[[]edge](r, "edges") }, func(e []edge) bool { return len(e) == 1 && e[0].MaxSize == "36000000000" })
			r.awaitResting(2)
			book.Bids[0].Size = "9999999999"
			r.check(r.sim.SetBook(book))
			r.awaitResting(0)
			if edges := decode[[]edge](r, "edges"); len(edges) > 0 {
				t.Errorf("a book past the limit has the edge %+v", edges)
			}
			r.stopQuoting()
		})
	}
}
