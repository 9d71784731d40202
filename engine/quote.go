package engine

import (
	"slices"

	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/quoteengine"
)

// QuoteStatus is whether a quote is meant to be quoting. An active one may still
// have a side absent for a while, and comes back by itself.
type QuoteStatus string

// The statuses. Paused and stopped go back to active when the user says so.
const (
	QuoteActive    QuoteStatus = "active"
	QuotePaused    QuoteStatus = "paused"  // by the user
	QuoteHalted    QuoteStatus = "stopped" // by its stop-loss, or its bound on unhedged contracts
	QuoteCancelled QuoteStatus = "cancelled"
)

// Quote is the durable record of a standing instruction to make one market.
type Quote struct {
	ID market.ID `json:"id"`
	Place
	Settings quoteengine.Settings `json:"settings"`
	Status   QuoteStatus          `json:"status"`
	Reason   string               `json:"reason,omitempty"`
	Created  market.Time          `json:"createdAt"`

	// Ledger has the quote's own fills, and its hedges restated in this market's
	// terms. Its net position is therefore what is not hedged.
	Ledger Ledger `json:"ledger"`
	// Forgiven is the loss at which the quote was last resumed after its stop-loss.
	Forgiven    market.Cash     `json:"forgiven,omitempty"`
	LastFill    [2]market.Time  `json:"lastFill"`      // by Side
	LastPrice   [2]market.Price `json:"lastFillPrice"` // by Side
	Performance Performance     `json:"performance"`
}

type quote struct {
	Quote
	stake  *stake
	task   task
	ladder quoteengine.Ladder

	resting [2][]*quoteengine.Resting // by Side, parallel to orders
	orders  [2][]*order

	stock   stock
	wanted  []market.Request // what the stock should hold
	scratch []market.Request
	restock task
	hedger  hedger

	readsDepth  [2]*marketState // whose depthReaders it is counted in
	asideUntil  market.Time     // it stands aside for another order of ours; Never until its own are gone
	quotedSince market.Time
	markouts    []pendingMarkout
	unsaved
}

func (q *quote) saveTo(c *Changes) { c.Quotes = append(c.Quotes, q.Quote) }

// SetQuoting turns the quote engine on or off. Off, it pulls every quote.
func (e *Engine) SetQuoting(now market.Time, on bool) {
	e.begin(now)
	e.quoting = on
	for _, q := range e.quotes {
		q.reconsider()
	}
	e.finish()
}

// CheckQuote returns why a new quote cannot work, or nil.
func (e *Engine) CheckQuote(mode Mode, marketID string, settings quoteengine.Settings) error {
	m, err := e.known(marketID)
	if err != nil {
		return err
	}
	if s := m.stakes[mode]; s != nil && s.quote != nil {
		return invalid("%s already has %s quote %s; update or cancel that one", m.terms.Name, mode, s.quote.ID.Short())
	}
	return e.checkSettings(m, &settings)
}

func (e *Engine) checkSettings(m *marketState, s *quoteengine.Settings) error {
	if err := s.Check(m.terms); err != nil {
		return invalid("%s", err)
	}
	switch end, why := s.End(m.terms); {
	case e.over(m.terms):
		return invalid("%s cannot be quoted: %s", m.terms.Name, e.closure(m.terms))
	case e.now >= end:
		return invalid("the quote would never start: %s", why)
	case s.Center == quoteengine.Fair && m.fairPrice() == nil:
		return invalid("a quote around the fair price needs one; set a fair price for %s first", m.terms.Name)
	case (s.Center == quoteengine.Pair || s.Hedge) && m.pair == nil:
		return invalid("hedging, and quoting around the paired market, need a pair; declare one for %s first", m.terms.Name)
	case s.Hedge && s.Size < m.pair.other(m).terms.MinSize:
		return invalid("a fill of %s could not be hedged: the paired market's minimum is %s contracts", s.Size, m.pair.other(m).terms.MinSize)
	}
	return nil
}

// QuoteVenues lists the venues on which a quote with these settings would trade.
func (e *Engine) QuoteVenues(marketID string, settings *quoteengine.Settings) []market.Venue {
	m := e.byID[marketID]
	if settings.Hedge && m.pair != nil {
		return []market.Venue{m.terms.Venue, m.pair.other(m).terms.Venue}
	}
	return []market.Venue{m.terms.Venue}
}

// AddQuote starts a quote. It rests orders while quoting is on.
func (e *Engine) AddQuote(now market.Time, mode Mode, marketID string, settings quoteengine.Settings) (market.ID, error) {
	e.begin(now)
	defer e.finish()
	if err := e.CheckQuote(mode, marketID, settings); err != nil {
		return 0, err
	}
	s := e.stakeIn(e.byID[marketID], mode)
	q := e.newQuote(s, Quote{ID: e.newID(), Place: s.Place, Settings: settings, Status: QuoteActive, Created: e.now})
	e.touch(q)
	return q.ID, nil
}

func (e *Engine) newQuote(s *stake, record Quote) *quote {
	q := &quote{Quote: record, stake: s}
	q.task.run, q.hedger.turn.run, q.restock.run = q.tend, q.tend, q.tendStock
	q.stock = stock{stake: s, owner: q, ownerID: q.ID, source: ByQuote}
	e.quotes = append(e.quotes, q)
	if q.Status != QuoteCancelled {
		s.quote = q
	}
	q.reconsider()
	return q
}

// FindQuote names the quote that a prefix of its id does.
func (e *Engine) FindQuote(prefix string) (market.ID, error) {
	q, err := byPrefix("quote", prefix, e.quotes, func(q *quote) market.ID { return q.ID })
	if err != nil {
		return 0, err
	}
	return q.ID, nil
}

func (e *Engine) quoteByID(id market.ID) *quote {
	if i := slices.IndexFunc(e.quotes, func(q *quote) bool { return q.ID == id }); i >= 0 {
		return e.quotes[i]
	}
	return nil
}

// changeQuote applies change to a quote that has not been cancelled.
func (e *Engine) changeQuote(now market.Time, id market.ID, change func(*quote) error) error {
	e.begin(now)
	defer e.finish()
	q := e.quoteByID(id)
	if q == nil || q.Status == QuoteCancelled {
		return invalid("quote %s has been cancelled", id.Short())
	}
	if err := change(q); err != nil {
		return err
	}
	e.touch(q)
	q.reconsider()
	return nil
}

// UpdateQuote changes a quote's settings. An order that is still wanted at its
// price keeps its place.
func (e *Engine) UpdateQuote(now market.Time, id market.ID, settings quoteengine.Settings) error {
	return e.changeQuote(now, id, func(q *quote) error {
		if err := e.checkSettings(q.stake.m, &settings); err != nil {
			return err
		}
		q.Settings = settings
		for _, o := range q.stake.orders {
			o.rung.Layer = quoteengine.NoLayer
		}
		return nil
	})
}

// SetQuoteStatus pauses, resumes or cancels a quote. Resuming after a stop-loss
// allows the whole of that loss again.
func (e *Engine) SetQuoteStatus(now market.Time, id market.ID, status QuoteStatus) error {
	return e.changeQuote(now, id, func(q *quote) error {
		if q.Status == QuoteHalted && status == QuoteActive {
			q.Forgiven = max(-q.liquidated(), 0)
		}
		q.setStatus(status, "")
		return nil
	})
}

func (q *quote) setStatus(status QuoteStatus, reason string) {
	s := q.stake
	q.Status, q.Reason = status, reason
	if status == QuoteCancelled && s.quote == q {
		s.quote = nil
	}
	if status == QuoteHalted {
		s.e.announce(Event{Kind: QuoteStopped, Mode: q.Mode, Subject: q.ID}, s.m, "quote %s has stopped: %s", q.ID.Short(), reason)
	}
	s.e.touch(q)
	q.reconsider()
}

func (q *quote) overruled() {
	if q.Status == QuoteActive {
		q.setStatus(QuotePaused, "one of its orders was cancelled by hand")
	}
}

func (q *quote) running() bool { return q.stake.e.quoting && q.Status != QuoteCancelled }

// reconsider follows a change to what the quote is, and so to what it must see.
func (q *quote) reconsider() {
	m := q.stake.m
	var reads [2]*marketState
	if q.running() && q.Settings.Center == quoteengine.Micro {
		reads[0] = m
	}
	if q.running() && q.Settings.Hedge && m.pair != nil {
		reads[1] = m.pair.other(m)
	}
	for i := range reads {
		if old := q.readsDepth[i]; old != nil {
			old.depthReaders--
		}
		if reads[i] != nil {
			reads[i].depthReaders++
		}
	}
	q.readsDepth = reads
	q.stake.e.wake(&q.task)
	q.stake.e.wake(&m.task)
}

func (q *quote) pairMoved() {
	if q.Settings.Hedge || q.Settings.Center == quoteengine.Pair {
		q.stake.e.wake(&q.task)
	}
}

func (q *quote) orderChanged(o *order) {
	if o.Source == ByHedge {
		q.hedger.noteOutcome(o)
	}
	q.stake.e.wake(&q.task)
	if o.State.unsent() {
		q.stake.e.wakeNext(&q.restock)
	}
}

func (q *quote) settle(s *stake, price market.Price) {
	if q.stake == s && q.Status != QuoteCancelled {
		q.Ledger.payOut(price)
		q.setStatus(QuoteCancelled, "the market has settled")
	}
}
