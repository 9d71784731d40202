package benchmark

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sf-engine/sf/feeds/kalshi"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/runner"
	"github.com/sf-engine/sf/market"
)

// Load is how the daemon bears a flood of frames, and what it costs when idle.
type Load struct {
	Markets         int     `json:"markets"`
	FramesPerSecond float64 `json:"framesPerSecond"`
	Cores           float64 `json:"cores"`
	// ResidentBytes is its memory after each quarter of the flood.
	ResidentBytes []int64 `json:"residentBytes"`
	// TickToEdge is by the daemon's own meter, from the socket's read on.
	TickToEdge runner.Percentiles `json:"tickToEdge"`
	// IdleCores is with an RSA key and live intents armed.
	IdleCores float64 `json:"idleCores"`
}

const floodRate = 250_000 // frames a second

func measureLoad(ctx context.Context, options Options) (*Load, error) {
	l, quarter := &Load{Markets: 5000}, 5*time.Second
	if options.Quick {
		l.Markets, quarter = 50, 20*time.Millisecond
	}
	err := withWatcher(ctx, lanes, func(_ *stage, c *client) (err error) {
		l.IdleCores, err = c.coresDuring(func() error { return pause(ctx, 4*quarter) })
		return err
	})
	if err != nil {
		return nil, err
	}
	return l, withWatcher(ctx, l.Markets, func(s *stage, c *client) (err error) {
		l.Cores, err = c.coresDuring(func() error { return l.flood(ctx, s, c, quarter) })
		return err
	})
}

// withWatcher calls measure once a daemon has a live book, a fair price and an
// armed intent in each of a number of markets.
func withWatcher(ctx context.Context, markets int, measure func(*stage, *client) error) (err error) {
	s, err := newStage("rsa")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	feed, random := newStream(kalshi.Venue), rand.New(rand.NewPCG(1, 2))
	for n := range markets {
		m := feed.terms(n)
		m.Status, m.SizeStep, m.Netted, m.Fees = market.Open, market.Contract, true, market.TakerFees(usualFee)
		feed.list(newFlow(m, random))
	}
	c, err := s.start(ctx, job{Role: asDaemon, Watches: true}, feed)
	if err != nil {
		return err
	}
	if _, err := c.awaitFigures(ctx, func(f *daemonFigures) bool { return f.Live == markets }); err != nil {
		return err
	}
	return measure(s, c)
}

func (c *client) awaitFigures(ctx context.Context, done func(*daemonFigures) bool) (daemonFigures, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		r, err := c.ask(request{})
		if err != nil || done(&r.Figures) {
			return r.Figures, err
		}
		if err := pause(ctx, 20*time.Millisecond); err != nil {
			return r.Figures, fmt.Errorf("the daemon stopped short, at %+v: %w", r.Figures, err)
		}
	}
}

// flood has the live view read all along, and the store locked for one quarter.
func (l *Load) flood(ctx context.Context, s *stage, c *client, quarter time.Duration) error {
	before, err := c.ask(request{})
	if err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	var meddling sync.WaitGroup
	defer meddling.Wait()
	defer fail(nil)
	meddling.Go(func() {
		for pause(ctx, time.Second) == nil {
			_, _ = c.ask(request{}) // a failure shows at the end
		}
	})
	meddling.Go(func() {
		if err := lockStore(ctx, s.env["SF_HOME"], quarter); err != nil {
			fail(err)
		}
	})
	start, sent := time.Now(), 0
	for part := 1; part <= 4; part++ {
		for due := part * int(floodRate*quarter.Seconds()); sent < due; {
			n, err := c.flood(floodRate / 1000)
			sent += n
			if err = errors.Join(err, pause(ctx, time.Until(start.Add(time.Duration(sent)*time.Second/floodRate)))); err != nil {
				return err
			}
		}
		_, resident, err := c.usage()
		if l.ResidentBytes = append(l.ResidentBytes, resident); err != nil {
			return err
		}
	}
	after, err := c.awaitFigures(ctx, func(f *daemonFigures) bool { return f.Frames-before.Figures.Frames >= int64(sent) })
	if err == nil && (after.Breaks > 0 || after.Live != l.Markets) {
		err = fmt.Errorf("the daemon did not keep its books whole: %+v", after)
	}
	l.FramesPerSecond, l.TickToEdge = float64(sent)/time.Since(start).Seconds(), after.Latency.TickToEdge
	return err
}

// lockStore waits for a while, and then keeps the daemon from writing for as long.
func lockStore(ctx context.Context, home string, while time.Duration) error {
	db, err := sql.Open("sqlite", app.StorePath(home)+"?_txlock=immediate&_pragma=busy_timeout(10000)")
	if err != nil {
		return err
	}
	defer db.Close()
	if err := pause(ctx, while); err != nil {
		return err
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	return errors.Join(pause(ctx, while), tx.Rollback())
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (c *client) coresDuring(work func() error) (float64, error) {
	start := time.Now()
	before, _, err := c.usage()
	if err == nil {
		err = work()
	}
	after, _, failure := c.usage()
	return float64(after-before) / float64(time.Since(start)), errors.Join(err, failure)
}

// usage is the processor time that the client has had, and its resident memory.
func (c *client) usage() (cpu time.Duration, resident int64, err error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", c.process.Process.Pid))
	if err != nil {
		return 0, 0, fmt.Errorf("load is measured on Linux only: %w", err)
	}
	const state, user, system, pages, clockTick = 3, 14, 15, 24, 10 * time.Millisecond // as proc(5) numbers the fields
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	field := func(number int) int64 {
		n, _ := strconv.ParseInt(fields[number-state], 10, 64)
		return n
	}
	return time.Duration(field(user)+field(system)) * clockTick, field(pages) * int64(os.Getpagesize()), nil
}
