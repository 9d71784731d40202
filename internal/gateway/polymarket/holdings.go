package polymarket

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"time"

	feed "github.com/sf-engine/sf/feeds/polymarket"
	"github.com/sf-engine/sf/market"
)

// settlingTime is how long after a match a balance may still move.
const settlingTime = time.Minute

// position is a row of the Data API, which lags the CLOB, shows four decimals
// and leaves out dust. It alone lists every market, and knows what was paid.
type position struct {
	Token      string      `json:"token_id"`
	Condition  string      `json:"condition_id"`
	Size       feed.Amount `json:"current_size"`
	Average    feed.Amount `json:"avg_price"`
	Redeemable bool        `json:"redeemable"`
}

// stake is a holding of one token.
type stake struct {
	market  *market.Market
	outcome market.Outcome
	size    market.Size
	average market.Cents
}

func (t *translator) holdings(ctx context.Context, fills []market.Report) ([]market.Holding, error) {
	stakes, err := t.positions(ctx)
	if err != nil {
		return nil, err
	}
	if stakes, err = t.verify(ctx, stakes, fills); err != nil {
		return nil, err
	}
	byMarket := map[string]market.Holding{}
	for _, s := range stakes {
		if h := byMarket[s.market.ID]; s.size > 0 {
			h.MarketID, h.Held[s.outcome], h.Cost[s.outcome] = s.market.ID, s.size, s.average.Times(s.size, market.Up)
			byMarket[h.MarketID] = h
		}
	}
	return slices.SortedFunc(maps.Values(byMarket), func(a, b market.Holding) int { return cmp.Compare(a.MarketID, b.MarketID) }), nil
}

func (t *translator) positions(ctx context.Context) ([]stake, error) {
	query := url.Values{"user": {t.g.cfg.Wallet.Funder.Hex()}, "status": {"OPEN"}}
	rows, err := readList[position](ctx, t.g.data, "/v2/positions", query, "cursor")
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, func(p position) bool { return p.Redeemable || p.Size.Size() == 0 })
	return inParallel(ctx, len(rows), func(ctx context.Context, i int) ([]stake, error) {
		row := rows[i]
		m, err := t.terms(ctx, row.Condition, row.Token)
		if m == nil {
			return nil, err
		}
		outcome, err := feed.OutcomeOf(m, row.Token)
		if err != nil {
			t.g.cfg.Log.Warn("the account holds a token that cannot be traded; it is left out", "reason", err)
			return nil, nil
		}
		return []stake{{m, outcome, row.Size.Size(), row.Average.Cents()}}, nil
	})
}

// verify takes the CLOB's own figure for both tokens of each market asked about.
func (t *translator) verify(ctx context.Context, stakes []stake, fills []market.Report) ([]stake, error) {
	type token struct {
		market  string
		outcome market.Outcome
	}
	shown, moving := map[token]stake{}, map[token]market.Time{}
	for _, s := range stakes {
		shown[token{s.market.ID, s.outcome}] = s
	}
	for i := range fills {
		f, until := &fills[i].Fill, market.Never
		if f.Status.Final() {
			until = f.Time.Add(settlingTime)
		}
		traded := token{f.MarketID, f.Outcome()}
		moving[traded] = max(moving[traded], until)
	}
	// The CLOB still shows shares that have been paid out in the ledger.
	asked := slices.DeleteFunc(slices.Clone(t.asked), func(m *market.Market) bool { return m.Status == market.Settled })
	verified, err := inParallel(ctx, 2*len(asked), func(ctx context.Context, i int) (_ []stake, err error) {
		m, outcome := asked[i/2], market.Outcome(i%2)
		s := shown[token{m.ID, outcome}]
		s.market, s.outcome = m, outcome
		s.size, err = t.g.balances.shares(ctx, t.keys[ordinary], t.g.cfg.Wallet.Type, m.Tokens[outcome], s.size, moving[token{m.ID, outcome}])
		return []stake{s}, err
	})
	stakes = slices.DeleteFunc(stakes, func(s stake) bool { return slices.Contains(asked, s.market) })
	return append(stakes, verified...), err
}
