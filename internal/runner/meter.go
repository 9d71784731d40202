package runner

import (
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

const (
	// The first frame of each read from a socket is timed, and then one in this
	// many, since reading the clock costs a quarter of a tick.
	sampleEvery = 64

	longestLatency = time.Minute
)

// meter counts and times ticks. The Runner's lock guards it.
type meter struct {
	ticks   int64
	sampled market.Time // when the latest frame to be timed was received
	toEdge  *hdrhistogram.Histogram
	toOrder *hdrhistogram.Histogram
}

func newMeter() meter {
	const significantDigits = 2
	return meter{
		toEdge:  hdrhistogram.New(1, int64(longestLatency), significantDigits),
		toOrder: hdrhistogram.New(1, int64(longestLatency), significantDigits),
	}
}

func (m *meter) ticked(received market.Time, clock *feeds.Clock) {
	if m.ticks++; received != m.sampled || m.ticks&(sampleEvery-1) == 0 {
		m.sample(received, clock)
	}
}

func (m *meter) sample(received market.Time, clock *feeds.Clock) {
	m.sampled = received
	record(m.toEdge, clock.Now().Sub(received))
}

func record(h *hdrhistogram.Histogram, d time.Duration) {
	_ = h.RecordValue(int64(min(max(d, 1), longestLatency))) // it is in range
}

// Percentiles sums up a latency since the start.
type Percentiles struct {
	Samples int64         `json:"samples"`
	P50     time.Duration `json:"p50Ns"`
	P99     time.Duration `json:"p99Ns"`
	Max     time.Duration `json:"maxNs"`
}

// Latency is measured from the read of the socket that brought a frame, so it
// includes the wait behind the others that came with it.
type Latency struct {
	// TickToEdge ends when book, edge, triggers and quotes are current.
	TickToEdge Percentiles `json:"tickToEdge"`
	// TickToOrder ends when the orders and cancels that the tick caused are written.
	TickToOrder Percentiles `json:"tickToOrder"`
}

// Measurements returns the number of frames that carried ticks, and their latency.
func (r *Runner) Measurements() (ticks int64, latency Latency) {
	toEdge, toOrder := r.Histograms()
	r.mu.Lock()
	ticks = r.meter.ticks
	r.mu.Unlock()
	return ticks, Latency{TickToEdge: percentiles(toEdge), TickToOrder: percentiles(toOrder)}
}

// Histograms copies the timings behind Latency, in nanoseconds.
func (r *Runner) Histograms() (toEdge, toOrder *hdrhistogram.Histogram) {
	r.mu.Lock()
	edges, orders := r.meter.toEdge.Export(), r.meter.toOrder.Export()
	r.mu.Unlock()
	return hdrhistogram.Import(edges), hdrhistogram.Import(orders)
}

func percentiles(h *hdrhistogram.Histogram) Percentiles {
	return Percentiles{
		Samples: h.TotalCount(), Max: time.Duration(h.Max()),
		P50: time.Duration(h.ValueAtQuantile(50)), P99: time.Duration(h.ValueAtQuantile(99)),
	}
}
