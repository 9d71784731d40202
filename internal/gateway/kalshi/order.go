package kalshi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/gateway"
	"github.com/sf-engine/sf/internal/gateway/wire"
	"github.com/sf-engine/sf/market"
)

const (
	identityPrefix = "sf-"
	countStep      = market.Contract / 100
	tailRoom       = 128
)

var timesInForce = [...]string{
	market.GTC: "good_till_canceled", market.IOC: "immediate_or_cancel", market.FOK: "fill_or_kill",
}

// orderBody is what creating and amending have in common.
type orderBody struct {
	Ticker   string      `json:"ticker"`
	Side     market.Side `json:"side"`
	Price    string      `json:"price"` // of YES, whichever outcome is traded
	Count    string      `json:"count"`
	ClientID string      `json:"client_order_id"`
	// Shard is sent even if 0: routing by ticker is slower, and is charged to every shard.
	Shard int `json:"exchange_index"`
}

func bodyOf(m *market.Market, o *market.Order) orderBody {
	return orderBody{
		Ticker: m.ID, Side: o.Side, Price: fmt.Sprintf("0.%04d", int64(o.Price)), Count: count(o.Size), ClientID: o.Identity, Shard: m.Shard,
	}
}

func count(size market.Size) string {
	return fmt.Sprintf("%d.%02d", int64(size/market.Contract), int64(size%market.Contract/countStep))
}

type createBody struct {
	orderBody
	TimeInForce   string `json:"time_in_force"`
	SelfTrade     string `json:"self_trade_prevention_type"`
	PostOnly      bool   `json:"post_only,omitempty"`
	ReduceOnly    bool   `json:"reduce_only,omitempty"`
	CancelOnPause bool   `json:"cancel_order_on_pause,omitempty"`
}

// order is a prepared order, and the wire.Call that places it.
type order struct {
	g     *Gateway
	named market.Order
	body  []byte // without its end, which tail gives
	tail  []byte
	fuse  *fuse  // nil unless it is guarded
	group string // the fuse's, when the order is sent
}

func (g *Gateway) newOrder(m *market.Market, named market.Order) (*order, error) {
	if err := check(m, &named.Request); err != nil {
		return nil, err
	}
	named.Identity = identityPrefix + named.ID.String()
	body := encode(createBody{
		orderBody:   bodyOf(m, &named),
		TimeInForce: timesInForce[named.TimeInForce],
		// The other rule would cancel the resting order, which may be the user's own.
		SelfTrade:     "taker_at_cross",
		PostOnly:      named.PostOnly,
		ReduceOnly:    named.Sell && named.TimeInForce == market.IOC, // Kalshi allows it on no other
		CancelOnPause: named.Guarded,
	})
	return &order{g: g, named: named, body: bytes.TrimSuffix(body, []byte("}")), tail: make([]byte, 0, tailRoom)}, nil
}

func check(m *market.Market, r *market.Request) error {
	switch {
	case !r.Price.Tradable():
		return errors.New("the price must be above 0 and under 100 cents")
	case r.Size%countStep != 0:
		return fmt.Errorf("size %s is not a multiple of %s contracts", r.Size, countStep)
	case r.TimeInForce != market.GTC && (r.PostOnly || r.Guarded):
		return fmt.Errorf("an %s order never rests, so it cannot be post-only or a quote", r.TimeInForce)
	}
	if err := m.CheckSize(r.Size); err != nil {
		return err
	}
	return m.Grid.Check(r.Price, r.Outcome())
}

// Describe implements gateway.Gateway. The order's id and group are placeholders.
func (g *Gateway) Describe(m *market.Market, r market.Request) (gateway.Request, error) {
	o, err := g.newOrder(m, market.Order{Request: r})
	if err != nil {
		return gateway.Request{}, err
	}
	o.group = "00000000-0000-0000-0000-000000000000"
	return gateway.Request{Method: http.MethodPost, URL: g.url(ordersRoute).String(), Body: string(o.body) + string(o.end())}, nil
}

func (g *Gateway) prepare(ctx context.Context, a *engine.Action) (*order, market.Report) {
	o, err := g.newOrder(a.Market, a.Order)
	if err != nil {
		return nil, gateway.Refuse(a.Order.ID, market.RefusedInvalid, err.Error())
	}
	if a.Order.TimeInForce == market.GTC && g.cancels.resize(cancelsInStock) {
		g.restock.Flush()
	}
	if a.Order.Guarded {
		o.fuse = g.fuses.on(a.Market.Shard)
		if failed := g.arm(ctx, o.fuse, a.Order.Size); failed != nil {
			// Anything short of a fatal refusal holds back this market, not the account's exits.
			class := market.RefusedMissed
			if failed.refusal == market.RefusedFatal {
				class = market.RefusedFatal
			}
			return nil, gateway.Refuse(a.Order.ID, class, "the order group that guards quotes cannot be set up: "+failed.reason)
		}
	}
	return o, market.Report{Kind: market.ReportSigned, Order: o.named}
}

func (g *Gateway) send(a *engine.Action) gateway.Flusher {
	o, ready := g.shelf(&a.Order.Request).Take(a.Order.ID)
	if !ready {
		return gateway.Answer(g.cfg.Host, gateway.Refuse(a.Order.ID, market.RefusedMissed, "the order had not been prepared"))
	}
	if o.fuse != nil {
		group, blocked, wait := o.fuse.admit()
		if o.group = group; blocked != "" {
			refusal := gateway.Refuse(a.Order.ID, market.RefusedMissed, blocked)
			refusal.Wait = wait
			return gateway.Answer(g.cfg.Host, refusal)
		}
	}
	return g.pool.Submit(wire.Orders, o)
}

// end closes the body. A guarded order's lease runs from now.
func (o *order) end() []byte {
	tail := o.tail[:0]
	if o.named.Guarded {
		tail = strconv.AppendInt(append(tail, `,"expiration_time":`...), o.g.leaseEnd(), 10)
		tail = strconv.AppendQuote(append(tail, `,"order_group_id":`...), o.group)
	} else if expires := o.named.Expires; expires != 0 {
		// Whole seconds, which must still be in the future when the order arrives.
		tail = strconv.AppendInt(append(tail, `,"expiration_time":`...), o.g.clock.Theirs(expires).Unix()+2, 10)
	}
	return append(tail, '}')
}

func (o *order) AppendReady(buf []byte) ([]byte, bool) {
	head := o.g.creates.take()
	return wire.AppendRequest(buf, head, o.body, o.end()), head != nil
}

func (o *order) Append(buf []byte) ([]byte, error) {
	head, err := o.g.creates.takeOrSign()
	return wire.AppendRequest(buf, head, o.body, o.end()), err
}

func (o *order) Done(result wire.Result) {
	o.g.cfg.Host.Report(new(o.outcome(result)))
	o.g.restock.Flush()
}

// outcome never has a fill: the reply names no trade, so it could not be told
// from the same fill on the stream.
func (o *order) outcome(result wire.Result) market.Report {
	if failed := failureOf(result); failed != nil {
		return o.unplaced(failed)
	}
	var reply struct {
		ID        string       `json:"order_id"`
		ClientID  string       `json:"client_order_id"`
		Filled    *market.Size `json:"fill_count"`
		Remaining *market.Size `json:"remaining_count"`
	}
	if json.Unmarshal(result.Body, &reply) != nil || reply.ID == "" || reply.ClientID != "" && reply.ClientID != o.named.Identity ||
		!o.couldCount(reply.Filled) || !o.couldCount(reply.Remaining) {
		return o.unplaced(unreadable)
	}
	// Success does not mean resting: an IOC that missed is a success with nothing left.
	r := market.Report{Kind: market.ReportDone, Order: o.named, Matched: *reply.Filled}
	if r.Order.VenueID = reply.ID; *reply.Remaining > 0 {
		r.Kind = market.ReportOpen
	}
	return r
}

func (o *order) couldCount(size *market.Size) bool {
	return size != nil && *size >= 0 && *size <= o.named.Size
}

func (o *order) unplaced(failed *failure) market.Report {
	r := market.Report{Kind: market.ReportRefused, Order: o.named, Refusal: failed.refusal, Reason: failed.reason, Wait: failed.wait}
	switch {
	case failed.unknown:
		r.Kind = market.ReportUnknown
	case o.fuse != nil && failed.code == codeGroupTripped:
		o.fuse.trip(o.group)
		r.Reason, r.Wait = trippedReason, fuseCoolDown
	case o.fuse != nil && failed.code == codeGroupMissing:
		o.fuse.forget(o.group)
	case o.fuse != nil && (failed.code == codeTradingPause || failed.code == codeFullPause):
		// A pause is one shard's. Quotes that keep asking must not hold back exits on the others.
		r.Refusal = market.RefusedMissed
	}
	return r
}
