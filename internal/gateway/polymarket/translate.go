package polymarket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sf-engine/sf/feeds"
	feed "github.com/sf-engine/sf/feeds/polymarket"
	"github.com/sf-engine/sf/market"
)

// translator turns the account's records, from a stream or from REST, into reports.
type translator struct {
	g     *Gateway
	keys  *keyring
	asked []*market.Market // known without asking the host
}

func (t *translator) order(ctx context.Context, o *feed.UserOrder) ([]market.Report, error) {
	m, err := t.terms(ctx, o.Market, o.Asset)
	if m == nil {
		return nil, err
	}
	report, err := o.Report(m)
	if err != nil {
		return []market.Report{market.Unreadable(m.ID, err)}, nil
	}
	report.Order.Guarded = t.keys[quoting].is(o.Owner)
	return []market.Report{report}, nil
}

func (t *translator) trade(ctx context.Context, trade *feed.UserTrade) (reports []market.Report, err error) {
	m, err := t.terms(ctx, trade.Market, trade.Asset)
	if m == nil {
		return nil, err
	}
	if !m.Fees.Known {
		if m, err = t.withChargedFees(ctx, m); err != nil {
			return nil, err
		}
	}
	fills, err := trade.Fills(m, t.ours)
	if err != nil {
		return []market.Report{market.Unreadable(m.ID, err)}, nil
	}
	if len(fills) == 0 {
		t.g.cfg.Log.Warn("a trade of the account has none of its orders; check the wallet address", "trade", trade.ID, "market", m.ID)
	}
	for _, fill := range fills {
		fill.Time = cmp.Or(t.g.clock.Ours(trade.Matched()), market.At(time.Now()))
		reports = append(reports, market.Report{Kind: market.ReportFill, MarketID: m.ID, Fill: fill})
	}
	return reports, nil
}

func (t *translator) ours(entry *feed.MakerEntry) bool {
	return t.keys[ordinary].is(entry.Owner) || t.keys[quoting].is(entry.Owner) || t.g.isFunder(entry.Funder)
}

func (g *Gateway) isFunder(address string) bool {
	return strings.EqualFold(address, g.cfg.Wallet.Funder.Hex())
}

// terms finds the market of a record. It returns nil, and no error, for one
// that neither we nor the CLOB know: nothing can be traded there, and it must
// not keep the rest of the account from being read.
func (t *translator) terms(ctx context.Context, condition, asset string) (*market.Market, error) {
	if asset == "" {
		return nil, errors.New("a record of the account names no token")
	}
	for _, id := range feed.MarketIDs(condition) {
		if at := slices.IndexFunc(t.asked, func(m *market.Market) bool { return m.ID == id }); at >= 0 {
			return t.asked[at], nil
		}
		if host := t.g.cfg.Host; host != nil {
			if m := host.Market(id); m != nil {
				return m, nil
			}
		}
	}
	m, err := t.g.strangers.terms(ctx, t.g.public, asset)
	if errors.Is(err, feeds.ErrNotFound) {
		t.g.cfg.Log.Warn("the account has a record in a market that the venue no longer lists; it is left out", "market", condition)
		return nil, nil
	}
	return m, err
}

// withChargedFees is for a market that was listed without a schedule.
func (t *translator) withChargedFees(ctx context.Context, m *market.Market) (*market.Market, error) {
	charged, err := t.g.strangers.terms(ctx, t.g.public, m.Tokens[market.Yes])
	if err != nil {
		return m, feeds.UnlessNotFound(err)
	}
	copied := *m
	copied.Fees = charged.Fees
	return &copied, nil
}

// maxStrangers bounds the cache of terms, which is emptied when full.
const maxStrangers = 1 << 14

// strangers remembers the terms that the core could not give, by token.
type strangers struct {
	mu      sync.Mutex
	byToken map[string]*market.Market
}

func (s *strangers) terms(ctx context.Context, clob *feeds.REST, asset string) (*market.Market, error) {
	s.mu.Lock()
	m := s.byToken[asset]
	s.mu.Unlock()
	if m != nil {
		return m, nil
	}
	m, err := feed.BookingTerms(ctx, clob, asset)
	if err != nil {
		return nil, fmt.Errorf("fetching a market's terms: %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byToken == nil || len(s.byToken) >= maxStrangers {
		s.byToken = map[string]*market.Market{}
	}
	s.byToken[m.Tokens[market.Yes]], s.byToken[m.Tokens[market.No]] = m, m
	return m, nil
}
