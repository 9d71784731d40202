package benchmark

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/feeds/kalshi"
	"github.com/sf-engine/sf/internal/capture"
	"github.com/sf-engine/sf/internal/venues"
	"github.com/sf-engine/sf/market"
)

// The cases. Untimed frames are played only because later ones depend on them.
const (
	kalshiDelta      = "kalshi-delta"
	polymarketChange = "polymarket-change"
	polymarketBook   = "polymarket-book"
	untimed          = ""
)

const (
	batchBytes = 64 << 10
	// maxWorkloadBytes bounds what is held of one venue's frames. The rest of a
	// longer capture is left out.
	maxWorkloadBytes = 512 << 20
)

const usualFee market.Rate = 70_000

// workload is one venue's traffic, from its first snapshots on, so that it can be looped.
type workload struct {
	source    string
	variant   string // ends the names of its cases
	venue     market.Venue
	markets   []*market.Market // by key
	fairs     map[market.Key]market.Price
	courses   []*course // by key
	yesPriced bool      // Kalshi was asked to give NO levels in YES prices
	batches   []*batch
	bytes     int

	keys   map[string]market.Key
	sorter feeds.Decoder
}

// batch is frames of one case that came in a row, or commands that were sent.
type batch struct {
	name   string
	sent   bool
	data   []byte
	frames [][]byte // within data
}

func workloads(options Options) iter.Seq2[*workload, error] {
	return func(yield func(*workload, error) bool) {
		if len(options.Captures) == 0 {
			for _, shape := range shapes(options.Quick) {
				if slices.ContainsFunc(shape.cases(), options.wants) && !yield(generate(shape)) {
					return
				}
			}
		}
		for _, path := range options.Captures {
			loaded, err := load(path)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, w := range loaded {
				if !yield(w, nil) {
					return
				}
			}
		}
	}
}

// load reads a capture into a workload for each of its venues.
func load(path string) (loaded []*workload, err error) {
	reader, err := capture.Open(path)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	byVenue := map[market.Venue]*workload{}
	for {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return loaded, nil
		} else if err != nil {
			return nil, err
		}
		w := byVenue[record.Venue]
		if w == nil {
			if w, err = newWorkload(path, record.Venue); err != nil {
				return nil, err
			}
			byVenue[record.Venue], loaded = w, append(loaded, w)
		}
		switch {
		case w.bytes > maxWorkloadBytes:
		case record.Kind == capture.Terms:
			w.watch(record.Market)
		case record.Kind == capture.Sent:
			w.addCommand(record.Data)
		case !w.addFrame(record.Data):
			return nil, fmt.Errorf("%s, line %d: the frame cannot be understood; mend or remove that line", path, record.Line)
		}
	}
}

func newWorkload(source string, venue market.Venue) (w *workload, err error) {
	w = &workload{source: source, venue: venue, keys: map[string]market.Key{}, fairs: map[market.Key]market.Price{}}
	w.sorter, err = venues.NewDecoder(venue, w.adopt)
	return w, err
}

func (w *workload) watch(m *market.Market) { w.sorter.Watch(w.adopt(*m), m) }

// adopt notes a market as open and charging fees, so that its edge is worked out in full.
func (w *workload) adopt(m market.Market) market.Key {
	if key, known := w.keys[m.ID]; known {
		return key
	}
	m.Status, m.Settlement, m.ClosesOnTime = market.Open, nil, false
	if !m.Fees.Known {
		m.Fees = market.Fees{Known: true, Taker: usualFee, Exponent: 1, FeeUnit: 10}
		if w.venue == kalshi.Venue {
			m.Fees.FeeUnit, m.Fees.BalanceUnit = 0, 100
		}
	}
	w.keys[m.ID], w.markets = market.Key(len(w.markets)), append(w.markets, &m)
	w.courses = append(w.courses, newCourse())
	return w.keys[m.ID]
}

var asksForYesPrices = regexp.MustCompile(`"use_yes_price":\s*true`)

func (w *workload) addCommand(command []byte) {
	w.sorter.Sent(command)
	w.yesPriced = w.yesPriced || asksForYesPrices.Match(command)
	w.add(untimed, true, command)
}

// addFrame files a frame under its case, and reports whether it could be read.
func (w *workload) addFrame(frame []byte) bool {
	name, ticks := untimed, w.sorter.Decode(0, frame)
	for _, t := range ticks {
		w.courses[t.Market].follow(&t)
		switch t.Kind {
		case market.TickTrade:
			if len(ticks) == 1 {
				return true // it changes no book, and would only cut batches short
			}
		case market.TickDelta:
			name = kalshiDelta + w.variant
		case market.TickLevel:
			name = polymarketChange + w.variant
			learnSecondToken(w.markets[t.Market], frame)
		case market.TickSnapshot:
			w.chooseFair(t.Market)
			if w.venue != kalshi.Venue {
				name = polymarketBook + w.variant
			}
		}
	}
	w.add(name, false, frame)
	return w.sorter.Stats().BadFrames == 0
}

var assetID = regexp.MustCompile(`"asset_id":\s*"(\d+)"`)

// learnSecondToken completes a market that a capture names only by one token, from
// a price change, which names both. The daemon always knows both.
func learnSecondToken(m *market.Market, frame []byte) {
	if m.Tokens[market.No] != "" {
		return
	}
	for _, match := range assetID.FindAllSubmatch(frame, 2) {
		if token := string(match[1]); token != m.Tokens[market.Yes] {
			m.Tokens[market.No] = token
		}
	}
}

// chooseFair puts a market's fair price two cents from its first mid.
func (w *workload) chooseFair(key market.Key) {
	if _, chosen := w.fairs[key]; !chosen {
		b := w.courses[key].book
		w.fairs[key] = min((b.Top(market.Bid)+b.Top(market.Ask))/2+2*market.Cent, market.Payout)
	}
}

func (w *workload) add(name string, sent bool, frame []byte) {
	last := &batch{}
	if len(w.batches) > 0 {
		last = w.batches[len(w.batches)-1]
	}
	if last.frames == nil || last.name != name || last.sent != sent || len(last.data) >= batchBytes {
		last.index()
		last = &batch{name: name, sent: sent}
		w.batches = append(w.batches, last)
	}
	last.data = append(last.data, frame...)
	last.frames = append(last.frames, last.data[len(last.data)-len(frame):])
	w.bytes += len(frame)
}

// index points the frames into data, which moved as it grew.
func (b *batch) index() {
	rest := b.data
	for i, frame := range b.frames {
		b.frames[i], rest = rest[:len(frame):len(frame)], rest[len(frame):]
	}
}

// cases names those that the workload has frames for.
func (w *workload) cases() (names []string) {
	for _, b := range w.batches {
		if b.name != untimed && !slices.Contains(names, b.name) {
			names = append(names, b.name)
		}
	}
	return names
}

// round is the batches of one round from first on, and the one that follows them.
// It loops, unless it is a last round, which stops where the traffic ends.
func (w *workload) round(first int, last bool) (round []*batch, next int) {
	next = first
	for bytes := 0; bytes < roundBytes && w.bytes > 0; {
		round, bytes = append(round, w.batches[next]), bytes+len(w.batches[next].data)
		if next = (next + 1) % len(w.batches); next == 0 && last {
			break
		}
	}
	return round, next
}
