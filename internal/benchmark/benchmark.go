// Package benchmark measures the engine beside baselines that do the same job
// with the usual libraries.
package benchmark

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"text/tabwriter"
)

// Options says what to measure.
type Options struct {
	// Captures are files whose frames take the place of generated traffic.
	Captures []string
	// Quick makes the run brief. It checks as much, but its times mean little.
	Quick bool
}

// Result is one case. Its times are medians, in nanoseconds an operation.
type Result struct {
	Name       string  `json:"name"`
	Ns         float64 `json:"ns"`
	BaselineNs float64 `json:"baselineNs"`
	Ratio      float64 `json:"ratio"`  // the baseline's time over ours
	Allocs     float64 `json:"allocs"` // ours, an operation, in steady state
	// StdlibNs is the second baseline, in the cases that have one.
	StdlibNs float64 `json:"stdlibNs,omitempty"`
	// Bytes is the memory that the case's state takes, where that is its point.
	Bytes   int64 `json:"bytes,omitempty"`
	Samples int   `json:"samples"`
}

// Hardware is what a run was measured on.
type Hardware struct {
	CPU      string `json:"cpu,omitempty"` // where the system tells
	Cores    int    `json:"cores"`
	Platform string `json:"platform"`
	Go       string `json:"go"`
}

// Report is the outcome of a run.
type Report struct {
	Hardware Hardware `json:"hardware"`
	Results  []Result `json:"results"`
}

// suites lists the groups of cases, in the order in which they run.
var suites = []func(context.Context, Options) ([]Result, error){tickToEdge, manyTriggers}

// Run measures every case. It fails if the engine and a baseline disagree.
func Run(ctx context.Context, options Options) (*Report, error) {
	report := &Report{Hardware: thisMachine()}
	for _, suite := range suites {
		results, err := suite(ctx, options)
		if err != nil {
			return nil, err
		}
		report.Results = append(report.Results, results...)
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

// Print writes the report as a table.
func (r *Report) Print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if r.Hardware.CPU != "" {
		fmt.Fprint(table, r.Hardware.CPU, ", ")
	}
	fmt.Fprintf(table, "%d cores, %s, %s\n\n", r.Hardware.Cores, r.Hardware.Platform, r.Hardware.Go)
	fmt.Fprintln(table, "median ns\t    sf\tfastjson\t ratio\tallocs\tencoding/json")
	for _, c := range r.Results {
		fmt.Fprintf(table, "%s\t%6.0f\t%8.0f\t%5.1fx\t%6.2g\t%13.0f\n", c.Name, c.Ns, c.BaselineNs, c.Ratio, c.Allocs, c.StdlibNs)
	}
	fmt.Fprintln(table, "\nsf also keeps edge and liquidity current; the baselines only decode and apply.")
	return table.Flush()
}
