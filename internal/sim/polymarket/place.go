package polymarket

import (
	"cmp"
	"encoding/json"
	"math"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/time/rate"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/fault"
	"github.com/sf-engine/sf/internal/sim/wire"
)

const maxBatch = 15

// placed answers one order. Success is true even for most refusals, as on the venue.
type placed struct {
	Error    string   `json:"errorMsg"`
	ID       string   `json:"orderID"`
	Taking   string   `json:"takingAmount"`
	Making   string   `json:"makingAmount"`
	Status   string   `json:"status"`
	TradeIDs []string `json:"tradeIDs,omitempty"`
	Success  bool     `json:"success"`
}

func wholeSeconds(d time.Duration) int { return int(math.Ceil(d.Seconds())) }

// LiftLimits moves the account to the highest tier.
func (v *Venue) LiftLimits() {
	v.tier, v.orderBucket, v.cancelBucket = "elite", rate.NewLimiter(600, 900), rate.NewLimiter(1200, 1800)
}

// charge lets a request through whole or not at all, unless the matching engine is restarting.
func (v *Venue) charge(r *wire.Request, bucket *rate.Limiter, cost int) *refusal {
	if left := v.Faults.Left(fault.Restart); left > 0 {
		r.ReplyHeader.Set("Retry-After", strconv.Itoa(wholeSeconds(left)))
		return &refusal{status: http.StatusTooEarly, Text: "the matching engine is restarting"}
	}
	allowed := bucket.AllowN(v.World.Now(), cost)
	left := bucket.TokensAt(v.World.Now())
	refill := wholeSeconds(time.Duration((float64(bucket.Burst()) - left) / float64(bucket.Limit()) * float64(time.Second)))
	r.ReplyHeader.Set("Poly-RateLimit-Tier", v.tier)
	r.ReplyHeader.Set("Poly-RateLimit-Remaining", strconv.Itoa(int(left)))
	r.ReplyHeader.Set("Poly-RateLimit-Reset", strconv.FormatInt(v.Now().Unix()+int64(refill), 10))
	if !allowed {
		r.ReplyHeader.Set("Retry-After", "1")
		return errTooMany
	}
	return nil
}

// barred is what refuses a whole request to place orders.
func (v *Venue) barred(r *wire.Request, count int) *refusal {
	switch {
	case v.Faults.Active(fault.Geoblock):
		return &refusal{status: http.StatusForbidden, Text: "Trading restricted in your region"}
	case v.Faults.Take(fault.VersionMismatch), v.Faults.Take(fault.RetiredEndpoint):
		return invalid("order_version_mismatch")
	}
	return v.charge(r, v.orderBucket, count)
}

func (v *Venue) placeOne(r *wire.Request, key *apiKey) wire.Reply {
	var req orderRequest
	if json.Unmarshal(r.Payload, &req) != nil {
		return errPayload.reply()
	}
	if err := v.barred(r, 1); err != nil {
		return err.reply()
	}
	answer, err := v.place(req, key)
	if err != nil {
		return err.reply()
	}
	return wire.OK(answer)
}

func (v *Venue) placeBatch(r *wire.Request, key *apiKey) wire.Reply {
	var requests []orderRequest
	if json.Unmarshal(r.Payload, &requests) != nil || len(requests) == 0 {
		return errPayload.reply()
	}
	if len(requests) > maxBatch {
		return invalid("Too many orders in payload: %d, max allowed: %d", len(requests), maxBatch).reply()
	}
	if err := v.barred(r, len(requests)); err != nil {
		return err.reply()
	}
	return wire.OK(wire.Map(requests, func(req orderRequest) placed {
		answer, err := v.place(req, key)
		if err != nil {
			return placed{Error: err.Text, Success: true}
		}
		return answer
	}))
}

func (v *Venue) place(req orderRequest, key *apiKey) (placed, *refusal) {
	switch left := v.postOnlyUntil.Sub(v.World.Now()); {
	case left > 0 && !req.PostOnly:
		return placed{}, &refusal{
			http.StatusServiceUnavailable, "post-only mode: only post-only orders and cancels are allowed", "post_only_mode", wholeSeconds(left),
		}
	case v.Faults.Take(fault.Reject):
		return placed{}, errPayload
	case v.Faults.Take(fault.FalseSuccess):
		return placed{Error: "not enough balance / allowance", Success: true}, nil
	}
	o, err := v.read(req, key)
	if err == nil {
		err = v.admissible(o, req.PostOnly)
	}
	if err != nil {
		return placed{}, err
	}
	answer, err := v.accept(o)
	if v.Faults.Take(fault.EmptySuccess) {
		return placed{Success: true}, nil
	}
	return answer, err
}

func (v *Venue) accept(o *order) (placed, *refusal) {
	v.orders.Add(o)
	if o.kind == "GTD" {
		o.expiry = v.World.After(time.Unix(o.expiration, 0).Add(-earlyExpiry).Sub(v.Now()), func() { v.cancel(o) })
	}
	if delay := v.Faults.Span(fault.DelayedMatch); o.token.Crosses(o.Side, o.Price) && v.Faults.Take(fault.DelayedMatch) {
		o.hold = v.World.After(delay, func() {
			o.hold = nil
			_, _ = v.match(o) // the outcome goes out on the user channel
		})
		return placed{ID: o.ID, Status: "delayed", Success: true}, nil
	}
	return v.match(o)
}

func (v *Venue) match(o *order) (placed, *refusal) {
	var killed *refusal
	if plan := o.token.Plan(o.Order); o.kind == "FOK" && !plan.Complete {
		killed = invalid("order couldn't be fully filled. FOK orders are fully filled or killed.")
	} else if o.kind == "FAK" && len(plan.Fills) == 0 {
		killed = invalid("no orders found to match with FAK order. FAK orders are partially filled or killed if no match is found.")
	}
	if killed != nil {
		o.Left = 0
		v.cancel(o)
		return placed{}, killed
	}
	answer := placed{ID: o.ID, Status: "live", Success: true}
	var cash exchange.Num
	for _, fill := range o.token.Submit(&o.Order).Fills {
		cash += o.leg(fill.Level, 0).cash.Abs()
	}
	if o.Filled > 0 {
		answer.Status, answer.TradeIDs, answer.Making, answer.Taking = "matched", o.tradeIDs, o.Filled.String(), cash.String()
		if o.buys() {
			answer.Making, answer.Taking = answer.Taking, answer.Making
		}
	}
	return answer, nil
}

type cancelled struct {
	Done    []string          `json:"canceled"`
	NotDone map[string]string `json:"not_canceled"`
}

func (v *Venue) cancelIDs(key *apiKey, ids []string) cancelled {
	answer := cancelled{[]string{}, map[string]string{}}
	for _, id := range ids {
		switch o := v.orders.Find(id); {
		case o == nil || o.key != key || !o.Live && !o.Complete:
			answer.NotDone[id] = "order can't be found - already canceled or matched"
		case o.Complete:
			answer.NotDone[id] = "order already matched"
		case o.hold != nil:
			answer.NotDone[id] = "order is delayed and cannot be canceled"
		default:
			v.cancel(o)
			answer.Done = append(answer.Done, id)
		}
	}
	return answer
}

func (v *Venue) cancelNamed(r *wire.Request, key *apiKey, ids []string) wire.Reply {
	if err := v.charge(r, v.cancelBucket, len(ids)); err != nil {
		return err.reply()
	}
	return wire.OK(v.cancelIDs(key, ids))
}

func (v *Venue) cancelOne(r *wire.Request, key *apiKey) wire.Reply {
	var req struct {
		ID string `json:"orderID"`
	}
	if json.Unmarshal(r.Payload, &req) != nil || req.ID == "" {
		return errPayload.reply()
	}
	return v.cancelNamed(r, key, []string{req.ID})
}

func (v *Venue) cancelBatch(r *wire.Request, key *apiKey) wire.Reply {
	var ids []string
	if json.Unmarshal(r.Payload, &ids) != nil || len(ids) == 0 {
		return errPayload.reply()
	}
	return v.cancelNamed(r, key, ids)
}

func (v *Venue) cancelByMarket(r *wire.Request, key *apiKey) wire.Reply {
	var scope assetHead
	if json.Unmarshal(r.Payload, &scope) != nil || scope == (assetHead{}) {
		return errPayload.reply()
	}
	return v.sweep(r, key, scope)
}

func (v *Venue) cancelAll(r *wire.Request, key *apiKey) wire.Reply {
	return v.sweep(r, key, assetHead{})
}

// sweep needs one token, and is charged for the other orders afterwards, even into debt.
func (v *Venue) sweep(r *wire.Request, key *apiKey, scope assetHead) wire.Reply {
	if err := v.charge(r, v.cancelBucket, 1); err != nil {
		return err.reply()
	}
	doomed := wire.Filter(v.orders.Open, func(o *order) bool {
		return o.key == key && o.token.head() == assetHead{cmp.Or(scope.Market, o.MarketID), cmp.Or(scope.Asset, o.token.id())}
	})
	for range len(doomed) - 1 {
		v.cancelBucket.ReserveN(v.World.Now(), 1)
	}
	return wire.OK(v.cancelIDs(key, wire.Map(doomed, func(o *order) string { return o.ID })))
}
