package e2e

import (
	"testing"

	"golang.org/x/sys/unix"
)

// limitFiles keeps the daemon from writing past an offset in any file. At zero its
// writes fail as they do on a full disk.
func (r *rig) limitFiles(bytes uint64) {
	r.t.Helper()
	r.check(unix.Prlimit(r.daemon, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
}

// onFullDisk is the rig with the same limit on each command that it runs.
func (r *rig) onFullDisk() *rig {
	full := *r
	full.program = r.write("full-disk", "#!/bin/sh\nulimit -f 0\nexec '"+r.program+"' \"$@\"\n")
	r.check(unix.Chmod(full.program, 0o700))
	return &full
}

func (r *rig) rest(price string) string {
	r.t.Helper()
	return decode[struct{ ID string }](r, "buy", r.market.Name, "10", "--price", price).ID
}

func TestFullDiskStopsNewRiskAndNotCancels(t *testing.T) {
	t.Parallel()
	for _, venue := range venues {
		parallel(t, venue+"/daemon", false, func(t *testing.T) {
			r := newRig(t, venue)
			opening := r.sim.Account()
			r.setBook(top{Bid: 40, Ask: 50})
			r.startRuntime()
			first := r.rest("30")
			r.rest("31")
			r.rest("45")
			r.limitFiles(0)
			r.setBook(top{Bid: 40, Ask: 45})
			r.refused(exitRefused, "cannot be written", "buy", r.market.Name, "10", "--market")
			r.sf("cancel", first)
			r.awaitResting(1)
			r.onFullDisk().sf("halt")
			if r.awaitResting(0); len(r.orders()) != 3 {
				t.Errorf("an order was sent whose identity could not be stored: %+v", r.orders())
			}

			r.limitFiles(unix.RLIM_INFINITY)
			r.sf("resume")
			r.sf("buy", r.market.Name, "10", "--market")
			r.kill()
			r.requireBooksBalance(opening)
		})
		parallel(t, venue+"/alone", true, func(t *testing.T) {
			r := newRig(t, venue)
			first, full := r.rest("30"), r.onFullDisk()
			r.rest("31")
			if got := full.try("buy", r.market.Name, "10", "--market"); got.status == 0 || len(r.orders()) != 2 {
				t.Errorf("an order was sent whose identity could not be stored: %s", got.output)
			}
			full.try("cancel", first) // it also says that the store cannot be written
			r.awaitResting(1)
			full.try("halt")
			r.awaitResting(0)
			r.refused(exitRefused, "halt", "buy", r.market.Name, "10", "--market")
		})
	}
}
