// Package benchmark measures the engine beside baselines that do the same job
// with the usual libraries. docs/performance.md describes the method.
package benchmark

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime"
	"strings"

	"github.com/sf-engine/sf/internal/fault"
)

// Options says what to measure.
type Options struct {
	// Captures are files whose frames take the place of generated traffic. Only
	// frames are then measured.
	Captures []string
	// Only, if set, leaves out the cases whose names do not contain it.
	Only string
	// Load measures the daemon under load and at rest, instead of the cases.
	Load bool
	// Quick makes the run brief. It checks as much, but its times mean little.
	Quick bool
}

func (o *Options) wants(name string) bool { return strings.Contains(name, o.Only) }

// Result is one case. Its times are in nanoseconds an operation, and are medians
// unless their names say otherwise.
type Result struct {
	Name       string  `json:"name"`
	Ns         float64 `json:"ns"`
	BaselineNs float64 `json:"baselineNs"`
	Ratio      float64 `json:"ratio"` // the baseline's time over ours
	Samples    int     `json:"samples"`

	// The rest are given by the cases that measure them.
	Tail         *Tail    `json:"tail,omitempty"`
	BaselineTail *Tail    `json:"baselineTail,omitempty"`
	Allocs       *float64 `json:"allocs,omitempty"`   // ours, in steady state
	StdlibNs     float64  `json:"stdlibNs,omitempty"` // with encoding/json and decimals
	FloorNs      float64  `json:"floorNs,omitempty"`  // a client that only reads and writes
	Bytes        int64    `json:"bytes,omitempty"`    // of our state

	curves []latencies // ours, the baseline's and the floor's
}

func newResult(name string, ns, baseline float64, samples int) Result {
	ratio := baseline / cmp.Or(ns, 1) // a coarse clock can read zero
	return Result{Name: name, Ns: ns, BaselineNs: baseline, Ratio: math.Round(100*ratio) / 100, Samples: samples}
}

// Hardware is what a run was measured on.
type Hardware struct {
	CPU      string `json:"cpu,omitempty"` // where the system tells
	Cores    int    `json:"cores"`
	Platform string `json:"platform"`
	Go       string `json:"go"`
}

func (h Hardware) String() string {
	return strings.TrimPrefix(fmt.Sprintf("%s, %d cores, %s, %s", h.CPU, h.Cores, h.Platform, h.Go), ", ")
}

// Report is the outcome of a run.
type Report struct {
	Hardware Hardware `json:"hardware"`
	Results  []Result `json:"results"`
	Load     *Load    `json:"load,omitempty"`
}

// Run measures every case. It fails if the engine and a baseline disagree. It
// starts the running program again for each client: see ClientFlag.
func Run(ctx context.Context, options Options) (report *Report, err error) {
	report = &Report{Hardware: thisMachine(), Results: []Result{}}
	if options.Load {
		report.Load, err = measureLoad(ctx, options)
		return report, err
	}
	suites := []func(context.Context, Options) ([]Result, error){tickToEdge}
	if len(options.Captures) == 0 {
		suites = append(suites, manyTriggers, tickToOrder)
	}
	for _, suite := range suites {
		results, err := suite(ctx, options)
		if err != nil {
			return nil, err
		}
		for _, r := range results {
			if options.wants(r.Name) {
				report.Results = append(report.Results, r)
			}
		}
	}
	if len(report.Results) == 0 {
		return nil, fault.New(fault.Usage, "no case has %q in its name; try kalshi-delta, polymarket, trigger, order or cancel", options.Only)
	}
	return report, nil
}

func thisMachine() Hardware {
	h := Hardware{Cores: runtime.NumCPU(), Platform: runtime.GOOS + "/" + runtime.GOARCH, Go: runtime.Version()}
	info, _ := os.ReadFile("/proc/cpuinfo") // Linux only
	if match := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); match != nil {
		h.CPU = string(match[1])
	}
	return h
}
