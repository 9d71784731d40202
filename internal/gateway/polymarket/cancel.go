package polymarket

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sf-engine/sf/internal/gateway"
	"github.com/sf-engine/sf/internal/gateway/wire"
	"github.com/sf-engine/sf/market"
)

const (
	// maxCancelBatch is well under the smallest burst, beyond which a batch never passes.
	maxCancelBatch = 50
	// heldWait is when to try again an order that the venue's taker delay holds.
	heldWait = 500 * time.Millisecond
)

// cancellation takes an order off the book, and is a wire.Batch of those that
// queued behind it.
type cancellation struct {
	g     *Gateway
	key   *apiKey
	order market.Order // its names only
	// otherKey is tried next, for an order whose key is not known for sure.
	otherKey  *apiKey
	followers []*cancellation
}

type cancelled struct {
	Done    []string          `json:"canceled"`
	NotDone map[string]string `json:"not_canceled"`
}

// cancel picks the key by Guarded, which is stored with our own orders and
// which statements and streams set on the others.
func (g *Gateway) cancel(o *market.Order) gateway.Flusher {
	c := &cancellation{g: g, order: market.Order{ID: o.ID, VenueID: cmp.Or(o.VenueID, o.Identity)}}
	keys := g.keys.Load()
	if keys == nil {
		return gateway.Later(func() { c.fail(busy("not yet signed in to the venue", 0)) })
	}
	owner := roleOf(o.Guarded)
	if c.key = keys[owner]; o.Identity == "" {
		c.otherKey = keys[owner.other()]
	}
	return g.pool.Submit(wire.Cancels, c)
}

func (c *cancellation) AppendReady(buf []byte) ([]byte, bool) {
	body, _ := json.Marshal(struct { // a string cannot fail
		ID string `json:"orderID"`
	}{c.order.VenueID})
	return c.key.cancelOne.stamp(buf, body), true
}

func (c *cancellation) Append(buf []byte) ([]byte, error) {
	if len(c.followers) == 0 {
		buf, _ = c.AppendReady(buf)
		return buf, nil
	}
	ids := []string{c.order.VenueID}
	for _, next := range c.followers {
		ids = append(ids, next.order.VenueID)
	}
	body, err := json.Marshal(ids)
	return c.key.cancelMany.stamp(buf, body), err
}

func (c *cancellation) Absorb(call wire.Call) bool {
	next, ok := call.(*cancellation)
	if !ok || next.key != c.key || 1+len(c.followers) == maxCancelBatch {
		return false
	}
	c.followers = append(c.followers, next)
	return true
}

func (c *cancellation) Done(result wire.Result) {
	c.g.noteTier(result.Header)
	var answer cancelled
	_ = json.Unmarshal(result.Body, &answer) // what cannot be read cancels nothing
	for _, member := range append([]*cancellation{c}, c.followers...) {
		if result.Err != nil || result.Status != http.StatusOK {
			member.fail(judgeFailure(result))
		} else {
			member.conclude(&answer)
		}
	}
}

// conclude cannot say how much had traded: the order's last event does.
func (c *cancellation) conclude(answer *cancelled) {
	id := c.order.VenueID
	reason := excerpt(cmp.Or(answer.NotDone[id], "the venue did not say that it cancelled the order"))
	switch {
	case slices.ContainsFunc(answer.Done, func(done string) bool { return strings.EqualFold(done, id) }):
		c.g.cfg.Host.Report(&market.Report{Kind: market.ReportGone, Order: c.order})
	case strings.Contains(strings.ToLower(reason), "delay"):
		c.fail(market.Report{Reason: reason, Wait: heldWait})
	case c.otherKey != nil:
		c.g.pool.Submit(wire.Cancels, &cancellation{g: c.g, key: c.otherKey, order: c.order}).Flush()
	default:
		c.fail(market.Report{Reason: reason})
	}
}

func (c *cancellation) fail(why market.Report) {
	why.Kind, why.Order = market.ReportCancelFailed, c.order
	c.g.cfg.Host.Report(&why)
}
