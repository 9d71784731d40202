package capture

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/sf-engine/sf/internal/fault"
)

// Whatever a file holds, reading it ends, with records that are whole or with an
// error that has a remedy. A line that was only split reads as a full parse does.
func FuzzReader(f *testing.F) {
	const frame = `{"t":4,"venue":"kalshi","frame":{"type":"ok"}}` + "\n"
	f.Add([]byte(`{"t":1,"format":1}` + "\n" + frame + frame + `{"t":5,"venue":"kalshi","sent":"PING"}`))
	f.Add([]byte("\ufeff" + frame + `{"t": 1.7e+18, "venue": "kalshi", "frame": [1]}` + "\r\n" + frame[:20]))
	f.Add([]byte(`{"t":2,"venue":"kalshi","market":{"marketId":"A","fees":{"takerRate":0.07}}}` + "\n"))
	f.Add(append(gzipMagic, 8, 0, 0, 0, 0, 0, 0, 255, 1, 3, 0, 252, 255, '{', '}', '\n'))
	f.Add(append(zstdMagic, 0x20, 3, 0x19, 0, 0, '{', '}', '\n'))
	path := filepath.Join(f.TempDir(), "capture")
	f.Fuzz(func(t *testing.T, content []byte) {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		r, err := Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close()
		for {
			record, err := r.Next()
			if err != nil {
				if !errors.Is(err, io.EOF) && fault.From(err).Hint == "" {
					t.Fatalf("no remedy is given for %v", err)
				}
				return
			}
			if record.Time < 0 || record.Venue == "" || (record.Kind == Terms) != (record.Market != nil) {
				t.Fatalf("%q was read as %+v", r.line, record)
			}
			if record.Kind == Frame && json.Valid(r.line) && json.Valid(record.Data) {
				var full Record
				_, err := new(parser).parseFully(r.line, &full)
				if err != nil || full.Time != record.Time || full.Venue != record.Venue || !bytes.Equal(full.Data, record.Data) {
					t.Fatalf("%q was split as %+v, and parsed as %+v (%v)", r.line, record, full, err)
				}
			}
		}
	})
}
