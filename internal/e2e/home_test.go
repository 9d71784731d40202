package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/sim"
)

func (r *rig) read(path string) []byte {
	r.t.Helper()
	content, err := os.ReadFile(path)
	r.check(err)
	return content
}

// write makes a file outside the home, and returns its path.
func (r *rig) write(name, content string) string {
	r.t.Helper()
	path := filepath.Join(r.t.TempDir(), name)
	r.check(os.WriteFile(path, []byte(content), 0o600))
	return path
}

// eachInHome visits the home and all that is in it.
func (r *rig) eachInHome(visit func(path string, mode fs.FileMode)) {
	r.t.Helper()
	r.check(filepath.Walk(r.home(), func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			visit(path, info.Mode())
		}
		return err
	}))
}

func (r *rig) addressFile() string { return filepath.Join(r.home(), "run", "daemon.json") }

func (r *rig) socket() string {
	var address struct{ Socket string }
	r.check(json.Unmarshal(r.read(r.addressFile()), &address))
	return address.Socket
}

func TestDamagedStoreIsRefusedAndLeftAlone(t *testing.T) {
	slow(t)
	const page = 4096
	r := newRig(t, sim.Kalshi)
	r.sf("buy", r.market.Name, "10", "--market")
	path := app.StorePath(r.home())
	sound := r.read(path)
	damaged := map[string][]byte{
		"garbage": bytes.Repeat([]byte("not a database\n"), page), "cut in half": sound[:len(sound)/2],
		"cut in its header": sound[:50],
	}
	for at := page; at < len(sound); at += page {
		damaged[fmt.Sprint("page ", at/page)] = slices.Concat(sound[:at], bytes.Repeat([]byte{0xa5}, page), sound[at+page:])
	}
	for name, content := range damaged {
		r.check(os.WriteFile(path, content, 0o600))
		r.refused(exitFailed, "is damaged", "buy", r.market.Name, "10", "--market")
		if name == "garbage" {
			r.refused(exitFailed, "is damaged", "runtime", "start", "--daemon")
		}
		if !bytes.Equal(r.read(path), content) || len(r.orders()) != 1 {
			t.Fatalf("%s: the file was changed, or an order was sent", name)
		}
	}
	r.check(os.WriteFile(path, sound, 0o600))
	r.requireLedgerAgrees()
}

func TestWhatADeadDaemonLeftIsNoObstacle(t *testing.T) {
	t.Parallel()
	for name, path := range map[string]string{"short path": "h", "path too long for a socket": strings.Repeat("a-long-name/", 20)} {
		parallel(t, name, true, func(t *testing.T) {
			r := newRig(t, sim.Kalshi)
			r.env = append(r.env, "SF_HOME="+filepath.Join(binaryDir, path))
			r.startRuntime()
			stale := r.socket()
			r.requireOwnerOnly()
			r.kill()
			r.sf("fair", "set", r.market.Name, "50")
			r.startRuntime()
			if _, err := os.Stat(filepath.Dir(stale)); err == nil && stale != r.socket() {
				t.Errorf("%s was left behind", stale)
			}
			r.kill()
			r.check(os.WriteFile(r.addressFile(), []byte("{cut"), 0o600))
			r.startRuntime()
			if fairs := decode[[]struct{}](r, "fair", "list"); len(fairs) != 1 {
				t.Errorf("the daemon has %d fair prices", len(fairs))
			}
			r.stopRuntime()
		})
	}
}

func (r *rig) requireOwnerOnly() {
	r.t.Helper()
	private := func(path string, mode fs.FileMode) {
		if mode&0o077 != 0 {
			r.t.Errorf("%s is open to others: %s", path, mode)
		}
	}
	for _, path := range []string{r.home(), r.socket(), filepath.Dir(r.socket()), app.StorePath(r.home())} {
		info, err := os.Stat(path)
		r.check(err)
		private(path, info.Mode())
	}
	r.eachInHome(func(path string, mode fs.FileMode) {
		if !mode.IsDir() {
			private(path, mode)
		}
	})
}

func TestTwentyCommandsAtOnceShareOneLimit(t *testing.T) {
	t.Parallel()
	for _, venue := range venues {
		for _, daemon := range []bool{false, true} {
			parallel(t, fmt.Sprint(venue, "/daemon=", daemon), false, func(t *testing.T) {
				r := newRig(t, venue)
				r.sf("risk", "set", "maxMarketUsd", "32") // ten orders of $3, with or without fees
				if daemon {
					r.startRuntime()
				}
				var attempts [20]attempt
				var commands sync.WaitGroup
				for i := range attempts {
					commands.Go(func() { attempts[i] = r.try("buy", r.market.Name, "10", "--price", "30") })
				}
				commands.Wait()
				placed := 0
				for _, a := range attempts {
					if a.status == 0 {
						placed++
					} else if !strings.Contains(a.output, "maxMarketUsd") && !strings.Contains(a.output, "was not placed") {
						t.Errorf("a command ended with %+v", a)
					}
				}
				// On a starved machine an order that has its share of the limit may be dropped as late.
				if placed == 0 || placed > 10 || len(r.orders()) != placed {
					t.Errorf("%d orders were said to be placed, and the venue has %d", placed, len(r.orders()))
				}
				r.requireOrdersAccountedFor()
			})
		}
	}
}

func TestTwoEnginesOneWallet(t *testing.T) {
	t.Parallel()
	r := newRig(t, sim.Polymarket)
	r.sf("quote", "create", r.market.Name, "--spread", "10")
	r.startQuoting()
	r.refused(exitFailed, "already running", "quoteengine", "start")
	r.sf("buy", r.market.Name, "10", "--market")
	type quote struct{ Position, Fills, Fees, Pnl sim.Number }
	if got := decode[[]quote](r, "quote", "list")[0]; got != (quote{"10", "0", "0", "0"}) {
		t.Errorf("a manual purchase left the quote with %+v", got)
	}
	r.stopQuoting()
}
