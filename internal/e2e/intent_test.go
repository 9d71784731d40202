package e2e

import (
	"slices"
	"strconv"
	"time"

	"github.com/sf-engine/sf/internal/sim"
)

// Each intent is for this quantity, and is to fire at this price.
const (
	quantity  = 20
	threshold = 40
)

// intent is what the tests read of an intent's JSON.
type intent struct {
	ID, Status, Reason string
	Filled             int
	AveragePrice       sim.Number
	Signed             bool
	History            []step
}

type step struct {
	Time time.Time
	Kind string
}

func (i intent) ended() bool {
	return !slices.Contains([]string{"pending", "armed", "executing"}, i.Status)
}

// waiting reports whether its condition does not hold.
func (i intent) waiting() bool { return i.Status == "armed" && i.Reason == "waiting for its trigger" }

// ready reports whether its trigger would send its order in one write.
func (i intent) ready() bool { return i.waiting() && i.Signed }

func (r *rig) awaitIntent(id, what string, wanted func(intent) bool) intent {
	r.t.Helper()
	return await(r, "the intent to be "+what, func() intent { return decode[intent](r, "intent", "status", id) }, wanted)
}

// deal is one of the four ways to trade on one venue. The prices that go with it
// are those that it would trade at, in the terms of its side.
type deal struct{ venue, action, side string }

func allDeals() (deals []deal) {
	for _, venue := range venues {
		for _, action := range []string{"buy", "sell"} {
			deals = append(deals, deal{venue, action, "yes"}, deal{venue, action, "no"})
		}
	}
	return deals
}

func (d deal) String() string { return d.venue + "/" + d.action + "-" + d.side }

// sign is 1 if the deal is a bid on the YES book, and -1 if it is an ask.
func (d deal) sign() int {
	if (d.action == "buy") == (d.side == "yes") {
		return 1
	}
	return -1
}

// yes turns a price into YES cents.
func (d deal) yes(price int) int {
	if d.side == "no" {
		return 100 - price
	}
	return price
}

// worse is a price that is so many cents worse for the deal than the threshold.
func (d deal) worse(cents int) int {
	if d.action == "sell" {
		return threshold - cents
	}
	return threshold + cents
}

// at is a book, two cents wide, in which the deal would trade at a price.
func (d deal) at(price int) top {
	taken, other := d.yes(price), d.yes(price)-2*d.sign()
	return top{Bid: min(taken, other), Ask: max(taken, other)}
}

// trader is a rig with the runtime on, ready to make one deal.
type trader struct {
	*rig
	deal
}

// newTrader starts with the book at a price. A seller holds several times the
// quantity, so that it is not the position that keeps it from selling too much.
func newTrader(r *rig, d deal, price int) trader {
	r.t.Helper()
	r.setBook(d.at(price))
	r.startRuntime()
	if d.action == "sell" {
		r.sf("buy", r.market.Name, strconv.Itoa(maxTrials*quantity), "--side", d.side, "--market")
	}
	return trader{r, d}
}

// created is an intent, and what the venue had before it.
type created struct {
	id               string
	orders, position int
}

func (tr trader) create(flags ...string) created {
	tr.t.Helper()
	c := created{orders: len(tr.orders()), position: tr.position()}
	args := []string{"intent", tr.action, tr.market.Name, strconv.Itoa(quantity), "--side", tr.side}
	c.id = decode[intent](tr.rig, append(args, flags...)...).ID
	return c
}

// requireNoOrder fails if the venue has had an order since the intent was created.
func (tr trader) requireNoOrder(c created) {
	tr.t.Helper()
	if early := tr.orders()[c.orders:]; len(early) > 0 {
		tr.t.Fatalf("it fired early: %+v", early)
	}
}

// outcome is how an intent is to have traded its whole quantity. Orders is a
// bound: the rest of a Polymarket buy can fill before it has been cancelled.
type outcome struct{ orders, limit, average int }

// requireFilled waits for the intent to end, and holds it and the venue to an outcome.
func (tr trader) requireFilled(c created, want outcome) intent {
	tr.t.Helper()
	got := tr.awaitIntent(c.id, "over", intent.ended)
	if got.Status != "filled" || got.Filled != quantity || got.AveragePrice != number(want.average) {
		tr.t.Fatalf("want %d filled at %dc, got %+v", quantity, want.average, got)
	}
	orders := tr.orders()[c.orders:]
	if traded := (tr.position() - c.position) * tr.sign(); traded != quantity || len(orders) > want.orders {
		tr.t.Fatalf("want %d traded in at most %d orders, and the venue has %d in %+v", quantity, want.orders, traded, orders)
	}
	for _, o := range orders {
		if o.Price != number(tr.yes(want.limit)) || o.Status == "resting" {
			tr.t.Fatalf("want an ended order at %d YES cents, got %+v", tr.yes(want.limit), o)
		}
	}
	return got
}
