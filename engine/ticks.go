package engine

import (
	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/market"
)

// OnTicks applies the ticks of one frame. Books, edges and liquidity are current
// when it returns, and whatever they set off has been asked for.
func (e *Engine) OnTicks(now market.Time, ticks []market.Tick) {
	e.begin(now)
	for i := range ticks {
		t := &ticks[i]
		if m := e.markets[t.Market]; t.Kind <= market.TickLevel {
			e.changeLevel(m, t)
		} else {
			e.applyNews(m, t)
		}
	}
	if len(e.due) > 0 {
		e.finish()
	}
}

func (e *Engine) changeLevel(m *marketState, t *market.Tick) {
	b := &m.heldBook
	if !b.Seeded() {
		return
	}
	m.heard = e.now
	var change book.Change
	var err error
	if t.Kind == market.TickDelta {
		change, err = b.Add(t.Side, t.Price, t.Size)
	} else if change, err = b.Set(t.Side, t.Price, t.Size); err == nil && b.Confirm(t.Best) {
		e.bookReplaced(m)
		return
	}
	if err != nil {
		e.resync(m, err.Error())
		return
	}
	e.levelChanged(m, change)
}

func (e *Engine) levelChanged(m *marketState, change book.Change) {
	moved := m.heldTracker.Update(change)
	if m.pair != nil {
		m.pair.gap.Update(m.tracker, change, moved)
	}
	if moved || m.live != m.heldBook.Live() || m.depthReaders > 0 {
		e.bookMoved(m)
	}
}

func (e *Engine) bookReplaced(m *marketState) {
	m.tracker.Recompute()
	if m.pair != nil {
		m.pair.gap.Recompute()
	}
	e.bookMoved(m)
}

// bookMoved wakes whatever trades on a book whose best prices or state may have changed.
func (e *Engine) bookMoved(m *marketState) {
	if live := m.book.Live(); live != m.live {
		m.live = live
		m.watchdog.changed = e.now
		e.wakeNext(&m.task)
	}
	for _, s := range m.stakes {
		if s != nil {
			s.bookMoved()
		}
	}
	if m.alerts != nil {
		e.checkAlerts(m)
	}
	if m.pair != nil {
		for _, s := range m.pair.other(m).stakes {
			if s != nil && s.quote != nil {
				s.quote.pairMoved()
			}
		}
	}
}

func (e *Engine) applyNews(m *marketState, t *market.Tick) {
	switch t.Kind {
	case market.TickSnapshot:
		m.heard = e.now
		changed, err := m.book.Match(t.Detail.Levels)
		if err != nil {
			e.resync(m, err.Error())
		}
		if changed || !m.live {
			e.bookReplaced(m)
		} else {
			e.bookMoved(m)
		}
	case market.TickInvalid:
		m.book.Invalidate(t.Detail.Reason)
		e.bookMoved(m)
		e.wakeNext(&m.task)
	case market.TickLagging:
		m.book.SetLagging(t.Detail.Reason)
		e.bookMoved(m)
	case market.TickCaughtUp:
		m.book.SetLagging("")
		e.bookMoved(m)
	case market.TickAudit:
		e.audited(m, t.Detail.Levels)
	case market.TickStatus:
		e.amend(m, func(terms *market.Market) {
			if terms.Status = t.Detail.Status; terms.Status == market.Settled {
				terms.Settlement = new(t.Price)
			}
		})
	case market.TickGrid:
		m.watchdog.regridded = e.now
		e.amend(m, func(terms *market.Market) { terms.Grid = t.Detail.Grid })
	case market.TickCloseTime:
		e.amend(m, func(terms *market.Market) { terms.CloseTime = t.Detail.CloseTime })
	case market.TickFeesChanged:
		m.watchdog.refreshed = 0
		e.amend(m, func(terms *market.Market) { terms.Fees = market.Fees{} })
	case market.TickDelta, market.TickLevel, market.TickTrade:
	}
}

func (e *Engine) resync(m *marketState, reason string) {
	m.book.Invalidate(reason)
	e.askFeed(Resync, m)
	e.bookMoved(m)
}
