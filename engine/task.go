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
	if t.at = at; t.slot != 0 {
		e.timers.entries[t.slot-1] = e.timers.entryFor(t)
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
	if len(e.timers.entries) == 0 {
		return market.Never
	}
	return e.timers.entries[0].at
}

// timerBatch bounds the work of one OnTimer, so that ticks get their turn.
const timerBatch = 16

// OnTimer does some of what has come due. Call it until NextTimer is after now.
func (e *Engine) OnTimer(now market.Time) {
	e.begin(now)
	for len(e.due) < timerBatch && e.NextTimer() <= e.now {
		t := e.timers.entries[0].task
		e.unschedule(t)
		e.wake(t)
	}
	e.finish()
}

// timers is a heap. Its entries hold their times, so that sorting one in among
// thousands does not wait for each task to come from memory.
type timers struct {
	entries []timer
	serial  uint64
}

type timer struct {
	at     market.Time
	serial uint64 // orders those that share a time
	task   *task
}

func (h *timers) entryFor(t *task) timer {
	h.serial++
	return timer{at: t.at, serial: h.serial, task: t}
}

func (h *timers) Len() int { return len(h.entries) }

func (h *timers) Less(i, j int) bool {
	a, b := &h.entries[i], &h.entries[j]
	return a.at < b.at || a.at == b.at && a.serial < b.serial
}

func (h *timers) Swap(i, j int) {
	h.entries[i], h.entries[j] = h.entries[j], h.entries[i]
	h.entries[i].task.slot, h.entries[j].task.slot = i+1, j+1
}

func (h *timers) Push(item any) {
	t := item.(*task)
	h.entries = append(h.entries, h.entryFor(t))
	t.slot = len(h.entries)
}

func (h *timers) Pop() any {
	last := len(h.entries) - 1
	t := h.entries[last].task
	h.entries[last], t.slot = timer{}, 0
	h.entries = h.entries[:last]
	return t
}
