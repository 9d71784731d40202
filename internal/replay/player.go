// Package replay turns a capture back into the market terms and ticks that the
// live feeds gave, so that one pass over a file can drive any number of cores.
package replay

import (
	"errors"
	"io"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/internal/capture"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/runner"
	"github.com/sf-engine/sf/internal/venues"
	"github.com/sf-engine/sf/market"
)

// Options says how much of a capture to play, and what to assume of it.
type Options struct {
	// Frames, if positive, is the most frames that are played.
	Frames int64
	// FeeRate, if set, is the taker fee of each market whose fees are unknown.
	FeeRate *market.Rate
}

// Step is what one line of a capture says.
type Step struct {
	Time market.Time
	// Terms are of new markets, or new terms of known ones. They precede Ticks.
	Terms []*market.Market
	Ticks []market.Tick
	// Named is set if Find may now know a name that it did not.
	Named bool
}

// Apply brings a core up to the step's time, and gives it the step. Markets are
// keyed in order of appearance, so the core must learn of them in no other way.
func (s *Step) Apply(core *runner.Core) {
	core.AdvanceTo(s.Time)
	for _, terms := range s.Terms {
		core.Engine.AddMarket(s.Time, terms)
	}
	core.OnTicks(s.Time, s.Ticks)
}

// Stats describes what has been played.
type Stats struct {
	Frames    int64 `json:"frames"`
	Gaps      int64 `json:"gaps"`
	BadFrames int64 `json:"badFrames"`
	// Truncated is set if the capture ended within a line or its compressed stream.
	Truncated bool        `json:"truncated"`
	First     market.Time `json:"firstFrameAt"`
	Last      market.Time `json:"lastFrameAt"`
}

// Player reads one capture. Only Progress may be called from another goroutine.
type Player struct {
	reader   *capture.Reader
	options  Options
	decoders []*venueDecoder
	markets  directory
	step     Step
	stats    Stats
}

type venueDecoder struct {
	feeds.Decoder
	venue     market.Venue
	badFrames int64
}

// Open plays the capture at path, or on standard input if path is "-".
func Open(path string, options Options) (*Player, error) {
	reader, err := capture.Open(path)
	if err != nil {
		return nil, err
	}
	return &Player{reader: reader, options: options, markets: directory{keys: map[string]market.Key{}}}, nil
}

// Close releases the file.
func (p *Player) Close() error { return p.reader.Close() }

// Progress is how many of the file's bytes have been read, and how many it has.
// The total is zero for a pipe.
func (p *Player) Progress() (read, total int64) { return p.reader.Progress() }

// Stats describes what has been played so far.
func (p *Player) Stats() Stats {
	stats := p.stats
	stats.Truncated = p.reader.Truncated()
	for _, d := range p.decoders {
		stats.Gaps += d.Stats().Gaps
		stats.BadFrames += d.Stats().BadFrames
	}
	return stats
}

// Next returns the next step, which may be empty but for its time. It is valid
// until the next call; only the markets in Terms may be kept. At the end Next
// returns io.EOF.
func (p *Player) Next() (*Step, error) {
	if p.options.Frames > 0 && p.stats.Frames >= p.options.Frames {
		return nil, io.EOF
	}
	record, err := p.reader.Next()
	if err != nil {
		return nil, err
	}
	d, err := p.decoder(record.Venue)
	if err != nil {
		return nil, fault.New(fault.Failed, "line %d of the capture: %w", record.Line, err).WithHint("%s", fault.From(err).Hint)
	}
	p.step = Step{Time: record.Time, Terms: p.step.Terms[:0]}
	switch record.Kind {
	case capture.Frame:
		if err := p.decode(d, record); err != nil {
			return nil, err
		}
	case capture.Sent:
		d.Sent(record.Data)
	case capture.Terms:
		d.Watch(p.announce(record.Market), record.Market)
	}
	return &p.step, nil
}

// Play hands apply every remaining step. It calls look now and then, since to
// read a clock on every step would cost as much as decoding it. An error from
// either ends it.
func (p *Player) Play(apply func(*Step) error, look func() error) error {
	const stepsPerLook = 1024
	for steps := 1; ; steps++ {
		step, err := p.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = apply(step)
		}
		if err == nil && steps%stepsPerLook == 0 {
			err = look()
		}
		if err != nil {
			return err
		}
	}
}

func (p *Player) decode(d *venueDecoder, record *capture.Record) error {
	p.step.Ticks = d.Decode(record.Time, record.Data)
	if bad := d.Stats().BadFrames; bad > d.badFrames {
		d.badFrames = bad
		if err := p.reader.Verify(); err != nil {
			return err
		}
	}
	if len(p.markets.unpaired) > 0 {
		p.markets.learnNames(record.Data)
		p.step.Named = true
	}
	if p.stats.Frames++; p.stats.Frames == 1 {
		p.stats.First = record.Time
	}
	p.stats.Last = record.Time
	return nil
}

func (p *Player) adopt(terms market.Market) market.Key {
	key := p.announce(&terms)
	p.markets.markAssumed(key)
	return key
}

func (p *Player) announce(terms *market.Market) market.Key {
	key := p.markets.add(terms)
	if !terms.Fees.Known && p.options.FeeRate != nil {
		terms.Fees = market.TakerFees(*p.options.FeeRate)
	}
	p.step.Terms, p.step.Named = append(p.step.Terms, terms), true
	return key
}

func (p *Player) decoder(venue market.Venue) (*venueDecoder, error) {
	for _, d := range p.decoders {
		if d.venue == venue {
			return d, nil
		}
	}
	decoder, err := venues.NewDecoder(venue, p.adopt)
	if err != nil {
		return nil, err
	}
	d := &venueDecoder{Decoder: decoder, venue: venue}
	p.decoders = append(p.decoders, d)
	return d, nil
}
