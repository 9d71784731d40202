// Package exchange is the venue-neutral heart of the simulator: exact numbers, a clock with timers,
// and a price-time matching engine whose books are priced in YES.
package exchange

import (
	"slices"
	"sort"
	"sync"
	"time"
)

// World is the lock and the clock of one simulator. All simulated state is touched only inside Do
// or a timer, and Now and After may be called only from there.
type World struct {
	mu      sync.Mutex
	ahead   time.Duration
	timers  []*Timer // soonest first
	alarm   *time.Timer
	stopped bool
}

// Timer is a call waiting for its moment.
type Timer struct {
	due time.Time
	run func()
}

// Do runs step with the world to itself.
func (w *World) Do(step func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	step()
}

// Now is the simulated time: the real time plus every Advance.
func (w *World) Now() time.Time { return time.Now().Add(w.ahead) }

// After calls run once d has passed.
func (w *World) After(d time.Duration, run func()) *Timer {
	timer := &Timer{due: w.Now().Add(d), run: run}
	at := sort.Search(len(w.timers), func(i int) bool { return w.timers[i].due.After(timer.due) })
	w.timers = slices.Insert(w.timers, at, timer)
	if at == 0 {
		w.setAlarm()
	}
	return timer
}

// Every calls run at each interval, for as long as the world lasts.
func (w *World) Every(interval time.Duration, run func()) {
	w.After(interval, func() {
		run()
		w.Every(interval, run)
	})
}

// Cancel forgets a timer, which may be nil or spent.
func (w *World) Cancel(timer *Timer) {
	if at := slices.Index(w.timers, timer); at >= 0 {
		w.timers = slices.Delete(w.timers, at, at+1)
	}
}

// Wait returns a channel that is closed once d has passed.
func (w *World) Wait(d time.Duration) <-chan struct{} {
	passed := make(chan struct{})
	w.After(d, func() { close(passed) })
	return passed
}

// Advance jumps the clock forward, running each timer on the way at its own moment.
func (w *World) Advance(d time.Duration) {
	w.Do(func() {
		end, ahead := w.Now().Add(d), w.ahead+d
		for !w.stopped && len(w.timers) > 0 && !w.timers[0].due.After(end) {
			timer := w.timers[0]
			w.timers = w.timers[1:]
			w.ahead += max(0, timer.due.Sub(w.Now()))
			timer.run()
		}
		w.ahead = ahead
		w.setAlarm()
	})
}

// Stop ends all timers.
func (w *World) Stop() {
	w.Do(func() {
		w.stopped = true
		w.setAlarm()
	})
}

func (w *World) setAlarm() {
	if w.alarm != nil {
		w.alarm.Stop()
	}
	if !w.stopped && len(w.timers) > 0 {
		w.alarm = time.AfterFunc(w.timers[0].due.Sub(w.Now()), func() { w.Advance(0) })
	}
}
