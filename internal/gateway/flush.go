package gateway

import "github.com/sf-engine/sf/market"

// Signal is a Flusher that wakes one goroutine, and remembers at most one call.
type Signal chan struct{}

// NewSignal returns a signal that has not been given.
func NewSignal() Signal { return make(Signal, 1) }

// Flush gives the signal, and never blocks.
func (s Signal) Flush() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Later is a Flusher for work that may not be done under the core's lock.
type Later func()

// Flush does the work.
func (l Later) Flush() { l() }

// Answer is how Submit gives a report that it knows at once.
func Answer(host Host, r market.Report) Flusher { return Later(func() { host.Report(&r) }) }

// Refuse is the report that an order was certainly not placed.
func Refuse(id market.ID, class market.Refusal, reason string) market.Report {
	return market.Report{Kind: market.ReportRefused, Order: market.Order{ID: id}, Refusal: class, Reason: reason}
}
