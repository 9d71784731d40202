package feedtest

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"testing"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// shared reads a file of recorded traffic, from the directory of a venue's package.
func shared(tb testing.TB, name string) []byte {
	data, err := os.ReadFile("../../../shared/captures/" + name)
	if errors.Is(err, fs.ErrNotExist) {
		tb.Skip("the recorded traffic in ../shared is absent")
	}
	return must(data, err)
}

// Frames returns those in the first so many bytes of a capture.
func Frames(tb testing.TB, name string, limit int64) (frames [][]byte) {
	unpacked := must(gzip.NewReader(bytes.NewReader(shared(tb, name+".ndjson.gz"))))
	for line := range bytes.Lines(must(io.ReadAll(io.LimitReader(unpacked, limit)))) {
		_, frame, _ := bytes.Cut(line, []byte(`"frame":`))
		if frame, whole := bytes.CutSuffix(frame, []byte("}\n")); whole {
			frames = append(frames, frame)
		}
	}
	return frames
}

// Replay checks that a capture decodes without fault to the books recorded with it.
func Replay(t *testing.T, name string, newDecoder func(feeds.Adopt) feeds.Decoder) {
	want := map[string]struct{ Bids, Asks [][2]string }{}
	if err := json.Unmarshal(shared(t, name+".books.json"), &want); err != nil {
		t.Fatal(err)
	}
	var ids []string
	var books Books
	d := newDecoder(func(m market.Market) market.Key {
		ids = append(ids, m.ID)
		return market.Key(len(ids) - 1)
	})
	for _, frame := range Frames(t, name, 1<<30) {
		books.Sink(0, d.Decode(0, frame))
	}
	if d.Stats() != (feeds.DecoderStats{}) || books.Live() != len(ids) {
		t.Errorf("%d of %d books are live, with %+v", books.Live(), len(ids), d.Stats())
	}
	for id, w := range want {
		found := false
		for key := range ids {
			got, outcome := books.Book(market.Key(key)).Levels, market.Yes
			if ids[key] != id && len(ids) == 1 { // the second token of the only market
				got[market.Bid], got[market.Ask], outcome = got[market.Ask], got[market.Bid], market.No
			} else if ids[key] != id {
				continue
			}
			found = maps.Equal(got[market.Bid], side(w.Bids, outcome)) && maps.Equal(got[market.Ask], side(w.Asks, outcome))
		}
		if !found {
			t.Errorf("the book of %s is missing or differs", id)
		}
	}
}

func side(levels [][2]string, outcome market.Outcome) map[market.Price]market.Size {
	sizes := map[market.Price]market.Size{}
	for _, l := range levels {
		sizes[outcome.Price(must(market.ParseDollars(l[0])))] = must(market.ParseSize(l[1]))
	}
	return sizes
}
