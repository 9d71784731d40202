package benchmark

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/sf-engine/sf/market"
)

// A round is short, so that whatever else the machine is doing falls on every
// contender alike. Traffic is looped until it has filled fewestRounds.
const (
	roundBytes   = 1 << 20
	fewestRounds = 60
)

const intentsPerMarket = 3

// contender keeps books from frames.
type contender interface {
	// receive is told that the socket has been read, and has brought a batch.
	receive(b *batch)
	decode(frame []byte)
	// levels is one side of a market's book, best first.
	levels(key market.Key, side market.Side) []market.Level
}

func play(c contender, b *batch) {
	if c.receive(b); !b.sent {
		for _, frame := range b.frames {
			c.decode(frame)
		}
	}
}

// The contenders index arrays.
const (
	ours = iota
	withFastjson
	withStdlib
	contenders
)

// tally is what has been measured of one case.
type tally struct {
	perFrame       [contenders][]float64 // nanoseconds, in each batch
	singly, paced  [withStdlib]latencies
	allocs, frames uint64
}

// tallies pools measurements by the name of their case.
type tallies struct {
	names  []string
	byName map[string]*tally
}

func (t *tallies) of(name string) *tally {
	if t.byName[name] == nil {
		fresh := new(tally)
		for who := range withStdlib {
			fresh.singly[who], fresh.paced[who] = newLatencies(), newLatencies()
		}
		t.names, t.byName[name] = append(t.names, name), fresh
	}
	return t.byName[name]
}

// tickToEdge times a frame's bytes to a current book.
func tickToEdge(ctx context.Context, options Options) (results []Result, err error) {
	all := &tallies{byName: map[string]*tally{}}
	for w, err := range workloads(options) {
		if err == nil {
			err = all.measure(ctx, w, options)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(all.names) == 0 && len(options.Captures) > 0 {
		return nil, errors.New("the captures hold no book traffic to measure; a market's changes count only after its snapshot")
	}
	var paced []Result
	for _, name := range all.names {
		t := all.byName[name]
		if results = append(results, t.result(name)); t.paced[ours].TotalCount() > 0 {
			paced = append(paced, compareLatencies(name+pacedVariant, t.paced[ours], t.paced[withFastjson]))
		}
	}
	return append(results, paced...), nil
}

func (t *tallies) measure(ctx context.Context, w *workload, options Options) error {
	path, err := newTickPath(w, intentsPerMarket*len(w.markets))
	if err != nil {
		return err
	}
	rounds, paced := fewestRounds, 500
	if options.Quick {
		rounds, paced = 3, 5
	}
	players := [contenders]contender{ours: path, withFastjson: newFastjsonBooks(w), withStdlib: newStdlibBooks(w)}
	runtime.GC()
	for next, played := 0, 0; played < rounds || next != 0; played++ {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		var round []*batch
		round, next = w.round(next, played+1 >= rounds)
		t.playRound(round, players, played)
	}
	if err := sameBooks(w, players); err != nil {
		return err
	}
	t.playSingly(w, players[:withStdlib])
	t.countAllocations(w, path)
	for _, name := range w.cases() {
		if w.variant == "" && options.wants(name+pacedVariant) && ctx.Err() == nil {
			t.playPaced(w, players[:withStdlib], name, paced)
		}
	}
	return context.Cause(ctx)
}

// warm brings frames into the cache, where they are when a socket has just been read.
func warm(data []byte) { crc32.ChecksumIEEE(data) }

func (t *tallies) playRound(round []*batch, players [contenders]contender, number int) {
	for turn := range players {
		who := (number + turn) % contenders
		for _, b := range round {
			warm(b.data)
			start := time.Now()
			play(players[who], b)
			if spent := time.Since(start); b.name != untimed {
				samples := &t.of(b.name).perFrame[who]
				*samples = append(*samples, float64(spent)/float64(len(b.frames)))
			}
		}
	}
}

// playSingly times each frame of a burst, for the tail. Each time includes a
// reading of the clock, which is why the medians come from whole batches.
func (t *tallies) playSingly(w *workload, players []contender) {
	epoch := time.Now()
	for _, b := range w.batches {
		for who, player := range players {
			if b.name == untimed {
				play(player, b)
				continue
			}
			times := t.of(b.name).singly[who]
			warm(b.data)
			player.receive(b)
			for _, frame := range b.frames {
				start := time.Since(epoch)
				player.decode(frame)
				times.add(time.Since(epoch) - start)
			}
		}
	}
}

const (
	pacedVariant = "-paced"
	pace         = time.Millisecond
)

// playPaced times frames of one case that come alone, each after a sleep, so that
// it pays for a read of its own and finds the processor cold. The traffic is played
// to its end, so that it can be looped again.
func (t *tallies) playPaced(w *workload, players []contender, name string, samples int) {
	for samples > 0 {
		for _, b := range w.batches {
			alone := 0
			if b.name == name {
				alone = min(samples, len(b.frames))
			}
			samples -= alone
			for _, frame := range b.frames[:alone] {
				for who, player := range players {
					t.of(name).paced[who].add(timeAlone(player, b, frame))
				}
			}
			rest := *b
			rest.frames = b.frames[alone:]
			for _, player := range players {
				play(player, &rest)
			}
		}
	}
}

func timeAlone(player contender, b *batch, frame []byte) time.Duration {
	time.Sleep(pace)
	warm(frame)
	start := time.Now()
	player.receive(b)
	player.decode(frame)
	return time.Since(start)
}

func sameBooks(w *workload, players [contenders]contender) error {
	for key, m := range w.markets {
		for _, side := range market.Sides {
			want := players[ours].levels(market.Key(key), side)
			for _, baseline := range players[withFastjson:] {
				if got := baseline.levels(market.Key(key), side); !slices.Equal(got, want) {
					return fmt.Errorf("%s: the engine and a baseline end with different %ss in %q, as they can after a gap in a capture: %v and %v",
						w.source, side, m.ID, want, got)
				}
			}
		}
	}
	return nil
}

// countAllocations plays the traffic again, untimed, since counting stops the
// world. The count includes the runtime's own rare allocations, whereas the
// engine's would come in every pass, so each batch's fewest is taken.
func (t *tallies) countAllocations(w *workload, path *tickPath) {
	const passes = 2
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	runtime.GC()
	fewest := slices.Repeat([]uint64{math.MaxUint64}, len(w.batches))
	for range passes {
		for i, b := range w.batches {
			fewest[i] = min(fewest[i], allocations(func() { play(path, b) }))
		}
	}
	for i, b := range w.batches {
		if b.name != untimed {
			t.of(b.name).allocs += fewest[i]
			t.of(b.name).frames += uint64(len(b.frames))
		}
	}
}

func allocations(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.Mallocs - before.Mallocs
}

func (t *tally) result(name string) Result {
	r := newResult(name, median(t.perFrame[ours]), median(t.perFrame[withFastjson]), len(t.perFrame[ours]))
	r.Tail, r.BaselineTail = t.singly[ours].tail(), t.singly[withFastjson].tail()
	r.StdlibNs, r.Allocs = median(t.perFrame[withStdlib]), new(float64(t.allocs)/float64(t.frames))
	return r
}

func median(samples []float64) float64 {
	slices.Sort(samples)
	return math.Round(10*samples[len(samples)/2]) / 10
}
