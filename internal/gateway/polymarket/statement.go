package polymarket

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sf-engine/sf/feeds"
	feed "github.com/sf-engine/sf/feeds/polymarket"
	"github.com/sf-engine/sf/market"
)

// parallelReads bounds the requests that one statement has in flight.
const parallelReads = 8

// Statement reads the account under both keys. Orders are read before trades,
// and trades before holdings, so that whatever one shows the next can explain.
func (g *Gateway) Statement(ctx context.Context, q *market.Inquiry) (*market.Statement, error) {
	return signedIn(ctx, g, func(keys *keyring) (*market.Statement, error) {
		began := market.At(time.Now())
		if g.standing.Load().due() {
			_ = g.checkStanding(ctx, keys) // a failure holds back purchases, not the reading
		}
		t := &translator{g: g, keys: keys, asked: q.Markets}
		open, err := t.openOrders(ctx)
		if err != nil {
			return nil, err
		}
		found, err := t.lookUp(ctx, q.Orders, open)
		if err != nil {
			return nil, err
		}
		fills, err := t.fills(ctx, q.Since)
		if err != nil {
			return nil, err
		}
		holdings, err := t.holdings(ctx, fills)
		if err != nil {
			return nil, err
		}
		cash, err := g.balances.refreshed(ctx, keys[ordinary], collateral(g.cfg.Wallet.Type))
		return &market.Statement{
			Began: began, AsOf: began, Reports: slices.Concat(open, found, fills), Holdings: holdings,
			Balances: []market.Balance{{Cash: market.Cash(cash.Amount)}}, Terms: *g.tier.Load(),
		}, err
	})
}

// inParallel collects the results of n readings, in order, or the first failure.
func inParallel[T any](ctx context.Context, n int, read func(ctx context.Context, i int) ([]T, error)) ([]T, error) {
	results := make([][]T, n)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i := range n {
		group.Go(func() (err error) {
			results[i], err = read(ctx, i)
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(results...), err
}

// listed reads a list under both keys, oldest first, and translates its rows.
func listed[Row any](ctx context.Context, keys *keyring, path string, query func() url.Values,
	translate func(context.Context, *Row) ([]market.Report, error),
) ([]market.Report, error) {
	rows, err := inParallel(ctx, len(keys), func(ctx context.Context, r int) ([]Row, error) {
		return readCLOBList[Row](ctx, keys[r], path, query())
	})
	if err != nil {
		return nil, err
	}
	slices.Reverse(rows)
	return inParallel(ctx, len(rows), func(ctx context.Context, i int) ([]market.Report, error) { return translate(ctx, &rows[i]) })
}

// distinct keeps the first report of each name. Whether a list covers its key or
// the whole account is not documented, so both keys may have given one.
func distinct(reports []market.Report) []market.Report {
	seen := map[[3]string]bool{}
	return slices.DeleteFunc(reports, func(r market.Report) bool {
		name := [3]string{r.Order.VenueID, r.Fill.TradeID, r.Fill.VenueOrderID}
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

func (t *translator) openOrders(ctx context.Context) ([]market.Report, error) {
	reports, err := listed(ctx, t.keys, "/data/orders", func() url.Values { return url.Values{} }, t.order)
	return distinct(reports), err
}

func (t *translator) fills(ctx context.Context, since market.Time) ([]market.Report, error) {
	if since == 0 {
		return nil, nil
	}
	// The filter is in whole seconds, and the venue's clock is known only roughly.
	const margin = 5 * time.Second
	after := strconv.FormatInt(t.g.clock.Theirs(since).Add(-margin).Unix(), 10)
	reports, err := listed(ctx, t.keys, "/data/trades", func() url.Values { return url.Values{"after": {after}} }, t.trade)
	slices.SortStableFunc(reports, func(a, b market.Report) int { return cmp.Compare(a.Fill.Time, b.Fill.Time) })
	return distinct(reports), err
}

// lookUp asks after each wanted order that is not among the open ones.
func (t *translator) lookUp(ctx context.Context, wanted []market.Lookup, open []market.Report) ([]market.Report, error) {
	isOpen := map[string]bool{}
	for i := range open {
		isOpen[open[i].Order.VenueID] = true
	}
	return inParallel(ctx, len(wanted), func(ctx context.Context, i int) ([]market.Report, error) {
		id := cmp.Or(wanted[i].Order.VenueID, wanted[i].Order.Identity)
		if id == "" || isOpen[id] {
			return nil, nil
		}
		row, err := t.findOrder(ctx, id, roleOf(wanted[i].Order.Guarded))
		if row == nil {
			return nil, err
		}
		report, telling, err := row.UnlistedReport(wanted[i].Market)
		if !telling {
			return nil, err
		}
		report.Order.ID, report.Order.Guarded = wanted[i].Order.ID, t.keys[quoting].is(row.Owner)
		return []market.Report{report}, err
	})
}

// findOrder returns nil if neither key knows the order.
func (t *translator) findOrder(ctx context.Context, id string, likely role) (*feed.UserOrder, error) {
	for _, r := range []role{likely, likely.other()} {
		row, err := feeds.Get[feed.UserOrder](ctx, t.keys[r].rest, "/data/order/"+url.PathEscape(id), nil)
		if err = unlessEmpty(feeds.UnlessNotFound(err)); err != nil {
			return nil, err
		}
		if row.ID != "" {
			return &row, nil
		}
	}
	return nil, nil
}
