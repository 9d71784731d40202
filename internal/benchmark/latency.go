package benchmark

import (
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// latencies is a distribution of times, to three significant digits.
type latencies struct{ *hdrhistogram.Histogram }

func newLatencies() latencies { return latencies{hdrhistogram.New(1, int64(time.Minute), 3)} }

func (l latencies) add(d time.Duration) {
	_ = l.RecordValue(int64(min(max(d, 1), time.Minute))) // it is in range
}

func (l latencies) at(percentile float64) float64 { return float64(l.ValueAtQuantile(percentile)) }

// Tail is the slow end of a distribution, in nanoseconds.
type Tail struct {
	P99  float64 `json:"p99Ns"`
	P999 float64 `json:"p999Ns"`
}

func (l latencies) tail() *Tail { return &Tail{P99: l.at(99), P999: l.at(99.9)} }

// compareLatencies is a case whose operations were timed one by one.
func compareLatencies(name string, sf, baseline latencies) Result {
	r := newResult(name, sf.at(50), baseline.at(50), int(sf.TotalCount()))
	r.Tail, r.BaselineTail = sf.tail(), baseline.tail()
	return r
}
