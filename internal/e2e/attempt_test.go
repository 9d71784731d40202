package e2e

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/sf-engine/sf/internal/sim"
)

// The exit statuses that the tests tell apart.
const (
	exitFailed   = 1
	exitUsage    = 2
	exitNotSetUp = 3
	exitRefused  = 4
)

// scale is a test's extent: brief unless SF_LONG is set.
func scale[T any](brief, long T) T {
	if os.Getenv("SF_LONG") != "" {
		return long
	}
	return brief
}

// slow runs a test beside the others, and leaves it out under -short.
func slow(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it waits on the daemon's timers")
	}
	t.Parallel()
}

// attempt is how a command that may fail has ended.
type attempt struct {
	status int
	output string // standard output, then standard error
}

func (r *rig) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, r.program, args...)
	command.Env = r.env
	return command
}

// try runs a command as it is given. It may be called from any goroutine.
func (r *rig) try(args ...string) attempt {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var stderr bytes.Buffer
	command := r.command(ctx, args...)
	command.Stderr = &stderr
	stdout, _ := command.Output() // the status says how it went
	a := attempt{command.ProcessState.ExitCode(), string(stdout) + stderr.String()}
	if a.status < 0 || strings.Contains(a.output, "\ngoroutine ") {
		r.t.Errorf("sf %.200s crashed or hung:\n%.2000s", strings.Join(args, " "), a.output)
	}
	return a
}

// refused runs a command that must fail with a status, and say something.
func (r *rig) refused(status int, saying string, args ...string) {
	r.t.Helper()
	if got := r.try(args...); got.status != status || !strings.Contains(got.output, saying) {
		r.t.Errorf("sf %.200s: want status %d and %q, got %d and:\n%.2000s", strings.Join(args, " "), status, saying, got.status, got.output)
	}
}

// variable is the value that commands get. Of several, the last counts.
func (r *rig) variable(name string) string {
	for _, entry := range slices.Backward(r.env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func (r *rig) home() string { return r.variable("SF_HOME") }

func (r *rig) markets(venue string) []sim.MarketInfo {
	return slices.DeleteFunc(r.sim.Info().Markets, func(m sim.MarketInfo) bool { return m.Venue != venue })
}

func (r *rig) startQuoting() {
	r.t.Helper()
	r.start("quoteengine", "start", "--daemon")
}

func (r *rig) stopQuoting() {
	r.t.Helper()
	r.sf("quoteengine", "stop")
	r.daemon = 0
}

// awaitResting returns once so many orders rest at the venues.
func (r *rig) awaitResting(n int) {
	r.t.Helper()
	await(r, "orders to rest", func() []sim.Order { return r.sim.Account().Resting() }, func(orders []sim.Order) bool { return len(orders) == n })
}
