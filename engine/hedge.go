package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sf-engine/sf/market"
)

const (
	// hedgeSlippage is how far past breaking even a hedge may go. A small sure
	// loss is better than an open position.
	hedgeSlippage = 2 * market.Cent
	// After a hedge that got nothing, the next waits this long, doubling each time.
	firstHedgeRetry = 250 * time.Millisecond
	maxHedgeRetry   = 30 * time.Second
)

// hedger offsets a quote's fills on the paired market.
type hedger struct {
	stock   stock
	turn    task             // waits for rate budget apart from the quote, which may be in a slower queue
	waiting []market.Request // the order being prepared, if any
	last    *order           // the latest that was judged
	misses  int
	retryAt market.Time
	reason  string // why the open contracts are not being hedged
}

// hedgeStake is where the quote hedges, or nil. It stays once the quote has run,
// so that a fill that beats the cancel at a stop is still offset.
func (q *quote) hedgeStake() *stake {
	m := q.stake.m
	if !q.Settings.Hedge || m.pair == nil {
		return nil
	}
	if other := m.pair.other(m); q.running() && (q.hedger.stock.stake == nil || q.hedger.stock.stake.m != other) {
		q.hedger.stock = stock{stake: q.stake.e.stakeIn(other, q.Mode), owner: q, ownerID: q.ID, source: ByHedge}
	}
	return q.hedger.stock.stake
}

// hedgeRequest offsets size contracts that filled on side at a YES price.
func (q *quote) hedgeRequest(h *stake, side market.Side, filled market.Price, size market.Size) (market.Request, bool) {
	offset := side.Buys().Opposite()
	if q.stake.m.pair.Inverse {
		offset = offset.Opposite()
	}
	r := market.Request{Direction: market.Buying(offset), TimeInForce: market.IOC, Size: h.m.terms.FloorSize(size)}
	r.Sell = h.sellable(offset.Opposite()) >= r.Size
	worst := side.Buys().Price(filled).Complement() + hedgeSlippage
	var ok bool
	r.Price, ok = h.m.terms.Grid.Passive(r.Side, offset.Price(worst))
	return r, ok && r.Size >= max(h.m.terms.MinSize, 1)
}

func (q *quote) hedge() {
	h, open := q.hedgeStake(), q.Ledger.Net()
	q.hedger.waiting, q.hedger.reason = q.hedger.waiting[:0], ""
	if h == nil || open == 0 || slices.ContainsFunc(h.orders, func(o *order) bool { return o.owner == q }) {
		q.boundUnhedged(h)
		return
	}
	side := market.Bid
	if open < 0 {
		side = market.Ask
	}
	r, ok := q.hedgeRequest(h, side, q.LastPrice[side], market.Abs(open))
	if q.hedger.reason = "it is under the paired market's minimum size"; ok {
		q.hedger.reason = q.hedgeBlocked(h, &r)
	}
	if q.hedger.reason != "" {
		q.boundUnhedged(h)
		return
	}
	if o := q.hedger.stock.ready(r); o != nil && h.account.spend(exits, &q.hedger.turn) {
		o.send()
	} else {
		q.hedger.waiting = append(q.hedger.waiting, r)
	}
	h.e.wakeNext(&q.restock)
}

func (q *quote) hedgeBlocked(h *stake, r *market.Request) string {
	best := h.m.tracker.Best(r.Side.Opposite())
	switch retryAt := q.hedger.retryAt; {
	case !h.m.book.Live():
		return "the paired market's book is not live"
	case best == 0 || r.Side.Better(best, r.Price):
		return "the paired market has moved past the worst price for the hedge"
	case h.e.now < retryAt:
		h.e.wakeBy(&q.task, retryAt)
		return "the last hedge did not fill (" + cmp.Or(q.hedger.last.Reason, "the book had moved") + "); the next goes at " + retryAt.String()
	}
	refused := h.admit(r)
	if refused == nil {
		return ""
	}
	if h.onlyQuotesCross(refused, r) {
		h.makeWay()
	}
	h.e.wakeIn(&q.task, firstHedgeRetry)
	return refused.Reason
}

// boundUnhedged stops the quote when too much is open and no hedge is under way.
// One whose outcome is unknown is not under way.
func (q *quote) boundUnhedged(h *stake) {
	open := market.Abs(q.Ledger.Net())
	if h == nil || q.Status != QuoteActive || open <= q.Settings.MaxUnhedged {
		return
	}
	for _, o := range h.orders {
		if o.owner == q && o.State != Unknown {
			open -= o.atRisk()
		}
	}
	if open > q.Settings.MaxUnhedged {
		q.setStatus(QuoteHalted, fmt.Sprintf("%s contracts are unhedged, past the bound of %s", open, q.Settings.MaxUnhedged))
	}
}

func (h *hedger) noteOutcome(o *order) {
	if o == h.last || o.Recovered && o.Refused || !o.Booked() && !o.Refused {
		return
	}
	if h.last = o; o.Filled > 0 {
		h.misses = 0
		return
	}
	h.retryAt = o.stake.e.now.Add(min(firstHedgeRetry<<min(h.misses, 8), maxHedgeRetry))
	h.misses++
}

// stockHedges keeps ready the hedge for a whole fill of each side's best order.
func (q *quote) stockHedges() {
	h := q.hedger.stock.stake
	if h == nil {
		return
	}
	wanted := slices.Clone(q.hedger.waiting)
	for _, o := range q.stake.orders {
		if q.hedgeStake() != h || o.owner != q || o.CancelWanted || o.rung.Layer > 0 || o.Source != ByQuote {
			continue
		}
		if r, ok := q.hedgeRequest(h, o.Side, o.Price, o.remaining()); ok {
			wanted = append(wanted, r)
		}
	}
	q.hedger.stock.keep(wanted)
}
