package kalshi

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

// The basic tier, in tokens.
const (
	defaultCost = 10
	cheapCost   = 2 // of a cancel, and of reading one order
	basicReads  = 200
	basicWrites = 100
)

const (
	pageSize = "1000"
	maxPages = 1000 // a longer list is an error
	// The balance has a bucket of its own: one call a second, with no burst.
	balanceGap = 1050 * time.Millisecond
	termsLife  = 10 * time.Minute
)

// DefaultTerms is the basic tier's, which hold until a statement gives the account's own.
func DefaultTerms() market.AccountTerms {
	return market.AccountTerms{
		Orders: market.Bucket{PerSecond: basicWrites, Burst: basicWrites}, OrderCost: defaultCost, CancelCost: cheapCost, Lease: lease,
	}
}

// reader makes signed reads within the account's budget.
type reader struct {
	rest            *feeds.REST
	tokens, balance *rate.Limiter

	mu      sync.Mutex
	terms   market.AccountTerms
	termsAt time.Time
}

func newReader(base string, n *notary) *reader {
	return &reader{
		rest:    feeds.NewREST(base, n.authorize),
		tokens:  rate.NewLimiter(rate.Limit(ourShare(basicReads)), ourShare(3*basicReads)),
		balance: rate.NewLimiter(rate.Every(balanceGap), 1),
	}
}

// ourShare leaves a quarter of the read budget for markets' terms and books.
func ourShare(tokens int64) int { return int(max(tokens*3/4, defaultCost)) }

func read[Reply any](ctx context.Context, r *reader, cost int, route string, query url.Values) (reply Reply, err error) {
	if err := r.tokens.WaitN(ctx, cost); err != nil {
		return reply, err
	}
	return feeds.Get[Reply](ctx, r.rest, route, query)
}

// list reads every page of the primary subaccount's rows under key. Pages are
// not a snapshot, so a row may come twice.
func list[Row any](ctx context.Context, r *reader, route, key string, query url.Values) (rows []Row, err error) {
	query.Set("subaccount", "0") // without it, some lists cover every subaccount
	query.Set("limit", pageSize)
	for seen := map[string]bool{}; len(seen) < maxPages; {
		page, err := read[map[string]json.RawMessage](ctx, r, defaultCost, route, query)
		if err != nil {
			return nil, err
		}
		var more []Row
		var cursor string
		// A reply without the list must not pass for an empty one.
		if err = json.Unmarshal(page[key], &more); err == nil && page["cursor"] != nil {
			err = json.Unmarshal(page["cursor"], &cursor)
		}
		if err != nil {
			return nil, fmt.Errorf("the %s of %s cannot be read: %.200q", key, route, err.Error())
		}
		if rows = append(rows, more...); cursor == "" {
			return rows, nil
		}
		if seen[cursor] {
			break
		}
		seen[cursor] = true
		query.Set("cursor", cursor)
	}
	return nil, fmt.Errorf("the pages of %s never end", route)
}

type restBucket struct {
	PerSecond int64 `json:"refill_rate"`
	Burst     int64 `json:"bucket_capacity"`
}

type restLimits struct {
	Read  restBucket `json:"read"`
	Write restBucket `json:"write"`
}

type restCosts struct {
	Default    int64 `json:"default_cost"`
	Exceptions []struct {
		Method string `json:"method"`
		Path   string `json:"path"`
		Cost   int64  `json:"cost"`
	} `json:"endpoint_costs"`
}

func (c *restCosts) of(method, routeEnd string, otherwise int64) int64 {
	for _, e := range c.Exceptions {
		if strings.EqualFold(e.Method, method) && strings.HasSuffix(e.Path, routeEnd) && e.Cost > 0 {
			return e.Cost
		}
	}
	return otherwise
}

func (r *reader) accountTerms(ctx context.Context) (market.AccountTerms, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.termsAt) < termsLife {
		return r.terms, nil
	}
	var limits restLimits
	var costs restCosts
	reads, ctx := errgroup.WithContext(ctx)
	reads.Go(func() (err error) {
		limits, err = read[restLimits](ctx, r, defaultCost, "/account/limits", nil)
		return err
	})
	reads.Go(func() (err error) {
		costs, err = read[restCosts](ctx, r, defaultCost, "/account/endpoint_costs", nil)
		return err
	})
	if err := reads.Wait(); err != nil {
		return r.terms, err
	}
	if min(limits.Read.PerSecond, limits.Read.Burst, limits.Write.PerSecond, limits.Write.Burst, costs.Default) <= 0 {
		return r.terms, fmt.Errorf("the account's rate limits make no sense: %+v at a cost of %d", limits, costs.Default)
	}
	r.tokens.SetLimit(rate.Limit(ourShare(limits.Read.PerSecond)))
	r.tokens.SetBurst(ourShare(limits.Read.Burst))
	r.termsAt, r.terms = time.Now(), market.AccountTerms{
		Orders:     market.Bucket(limits.Write),
		OrderCost:  max(costs.of(http.MethodPost, ordersRoute, costs.Default), costs.of(http.MethodPost, "/amend", costs.Default)),
		CancelCost: costs.of(http.MethodDelete, cancelsRoute, cheapCost),
		Lease:      lease,
	}
	return r.terms, nil
}
