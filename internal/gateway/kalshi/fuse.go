package kalshi

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/sf-engine/sf/internal/gateway/wire"
	"github.com/sf-engine/sf/market"
)

const (
	// A fuse blows when this many of the largest guarded order fill within
	// Kalshi's window of 15 s.
	fuseOrders     = 20
	minFuseLimit   = 100 * market.Contract
	maxFuseLimit   = 1_000_000 * market.Contract
	fuseCoolDown   = 15 * time.Second
	fuseRetry      = time.Second
	fuseDeleteWait = 2 * time.Second

	trippedReason = "quotes filled so fast that their order group tripped, and Kalshi cancelled them; they return after a pause of 15 s"
)

// fuses has one fuse a shard, since an order group cannot span them.
type fuses struct{ byShard sync.Map }

func (f *fuses) on(shard int) *fuse {
	found, _ := f.byShard.LoadOrStore(shard, &fuse{shard: shard})
	return found.(*fuse)
}

// fuse is the order group of one shard's guarded orders. If they fill too fast,
// Kalshi cancels the rest without waiting for us.
type fuse struct {
	shard int
	// These belong to the goroutine that prepares guarded orders.
	limit   market.Size
	retryAt time.Time

	mu      sync.Mutex
	group   string
	tripped time.Time // zero if it is not
}

func (f *fuse) state() (group string, tripped time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.group, f.tripped
}

func (f *fuse) set(group string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.group, f.tripped = group, time.Time{}
}

// admit returns the group for an order, or why it may not go and for how long.
func (f *fuse) admit() (group, blocked string, wait time.Duration) {
	switch group, tripped := f.state(); {
	case group == "":
		return "", "the order group that guards quotes was deleted, and is being replaced", 0
	case !tripped.IsZero():
		return "", trippedReason, max(fuseCoolDown-time.Since(tripped), 0)
	default:
		return group, "", 0
	}
}

func (f *fuse) trip(group string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.group == group && f.tripped.IsZero() {
		f.tripped = time.Now()
	}
}

func (f *fuse) forget(group string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.group == group {
		f.group, f.tripped = "", time.Time{}
	}
}

// arm does what a fuse needs before it guards an order of this size: its group
// is created, reset after a cool-down, or given a higher limit.
func (g *Gateway) arm(ctx context.Context, f *fuse, size market.Size) *failure {
	limit := min(max(min(size, maxFuseLimit)*fuseOrders, minFuseLimit), maxFuseLimit)
	group, tripped := f.state()
	if group == "" {
		return g.createGroup(ctx, f, limit)
	}
	if !tripped.IsZero() && time.Since(tripped) >= fuseCoolDown {
		if _, failed := g.tendGroup(ctx, f, http.MethodPut, g.groupURL(f, "/reset"), []byte("{}")); failed != nil {
			return failed
		}
		f.set(group)
	}
	// The core does not budget for these requests, so a small rise is not worth one.
	if limit >= 2*f.limit {
		if _, failed := g.tendGroup(ctx, f, http.MethodPut, g.groupURL(f, "/limit"), encode(groupLimit{count(limit)})); failed != nil {
			return failed
		}
		f.limit = limit
	}
	return nil
}

type groupLimit struct {
	Limit string `json:"contracts_limit_fp"`
}

func (g *Gateway) createGroup(ctx context.Context, f *fuse, limit market.Size) *failure {
	body := encode(struct {
		groupLimit
		Shard int `json:"exchange_index"`
	}{groupLimit{count(limit)}, f.shard})
	text, failed := g.tendGroup(ctx, f, http.MethodPost, g.url(groupsRoute+"/create"), body)
	if failed != nil {
		return failed
	}
	var reply struct {
		ID string `json:"order_group_id"`
	}
	if json.Unmarshal(text, &reply) != nil || reply.ID == "" {
		f.retryAt = time.Now().Add(fuseRetry)
		return unreadable
	}
	f.limit = limit
	f.set(reply.ID)
	return nil
}

// groupURL names the shard, which Kalshi otherwise takes to be 0.
func (g *Gateway) groupURL(f *fuse, action string) *url.URL {
	group, _ := f.state()
	target := g.url(groupsRoute + "/" + url.PathEscape(group) + action)
	target.RawQuery = fmt.Sprintf("exchange_index=%d", f.shard)
	return target
}

// tendGroup makes one request and waits for its reply. After a failure the next
// is held back, since each refused order is soon followed by another.
func (g *Gateway) tendGroup(ctx context.Context, f *fuse, method string, target *url.URL, body []byte) ([]byte, *failure) {
	group, _ := f.state()
	replies := make(chan wire.Result, 1)
	result := wire.Result{Err: context.Canceled}
	select {
	case <-time.After(time.Until(f.retryAt)):
		g.pool.Submit(wire.Upkeep, &errand{
			notary: g.notary, method: method, target: target,
			body: func() []byte { return body }, done: func(r wire.Result) { replies <- r },
		}).Flush()
	case <-ctx.Done():
	}
	select {
	case result = <-replies:
	case <-ctx.Done():
	}
	failed := failureOf(result)
	if failed != nil {
		if f.retryAt = time.Now().Add(fuseRetry); result.Status == http.StatusNotFound {
			f.forget(group)
		}
	}
	return result.Body, failed
}

func (g *Gateway) deleteGroups(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, fuseDeleteWait)
	defer cancel()
	var deletions sync.WaitGroup
	defer deletions.Wait()
	for _, value := range g.fuses.byShard.Range {
		f := value.(*fuse)
		if group, _ := f.state(); group == "" {
			continue
		}
		deletions.Go(func() {
			if _, failed := g.tendGroup(ctx, f, http.MethodDelete, g.groupURL(f, ""), nil); failed != nil {
				g.cfg.Log.Warn("an order group was left behind", "shard", f.shard, "reason", failed.reason)
			}
		})
	}
}
