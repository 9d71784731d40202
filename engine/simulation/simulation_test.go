package simulation

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const (
	defaultSeeds, shortSeeds = 400, 100
	// Every so many seeds, one is run again and must do just the same.
	repeatEvery = 32
	maxFailures = 10
)

// wantedStates must each be reached by a run of defaultSeeds, or the checks would
// be passing for want of anything to check.
var wantedStates = []string{
	"send quote", "send hedge", "send intent", "send manual", "send OCO", "send after", "send rest", "send hold",
	"fire now", "fire below", "fire above", "fire trail", "fire edge", "fire time",
	"crash", "crash with an order in flight", "hang", "store failed", "order given up", "unknown order found",
	"fill after cancel", "fill without a name", "fill elsewhere", "trade failed", "lease ran out", "dead-man switch",
	"frozen feed caught", "rate budget spent", "refused by a limit",
	"event order_unknown", "event fill_failed", "event settlement", "event halt", "event daily_loss_limit",
	"event quote_stopped", "event intent_stuck", "event fair_lapsed", "event account_down",
}

func TestSimulation(t *testing.T) {
	if seed, ok := numberIn(t, "SF_SEED"); ok {
		if w := simulate(seed, t.Output()); w.failure != "" {
			t.Fatal(w.failure)
		}
		return
	}
	seeds, chosen := numberIn(t, "SF_SEEDS")
	if !chosen {
		if seeds = defaultSeeds; testing.Short() {
			seeds = shortSeeds
		}
	}
	defer debug.SetGCPercent(debug.SetGCPercent(1600)) // a world is small and short-lived
	began := time.Now()
	reached := runSeeds(t, seeds)
	if t.Failed() {
		return
	}
	t.Logf("%d seeds in %v; those that reached each state:", seeds, time.Since(began).Round(time.Millisecond))
	for _, state := range slices.Sorted(maps.Keys(reached)) {
		t.Logf("%8d %s", reached[state], state)
	}
	for _, state := range wantedStates {
		if seeds >= defaultSeeds && reached[state] == 0 {
			t.Errorf("no seed reached %q", state)
		}
	}
}

// runSeeds runs seeds 1 to n on every core, and counts those that reach each state.
func runSeeds(t *testing.T, n uint64) map[string]int {
	var (
		next, failures atomic.Uint64
		mu             sync.Mutex
		workers        sync.WaitGroup
		reached        = map[string]int{}
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for seed := next.Add(1); seed <= n && failures.Load() < maxFailures; seed = next.Add(1) {
				w := simulate(seed, nil)
				if w.failure == "" && seed%repeatEvery == 0 && simulate(seed, nil).digest != w.digest {
					w.failure = "determinism: a second run did something else"
				}
				if w.failure != "" {
					failures.Add(1)
					t.Errorf("%s\n\tSF_SEED=%d go test ./engine/simulation -run TestSimulation -v", w.failure, seed)
				}
				mu.Lock()
				for state := range w.reached {
					reached[state]++
				}
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	return reached
}

func numberIn(t *testing.T, variable string) (uint64, bool) {
	text := os.Getenv(variable)
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil && text != "" {
		t.Fatal(fmt.Errorf("%s must be a whole number: %w", variable, err))
	}
	return n, text != ""
}
