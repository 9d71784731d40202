package simulation

import (
	"container/heap"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime/debug"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/market"
)

const (
	ms     = time.Millisecond
	second = time.Second

	stormLength = 45 * second
	// Once faults stop, all must come right within the engine's longest pauses.
	calmLimit = 12 * time.Minute
	// More timer steps than this in a second are a storm.
	maxTimerSteps = 1000
)

// The start is half a minute before a day ends, so that the day's loss rolls over.
var start = market.At(time.Date(2027, 3, 1, 23, 59, 30, 0, time.UTC))

// world is one run: the process that hosts the engine, and everything around it.
type world struct {
	rng    *rand.Rand
	now    market.Time
	agenda agenda
	odds   odds

	venues  []*venue
	markets []*listing
	store   store
	user    user

	e         *engine.Engine // nil while the process is down
	life      int            // counts crashes; what was on its way to an earlier life is lost
	skew      time.Duration  // of the process's clock
	awakeFrom market.Time    // when it last started, or its hang ends

	timerSteps  int
	timerSecond market.Time

	trace   io.Writer // may be nil
	digest  uint64    // of every action and its time
	reached map[string]bool
	failure string
}

func simulate(seed uint64, trace io.Writer) (w *world) {
	w = &world{rng: rand.New(rand.NewPCG(seed, 0)), now: start, trace: trace, reached: map[string]bool{}}
	defer func() {
		if cause := recover(); cause != nil {
			w.fail("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	w.openVenues()
	w.drawUser()
	w.boot()
	w.storm()
	w.runFor(stormLength)
	w.calm()
	w.await(calmLimit, w.unsettled)
	w.step(func(e *engine.Engine, now market.Time) {
		e.SetIntents(now, false)
		w.halt(e, now)
	})
	w.await(time.Minute, w.leftResting)
	return w
}

// await runs until trouble finds none.
func (w *world) await(limit time.Duration, trouble func() string) {
	const period = 4 * second
	for deadline := w.now.Add(limit); w.failure == ""; {
		w.runFor(period)
		found := trouble()
		if found == "" {
			return
		}
		if w.log("not yet: %s", found); w.now >= deadline {
			w.fail("%s", found)
		}
	}
}

func (w *world) runFor(d time.Duration) {
	for end := w.now.Add(d); w.failure == ""; {
		timer, next := market.Never, market.Never
		if w.e != nil && w.e.NextTimer() != market.Never {
			timer = max(w.e.NextTimer().Add(-w.skew), w.awakeFrom, w.now)
		}
		if len(w.agenda.items) > 0 {
			next = w.agenda.items[0].at
		}
		switch w.now = min(timer, next, end); w.now {
		case end:
			return
		case timer:
			w.fireTimer()
		default:
			heap.Pop(&w.agenda).(*happening).do()
		}
	}
}

func (w *world) fireTimer() {
	if w.now.Sub(w.timerSecond) > second {
		w.timerSecond, w.timerSteps = w.now, 0
	}
	// A task that keeps waking itself is put off to a timer, so a loop ends up here too.
	if w.timerSteps++; w.timerSteps > maxTimerSteps {
		w.fail("timer storm: over %d timer steps in a second", maxTimerSteps)
	}
	w.step((*engine.Engine).OnTimer)
}

// clock is the time as the process reads it.
func (w *world) clock() market.Time { return w.now.Add(w.skew) }

// step has the engine take one step and carries out what it asks for. The process
// can die before any of that.
func (w *world) step(do func(*engine.Engine, market.Time)) {
	if w.e == nil || w.now < w.awakeFrom {
		return
	}
	do(w.e, w.clock())
	actions := w.e.Actions()
	for i := range actions {
		if w.chance(w.odds.crash) {
			w.crash()
			return
		}
		w.carryOut(&actions[i])
		if actions[i].Kind == engine.Send && w.chance(10*w.odds.crash) {
			w.reach("crash with an order in flight")
			w.crash()
			return
		}
	}
	if w.chance(w.odds.crash) {
		w.crash()
	} else if w.e.HasPressingChanges() {
		w.save()
	}
}

var actionNames = []string{
	"prepare", "discard", "send", "cancel", "extend", "heartbeat", "reconcile",
	"watch", "unwatch", "resync", "reconnect", "audit", "refresh",
}

func (w *world) carryOut(a *engine.Action) {
	for _, n := range [...]uint64{uint64(w.now), uint64(a.Kind), uint64(a.Order.ID), uint64(a.Order.Price), uint64(a.Order.Size)} {
		w.digest = (w.digest ^ n) * 1099511628211
	}
	var m *listing
	if a.Market != nil {
		m = w.listing(a.Market.ID)
	}
	if w.trace != nil {
		w.log("> %s %s %s", actionNames[a.Kind], a.Venue, describe(m, &a.Order))
	}
	if a.Kind.ForGateway() {
		w.venue(a.Venue).submit(m, a)
	} else {
		m.serve(a.Kind)
	}
}

// later has something happen in the world.
func (w *world) later(d time.Duration, do func()) {
	w.agenda.serial++
	heap.Push(&w.agenda, &happening{at: w.now.Add(d), serial: w.agenda.serial, do: do})
}

// tell has something reach the process, unless it dies first.
func (w *world) tell(d time.Duration, do func(*engine.Engine, market.Time)) {
	if w.e == nil {
		return
	}
	life := w.life
	w.later(d, func() {
		switch {
		case life != w.life:
		case w.now < w.awakeFrom:
			w.tell(w.awakeFrom.Sub(w.now), do)
		default:
			w.step(do)
		}
	})
}

func (w *world) chance(p float64) bool { return p > 0 && w.rng.Float64() < p }

func (w *world) between(low, high time.Duration) time.Duration {
	return low + time.Duration(w.rng.Int64N(int64(high-low)+1))
}

// delay is short unless the network is being slow, and then up to worst.
func (w *world) delay(worst time.Duration) time.Duration {
	if w.chance(w.odds.slow) {
		return w.between(ms, worst)
	}
	return w.between(ms, 30*ms)
}

func pick[T any](w *world, choices ...T) T { return choices[w.rng.IntN(len(choices))] }

func (w *world) reach(state string) { w.reached[state] = true }

func (w *world) log(format string, args ...any) {
	if w.trace != nil {
		fmt.Fprintf(w.trace, "%9.3f %s\n", w.now.Sub(start).Seconds(), fmt.Sprintf(format, args...))
	}
}

func (w *world) fail(format string, args ...any) {
	if w.failure == "" {
		w.failure = fmt.Sprintf("%s (at %.3f s)", fmt.Sprintf(format, args...), w.now.Sub(start).Seconds())
		w.log("FAILED: %s", w.failure)
	}
}

func describe(m *listing, o *market.Order) (text string) {
	if m != nil {
		text = m.ID
	}
	if o.ID != 0 {
		text += " " + o.ID.Short()
	}
	if text += " " + o.VenueID; o.Size != 0 {
		text += fmt.Sprintf(" %s %s %s (%s at %s) %s", o.Verb(), o.Size, o.Outcome(), o.Side, o.Price, o.TimeInForce)
	}
	return text
}

type happening struct {
	at     market.Time
	serial uint64
	do     func()
}

// agenda is a heap of what is to happen, in order of time and then of entry.
type agenda struct {
	items  []*happening
	serial uint64
}

func (a *agenda) Len() int      { return len(a.items) }
func (a *agenda) Swap(i, j int) { a.items[i], a.items[j] = a.items[j], a.items[i] }
func (a *agenda) Push(item any) { a.items = append(a.items, item.(*happening)) }

func (a *agenda) Less(i, j int) bool {
	x, y := a.items[i], a.items[j]
	return x.at < y.at || x.at == y.at && x.serial < y.serial
}

func (a *agenda) Pop() any {
	last := a.items[len(a.items)-1]
	a.items = a.items[:len(a.items)-1]
	return last
}
