package capture

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/sf-engine/sf/internal/must"
	"github.com/sf-engine/sf/market"
)

const frameLine = `{"t":5,"venue":"v","frame":{"a":{"b":1}}}` + "\n"

func saved(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "capture")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// readAll verifies every record, and returns a copy of each.
func readAll(path string) (records []Record, truncated bool, err error) {
	r := must.Get(Open(path))
	defer r.Close()
	for {
		record, err := r.Next()
		if errors.Is(err, io.EOF) {
			return records, r.Truncated(), nil
		}
		if err == nil {
			err = r.Verify()
		}
		if err != nil {
			return records, false, err
		}
		records = append(records, *record)
		records[len(records)-1].Data = bytes.Clone(record.Data)
	}
}

func TestRoundTrip(t *testing.T) {
	terms := &market.Market{ID: "A", Venue: "v", Grid: market.UniformGrid(10), Fees: market.TakerFees(70_000), CloseTime: 1e18}
	want := []Record{{Kind: Terms, Market: terms}, {Kind: Sent, Data: []byte(`{"cmd":1}`)}}
	for _, frame := range []string{`{"a": 1}`, `[]`, `PONG`, ``, `"quoted"`, "{\"broken\":\n}", `["` + strings.Repeat("x", 3*blockSize) + `"]`} {
		want = append(want, Record{Data: []byte(frame)})
	}
	for _, name := range []string{"c.ndjson", "c.gz", "c.zst"} {
		path := filepath.Join(t.TempDir(), name)
		w := must.Get(Create(path))
		for i := range want {
			want[i].Line, want[i].Time, want[i].Venue = i+2, market.Time(i), "v"
			if err := w.Write(want[i]); err != nil {
				t.Fatal(err)
			}
		}
		if err := w.Close(); err != nil || w.Write(want[0]) == nil {
			t.Fatal("closing:", err)
		}
		if _, err := Create(path); err == nil {
			t.Error("a capture was overwritten")
		}
		if got, truncated, err := readAll(path); !reflect.DeepEqual(got, want) || truncated || err != nil {
			t.Errorf("%s: got %d records, %v, %v", name, len(got), truncated, err)
		}
	}
}

func TestLayouts(t *testing.T) {
	twice := frameLine + frameLine
	for name, text := range map[string]string{
		"no last newline": strings.TrimSpace(twice),
		"Windows":         "\ufeff" + strings.ReplaceAll(twice, "\n", "\r\n\r\n"),
		"UTF-16":          must.Get(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(twice)),
		"spaces":          strings.Repeat(`{"t": 5, "venue": "v", "frame": {"a":{"b":1}}}`+"\n", 2),
		"sorted keys":     frameLine + ` { "frame" : {"a":{"b":1}}, "t":5e0, "venue":"v" }` + "\n",
		"keys after":      strings.Repeat(`{"t":5,"venue":"v","frame":{"a":{"b":1}},"note":{}}`+"\n", 2),
	} {
		got, truncated, err := readAll(saved(t, text))
		if len(got) != 2 || truncated || err != nil || got[1].Time != 5 || got[1].Venue != "v" || string(got[1].Data) != `{"a":{"b":1}}` {
			t.Errorf("%s: got %v, %v, %v", name, got, truncated, err)
		}
	}
}

func TestAFeeRateThatIsNotGivenIsUnknown(t *testing.T) {
	for fees, known := range map[string]bool{`"takerRate":0`: true, `"takerRate":null`: false, `"makerRate":0`: false} {
		var record Record
		line := `{"t":1,"venue":"v","market":{"marketId":"A","fees":{"known":true,` + fees + `}}}`
		if _, err := new(parser).parse([]byte(line), &record); err != nil || record.Market.Fees.Known != known {
			t.Errorf("%s: got %+v, %v", fees, record.Market, err)
		}
	}
}

func TestBadLinesAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		`hello`:                                 "cannot be read as JSON",
		`{"t":true,"venue":"v","frame":{}}`:     `"t" is not a number`,
		`[1]`:                                   "not a JSON object",
		`{"t":5,"venue":"v","frame":{"a":}}`:    "cannot be read as JSON",
		`{"t":5,"venue":"v","frame":{"a":{}}`:   "cannot be read as JSON",
		`{"t":5,"venue":"v","frame":null}`:      "not an object",
		`{"t":5,"venue":"v"}`:                   `no "frame"`,
		`{"t":5,"frame":{}}`:                    `no "venue"`,
		`{"venue":"v","frame":{}}`:              "Unix nanoseconds",
		`{"t":5,"venue":"v","market":{}}`:       "marketId",
		`{"t":{},"format":2}`:                   "newer format",
		`{"t":1e19,"venue":"v","frame":{}}`:     "Unix nanoseconds",
		strings.Repeat("x", MaxLine+1):          "longer than the limit",
		`{"t":5,"venue":"v","frame":{},"x":{}}`: "keys after its frame",
	} {
		got, _, err := readAll(saved(t, frameLine+"\n"+line+"\n"+frameLine))
		if len(got) != 1 || err == nil || !strings.Contains(err.Error(), "line 3: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50s: got %d records, %v", line, len(got), err)
		}
	}
	if _, _, err := readAll(saved(t, frameLine+"hello")); err == nil {
		t.Error("rubbish at the end was taken for a cut")
	}
}

func TestCutAnywhereInALine(t *testing.T) {
	for cut := 1; cut < len(frameLine)-1; cut++ {
		if got, truncated, err := readAll(saved(t, frameLine+frameLine[:cut])); len(got) != 1 || !truncated || err != nil {
			t.Errorf("%s: got %v, %v, %v", frameLine[:cut], got, truncated, err)
		}
	}
}

func TestKilledRecorderKeepsAllButTheLastSecond(t *testing.T) {
	for _, name := range []string{"c.gz", "c.zst"} {
		synctest.Test(t, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), name)
			w := must.Get(Create(path))
			defer w.Close()
			var writers sync.WaitGroup
			for i := range 50 {
				writers.Go(func() { _ = w.Write(Record{Venue: "v", Data: fmt.Appendf(nil, "{\"n\":\n%d}\n", i)}) })
			}
			writers.Wait()
			time.Sleep(flushInterval)
			synctest.Wait()
			if got, truncated, err := readAll(path); len(got) != 50 || !truncated || err != nil {
				t.Errorf("%s: got %d records, %v, %v", name, len(got), truncated, err)
			}
			left := must.Get(os.ReadFile(path))
			for cut := len(zstdMagic); cut < len(left); cut += 7 {
				if _, truncated, err := readAll(saved(t, string(left[:cut]))); !truncated || err != nil {
					t.Errorf("%s cut at %d: got %v, %v", name, cut, truncated, err)
				}
			}
		})
	}
}

func TestStalledDiskEndsTheRecordingLoudly(t *testing.T) {
	disk, toDisk := io.Pipe()
	w := newWriter("slow", plain{toDisk}, toDisk.Close)
	w.limit = 1000
	accepted := 0
	for w.Write(Record{Venue: "v", Data: []byte("{}")}) == nil {
		accepted++
	}
	written := make(chan []byte)
	go func() { written <- must.Get(io.ReadAll(disk)) }()
	if err := w.Close(); err == nil || !strings.Contains(err.Error(), "behind") {
		t.Error(err)
	}
	if kept := bytes.Count(<-written, []byte(`"frame"`)); kept != accepted {
		t.Errorf("accepted %d and kept %d", accepted, kept)
	}
}

func TestFailedDiskIsReported(t *testing.T) {
	disk, toDisk := io.Pipe()
	disk.Close()
	if err := newWriter("gone", plain{toDisk}, toDisk.Close).Close(); !errors.Is(err, io.ErrClosedPipe) {
		t.Error(err)
	}
}

func TestFramesAreReadWithoutAllocating(t *testing.T) {
	const lines = 40_000
	r := must.Get(Open(saved(t, strings.Repeat(frameLine, lines))))
	defer r.Close()
	if allocs := testing.AllocsPerRun(lines-1, func() { must.Get(r.Next()) }); allocs != 0 {
		t.Errorf("%v allocations a line", allocs)
	}
	if read, total := r.Progress(); read != total || total != int64(lines*len(frameLine)) {
		t.Errorf("read %d of %d", read, total)
	}
}

const realCapture = "../../../shared/captures/kalshi-nba-2026-03-18.ndjson.gz"

// BenchmarkRecordRealCapture includes reading it.
func BenchmarkRecordRealCapture(b *testing.B) {
	for b.Loop() {
		r, err := Open(realCapture)
		if err != nil {
			b.Skip("no ../shared:", err)
		}
		w := must.Get(Create(filepath.Join(b.TempDir(), "copy.ndjson.zst")))
		for record, err := r.Next(); err == nil; record, err = r.Next() {
			_ = w.Write(*record) // Close says if it failed
		}
		if err := errors.Join(r.Close(), w.Close()); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkReadRealCapture(b *testing.B) {
	for b.Loop() {
		r, err := Open(realCapture)
		if err != nil {
			b.Skip("no ../shared:", err)
		}
		frames := 0
		for _, err = r.Next(); err == nil; _, err = r.Next() {
			frames++
		}
		if r.Close(); frames != 899_011 || !errors.Is(err, io.EOF) {
			b.Fatal(frames, err)
		}
	}
}
