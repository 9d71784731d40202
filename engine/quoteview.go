package engine

import (
	"cmp"
	"slices"

	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/quoteengine"
)

// QuoteView is a quote as it stands. Nil means unknown.
type QuoteView struct {
	ID market.ID `json:"id"`
	MarketRef
	Paper    bool                 `json:"paper"`
	Status   QuoteStatus          `json:"status"`
	Reason   string               `json:"reason,omitempty"`
	Created  market.Time          `json:"createdAt"`
	Settings quoteengine.Settings `json:"settings"`

	Center *market.Cents `json:"centerPrice"`
	// Bids and Asks are its working orders, best first. If a side has none, its
	// reason says why.
	Bids      []market.Level `json:"bids"`
	Asks      []market.Level `json:"asks"`
	BidReason string         `json:"bidReason,omitempty"`
	AskReason string         `json:"askReason,omitempty"`

	// Position is the account's YES less NO in the market, to which the limits apply.
	Position market.Size `json:"position"`
	// PairedCapital is the cash tied up in complete pairs of YES and NO.
	PairedCapital market.Cash `json:"pairedCapital"`
	// Unhedged is set for a quote that hedges.
	Unhedged    *market.Size `json:"unhedged,omitempty"`
	HedgeReason string       `json:"hedgeReason,omitempty"`

	// Profit is from the quote's own fills and hedges, after fees.
	Profit
	Fills          int             `json:"fills"`
	Volume         market.Size     `json:"volume"`
	SpreadCaptured market.Cash     `json:"spreadCaptured"`
	TimeQuoted     market.Duration `json:"timeQuoted"`
	// Markouts are the gain per contract on the mid after each of MarkoutHorizons.
	Markouts struct {
		Second     *market.Cents `json:"1s"`
		TenSeconds *market.Cents `json:"10s"`
		Minute     *market.Cents `json:"60s"`
	} `json:"markouts"`
}

// Profit is a ledger's result. Realised is after all Fees. Unrealised and Total
// are nil while something is held that has never had a mark.
type Profit struct {
	Realised   market.Cash  `json:"realisedPnl"`
	Unrealised *market.Cash `json:"unrealisedPnl"`
	Total      *market.Cash `json:"pnl"`
	Fees       market.Cash  `json:"fees"`
}

func (l *Ledger) profit(mark market.Cents) Profit {
	p := Profit{Realised: l.Realised(), Fees: l.Fees}
	if mark != 0 || l.Flat() {
		p.Unrealised = new(l.Unrealised(mark))
		p.Total = new(p.Realised + *p.Unrealised)
	}
	return p
}

// Quotes describes every quote but those cancelled and cleared away, oldest first.
func (e *Engine) Quotes() []QuoteView {
	views := []QuoteView{}
	for _, q := range e.quotes {
		views = append(views, q.view())
	}
	return views
}

// Quote describes one quote, unless it has been cancelled and cleared away.
func (e *Engine) Quote(id market.ID) (QuoteView, bool) {
	if q := e.quoteByID(id); q != nil {
		return q.view(), true
	}
	return QuoteView{}, false
}

// DescribeQuote is the view of a stored quote that no longer has orders.
func (e *Engine) DescribeQuote(record Quote) QuoteView {
	return (&quote{Quote: record, stake: e.stakeIn(e.byID[record.MarketID], record.Mode)}).view()
}

func (q *quote) view() QuoteView {
	s := q.stake
	mark := s.Mark
	if mid, ok := s.m.book.Mid(); ok && s.m.book.Live() {
		mark = mid
	}
	v := QuoteView{
		ID: q.ID, MarketRef: RefTo(s.m.terms), Paper: q.Mode == Paper, Status: q.Status, Reason: q.Reason,
		Created: q.Created, Settings: q.Settings, Position: s.Net(), Profit: q.Ledger.profit(mark),
		PairedCapital: s.Invested() - s.netCost(), HedgeReason: q.hedger.reason,
		Fills: q.Performance.Fills, Volume: q.Performance.Volume, SpreadCaptured: q.Performance.SpreadCaptured,
		TimeQuoted: q.Performance.Quoted,
	}
	v.Bids, v.BidReason = q.sideView(market.Bid)
	v.Asks, v.AskReason = q.sideView(market.Ask)
	if q.quotedSince != 0 {
		v.TimeQuoted += market.Duration(s.e.now.Sub(q.quotedSince))
	}
	if q.ladder.Center != 0 {
		v.Center = new(q.ladder.Center)
	}
	if q.Settings.Hedge {
		if v.Unhedged = new(q.Ledger.Net()); *v.Unhedged != 0 && !q.running() {
			v.HedgeReason = "nothing is hedging them"
		}
	}
	for i, dst := range []**market.Cents{&v.Markouts.Second, &v.Markouts.TenSeconds, &v.Markouts.Minute} {
		if sum := q.Performance.Markouts[i]; sum.Size > 0 {
			*dst = new(sum.Gain.Per(sum.Size, market.Down))
		}
	}
	return v
}

func (q *quote) sideView(side market.Side) ([]market.Level, string) {
	levels := []market.Level{}
	for _, o := range q.stake.orders {
		if o.owner == q && o.Side == side && o.State.working() && !o.CancelWanted {
			levels = append(levels, market.Level{Price: o.Price, Size: o.remaining()})
		}
	}
	if len(levels) == 0 {
		return levels, q.ladder.Sides[side].Absent
	}
	slices.SortFunc(levels, func(a, b market.Level) int { return cmp.Compare(b.Price, a.Price) * int(side.Sign()) })
	return levels, ""
}
