package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sf-engine/sf/internal/sim"
)

const (
	// patience bounds every command and every wait. Only a failure uses it up.
	patience   = 90 * time.Second
	pollPeriod = 40 * time.Millisecond
)

var venues = []string{sim.Kalshi, sim.Polymarket}

// rig is a still simulator, one of its markets, and a home that may trade there
// without asking.
type rig struct {
	t       *testing.T
	sim     *sim.Server
	market  sim.MarketInfo
	program string
	env     []string
	daemon  int // its pid, or zero
}

func newRig(t *testing.T, venue string) *rig {
	t.Helper()
	return newRigOn(t, venue, sim.Options{Still: true})
}

// newRigOn is newRig with a simulator of the caller's choosing.
func newRigOn(t *testing.T, venue string, options sim.Options) *rig {
	t.Helper()
	r, dir := &rig{t: t}, t.TempDir()
	var err error
	r.program, err = binary()
	r.check(err)
	options.KeyDir = dir
	r.sim, err = sim.Start(options)
	r.check(err)
	t.Cleanup(func() {
		if r.daemon != 0 {
			r.kill()
		}
		r.check(r.sim.Close())
	})
	info := r.sim.Info()
	r.market = info.First(venue)
	r.env = []string{"SF_HOME=" + filepath.Join(dir, "home"), "SF_AUTO_CONFIRM=1"}
	for name, value := range info.Env {
		r.env = append(r.env, name+"="+value)
	}
	r.sf("setup", "--enable-trading")
	return r
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// sf runs a command that must succeed, with --json, and returns what it printed.
func (r *rig) sf(args ...string) []byte {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, r.program, append([]string{"--json"}, args...)...)
	command.Env, command.Stderr = r.env, &stderr
	stdout, err := command.Output()
	if err != nil {
		r.t.Fatalf("sf %s: %v\n%s%s", strings.Join(args, " "), err, &stderr, stdout)
	}
	return stdout
}

// decode runs a command and reads its JSON.
func decode[T any](r *rig, args ...string) (result T) {
	r.t.Helper()
	r.check(json.Unmarshal(r.sf(args...), &result))
	return result
}

// await reads a value until it is as wanted, and returns it.
func await[T any](r *rig, what string, read func() T, wanted func(T) bool) T {
	r.t.Helper()
	poll := time.NewTicker(pollPeriod)
	defer poll.Stop()
	for deadline := time.Now().Add(patience); ; <-poll.C {
		value := read()
		if wanted(value) {
			return value
		}
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting for %s\nlast seen: %+v\nat the venue: %.2000s", what, value, fmt.Sprintf("%+v", r.sim.Account()))
		}
	}
}

// start runs a command that starts the daemon, and takes charge of its process.
func (r *rig) start(args ...string) {
	r.t.Helper()
	r.daemon = decode[struct{ PID int }](r, args...).PID
}

func (r *rig) startRuntime() {
	r.t.Helper()
	r.start("runtime", "start", "--daemon")
}

// stopRuntime returns once all that was in flight has ended.
func (r *rig) stopRuntime() {
	r.t.Helper()
	r.sf("runtime", "stop")
	r.daemon = 0
}

// kill is kill -9, and returns once the venue has lost the daemon.
func (r *rig) kill() {
	r.t.Helper()
	if r.daemon == 0 {
		r.t.Fatal("there is no daemon to kill")
	}
	pid := r.daemon
	r.daemon = 0
	r.check(syscall.Kill(pid, syscall.SIGKILL))
	await(r, "the daemon's sockets to close", func() int { return r.sim.Requests(0).Sockets[r.market.Venue] }, equals(0))
}

func equals[T comparable](want T) func(T) bool { return func(got T) bool { return got == want } }
