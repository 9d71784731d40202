package engine

import (
	"container/heap"
	"time"

	"github.com/sf-engine/sf/market"
)

// task is how a quote, an order or a market gets to look at the world. Running
// one is idempotent, so waking it needlessly costs only time.
type task struct {
	run    func()
	at     market.Time
	serial uint64 // orders timers that share a time
	slot   int    // one more than its place in the heap; zero if it is not there
	step   uint32 // the latest in which it ran,
	runs   uint8  // and how often
	due    bool
	queued bool // in a lane, for rate budget
}

// wake runs t before this step ends.
func (e *Engine) wake(t *task) {
	if !t.due {
		t.due = true
		e.due = append(e.due, t)
	}
}

// wakeBy runs t no later than at, in a later step.
func (e *Engine) wakeBy(t *task, at market.Time) {
	if at <= e.now {
		at = e.now + 1
	}
	if at == market.Never || t.slot != 0 && t.at <= at {
		return
	}
	e.timers.serial++
	t.at, t.serial = at, e.timers.serial
	if t.slot != 0 {
		heap.Fix(&e.timers, t.slot-1)
	} else {
		heap.Push(&e.timers, t)
	}
}

func (e *Engine) wakeIn(t *task, d time.Duration) { e.wakeBy(t, e.now.Add(d)) }

// wakeNext keeps work that is not urgent from delaying this step's orders.
func (e *Engine) wakeNext(t *task) { e.wakeBy(t, e.now) }

func (e *Engine) unschedule(t *task) {
	if t.slot != 0 {
		heap.Remove(&e.timers, t.slot-1)
	}
}

// maxRuns bounds how often a task runs in one step. It then waits for the next, so
// that tasks which keep waking each other cannot hold up ticks and cancels.
const maxRuns = 32

// finish ends a step.
func (e *Engine) finish() {
	e.steps++
	for i := 0; i < len(e.due); i++ { // tasks wake others
		t := e.due[i]
		e.due[i], t.due = nil, false
		if t.step != e.steps {
			t.step, t.runs = e.steps, 0
		}
		if t.runs == maxRuns {
			e.wakeNext(t)
			continue
		}
		t.runs++
		t.run()
	}
	e.due = e.due[:0]
}

// NextTimer is when OnTimer next has something to do, or market.Never.
func (e *Engine) NextTimer() market.Time {
	if len(e.timers.tasks) == 0 {
		return market.Never
	}
	return e.timers.tasks[0].at
}

// timerBatch bounds the work of one OnTimer, so that ticks get their turn.
const timerBatch = 16

// OnTimer does some of what has come due. Call it until NextTimer is after now.
func (e *Engine) OnTimer(now market.Time) {
	e.begin(now)
	for len(e.due) < timerBatch && e.NextTimer() <= e.now {
		t := e.timers.tasks[0]
		e.unschedule(t)
		e.wake(t)
	}
	e.finish()
}

type timers struct {
	tasks  []*task
	serial uint64
}

func (h *timers) Len() int { return len(h.tasks) }

func (h *timers) Less(i, j int) bool {
	a, b := h.tasks[i], h.tasks[j]
	return a.at < b.at || a.at == b.at && a.serial < b.serial
}

func (h *timers) Swap(i, j int) {
	h.tasks[i], h.tasks[j] = h.tasks[j], h.tasks[i]
	h.tasks[i].slot, h.tasks[j].slot = i+1, j+1
}

func (h *timers) Push(item any) {
	t := item.(*task)
	h.tasks = append(h.tasks, t)
	t.slot = len(h.tasks)
}

func (h *timers) Pop() any {
	last := len(h.tasks) - 1
	t := h.tasks[last]
	h.tasks[last], t.slot = nil, 0
	h.tasks = h.tasks[:last]
	return t
}
