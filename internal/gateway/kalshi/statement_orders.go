package kalshi

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sf-engine/sf/feeds"
	kalshifeed "github.com/sf-engine/sf/feeds/kalshi"
	"github.com/sf-engine/sf/market"
)

const (
	orderListRoute = "/portfolio/orders"
	lookupsAtOnce  = 4
	// clockMargin widens a question about a time by more than two clocks can differ unseen.
	clockMargin = 30 * time.Second
)

// readReports reads fills after orders, so that they cover all that the orders
// say has traded.
func (g *Gateway) readReports(ctx context.Context, q *market.Inquiry) ([]market.Report, error) {
	resting, err := list[kalshifeed.Order](ctx, g.reader, orderListRoute, "orders", url.Values{"status": {"resting"}})
	if err != nil {
		return nil, err
	}
	found, err := g.lookUp(ctx, missing(q.Orders, resting))
	if err != nil {
		return nil, err
	}
	orders, err := orderReports(append(resting, found...))
	if err != nil {
		return nil, err
	}
	g.resting.keepOnly(orders)
	if q.Since == 0 {
		return orders, nil
	}
	fills, err := g.readFills(ctx, q.Since)
	return append(orders, fills...), err
}

func missing(wanted []market.Lookup, listed []kalshifeed.Order) []market.Lookup {
	names := make(map[string]bool, 2*len(listed))
	for _, o := range listed {
		names[o.ID], names[o.ClientID] = true, true
	}
	return slices.DeleteFunc(slices.Clone(wanted), func(l market.Lookup) bool { return names[cmp.Or(l.Order.VenueID, l.Order.Identity)] })
}

// lookUp reads each order by Kalshi's id. There is no lookup by ours, so the
// rest are sought in one listing of each market.
func (g *Gateway) lookUp(ctx context.Context, wanted []market.Lookup) ([]kalshifeed.Order, error) {
	found := make([][]kalshifeed.Order, len(wanted))
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(lookupsAtOnce)
	searched := map[string]bool{}
	for i, l := range wanted {
		switch {
		case l.Order.VenueID != "":
			reads.Go(func() (err error) { found[i], err = g.readOrder(ctx, l.Order.VenueID); return err })
		case !searched[l.Market.ID]:
			searched[l.Market.ID] = true
			reads.Go(func() (err error) { found[i], err = g.search(ctx, l.Market.ID, wanted); return err })
		}
	}
	err := reads.Wait()
	return slices.Concat(found...), err
}

func (g *Gateway) readOrder(ctx context.Context, id string) ([]kalshifeed.Order, error) {
	reply, err := read[struct {
		Order kalshifeed.Order `json:"order"`
	}](ctx, g.reader, cheapCost, orderListRoute+"/"+url.PathEscape(id), nil)
	if err != nil {
		return nil, feeds.UnlessNotFound(err)
	}
	return []kalshifeed.Order{reply.Order}, nil
}

func (g *Gateway) search(ctx context.Context, ticker string, wanted []market.Lookup) ([]kalshifeed.Order, error) {
	since, sought := market.Never, map[string]bool{}
	for _, l := range wanted {
		if l.Market.ID == ticker && l.Order.VenueID == "" {
			since, sought[l.Order.Identity] = min(since, l.NotBefore), true
		}
	}
	orders, err := list[kalshifeed.Order](ctx, g.reader, orderListRoute, "orders", url.Values{"ticker": {ticker}, "min_ts": {g.seconds(since)}})
	return slices.DeleteFunc(orders, func(o kalshifeed.Order) bool { return !sought[o.ClientID] }), err
}

func (g *Gateway) seconds(since market.Time) string {
	return strconv.FormatInt(max(g.clock.Theirs(since).Add(-clockMargin).Unix(), 0), 10)
}

// orderReports has one report an order: the latest, unless an earlier one saw its end.
func orderReports(orders []kalshifeed.Order) (reports []market.Report, err error) {
	places := make(map[string]int, len(orders))
	for _, o := range orders {
		r, err := o.Report()
		switch at, repeat := places[o.ID]; {
		case o.Subaccount != 0:
		case err != nil && o.Ticker != "":
			reports = append(reports, market.Unreadable(o.Ticker, err))
		case err != nil:
			return nil, err
		case !repeat:
			places[o.ID], reports = len(reports), append(reports, r)
		case reports[at].Kind == market.ReportOpen:
			reports[at] = r
		}
	}
	return reports, nil
}

func (g *Gateway) readFills(ctx context.Context, since market.Time) (reports []market.Report, err error) {
	fills, err := list[kalshifeed.Fill](ctx, g.reader, "/portfolio/fills", "fills", url.Values{"min_ts": {g.seconds(since)}})
	seen := make(map[[2]string]bool, len(fills))
	for _, f := range slices.Backward(fills) { // Kalshi lists the newest first
		r, err := f.Report(g.clock.Ours)
		switch name := [2]string{r.Fill.TradeID, f.OrderID}; {
		case f.SubaccountNumber != 0:
		case err != nil && f.Ticker != "":
			reports = append(reports, market.Unreadable(f.Ticker, err))
		case err != nil:
			return nil, fmt.Errorf("in the list of fills, %w", err)
		case !seen[name]:
			seen[name], reports = true, append(reports, r)
		}
	}
	slices.SortStableFunc(reports, func(a, b market.Report) int { return cmp.Compare(a.Fill.Time, b.Fill.Time) })
	return reports, err
}
