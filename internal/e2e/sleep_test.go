package e2e

import (
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sf-engine/sf/internal/sim"
)

// signatureAge is how long ago a request for an order was stamped, or zero for any other.
func signatureAge(request *http.Request) time.Duration {
	venue, header, unit := sim.Polymarket, "POLY_TIMESTAMP", time.Second
	if strings.HasPrefix(request.URL.Path, "/trade-api/") {
		venue, header, unit = sim.Kalshi, "KALSHI-ACCESS-TIMESTAMP", time.Millisecond
	}
	if !createsOrder(sim.Request{Venue: venue, Method: request.Method, Path: request.URL.Path}) {
		return 0
	}
	stamp, _ := strconv.ParseInt(request.Header.Get(header), 10, 64) // with none it is very old
	return time.Since(time.Unix(0, stamp*int64(unit)))
}

// While the daemon is suspended, one market touches an intent's trigger and leaves it,
// and another reaches one and stays. Both wait in its sockets when it wakes. The time of
// a third intent comes too, whose price was on offer only before the sleep.
func TestWakingFromSleepActsOnlyOnThePresent(t *testing.T) {
	slow(t)
	asleep := scale(12*time.Second, time.Minute)
	for _, venue := range venues {
		parallel(t, venue, true, func(t *testing.T) {
			r := newRig(t, venue)
			r.behind(front{intercept: func(_ http.ResponseWriter, request *http.Request) bool {
				if age := signatureAge(request); age >= asleep {
					t.Errorf("an order was sent under a signature %s old", age)
				}
				return false
			}})
			d := deal{venue, "buy", "yes"}
			passing := newTrader(r, d, d.worse(1))
			lasting := trader{new(*r), d}
			lasting.market = r.markets(venue)[intentMarket]
			lasting.setBook(d.at(d.worse(1)))
			missed, due := passing.create("--trigger", "below:40"), lasting.create("--trigger", "below:40")
			r.awaitIntent(missed.id, "signed", intent.ready)
			r.awaitIntent(due.id, "signed", intent.ready)

			timed := passing.create("--trigger", "time:"+time.Now().Add(asleep).Format(time.RFC3339), "--price", "41")
			r.awaitIntent(timed.id, "armed", intent.waiting)

			r.check(syscall.Kill(r.daemon, syscall.SIGSTOP))
			r.refused(exitFailed, "not answering", "buy", r.market.Name, "10", "--market")
			passing.setBook(d.at(threshold))
			lasting.setBook(d.at(threshold))
			time.Sleep(asleep / 2) // the sleep is the fault
			passing.setBook(d.at(d.worse(2)))
			time.Sleep(asleep / 2)
			r.check(syscall.Kill(r.daemon, syscall.SIGCONT))

			lasting.requireFilled(due, outcome{orders: 1, limit: threshold, average: threshold})
			r.awaitIntent(missed.id, "waiting again", intent.waiting)
			r.stopRuntime()
			if orders := r.orders(); len(orders) != 1 {
				t.Errorf("want only the order whose trigger still holds, got %+v", orders)
			}
		})
	}
}
