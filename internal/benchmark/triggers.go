package benchmark

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/sf-engine/sf/feeds/kalshi"
	"github.com/sf-engine/sf/market"
)

const (
	triggerCase              = "trigger-100k"
	fewIntents, manyIntents  = 10, 100_000
	triggerMarkets, restless = 5, 2000
)

// manyTriggers times a decoded tick with 100,000 intents armed, against the same
// with ten. Half of the ticks move a best price, since only those reach the triggers.
func manyTriggers(ctx context.Context, options Options) ([]Result, error) {
	if !options.wants(triggerCase) {
		return nil, nil
	}
	w, err := generate(shape{venue: kalshi.Venue, markets: triggerMarkets})
	if err != nil {
		return nil, err
	}
	ticks := restlessTicks(w)
	few, err := armedPath(w, fewIntents)
	if err != nil {
		return nil, err
	}
	before := liveHeap()
	many, err := armedPath(w, manyIntents)
	if err != nil {
		return nil, err
	}
	bytes := liveHeap() - before

	rounds := 500
	if options.Quick {
		rounds = 4
	}
	var perTick [2][]float64
	paths := [2]*tickPath{many, few}
	for turn := 0; turn < 2*rounds && ctx.Err() == nil; turn++ {
		who, start := (turn+turn/2)%2, time.Now()
		paths[who].step(ticks)
		perTick[who] = append(perTick[who], float64(time.Since(start))/float64(len(ticks)))
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	result := newResult(triggerCase, median(perTick[0]), median(perTick[1]), rounds)
	step := func() { many.step(ticks) }
	result.Bytes, result.Allocs = bytes, new(float64(min(allocations(step), allocations(step)))/float64(len(ticks)))
	if armed := many.waiting() + few.waiting(); armed != manyIntents+fewIntents {
		return nil, fmt.Errorf("%s: only %d intents stayed armed", triggerCase, armed)
	}
	return []Result{result}, nil
}

// armedPath has played the workload once.
func armedPath(w *workload, intents int) (*tickPath, error) {
	path, err := newTickPath(w, intents)
	if err == nil {
		for _, b := range w.batches {
			play(path, b)
		}
	}
	return path, err
}

// restlessTicks takes a best level away and puts it back, or does the same with a
// contract behind it, so that it can be looped.
func restlessTicks(w *workload) (ticks []market.Tick) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range restless {
		key, side := market.Key(random.IntN(len(w.markets))), market.Side(random.IntN(2))
		level := w.courses[key].book.Levels(side, 2)[n%2]
		if n%2 == 1 {
			level.Size = -market.Contract
		}
		for _, change := range []market.Size{-level.Size, level.Size} {
			tick := market.Tick{Kind: market.TickDelta, Market: key, Side: side, Price: level.Price, Size: change}
			w.courses[key].follow(&tick)
			ticks = append(ticks, tick)
		}
	}
	return ticks
}

func (p *tickPath) step(ticks []market.Tick) {
	received := p.runner.Clock.Now()
	for i := range ticks {
		p.runner.OnTicks(received, ticks[i:i+1])
	}
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
