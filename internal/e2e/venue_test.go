package e2e

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/sf-engine/sf/internal/sim"
)

// deep is a size that no test exhausts, so that an order sent twice fills twice.
const deep = 500

func number(n int) sim.Number { return sim.Number(strconv.Itoa(n)) }

// whole reads a number of the simulator's. The tests keep to whole cents and contracts.
func (r *rig) whole(n sim.Number) int {
	r.t.Helper()
	value, err := strconv.Atoi(cmp.Or(string(n), "0"))
	r.check(err)
	return value
}

// top is the best bid and ask, in YES cents.
type top struct {
	Bid int `json:"bidPrice"`
	Ask int `json:"askPrice"`
}

// setBook leaves the other traders with one deep level a side.
func (r *rig) setBook(at top) {
	r.t.Helper()
	r.check(r.sim.SetBook(sim.Book{
		Market: r.market.ID,
		Bids:   []sim.Level{{Price: number(at.Bid), Size: number(deep)}},
		Asks:   []sim.Level{{Price: number(at.Ask), Size: number(deep)}},
	}))
}

// showBook sets the book and waits until the daemon has acted on it. The market
// needs a fair price, for it is `sf edges` that shows the daemon's own book.
func (r *rig) showBook(at top) {
	r.t.Helper()
	r.setBook(at)
	type edge struct{ Orderbook top }
	await(r, "the daemon to see the book", func() []edge { return decode[[]edge](r, "edges") },
		func(edges []edge) bool { return slices.Contains(edges, edge{at}) })
}

func (r *rig) fault(f sim.Fault) {
	r.t.Helper()
	f.Venue = r.market.Venue
	r.check(r.sim.Fault(f))
}

func (r *rig) orders() []sim.Order { return r.sim.Account().Orders }

// position is YES less NO, as the venue has it.
func (r *rig) position() int {
	r.t.Helper()
	return r.whole(r.sim.Account().Positions[r.market.ID])
}

func createsOrder(request sim.Request) bool {
	return request.Method == http.MethodPost &&
		(request.Path == "/clob/order" || request.Venue == sim.Kalshi && strings.HasSuffix(request.Path, "/orders"))
}

// bookmark makes a request on a new connection. Later requests have a higher Seq
// than the one returned, and connections that were already open a lower number.
func (r *rig) bookmark() sim.Request {
	r.t.Helper()
	const path = "/bookmark"
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get(r.sim.Info().URL + path)
	r.check(err)
	r.check(response.Body.Close())
	requests := slices.DeleteFunc(r.sim.Requests(0).Requests, func(q sim.Request) bool { return q.Path != path })
	return requests[len(requests)-1]
}

// awaitOrderRequest returns the first request for an order after a bookmark, and
// the requests that came between them.
func (r *rig) awaitOrderRequest(since sim.Request) (order sim.Request, before []sim.Request) {
	r.t.Helper()
	requests := await(r, "an order", func() []sim.Request { return r.sim.Requests(since.Seq).Requests },
		func(requests []sim.Request) bool { return slices.ContainsFunc(requests, createsOrder) })
	at := slices.IndexFunc(requests, createsOrder)
	return requests[at], requests[:at]
}
