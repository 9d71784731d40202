package e2e

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/sf-engine/sf/internal/sim"
)

const (
	defaultSlippage = 5
	maxTrials       = 4
)

// approach is a price trigger, and a walk of the price to it.
type approach struct {
	trigger string
	fair    int   // in the side's terms
	quiet   []int // prices at which it must not fire; the last is one tick short
	fires   int
	limit   int // its default worst price
}

func approaches(d deal) map[string]approach {
	below := approach{trigger: "below:40", fair: 50, quiet: []int{44, 41}, fires: 40, limit: 40}
	above := approach{trigger: "above:40", fair: 50, quiet: []int{36, 39}, fires: 40, limit: 40}
	if d.action == "sell" {
		below.limit -= defaultSlippage
	} else {
		above.limit += defaultSlippage
	}
	return map[string]approach{
		"below": below,
		"above": above,
		// It fires where it began, which only the mark's having moved can explain.
		"trail": {trigger: "trail:3", fair: 50, quiet: []int{40, d.worse(2), d.worse(-3), d.worse(-1)}, fires: 40, limit: d.worse(defaultSlippage)},
		// Near 40 either venue's fee is between 1 and 2 cents, so a net edge of 3 takes a gross one of 5.
		"edge": {trigger: "edge:3", fair: d.worse(5), quiet: []int{d.worse(4), d.worse(1)}, fires: 40, limit: 40},
	}
}

func TestPriceTriggersFireAtTheirThreshold(t *testing.T) {
	t.Parallel()
	for _, d := range allDeals() {
		for kind, a := range approaches(d) {
			parallel(t, fmt.Sprint(d, "/", kind), kind == "below" && d.sign() > 0, func(t *testing.T) {
				tr := newTrader(newRig(t, d.venue), d, a.quiet[0])
				tr.sf("fair", "set", tr.market.Name, strconv.Itoa(d.yes(a.fair)))
				requireDirect(t, func() error { return tr.walk(a) })
			})
		}
	}
}

func (tr trader) walk(a approach) error {
	tr.showBook(tr.at(a.quiet[0]))
	c := tr.create("--trigger", a.trigger)
	for _, price := range a.quiet {
		tr.showBook(tr.at(price))
		tr.awaitIntent(c.id, "signed", func(i intent) bool { return i.ready() || i.ended() })
		tr.requireNoOrder(c)
	}
	beforeTick := tr.bookmark()
	tr.setBook(tr.at(a.fires))
	detour := tr.detour(beforeTick)
	tr.requireFilled(c, outcome{orders: 1, limit: a.limit, average: a.fires})
	return detour
}

// detour waits for an order, and reports what stood between a bookmark and it.
func (r *rig) detour(since sim.Request) error {
	switch order, before := r.awaitOrderRequest(since); {
	case len(before) > 0:
		return fmt.Errorf("requests came before the order: %+v", before)
	case order.Connection > since.Connection:
		return fmt.Errorf("the order came on a new connection: %+v", order)
	}
	return nil
}

// requireDirect wants one trial without a detour. A periodic read can fall between
// a tick and its order by chance; one that firing depends on does so every time.
func requireDirect(t *testing.T, trial func() error) {
	t.Helper()
	for range maxTrials {
		detour := trial()
		if detour == nil {
			return
		}
		t.Log(detour)
	}
	t.Errorf("none of %d orders went straight from its trigger to the venue", maxTrials)
}

func TestTimeTriggerFiresAtItsMoment(t *testing.T) {
	t.Parallel()
	for _, d := range allDeals() {
		parallel(t, d.String(), false, func(t *testing.T) {
			tr := newTrader(newRig(t, d.venue), d, 40)
			requireDirect(t, tr.waitForMoment)
		})
	}
}

func (tr trader) waitForMoment() error {
	const lead, lastLook = 4 * time.Second, 200 * time.Millisecond
	moment := time.Now().Add(lead)
	c := tr.create("--trigger", "time:"+moment.Format(time.RFC3339Nano), "--price", "40")
	tr.awaitIntent(c.id, "signed", func(i intent) bool { return i.ready() || i.ended() })
	await(tr.rig, "the moment to be near", time.Now, moment.Add(-lastLook).Before)
	beforeMoment := tr.bookmark()
	var detour error
	if time.Now().Before(moment) {
		detour = tr.detour(beforeMoment)
	} else {
		detour = fmt.Errorf("the test looked too late, after %s", moment)
	}
	history := tr.requireFilled(c, outcome{orders: 1, limit: 40, average: 40}).History
	if fired := history[slices.IndexFunc(history, func(s step) bool { return s.Kind == "fired" })]; fired.Time.Before(moment) {
		tr.t.Fatalf("it fired at %s, before %s", fired.Time, moment)
	}
	return detour
}

func TestNowTriggerFiresOnceTheRuntimeIsReady(t *testing.T) {
	t.Parallel()
	for _, d := range allDeals() {
		parallel(t, d.String(), false, func(t *testing.T) {
			tr := newTrader(newRig(t, d.venue), d, 40)
			tr.stopRuntime()
			worst := d.worse(1)
			c := tr.create("--price", strconv.Itoa(worst))
			if got := decode[intent](tr.rig, "intent", "status", c.id); got.Status != "pending" {
				t.Fatalf("with the runtime off, got %+v", got)
			}
			tr.requireNoOrder(c)
			tr.startRuntime()
			tr.requireFilled(c, outcome{orders: 1, limit: worst, average: 40})
		})
	}
}
