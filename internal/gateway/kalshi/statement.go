package kalshi

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/market"
)

// Statement implements gateway.Gateway. Its errors are *fault.Error.
func (g *Gateway) Statement(ctx context.Context, q *market.Inquiry) (*market.Statement, error) {
	st := &market.Statement{Began: market.At(time.Now())}
	if err := g.readFreshness(ctx, st); err != nil {
		return nil, explain(err)
	}
	reads, ctx := errgroup.WithContext(ctx)
	reads.Go(func() (err error) { st.Reports, err = g.readReports(ctx, q); return err })
	reads.Go(func() (err error) { st.Holdings, err = g.reader.holdings(ctx); return err })
	if !q.KnowsCash {
		reads.Go(func() (err error) { st.Balances, err = g.reader.balances(ctx); return err })
	}
	reads.Go(func() (err error) { st.Terms, err = g.reader.accountTerms(ctx); return err })
	if err := reads.Wait(); err != nil {
		return nil, explain(err)
	}
	return st, nil
}

// readFreshness comes first, so that every later answer is at least as fresh.
// It also sets our clock, without which no signature may hold.
func (g *Gateway) readFreshness(ctx context.Context, st *market.Statement) error {
	if err := g.clock.Measure(ctx, g.url(statusRoute)); err != nil {
		return fmt.Errorf("%s is %w: %w", g.base.Host, feeds.ErrUnreachable, err)
	}
	reply, err := read[struct {
		AsOf time.Time `json:"as_of_time"`
	}](ctx, g.reader, defaultCost, "/exchange/user_data_timestamp", nil)
	if err == nil && reply.AsOf.IsZero() {
		return errors.New("it does not say how fresh the account's data is")
	}
	st.AsOf = g.clock.Ours(reply.AsOf)
	return err
}

func explain(err error) error {
	failure := func(code fault.Code) *fault.Error { return fault.New(code, "cannot read the Kalshi account: %w", err) }
	refusal, refused := errors.AsType[*feeds.StatusError](err)
	switch {
	case refused && complaintIn(refusal.Body).Code == codeClockWrong:
		return failure(fault.NotSetUp).WithHint("Set this machine's clock to the right time.")
	case errors.Is(err, feeds.ErrUnauthorized):
		return failure(fault.NotSetUp).WithHint("Run `sf setup`, and %s.", keyRemedy)
	case errors.Is(err, feeds.ErrUnreachable):
		return failure(fault.Unreachable).WithHint("Check your connection and Kalshi's status page, then try again.")
	}
	return failure(fault.Failed).WithHint("Try again. If it lasts, Kalshi may have changed its API: look for a newer sf.")
}

type restPosition struct {
	Ticker string       `json:"ticker"`
	Size   *market.Size `json:"position_fp"` // negative for NO
	Cost   *market.Cash `json:"market_exposure_dollars"`
}

func (r *reader) holdings(ctx context.Context) (holdings []market.Holding, err error) {
	positions, err := list[restPosition](ctx, r, "/portfolio/positions", "market_positions", url.Values{"count_filter": {"position"}})
	seen := map[string]bool{}
	for _, p := range slices.Backward(positions) {
		if p.Ticker == "" || p.Size == nil || p.Cost == nil || market.Abs(*p.Size) > market.MaxSize {
			return nil, fmt.Errorf("the position in %.80q has no valid size or cost", p.Ticker)
		}
		if !seen[p.Ticker] && *p.Size != 0 {
			h, held := market.Holding{MarketID: p.Ticker}, market.Yes
			if *p.Size < 0 {
				held = market.No
			}
			h.Held[held], h.Cost[held] = market.Abs(*p.Size), market.Abs(*p.Cost)
			holdings = append(holdings, h)
		}
		seen[p.Ticker] = true
	}
	return holdings, err
}

type restBalance struct {
	Total  *market.Cash `json:"balance_dollars"`
	Shards []struct {
		Shard int          `json:"exchange_index"`
		Cash  *market.Cash `json:"balance"` // in dollars, though the reply's own "balance" is in cents
	} `json:"balance_breakdown"`
}

func (r *reader) readBalance(ctx context.Context, query url.Values) (restBalance, error) {
	if err := r.balance.Wait(ctx); err != nil {
		return restBalance{}, err
	}
	reply, err := feeds.Get[restBalance](ctx, r.rest, "/portfolio/balance", query)
	if err == nil && reply.Total == nil {
		err = errors.New("the balance has no amount")
	}
	return reply, err
}

// balances never uses the total, which cannot be spent on any one shard.
func (r *reader) balances(ctx context.Context) (balances []market.Balance, err error) {
	reply, err := r.readBalance(ctx, nil)
	if err == nil && len(reply.Shards) == 0 {
		if *reply.Total == 0 {
			return []market.Balance{{}}, nil // not nil, which would leave the last reading standing
		}
		return r.balancesInTurn(ctx)
	}
	for _, s := range reply.Shards {
		if s.Cash == nil {
			return nil, fmt.Errorf("the balance of shard %d has no amount", s.Shard)
		}
		balances = append(balances, market.Balance{Shard: s.Shard, Cash: *s.Cash})
	}
	return balances, err
}

// balancesInTurn is for a key that is locked to its subaccount, which gets no breakdown.
func (r *reader) balancesInTurn(ctx context.Context) ([]market.Balance, error) {
	status, err := read[struct {
		Shards []struct {
			Shard int `json:"exchange_index"`
		} `json:"exchange_index_statuses"`
	}](ctx, r, defaultCost, statusRoute, nil)
	if err != nil {
		return nil, err
	}
	balances := []market.Balance{{Shard: 0}}
	for _, s := range status.Shards {
		if s.Shard != 0 {
			balances = append(balances, market.Balance{Shard: s.Shard})
		}
	}
	for i, b := range balances {
		reply, err := r.readBalance(ctx, url.Values{"exchange_index": {strconv.Itoa(b.Shard)}})
		if err != nil {
			return nil, err
		}
		balances[i].Cash = *reply.Total
	}
	return balances, nil
}
