package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/sf-engine/sf/internal/sim"
)

// part is less than the quantity, and leaves more than Polymarket's minimum.
const part = 8

var (
	dropReply   = sim.Fault{Kind: "drop-reply"}
	dropRequest = sim.Fault{Kind: "drop-request"}
	holdReply   = sim.Fault{Kind: "delay-reply", Seconds: 600}
	muteFills   = sim.Fault{Kind: "mute-private", Seconds: 600}
)

// mishap is what befalls an intent that is signed and waiting. The book then has
// all that it wants at its limit.
type mishap struct {
	name      string
	flags     []string
	strike    func(trader, created)
	orders    int // the most that the venue may take
	essential bool
}

var lostReplies = []mishap{
	{name: "reply", orders: 1, essential: true, strike: func(tr trader, c created) {
		tr.trigger(c, deep, dropReply)
	}},
	{name: "reply-and-fill", orders: 1, strike: func(tr trader, c created) {
		tr.trigger(c, deep, dropReply, muteFills)
	}},
	{name: "reply-and-partial-fill", orders: 2, strike: func(tr trader, c created) {
		tr.trigger(c, part, dropReply, muteFills)
	}},
	{name: "request", orders: 1, strike: func(tr trader, _ created) {
		tr.send(deep, dropRequest)
	}},
}

var crashPoints = []mishap{
	{name: "prepared", orders: 1, strike: func(tr trader, _ created) {
		tr.kill()
	}},
	{name: "sent-and-lost", orders: 1, strike: func(tr trader, _ created) {
		tr.send(deep, dropRequest)
		tr.kill()
	}},
	{name: "sent-and-unanswered", orders: 1, essential: true, strike: func(tr trader, c created) {
		tr.trigger(c, deep, holdReply, muteFills)
		tr.kill()
	}},
	{name: "partly-filled-and-unanswered", orders: 2, strike: func(tr trader, c created) {
		tr.trigger(c, part, holdReply, muteFills)
		tr.kill()
	}},
	{name: "partly-filled", orders: 2, strike: func(tr trader, c created) {
		tr.trigger(c, part)
		tr.awaitIntent(c.id, "armed for the rest", func(i intent) bool { return i.Filled == part && i.waiting() })
		tr.kill()
	}},
	{name: "answered-and-fill-undelivered", orders: 1, strike: func(tr trader, c created) {
		since := tr.bookmark()
		tr.trigger(c, deep, muteFills)
		await(tr.rig, "the reply", func() []sim.Request { return tr.sim.Requests(since.Seq).Requests }, func(requests []sim.Request) bool {
			return slices.ContainsFunc(requests, func(q sim.Request) bool { return createsOrder(q) && q.Status >= http.StatusOK })
		})
		tr.kill()
	}},
	{name: "resting-and-filled-while-down", flags: []string{"--rest"}, orders: 1, strike: func(tr trader, c created) {
		tr.trigger(c, part)
		tr.awaitIntent(c.id, "partly filled", func(i intent) bool { return i.Filled == part })
		tr.kill()
	}},
}

// send arms faults, offers a size at the limit and plenty one tick past it, and
// returns once an order has reached the venue's door.
func (tr trader) send(size int, faults ...sim.Fault) {
	for _, f := range faults {
		tr.fault(f)
	}
	since := tr.bookmark()
	offered := []sim.Level{
		{Price: number(tr.yes(threshold)), Size: number(size)},
		{Price: number(tr.yes(tr.worse(1))), Size: number(deep)},
	}
	at := tr.at(threshold)
	book := sim.Book{Market: tr.market.ID, Bids: []sim.Level{{Price: number(at.Bid), Size: number(deep)}}, Asks: offered}
	if tr.sign() < 0 {
		book.Bids, book.Asks = offered, []sim.Level{{Price: number(at.Ask), Size: number(deep)}}
	}
	tr.check(tr.sim.SetBook(book))
	tr.awaitOrderRequest(since)
}

// trigger is send, and returns once the order has traded.
func (tr trader) trigger(c created, size int, faults ...sim.Fault) {
	tr.send(size, faults...)
	await(tr.rig, "the order to trade", tr.position, equals(c.position+tr.sign()*min(size, quantity)))
}

func TestLostRepliesNeitherDoubleNorLoseAnIntent(t *testing.T) {
	t.Parallel()
	survive(t, lostReplies, func(trader) {})
}

func TestCrashesNeitherDoubleNorLoseAnIntent(t *testing.T) {
	t.Parallel()
	survive(t, crashPoints, func(tr trader) {
		tr.fault(sim.Fault{Kind: "clear"})
		tr.startRuntime()
	})
}

// survive runs each mishap on both venues, for a purchase of YES and a sale of NO
// or the other way about.
func survive(t *testing.T, mishaps []mishap, revive func(trader)) {
	for i, m := range mishaps {
		for _, d := range allDeals() {
			if (d.sign() > 0) != (i%2 == 0) {
				continue
			}
			parallel(t, fmt.Sprint(d, "/", m.name), m.essential && d.action == "buy", func(t *testing.T) {
				tr := newTrader(newRig(t, d.venue), d, d.worse(3))
				trigger := map[string]string{"buy": "below", "sell": "above"}[d.action]
				c := tr.create(append([]string{"--trigger", fmt.Sprint(trigger, ":", threshold)}, m.flags...)...)
				tr.awaitIntent(c.id, "signed", intent.ready)
				m.strike(tr, c)
				tr.setBook(d.at(threshold))
				revive(tr)
				want := outcome{orders: m.orders, limit: threshold, average: threshold}
				tr.requireFilled(c, want)
				tr.stopRuntime()
				tr.requireFilled(c, want)
				tr.requireLedgerAgrees()
			})
		}
	}
}

func (r *rig) requireLedgerAgrees() {
	r.t.Helper()
	got := decode[[]struct{ Position int }](r, "positions")
	if want := r.position(); len(got) != 1 || got[0].Position != want {
		r.t.Errorf("the venue's position is %d, and sf has %+v", want, got)
	}
}
