package runner

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/internal/gateway"
	"github.com/sf-engine/sf/internal/gateway/paper"
	"github.com/sf-engine/sf/market"
)

// Runner is the one lock around all trading state. Whoever has an event takes
// the lock, steps the core, lets go, and then writes any orders itself: no tick
// waits for another goroutine.
type Runner struct {
	mu      sync.Mutex
	core    *Core
	timerAt market.Time // when the timer goroutine will next look
	wakeBy  market.Time // a step later than this follows a suspension
	outbox  outbox
	meter   meter

	Clock *feeds.Clock
	// Vigil is kept while a tick could send a live order.
	Vigil    feeds.Vigil
	outlets  []outlet
	timerDue gateway.Signal
	storeDue gateway.Signal
	waiters  []gateway.Signal
}

// Outlet takes the actions that a Runner routes to it, under the lock, and so
// must not block. Gateways are outlets.
type Outlet interface {
	Submit(a *engine.Action) gateway.Flusher
}

type outlet struct {
	Outlet
	takes func(*engine.Action) bool
}

// outbox is what a step leaves to be done outside the lock.
type outbox struct {
	writes []gateway.Flusher // orders and cancels
	wakes  []gateway.Flusher // everything else, which can follow them
	sent   []market.ID
}

// New takes e over. Its timers fire only while Run runs.
func New(e *engine.Engine, clock *feeds.Clock) *Runner {
	r := &Runner{Clock: clock, meter: newMeter(), timerDue: gateway.NewSignal(), storeDue: gateway.NewSignal()}
	r.core = NewCore(e, paper.DefaultLatency, r.dispatch)
	r.timerAt, r.wakeBy = market.Never, market.Never
	return r
}

// Route sends the actions that takes accepts to out, unless an earlier route has
// them. An action that no route takes is dropped.
func (r *Runner) Route(out Outlet, takes func(*engine.Action) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.outlets = append(r.outlets, outlet{Outlet: out, takes: takes})
}

func (r *Runner) dispatch(a *engine.Action) {
	for _, out := range r.outlets {
		if !out.takes(a) {
			continue
		}
		switch flusher := out.Submit(a); {
		case flusher == nil:
		case a.Kind == engine.Send || a.Kind == engine.Cancel:
			r.outbox.writes = append(r.outbox.writes, flusher)
		default:
			r.outbox.wakes = append(r.outbox.wakes, flusher)
		}
		if a.Kind == engine.Send {
			r.outbox.sent = append(r.outbox.sent, a.Order.ID)
		}
		return
	}
}

// OnTicks is the feeds.Sink: the whole path of a tick, from its decoding on.
func (r *Runner) OnTicks(received market.Time, ticks []market.Tick) {
	r.mu.Lock()
	r.noticeSuspension(received)
	r.core.OnTicks(received, ticks)
	r.meter.ticked(received, r.Clock)
	if len(r.outbox.writes) > 0 {
		r.answer(received)
	} else if len(r.outbox.wakes) == 0 && r.core.NextTimer() >= r.timerAt && !r.core.Engine.HasPressingChanges() {
		r.mu.Unlock()
		return
	}
	r.release()
}

// answer lets go of the lock to write a tick's orders before anything else is done. It
// then does what the core put off for their sake, which would otherwise wait for
// another goroutine.
func (r *Runner) answer(tick market.Time) {
	writes := append(make([]gateway.Flusher, 0, inlineWork), r.outbox.writes...)
	sent := append(make([]market.ID, 0, inlineWork), r.outbox.sent...)
	r.outbox.writes, r.outbox.sent = r.outbox.writes[:0], r.outbox.sent[:0]
	r.mu.Unlock()
	for _, write := range writes {
		write.Flush()
	}
	now := r.Clock.Now()
	r.mu.Lock()
	record(r.meter.toOrder, now.Sub(tick))
	for _, id := range sent {
		r.core.Engine.OnWritten(id, now.Sub(tick))
	}
	r.noticeSuspension(now)
	r.core.OnTimer(now)
}

// Do steps the engine under the lock. The function must not keep the engine, or
// do anything slow.
func (r *Runner) Do(step func(now market.Time, e *engine.Engine)) {
	r.mu.Lock()
	now := r.Clock.Now()
	r.noticeSuspension(now)
	step(now, r.core.Engine)
	r.core.Settle()
	r.release()
}

// Read looks at the engine under the lock.
func (r *Runner) Read(look func(e *engine.Engine)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	look(r.core.Engine)
}

// inlineWork is how much a step can leave without its copy being allocated.
const inlineWork = 8

// release ends a step: it lets go of the lock, writes the orders, and only then
// wakes other goroutines, since each wake-up costs as much as a write.
func (r *Runner) release() {
	writes := append(make([]gateway.Flusher, 0, inlineWork), r.outbox.writes...)
	wakes := append(make([]gateway.Flusher, 0, inlineWork), r.outbox.wakes...)
	r.outbox = outbox{writes: r.outbox.writes[:0], wakes: r.outbox.wakes[:0], sent: r.outbox.sent[:0]}
	if next := r.core.NextTimer(); next < r.timerAt {
		r.timerAt, wakes = next, append(wakes, r.timerDue)
	}
	if r.core.Engine.HasPressingChanges() {
		wakes = append(wakes, r.storeDue)
	}
	for _, waiter := range r.waiters {
		wakes = append(wakes, waiter)
	}
	r.Vigil.Keep(r.core.Engine.Poised())
	r.mu.Unlock()

	for _, write := range writes {
		write.Flush()
	}
	for _, wake := range wakes {
		wake.Flush()
	}
}

// Await returns once done, which is called under the lock after each step that
// did more than move a book, reports true.
func (r *Runner) Await(ctx context.Context, done func(e *engine.Engine) bool) error {
	changed := gateway.NewSignal()
	r.Read(func(*engine.Engine) { r.waiters = append(r.waiters, changed) })
	defer r.Read(func(*engine.Engine) {
		r.waiters = slices.DeleteFunc(r.waiters, func(s gateway.Signal) bool { return s == changed })
	})
	for {
		var finished bool
		if r.Read(func(e *engine.Engine) { finished = done(e) }); finished {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// StoreDue receives when the engine has changes that should be written now.
func (r *Runner) StoreDue() <-chan struct{} { return r.storeDue }

// longestSleep bounds how late a jump of the system clock is noticed.
const longestSleep = time.Second

// longestStall is how late the timer goroutine may be before the books are doubted.
const longestStall = 3 * time.Second

// noticeSuspension comes before each step, since any goroutine may be the first to wake.
func (r *Runner) noticeSuspension(now market.Time) {
	if now > r.wakeBy {
		r.wakeBy = market.Never
		r.core.Engine.OnWake(now)
	}
}

// Run fires the core's timers until ctx ends.
func (r *Runner) Run(ctx context.Context) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-timer.C:
			r.Clock.Align()
		case <-r.timerDue:
		case <-ctx.Done():
			return
		}
		r.mu.Lock()
		now := r.Clock.Now()
		r.noticeSuspension(now)
		r.wakeBy = now.Add(longestSleep + longestStall)
		r.core.OnTimer(now)
		next := min(r.core.NextTimer(), now.Add(longestSleep))
		r.timerAt = next
		r.release()
		timer.Reset(next.Sub(now))
	}
}
