package gateway

import (
	"context"
	"sync"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/market"
)

// maxShelved bounds the orders that are prepared or waiting to be. One more is
// refused as busy.
const maxShelved = 1 << 16

// Shelf prepares orders on a goroutine of its own, urgent ones first, and keeps
// each until it is sent or discarded. T is an order in a venue's form.
type Shelf[T any] struct {
	host    Host
	prepare func(ctx context.Context, a *engine.Action) (T, market.Report)
	due     Signal

	mu            sync.Mutex
	urgent, ahead []*engine.Action
	wanted        map[market.ID]bool // queued or in hand, and not discarded
	ready         map[market.ID]T
}

// NewShelf returns an empty shelf. What prepare reports is passed to the host,
// and its order is kept if that is a ReportSigned.
func NewShelf[T any](host Host, prepare func(ctx context.Context, a *engine.Action) (T, market.Report)) *Shelf[T] {
	return &Shelf[T]{host: host, prepare: prepare, due: NewSignal(), wanted: map[market.ID]bool{}, ready: map[market.ID]T{}}
}

// Prepare is Submit for an engine.Prepare.
func (s *Shelf[T]) Prepare(a *engine.Action) Flusher {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.urgent)+len(s.ahead)+len(s.ready) >= maxShelved {
		return Answer(s.host, Refuse(a.Order.ID, market.RefusedBusy, "too many orders are being prepared"))
	}
	queue := &s.ahead
	if a.Urgent {
		queue = &s.urgent
	}
	*queue, s.wanted[a.Order.ID] = append(*queue, new(*a)), true
	return s.due
}

// Take removes an order, to send it or to discard it. One that is not yet
// prepared never will be, and gets no report.
func (s *Shelf[T]) Take(id market.ID) (order T, ready bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	order, ready = s.ready[id]
	delete(s.ready, id)
	delete(s.wanted, id)
	return order, ready
}

// Run prepares orders until ctx ends.
func (s *Shelf[T]) Run(ctx context.Context) {
	for ctx.Err() == nil {
		a := s.next()
		if a == nil {
			select {
			case <-s.due:
			case <-ctx.Done():
			}
			continue
		}
		order, report := s.prepare(ctx, a)
		if report.Order.ID = a.Order.ID; s.put(a.Order.ID, order, report.Kind == market.ReportSigned) {
			s.host.Report(&report)
		}
	}
}

func (s *Shelf[T]) next() *engine.Action {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, queue := range []*[]*engine.Action{&s.urgent, &s.ahead} {
		for len(*queue) > 0 {
			a := (*queue)[0]
			if *queue = (*queue)[1:]; s.wanted[a.Order.ID] {
				return a
			}
		}
	}
	return nil
}

// put reports whether the order was still wanted.
func (s *Shelf[T]) put(id market.ID, order T, signed bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	wanted := s.wanted[id]
	if delete(s.wanted, id); wanted && signed {
		s.ready[id] = order
	}
	return wanted
}
