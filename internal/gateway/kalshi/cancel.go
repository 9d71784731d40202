package kalshi

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/gateway/wire"
	"github.com/sf-engine/sf/market"
)

// maxBatch is what every tier may send at once.
const maxBatch = 20

// cancellation is the wire.Batch that cancels one order, or several that had to queue.
type cancellation struct {
	g       *Gateway
	orders  []market.Order
	entries []byte // the orders in JSON, between commas

	// The first order is kept here, so that a tick's cancel is one allocation.
	first [1]market.Order
	room  [tailRoom]byte
}

var cancelsOpen, cancelsClose = []byte(`{"orders":[`), []byte(`]}`)

// newCancel names the shard, since an order's id does not tell Kalshi where it is.
func (g *Gateway) newCancel(a *engine.Action) *cancellation {
	c := &cancellation{g: g, first: [1]market.Order{a.Order}}
	c.orders, c.entries = c.first[:], strconv.AppendQuote(append(c.room[:0], `{"order_id":`...), a.Order.VenueID)
	c.entries = strconv.AppendInt(append(c.entries, `,"exchange_index":`...), int64(a.Market.Shard), 10)
	c.entries = append(c.entries, '}')
	return c
}

func (c *cancellation) Absorb(next wire.Call) bool {
	other, ok := next.(*cancellation)
	if ok = ok && len(c.orders) < maxBatch; ok {
		c.orders, c.entries = append(c.orders, other.orders...), append(append(c.entries, ','), other.entries...)
	}
	return ok
}

func (c *cancellation) AppendReady(buf []byte) ([]byte, bool) {
	head := c.g.cancels.take()
	return wire.AppendRequest(buf, head, cancelsOpen, c.entries, cancelsClose), head != nil
}

func (c *cancellation) Append(buf []byte) ([]byte, error) {
	head, err := c.g.cancels.takeOrSign()
	return wire.AppendRequest(buf, head, cancelsOpen, c.entries, cancelsClose), err
}

// cancelled is Kalshi's answer for one order of a batch.
type cancelled struct {
	ID      string       `json:"order_id"`
	Reduced *market.Size `json:"reduced_by"`
	Error   *complaint   `json:"error"`
}

func (c *cancellation) Done(result wire.Result) {
	var reply struct {
		Orders []cancelled `json:"orders"`
	}
	failed := failureOf(result)
	if failed == nil && json.Unmarshal(result.Body, &reply) != nil {
		failed = unreadable
	}
	for _, o := range c.orders {
		at := slices.IndexFunc(reply.Orders, func(entry cancelled) bool { return entry.ID == o.VenueID })
		switch {
		case failed != nil:
			c.g.cfg.Host.Report(cancelFailed(o, failed))
		case at < 0:
			c.g.cfg.Host.Report(cancelFailed(o, unreadable))
		default:
			c.g.cfg.Host.Report(reply.Orders[at].report(o))
		}
	}
	c.g.restock.Flush()
}

// report does not take "not found" for the order's end: that is also the answer
// for one that has filled, or is on another shard.
//
// Nor does it infer fills from a short reduced_by. The order may have been cut
// down by hand, and the core would wait for ever for fills that never were.
func (c *cancelled) report(o market.Order) *market.Report {
	switch {
	case c.Error != nil:
		return cancelFailed(o, c.Error.failure(0))
	case c.Reduced == nil || *c.Reduced <= 0:
		return cancelFailed(o, &failure{reason: "Kalshi took nothing off the book"})
	case *c.Reduced == o.Size:
		return &market.Report{Kind: market.ReportDone, Order: o}
	}
	return &market.Report{Kind: market.ReportGone, Order: o}
}

func cancelFailed(o market.Order, failed *failure) *market.Report {
	r := &market.Report{Kind: market.ReportCancelFailed, Order: o, Reason: failed.reason}
	// The core paces the retries of a cancel, sooner than we would ask for an order.
	if failed.refusal == market.RefusedBusy {
		r.Refusal = market.RefusedBusy
	}
	return r
}
