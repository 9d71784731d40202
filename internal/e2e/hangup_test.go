package e2e

import (
	"runtime"
	"syscall"
	"testing"

	"github.com/sf-engine/sf/internal/sim"
)

func TestClosingTheTerminalCancelsQuotes(t *testing.T) {
	t.Parallel()
	r := newRig(t, sim.Kalshi)
	r.sf("quote", "create", r.market.Name)
	daemon := r.command(t.Context(), "quoteengine", "start")
	r.check(daemon.Start())
	r.awaitResting(2)

	// A shell and the kernel each send one, and these go on until the process has ended.
	go func() {
		for daemon.Process.Signal(syscall.SIGHUP) == nil {
			runtime.Gosched()
		}
	}()
	if err, left := daemon.Wait(), r.sim.Account().Resting(); err != nil || len(left) > 0 {
		t.Errorf("it ended with %v, and left %d orders resting", err, len(left))
	}
}
