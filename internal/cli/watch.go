package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/edge"
	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/market"
)

// sightingQueue bounds the lines that wait for a slow reader. Later ones are
// dropped and counted, and each market's present state follows when there is room.
const sightingQueue = 4096

func (in *invocation) watchCommand() *cobra.Command {
	var duration market.Duration
	var size market.Size
	return define(in, command[sighting]{
		use:    "watch MARKET...",
		access: readsMarkets, stays: true,
		short: "Stream top of book, trades and edge",
		long: `Edge is against the fair price that was stored when it started: see "sf fair".
With --json each line has a "type": top, trade, edge, state or dropped.
Kalshi streams only to a key; Polymarket needs none.`,
		examples: []example{
			{"sf watch MARKET", "follow a market until ctrl+c"},
			{"sf watch MARKET --json --duration 1m", "a minute of NDJSON"},
		},
		args: cobra.MinimumNArgs(1),
		flags: func(flags *pflag.FlagSet) {
			runForFlag(flags, &duration)
			edgeSizeFlag(flags, &size)
		},
		stream: func(ctx context.Context, args []string, emit func(sighting) error) error {
			l, err := in.lookToStream(ctx, args, size)
			if err != nil {
				return err
			}
			fairs, err := in.storedFairs(ctx)
			if err != nil {
				return err
			}
			return newWatcher(l, sightingQueue).run(ctx, duration, fairs, emit)
		},
		print: func(w io.Writer, s sighting) { fmt.Fprintln(w, text.Clean(s.line())) },
	})
}

func runForFlag(flags *pflag.FlagSet, duration *market.Duration) {
	flags.VarPF(positiveDurations.of(duration), "duration", "", "stop after this long, such as 90s or 2h").DefValue = ""
}

// sighting is one line of a watch.
type sighting interface{ line() string }

type sightingHead struct {
	Type string      `json:"type"`
	Time market.Time `json:"time"`
	*engine.MarketRef
	nameWidth int
}

func (h sightingHead) say(format string, args ...any) string {
	name := ""
	if h.MarketRef != nil {
		name = fmt.Sprintf("%-*s  ", h.nameWidth, h.Name)
	}
	return fmt.Sprintf("%s  %s%-5s  ", h.Time.Std().Local().Format("15:04:05.000"), name, h.Type) + fmt.Sprintf(format, args...)
}

type topSighting struct {
	sightingHead
	Bid *market.Level `json:"bid"`
	Ask *market.Level `json:"ask"`
}

func (s topSighting) line() string {
	spell := func(l *market.Level) string {
		if l == nil {
			return text.Unknown
		}
		return fmt.Sprintf("%s x %s", l.Price, l.Size)
	}
	return s.say("bid %-16s ask %s", spell(s.Bid), spell(s.Ask))
}

type tradeSighting struct {
	sightingHead
	market.Level
	Taker market.Outcome `json:"takerSide"` // what the taker bought
}

func (s tradeSighting) line() string {
	return s.say("%s at %s, taker bought %s", s.Size, s.Price, strings.ToUpper(s.Taker.String()))
}

type edgeSighting struct {
	sightingHead
	edge.Edge
}

func (s edgeSighting) line() string {
	return s.say("buy %s against a fair price of %s: executable %sc, net %s on %s",
		strings.ToUpper(s.Direction.String()), s.Fair, s.Executable, inCents(s.Net), s.Size)
}

type stateSighting struct {
	sightingHead
	State  book.State `json:"state"`
	Reason string     `json:"reason"`
}

func (s stateSighting) line() string {
	return s.say("%s", describeState(s.State, s.Reason))
}

type dropSighting struct {
	sightingHead
	Count int `json:"count"`
}

func (s dropSighting) line() string { return s.say("%d lines: the reader is too slow", s.Count) }

// watcher turns what the engine learns into sightings. The runner's lock guards it.
type watcher struct {
	*lookout
	queue     chan sighting
	known     []marketSight // by key
	dropped   int
	nameWidth int // of the longest, so that lines align
}

// marketSight is what was last said of a market, whether or not it got through.
type marketSight struct {
	ref    engine.MarketRef
	state  book.State
	reason string
	top    *[2]market.Level
	edge   *edgeFigures
}

// edgeFigures are the parts of an edge whose change is worth a line.
type edgeFigures struct {
	direction       market.Outcome
	executable, net market.Cents
	size            market.Size
}

func newWatcher(l *lookout, queue int) *watcher {
	w := &watcher{lookout: l, queue: make(chan sighting, queue)}
	for _, m := range l.markets {
		w.known = append(w.known, marketSight{ref: engine.RefTo(m), state: book.Waiting})
		w.nameWidth = max(w.nameWidth, len(engine.RefTo(m).Name))
	}
	return w
}

func (w *watcher) run(ctx context.Context, duration market.Duration, fairs []engine.Fair, emit func(sighting) error) error {
	streaming, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		defer close(w.queue)
		_ = w.stream(streaming, streamPlan{duration: duration, fairs: fairs, sink: w.onTicks, poll: w.poll}) // poll never fails
	}()
	return unlessStalled(ctx, func() error {
		for s := range w.queue {
			if err := emit(s); err != nil {
				return err
			}
		}
		if w.dropped > 0 {
			return emit(w.drops(w.runner.Clock.Now()))
		}
		return nil
	})
}

func (w *watcher) onTicks(received market.Time, ticks []market.Tick) {
	w.runner.OnTicks(received, ticks)
	w.runner.Read(func(e *engine.Engine) {
		for _, t := range ticks {
			if t.Kind == market.TickTrade {
				w.offer(tradeSighting{w.head("trade", received, t.Market), market.Level{Price: t.Price, Size: t.Size}, t.Side.Buys()})
			}
			w.look(e, received, t.Market)
		}
	})
}

// poll sees the changes that no tick brought, and makes up for dropped lines.
func (w *watcher) poll([]engine.Event) error {
	w.runner.Read(func(e *engine.Engine) {
		now := w.runner.Clock.Now()
		if w.dropped > 0 && len(w.queue) <= cap(w.queue)/2 {
			w.queue <- w.drops(now)
			w.dropped = 0
			for key, sight := range w.known {
				w.known[key] = marketSight{ref: sight.ref, state: book.Waiting}
			}
		}
		for key := range e.Markets {
			w.look(e, now, key)
		}
	})
	return nil
}

func (w *watcher) drops(now market.Time) sighting {
	return dropSighting{sightingHead{Type: "dropped", Time: now}, w.dropped}
}

func (w *watcher) head(kind string, now market.Time, key market.Key) sightingHead {
	return sightingHead{kind, now, new(w.known[key].ref), w.nameWidth}
}

func (w *watcher) look(e *engine.Engine, now market.Time, key market.Key) {
	last, b := &w.known[key], e.Book(key)
	if state, reason := b.State(); state != book.Waiting && (state != last.state || reason != last.reason) {
		*last = marketSight{ref: last.ref, state: state, reason: reason}
		w.offer(stateSighting{w.head("state", now, key), state, reason})
	}
	if !b.Live() {
		return
	}
	var top [2]market.Level
	var best [2]*market.Level
	for _, side := range market.Sides {
		if level, ok := b.Best(side); ok {
			top[side], best[side] = level, &level
		}
	}
	if last.top == nil || top != *last.top {
		last.top = &top
		w.offer(topSighting{w.head("top", now, key), best[market.Bid], best[market.Ask]})
	}
	if view, ok := e.Edge(key); ok {
		figures := edgeFigures{direction: view.Direction, executable: view.Executable, size: view.Size}
		if view.Net != nil {
			figures.net = *view.Net
		}
		if last.edge == nil || figures != *last.edge {
			last.edge = &figures
			w.offer(edgeSighting{w.head("edge", now, key), view.Edge})
		}
	}
}

// offer never waits. After a drop it queues nothing until the drop has been told,
// so that the line that tells it stands where the hole is.
func (w *watcher) offer(s sighting) {
	if w.dropped > 0 || len(w.queue) == cap(w.queue) {
		w.dropped++
		return
	}
	w.queue <- s
}
