package wire

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/internal/gateway"
)

// Connections is how many a pool keeps, and so how many requests can be under way.
const Connections = 6

const (
	maxQueued = 1024 // in each lane; one more is NotSent
	// maxWait is how long a request may wait to leave. After that its price is
	// stale, so it is dropped and the core decides afresh.
	maxWait = time.Second
	// replyLimit is under the 15 s after which the core stops waiting.
	replyLimit = 10 * time.Second
	// maxIdle is well under the minute at which load balancers hang up.
	maxIdle     = 20 * time.Second
	sweepPeriod = time.Second
	// queueCheck is how often waiting calls are looked at. An idle pool is spared it.
	queueCheck = 100 * time.Millisecond
)

var (
	errLate    = errors.New("no connection to the venue was free in time")
	errFull    = errors.New("too many requests are waiting for a connection")
	errStopped = errors.New("the gateway has stopped")
	errUnasked = errors.New("the venue sent a reply to no request")
	errSilent  = fmt.Errorf("the venue did not answer within %s", replyLimit)
)

// Config describes a Pool.
type Config struct {
	// Probe is a cheap public resource, fetched to keep idle connections open. Its
	// scheme and host are the pool's. Plain HTTP is for loopback only.
	Probe *url.URL
	// Clock learns from the date of every reply.
	Clock *Clock
	// Dial and TLS replace the defaults.
	Dial feeds.Dial
	TLS  *tls.Config
}

// Pool keeps connections to one host open, and shares them out.
type Pool struct {
	cfg   Config
	probe Fixed
	due   gateway.Signal

	mu      sync.Mutex
	open    []*conn
	idle    []*conn // longest idle first
	lanes   [laneCount][]waiting
	serving Lane  // of the call that has left its queue but not the process; else laneCount
	down    error // why the latest attempt to connect failed
	stopped bool
}

type waiting struct {
	call  Call
	since time.Time
}

// NewPool returns a pool that connects when it is run.
func NewPool(cfg Config) *Pool {
	return &Pool{
		cfg: cfg, due: gateway.NewSignal(), serving: laneCount,
		probe: Fixed{Request: AppendRequest(nil, Head(http.MethodGet, cfg.Probe, nil))},
	}
}

// Submit claims a connection for call or queues it, and never blocks or calls
// Done. The caller must flush the result, with no lock held. When a connection
// is idle and the call is ready, neither step allocates.
func (p *Pool) Submit(lane Lane, call Call) gateway.Flusher {
	now := time.Now()
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.stopped:
		return gateway.Later(func() { call.Done(notSent(errStopped)) })
	case len(p.lanes[lane]) >= maxQueued:
		return gateway.Later(func() { call.Done(notSent(errFull)) })
	case p.free(lane) && !p.contested(lane):
		warmest := len(p.idle) - 1
		if request, ok := call.AppendReady(p.idle[warmest].request[:0]); ok {
			c := p.claim(warmest, waiting{call, now})
			c.request = request
			return c
		}
	}
	p.lanes[lane] = append(p.lanes[lane], waiting{call, now})
	return p.due
}

// Idle is how many connections could take a request now.
func (p *Pool) Idle() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.idle)
}

func notSent(why error) Result { return Result{Err: why, NotSent: true} }

func (p *Pool) free(lane Lane) bool { return len(p.idle) > 1 || len(p.idle) == 1 && lane == Cancels }

func (p *Pool) contested(lane Lane) bool {
	return p.serving <= lane || slices.ContainsFunc(p.lanes[:lane+1], func(queue []waiting) bool { return len(queue) > 0 })
}

func (p *Pool) claim(index int, w waiting) *conn {
	c := p.idle[index]
	p.idle = slices.Delete(p.idle, index, index+1)
	c.call, c.since = w.call, w.since
	return c
}

// Run keeps the connections open and serves the queues until ctx ends. Every
// call has been answered when it returns.
func (p *Pool) Run(ctx context.Context) {
	var keepers sync.WaitGroup
	defer keepers.Wait()
	for range Connections {
		keepers.Go(func() { p.keep(ctx) })
	}
	sweeps := time.NewTicker(sweepPeriod)
	defer sweeps.Stop()
	for ctx.Err() == nil {
		p.dropLate()
		if p.serveNext() {
			continue
		}
		select {
		case <-p.due:
		case <-p.nextQueueCheck():
		case <-sweeps.C:
			p.sweep()
		case <-ctx.Done():
		}
	}
	p.mu.Lock()
	p.stopped = true
	p.mu.Unlock()
	p.dropLate()
}

func (p *Pool) nextQueueCheck() <-chan time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.contested(Upkeep) {
		return nil
	}
	return time.After(queueCheck)
}

func (p *Pool) dropLate() {
	var late []waiting
	p.mu.Lock()
	for lane, queue := range p.lanes {
		for len(queue) > 0 && (p.stopped || time.Since(queue[0].since) > maxWait) {
			late, queue = append(late, queue[0]), queue[1:]
		}
		p.lanes[lane] = queue
	}
	why := cmp.Or(p.down, errLate)
	if p.stopped {
		why = errStopped
	}
	p.mu.Unlock()
	for _, w := range late {
		w.call.Done(notSent(why))
	}
}

// serveNext writes the most pressing queued call, if there is a connection for it.
func (p *Pool) serveNext() bool {
	c, call := p.dequeue()
	if c == nil {
		return false
	}
	request, err := call.Append(c.request[:0])
	if c.request = request; err != nil {
		c.close(err)
	}
	c.Flush()
	p.mu.Lock()
	p.serving = laneCount
	p.mu.Unlock()
	return true
}

func (p *Pool) dequeue() (*conn, Call) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for lane := range laneCount {
		queue := p.lanes[lane]
		if len(queue) == 0 || !p.free(lane) {
			continue
		}
		first, rest := queue[0], queue[1:]
		for batch, ok := first.call.(Batch); ok && len(rest) > 0 && batch.Absorb(rest[0].call); {
			rest = rest[1:]
		}
		p.lanes[lane], p.serving = rest, lane
		return p.claim(len(p.idle)-1, first), first.call
	}
	return nil, nil
}

// sweep ends the connections whose reply is overdue, and exercises one that has
// been idle for long.
func (p *Pool) sweep() {
	var stale *conn
	p.mu.Lock()
	for _, c := range p.open {
		if c.call != nil && time.Since(c.since) > replyLimit {
			c.close(errSilent)
		}
	}
	if p.free(Upkeep) && time.Since(p.idle[0].since) > maxIdle {
		stale = p.claim(0, waiting{&p.probe, time.Now()})
		stale.request, _ = p.probe.AppendReady(stale.request[:0])
	}
	p.mu.Unlock()
	if stale != nil {
		stale.Flush()
	}
}

// release takes c's call from it, if it has one. A connection that is not
// reusable leaves the pool.
func (p *Pool) release(c *conn, reusable bool) Call {
	p.mu.Lock()
	defer p.mu.Unlock()
	call := c.call
	c.call = nil
	if !reusable {
		same := func(other *conn) bool { return other == c }
		p.open, p.idle = slices.DeleteFunc(p.open, same), slices.DeleteFunc(p.idle, same)
		return call
	}
	c.since = time.Now()
	p.idle = append(p.idle, c)
	if p.contested(Upkeep) {
		p.due.Flush()
	}
	return call
}
