package benchmark

import (
	"cmp"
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
	play(b *batch)
	// levels is one side of a market's book, best first.
	levels(key market.Key, side market.Side) []market.Level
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
	perFrame       [contenders][]float64 // nanoseconds, in each round
	allocs, frames uint64
}

// tallies pools measurements by the name of their case.
type tallies struct {
	names  []string
	byName map[string]*tally
}

func (t *tallies) of(name string) *tally {
	if t.byName[name] == nil {
		t.names, t.byName[name] = append(t.names, name), new(tally)
	}
	return t.byName[name]
}

// tickToEdge times a frame's bytes to a current book.
func tickToEdge(ctx context.Context, options Options) ([]Result, error) {
	all, rounds := &tallies{byName: map[string]*tally{}}, fewestRounds
	if options.Quick {
		rounds = 3
	}
	for w, err := range workloads(options) {
		if err == nil {
			err = all.measure(ctx, w, rounds)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(all.names) == 0 {
		return nil, errors.New("the captures hold no book traffic to measure; a market's changes count only after its snapshot")
	}
	var results []Result
	for _, name := range all.names {
		results = append(results, all.byName[name].result(name))
	}
	return results, nil
}

func (t *tallies) measure(ctx context.Context, w *workload, rounds int) error {
	path, err := newTickPath(w, intentsPerMarket*len(w.markets))
	if err != nil {
		return err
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
	t.countAllocations(w, path)
	return nil
}

func (t *tallies) playRound(round []*batch, players [contenders]contender, number int) {
	for turn := range players {
		who := (number + turn) % contenders
		spent, frames := map[string]time.Duration{}, map[string]int{}
		for _, b := range round {
			// A frame that has just been read from a socket is in the cache.
			crc32.ChecksumIEEE(b.data)
			start := time.Now()
			players[who].play(b)
			spent[b.name] += time.Since(start)
			frames[b.name] += len(b.frames)
		}
		for _, b := range round {
			if n := frames[b.name]; b.name != untimed && n > 0 {
				samples := &t.of(b.name).perFrame[who]
				*samples, frames[b.name] = append(*samples, float64(spent[b.name])/float64(n)), 0
			}
		}
	}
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
	var before, after runtime.MemStats
	for range passes {
		for i, b := range w.batches {
			runtime.ReadMemStats(&before)
			path.play(b)
			runtime.ReadMemStats(&after)
			fewest[i] = min(fewest[i], after.Mallocs-before.Mallocs)
		}
	}
	for i, b := range w.batches {
		if b.name != untimed {
			t.of(b.name).allocs += fewest[i]
			t.of(b.name).frames += uint64(len(b.frames))
		}
	}
}

func (t *tally) result(name string) Result {
	r := compare(name, t.perFrame[ours], t.perFrame[withFastjson])
	r.StdlibNs, r.Allocs = median(t.perFrame[withStdlib]), float64(t.allocs)/float64(t.frames)
	return r
}

func compare(name string, sf, baseline []float64) Result {
	r := Result{Name: name, Ns: median(sf), BaselineNs: median(baseline), Samples: len(sf)}
	r.Ratio = math.Round(100*r.BaselineNs/cmp.Or(r.Ns, 1)) / 100 // a coarse clock can read zero
	return r
}

func median(samples []float64) float64 {
	slices.Sort(samples)
	return math.Round(10*samples[len(samples)/2]) / 10
}
