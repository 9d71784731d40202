package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/policy"
	"github.com/sf-engine/sf/internal/status"
	"github.com/sf-engine/sf/internal/text"
)

func (in *invocation) quoteEngineCommands() *cobra.Command {
	return in.serviceCommands(app.Quoting, trades, "quotes", "Run the quotes", "Cancel every quote's orders, verify it, and stop quoting")
}

func (in *invocation) runtimeCommands() *cobra.Command {
	return in.serviceCommands(app.Intents, runs, "intents", "Run the intents", "Stop firing intents, and wait for their orders in flight")
}

// serviceCommands is start, status and stop for one of the daemon's services.
func (in *invocation) serviceCommands(service app.Service, stopAccess policy.Access, duties, short, stopping string) *cobra.Command {
	name := "sf " + string(service)
	start := startOptions{service: service}
	printStatus := func(w io.Writer, s status.Status) { printServiceStatus(w, service, &s, "is not running") }
	printEnd := func(w io.Writer, s status.Status) {
		printServiceStatus(w, service, &s, "has stopped")
	}
	return group(string(service), short,
		define(in, command[status.Status]{
			use: "start", short: "Start working on the stored " + duties,
			access: runs, accessNow: start.access, stays: true, undo: name + " stop",
			long: "In a terminal it shows a live view; piped, it logs lines. Quotes and intents share one daemon,\n" +
				"which ends when both are off. Ctrl-C stops it cleanly.",
			examples: []example{
				{name + " start --demo --duration 3s", "Watch it trade on the built-in simulator"},
				{name + " start --daemon --yes", "Run in the background"},
			},
			flags: func(flags *pflag.FlagSet) {
				flags.BoolVar(&start.background, "daemon", false, "run in the background, and return once ready")
				flags.BoolVar(&start.demo, "demo", false, "trade on the built-in simulator, in a temporary home")
				flags.Var(durations.of(&start.duration), "duration", "stop after this long")
				if service == app.Intents {
					flags.BoolVar(&start.smart, "smart", false, "have a model judge soft conditions, and evaluate theses that have news")
				}
				yesFlag(flags, &start.yes)
				start.http.addTo(flags)
				flags.StringVar(&start.metrics, "metrics", "", "serve Prometheus /metrics and /healthz on `ADDR`; a bare port is on loopback")
				flags.BoolVar(&start.spawned, spawnedFlag, false, "")
				flags.Lookup(spawnedFlag).Hidden = true
			},
			run:   func(ctx context.Context, _ []string) (status.Status, error) { return in.start(ctx, &start) },
			print: printEnd,
		}),
		define(in, command[status.Status]{
			use: "status", short: "Show whether it runs, and how it is doing",
			access:   readsHome.About(policy.Diagnostic),
			examples: []example{{name + " status", "Check on it"}},
			run: func(ctx context.Context, _ []string) (status.Status, error) {
				return call(ctx, in, ops.Status, service)
			},
			print: printStatus,
		}),
		define(in, command[status.Status]{
			use: "stop", short: stopping,
			access: stopAccess, undo: name + " start",
			long:     "It fails, naming them, if any orders may remain.",
			examples: []example{{name + " stop", "Stop it cleanly"}},
			run:      func(ctx context.Context, _ []string) (status.Status, error) { return in.stop(ctx, service) },
			print:    printEnd,
		}))
}

// stop returns after the daemon has gone, if this was its last service, so that the
// next command finds the home free.
func (in *invocation) stop(ctx context.Context, service app.Service) (status.Status, error) {
	if in.policy.ReadOnly() {
		// To stop watching a live stop-loss is to trade.
		duties, err := call(ctx, in, ops.RunningDuties, ops.Nothing{})
		if err == nil && len(duties) > 0 {
			err = in.permit(ctx, trades, "sf "+string(service)+" start")
		}
		if err != nil {
			return status.Status{}, err
		}
	}
	s, err := call(ctx, in, ops.Stop, service)
	if err != nil || !in.client.Remote() || s.Services() > 0 {
		return s, err
	}
	s.PID = nil
	return s, in.client.AwaitExit(ctx)
}

func printServiceStatus(w io.Writer, service app.Service, s *status.Status, otherwise string) {
	if s.Running {
		fmt.Fprintf(w, "The %s is running (pid %d, up %s).\n", service, *s.PID, s.Now.Sub(s.Started).Round(time.Second))
	} else {
		fmt.Fprintf(w, "The %s %s.\n", service, otherwise)
	}
	if s.Ticks > 0 {
		fmt.Fprintln(w, summarise(s))
	}
	for _, problem := range s.Problems() {
		fmt.Fprintln(w, "!", text.Clean(problem))
	}
	if service == app.Quoting && len(s.Quotes) > 0 {
		fmt.Fprintln(w)
		printQuotes(w, s.Quotes)
	}
	if service == app.Intents && len(s.Intents) > 0 {
		fmt.Fprintln(w)
		printIntents(w, s.Intents)
		if more := s.IntentCount - len(s.Intents); more > 0 {
			fmt.Fprintf(w, "and %d more; see `sf intent list`.\n", more)
		}
	}
}

// summarise is a daemon's work so far, on one line.
func summarise(s *status.Status) string {
	parts := []string{counted(s.Ticks, "tick"), counted(s.Fills, "fill"),
		fmt.Sprintf("tick-to-edge p50 %s p99 %s", s.Latency.TickToEdge.P50, s.Latency.TickToEdge.P99)}
	if toOrder := s.Latency.TickToOrder; toOrder.Samples > 0 {
		parts = append(parts, fmt.Sprintf("tick-to-order p50 %s p99 %s", toOrder.P50, toOrder.P99))
	}
	return strings.Join(parts, ", ")
}
