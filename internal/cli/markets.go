package cli

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/edge"
	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/internal/marketdata"
	"github.com/sf-engine/sf/internal/runner"
	"github.com/sf-engine/sf/internal/venues"
	"github.com/sf-engine/sf/market"
)

func (in *invocation) marketCommands() []*cobra.Command {
	return []*cobra.Command{
		in.scanCommand(), in.bookCommand(), in.inspectCommand(), in.watchCommand(), in.recordCommand(), in.replayCommand(),
	}
}

func (in *invocation) toolCommands() []*cobra.Command {
	return []*cobra.Command{in.simCommand(), in.benchCommand(), in.versionCommand()}
}

// count is a flag's whole number. Zero means that the flag was not given.
type count int

func (c count) String() string { return strconv.Itoa(int(c)) }

var (
	counts = valueKind[count]{"n", func(text string) (count, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 {
			return 0, errors.New("it must be a whole number, 1 or more")
		}
		return count(n), nil
	}}
	positiveSizes     = positive(sizes)
	positiveDurations = positive(durations)
)

func positive[T interface {
	~int64
	String() string
}](kind valueKind[T]) valueKind[T] {
	return valueKind[T]{kind.name, func(text string) (T, error) {
		value, err := kind.parse(text)
		if err == nil && value <= 0 {
			err = errors.New("it must be more than zero")
		}
		return value, err
	}}
}

func edgeSizeFlag(flags *pflag.FlagSet, size *market.Size) {
	*size = edge.DefaultSize
	flags.Var(positiveSizes.of(size), "size", "the trade size for net edge and round-trip cost")
}

// lookout is an engine of a command's own that holds only the markets it names.
// It needs no home and no daemon, and it cannot trade.
type lookout struct {
	venues *venues.Venues
	runner *runner.Runner
	// markets has each one once, in the order named, which is the order of their keys.
	markets []*market.Market
}

func (in *invocation) reachVenues() (*venues.Venues, error) {
	cfg, err := in.config()
	if err != nil {
		return nil, err
	}
	return venues.New(cfg, nil), nil
}

func (in *invocation) lookAt(ctx context.Context, names []string, size market.Size) (*lookout, error) {
	v, err := in.reachVenues()
	if err != nil {
		return nil, err
	}
	matches, err := v.ResolveAll(ctx, names)
	if err != nil {
		return nil, err
	}
	l := &lookout{venues: v, runner: runner.New(engine.New(engine.Config{EdgeSize: size, Supervise: true}), feeds.NewClock())}
	for _, match := range matches {
		m := match.Market
		if match.Outcome == market.No {
			in.note("That token is the NO side of %s. Prices are YES prices: NO is 100 less.", engine.RefTo(m).Name)
		}
		if !slices.ContainsFunc(l.markets, func(known *market.Market) bool { return known.ID == m.ID }) {
			l.markets = append(l.markets, m)
			l.runner.Do(func(now market.Time, e *engine.Engine) { e.AddMarket(now, m) })
		}
	}
	return l, nil
}

// lookToStream is lookAt for markets that must be streamed.
func (in *invocation) lookToStream(ctx context.Context, names []string, size market.Size) (*lookout, error) {
	l, err := in.lookAt(ctx, names, size)
	if err != nil {
		return nil, err
	}
	for _, m := range l.markets {
		if err := marketdata.CanStream(l.venues, m.Venue); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// readBooks fetches the books over REST, but for markets that are over and have none.
func (l *lookout) readBooks(ctx context.Context) error {
	trading := slices.DeleteFunc(slices.Clone(l.markets), func(m *market.Market) bool {
		return m.Status == market.Closed || m.Status == market.Settled
	})
	return marketdata.LoadBooks(ctx, l.runner, l.venues, trading)
}

func (l *lookout) books(depth int) (books []engine.BookView) {
	l.runner.Read(func(e *engine.Engine) { books = bookViews(e, depth) })
	return books
}

func bookViews(e *engine.Engine, depth int) []engine.BookView {
	books := []engine.BookView{}
	for key := range e.Markets {
		books = append(books, e.BookView(key, depth))
	}
	return books
}

// streamPlan is what a command does with a lookout's feeds.
type streamPlan struct {
	duration market.Duration // for ever if zero
	fairs    []engine.Fair
	sink     feeds.Sink
	tap      func(market.Venue) feeds.Tap
	// poll is called every pollEvery with the engine's news. An error ends the stream.
	poll func(events []engine.Event) error
}

const pollEvery = 250 * time.Millisecond

// stream keeps the books current until ctx ends or the plan does. The feeds have
// closed when it returns.
func (l *lookout) stream(ctx context.Context, plan streamPlan) error {
	limit := time.Duration(math.MaxInt64)
	if plan.duration > 0 {
		limit = plan.duration.Std()
	}
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithTimeout(ctx, limit)
	defer stop()
	supplier := marketdata.Attach(marketdata.Options{
		Runner: l.runner, Venues: l.venues, Log: slog.New(slog.DiscardHandler), Sink: plan.sink, Tap: plan.tap,
	})
	running.Go(func() { l.runner.Run(ctx) })
	running.Go(func() { supplier.Run(ctx) })
	l.runner.Do(func(now market.Time, e *engine.Engine) {
		for key := range e.Markets {
			e.Pin(now, key, true)
		}
		for _, fair := range plan.fairs {
			_ = e.SetFair(now, fair) // it refuses those of other markets
		}
	})
	polls := time.NewTicker(pollEvery)
	defer polls.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-polls.C:
		}
		var events []engine.Event
		l.runner.Read(func(e *engine.Engine) { events = e.TakeChanges().Events })
		if err := plan.poll(events); err != nil {
			return err
		}
	}
}

// unlessStalled returns what write does. Once ctx has ended it waits only a
// moment more, so that a reader that has stalled cannot keep the process alive.
func unlessStalled(ctx context.Context, write func() error) error {
	const grace = time.Second
	done := make(chan error, 1)
	go func() { done <- write() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(grace):
		return nil
	}
}
