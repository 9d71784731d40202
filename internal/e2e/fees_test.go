package e2e

import (
	"bytes"
	"sync/atomic"
	"testing"

	"github.com/sf-engine/sf/internal/sim"
)

type priced struct{ ExecutableEdge, NetEdge, Fees sim.Number }

func TestKFeesUnderstated(t *testing.T) {
	t.Parallel()
	r := newRig(t, sim.Kalshi)
	opening := r.sim.Account()
	r.check(r.sim.SetBook(sim.Book{
		Market: r.market.ID, Bids: []sim.Level{{Price: "40", Size: "500"}}, Asks: []sim.Level{{Price: "50", Size: "200"}, {Price: "60", Size: "100"}},
	}))
	r.sf("fair", "set", r.market.Name, "70")
	// 200 at 50 pay $3.50 and 100 at 60 pay $1.68, out of an edge of $50.
	if got := decode[[]priced](r, "edges", "--size", "300")[0].NetEdge; got != "14.94" {
		t.Errorf("the net edge is %s", got)
	}
	if got := decode[priced](r, "buy", r.market.Name, "200", "--price", "50").Fees; got != "3.5" {
		t.Errorf("the fee is %s", got)
	}
	r.requireBooksBalance(opening)
}

func TestPMFeesWrongSource(t *testing.T) {
	t.Parallel()
	r := newRig(t, sim.Polymarket)
	var withheld atomic.Bool
	r.behind(front{rewrite: func(_ string, body []byte) []byte {
		for _, key := range []string{`"feeSchedule"`, `"fd"`} {
			if withheld.Load() {
				body = bytes.ReplaceAll(body, []byte(key), []byte(`"withheld"`))
			}
		}
		return body
	}})
	r.setBook(top{Bid: 11, Ask: 13})
	r.sf("fair", "set", r.market.Name, "20")
	if got := decode[priced](r, "buy", r.market.Name, "25", "--price", "13").Fees; got != "0.14137" && got != "0.14138" {
		t.Errorf("the fee is %s", got)
	}
	if got := decode[[]priced](r, "edges")[0]; got.NetEdge != "6.4345" {
		t.Errorf("with the schedule the edge is %+v", got)
	}
	withheld.Store(true)
	r.env = append(r.env, "SF_HOME="+t.TempDir())
	r.sf("fair", "set", r.market.Name, "20")
	if got := decode[[]priced](r, "edges")[0]; got != (priced{ExecutableEdge: "7"}) {
		t.Errorf("with no schedule the edge is %+v", got)
	}
}
