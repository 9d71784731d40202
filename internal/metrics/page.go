package metrics

import (
	"maps"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/sf-engine/sf/market"
)

// page writes the samples of one scrape that have the same labels.
type page struct {
	out    chan<- prometheus.Metric
	labels prometheus.Labels
}

func (p page) with(label, value string) page {
	labels := prometheus.Labels{label: value}
	maps.Copy(labels, p.labels)
	return page{p.out, labels}
}

func (p page) describe(name, help string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, nil, p.labels)
}

func (p page) gauge(name, help string, value float64) {
	p.out <- prometheus.MustNewConstMetric(p.describe(name, help), prometheus.GaugeValue, value)
}

func (p page) counter(name, help string, value int64) {
	p.out <- prometheus.MustNewConstMetric(p.describe(name, help), prometheus.CounterValue, float64(value))
}

func (p page) flag(name, help string, set bool) {
	var value float64
	if set {
		value = 1
	}
	p.gauge(name, help, value)
}

// dollars is where money becomes a float, which is all that Prometheus has.
func (p page) dollars(name, help string, amount market.Cash) {
	p.gauge(name, help, float64(amount)/float64(market.Dollar))
}

// histogram regroups nanoseconds into buckets of 1, 2.5 and 5 a decade, from 100 ns to 5 s.
func (p page) histogram(name, help string, h *hdrhistogram.Histogram) {
	buckets, bars := map[float64]uint64{}, h.Distribution()
	var count uint64
	for decade := 100 * time.Nanosecond; decade <= time.Second; decade *= 10 {
		for _, bound := range []time.Duration{decade, decade * 5 / 2, decade * 5} {
			for ; len(bars) > 0 && bars[0].From <= int64(bound); bars = bars[1:] {
				count += uint64(bars[0].Count)
			}
			buckets[bound.Seconds()] = count
		}
	}
	sum := h.Mean() * float64(h.TotalCount()) / float64(time.Second)
	p.out <- prometheus.MustNewConstHistogram(p.describe(name, help), uint64(h.TotalCount()), sum, buckets)
}
