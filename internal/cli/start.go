package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/daemon"
	"github.com/sf-engine/sf/internal/demo"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/policy"
	"github.com/sf-engine/sf/internal/status"
	"github.com/sf-engine/sf/internal/ui"
	"github.com/sf-engine/sf/market"
)

// spawnedFlag marks the process that --daemon starts.
const spawnedFlag = "spawned"

type startOptions struct {
	service                        app.Service
	background, demo, yes, spawned bool
	smart                          bool
	http                           httpOptions
	metrics                        string
	duration                       market.Duration
}

func (o *startOptions) op() ops.Op[app.Service, status.Status] {
	if o.smart {
		return ops.StartSmart
	}
	return ops.Start
}

// access makes --smart a trade: an evaluation can withdraw prices, and so pull orders.
func (o *startOptions) access(declared policy.Access) policy.Access {
	if o.smart && !o.demo {
		return movesOrders.About(policy.Runtime)
	}
	return declared
}

func (in *invocation) start(ctx context.Context, o *startOptions) (s status.Status, err error) {
	switch {
	case o.duration < 0:
		return s, fault.New(fault.Usage, "--duration cannot be negative")
	case o.demo && o.background:
		return s, fault.New(fault.Usage, "--demo runs in a temporary home, where no other command could reach a --daemon").
			WithHint("Leave one out, or run `sf sim` and point SF_VENUE_URL at it.")
	case o.demo:
		stage, err := demo.Start()
		if err != nil {
			return s, err
		}
		defer stage.Close()
		return in.serve(ctx, o, stage.Config, stage.Populate)
	}
	if err := in.confirmStart(ctx, o); err != nil {
		if o.spawned {
			daemon.Announce(s, err)
		}
		return s, err
	}
	cfg, err := in.config()
	if err != nil {
		return s, err
	}
	if !o.background || o.spawned {
		return in.serve(ctx, o, cfg, nil)
	}
	if _, running := daemon.Dial(ctx, cfg); running && o.duration == 0 && o.http.address == "" && o.metrics == "" {
		return call(ctx, in, o.op(), o.service)
	}
	passphrase := config.PassphraseVariable + "=" + cfg.KeystorePassphrase.Reveal()
	return daemon.Spawn(append(slices.Clone(in.args), "--"+spawnedFlag), []string{passphrase}, filepath.Join(cfg.Home, "crash.log"))
}

// confirmStart holds live quotes and intents to the policy, and asks before resuming
// them. The command that spawns a daemon has already asked.
func (in *invocation) confirmStart(ctx context.Context, o *startOptions) error {
	if o.spawned && !in.policy.ReadOnly() {
		return nil
	}
	duties, err := call(ctx, in, ops.LiveDuties, o.service)
	if err == nil && len(duties) > 0 {
		if err = in.permit(ctx, trades, "sf "+string(o.service)+" stop"); err == nil && !o.spawned {
			err = in.confirmDuties(ctx, o.yes, duties)
		}
	}
	return cmp.Or(err, in.disconnect(), in.unlockUnless(ctx, err != nil || len(duties) == 0))
}

func (in *invocation) confirmDuties(ctx context.Context, yes bool, duties []app.Duty) error {
	const listed = 20
	var lines []string
	var total market.Cash
	for i, d := range duties {
		if total += d.WorstCost; i < listed {
			lines = append(lines, fmt.Sprintf("  %s  %s: %s, up to %s", d.ID.Short(), d.Name, d.Summary, d.WorstCost.Money()))
		}
	}
	if len(duties) > listed {
		lines = append(lines, fmt.Sprintf("  and %d more", len(duties)-listed))
	}
	return in.confirm(ctx, yes, "These would trade with real money, and could spend up to %s:\n%s", total.Money(), strings.Join(lines, "\n"))
}

// serve runs a service until it is stopped, in this process unless the home
// already has a daemon.
func (in *invocation) serve(ctx context.Context, o *startOptions, cfg *config.Config, populate func(context.Context, *daemon.Client) error) (s status.Status, err error) {
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	log, finishLog := daemon.NewLog(cfg, in.logEcho(o, interrupt))
	defer finishLog()
	d, err := daemon.Host(ctx, app.Options{Config: cfg, Log: log, Demo: o.demo}, in.socketAPI(cfg))
	if err == nil {
		defer func() { err = cmp.Or(err, d.Close()) }()
		if err = cmp.Or(in.serveHTTP(o.http, d, cfg), serveMetrics(o.metrics, d)); err == nil && populate != nil {
			err = populate(ctx, d.Client)
		}
	}
	for _, service := range app.Services {
		if err == nil && o.demo && service != o.service {
			_, err = daemon.Call(ctx, d.Client, ops.Start, service)
		}
	}
	if err == nil {
		s, err = daemon.Call(ctx, d.Client, o.op(), o.service)
	}
	if o.spawned {
		daemon.Announce(s, err)
	}
	if err != nil {
		return s, err
	}
	log.Info("started", "service", o.service, "pid", *s.PID, "quotes", len(s.Quotes), "intents", s.IntentCount, "demo", o.demo)
	defer func() {
		if err != nil {
			log.Error("stopped with a failure", "service", o.service, "error", err)
		} else {
			log.Info("stopped", "service", o.service)
		}
	}()
	return in.supervise(ctx, o, d, log)
}

// showsView reports whether a start takes over the terminal.
func (in *invocation) showsView(o *startOptions) bool {
	return !o.spawned && in.interactive()
}

// logEcho is where log lines are shown as well as kept. A reader that goes away
// ends the run cleanly, where SIGPIPE would end it with its orders resting.
func (in *invocation) logEcho(o *startOptions, interrupt func()) io.Writer {
	signal.Ignore(syscall.SIGPIPE)
	switch {
	case o.spawned || in.showsView(o):
		return nil
	case in.json:
		return watchedWriter{in.stderr, interrupt}
	default:
		return watchedWriter{in.stdout, interrupt}
	}
}

type watchedWriter struct {
	io.Writer
	onFailure func()
}

func (w watchedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if err != nil {
		w.onFailure()
	}
	return n, err
}

// supervise waits for the end of a run, and then stops what is left of it.
func (in *invocation) supervise(ctx context.Context, o *startOptions, d *daemon.Daemon, log *slog.Logger) (status.Status, error) {
	running, end := context.WithCancel(ctx)
	var view sync.WaitGroup
	if in.showsView(o) {
		view.Go(func() {
			defer end()
			if err := ui.Run(running, in.viewOptions(d.Client)); err != nil {
				log.Error("the live view failed", "error", err)
			}
		})
	}
	stopping := context.WithoutCancel(ctx)
	failure := awaitEnd(running, o, d, log)
	before, _ := daemon.Call(stopping, d.Client, ops.Status, o.service) // a daemon that has gone has no feeds
	end()
	view.Wait()
	if d.Remote() {
		if !before.Running {
			return before, failure
		}
		return daemon.Call(stopping, d.Client, ops.Stop, o.service)
	}
	failure = cmp.Or(failure, d.StopAll(stopping))
	after, err := daemon.Call(stopping, d.Client, ops.Status, o.service)
	after.Feeds, after.PID = before.Feeds, nil
	return after, cmp.Or(failure, err)
}

// summaryPeriod is how often a run logs how it is doing.
const summaryPeriod = 10 * time.Second

// awaitEnd returns when the run is interrupted or has nothing more to do. When its
// time is up it stops its own service only: the other may still need the daemon.
func awaitEnd(ctx context.Context, o *startOptions, d *daemon.Daemon, log *slog.Logger) (failure error) {
	var timeUp <-chan time.Time
	if o.duration > 0 {
		timeUp = time.After(o.duration.Std())
	}
	period := summaryPeriod
	if d.Remote() {
		period = time.Second // only asking shows that it has been stopped
	}
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return failure
		case <-d.Idle():
			return failure
		case <-timeUp:
			s, err := daemon.Call(ctx, d.Client, ops.Status, o.service)
			if err != nil || d.Remote() || o.demo || s.Services() < 2 {
				return err
			}
			_, failure = daemon.Call(ctx, d.Client, ops.Stop, o.service)
		case <-ticker.C:
			s, err := daemon.Call(ctx, d.Client, ops.Status, o.service)
			if d.Remote() && (err != nil || !s.Running) {
				return nil // the daemon has gone, and speaks for itself
			} else if !d.Remote() {
				log.Info(summarise(&s))
			}
		}
	}
}
