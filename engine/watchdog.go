package engine

import (
	"time"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/market"
)

const (
	// A book that has been silent this long is compared with the venue's REST book.
	// It is longer than a REST answer can have been cached.
	auditAfter = 6 * time.Second
	// One difference may be a change on its way to us, so it is checked again.
	auditAgainAfter = 2 * time.Second
	// Markets that nothing trades are audited less often, to spare the read budget.
	idleAuditAfter = 30 * time.Second
	// A book that neither the feed nor REST has vouched for in this long is resynchronised.
	unvouchedLimit = 60 * time.Second
	// A match leaves a book crossed for milliseconds. Longer means a lost frame.
	crossedLimit = 2 * time.Second

	// A timer this late means that the process was not running.
	stallLimit = 10 * time.Second

	// How old a market's terms may grow: while they block trading, while it is
	// traded (fees change on a schedule, unannounced), and otherwise.
	blockedTermsLife = 15 * time.Second
	tradedTermsLife  = 5 * time.Minute
	idleTermsLife    = time.Hour
	// For this long a streamed grid outranks REST. Later, it may be that we missed a change.
	streamedGridLife = 2 * time.Minute
	// Terms older than this take no new risk.
	trustedTermsLife = 3 * tradedTermsLife
)

// watchdog tells a frozen feed from a quiet market.
type watchdog struct {
	changed   market.Time // when the book last became or ceased to be live
	asked     market.Time // when the latest audit was asked for
	agreed    market.Time // when an audit last agreed
	differed  market.Time // when one last differed
	refreshed market.Time
	regridded market.Time // when the feed last stated the grid
}

// checkStall distrusts every book after the machine has slept or the process has
// hung, before anything that has come due can trade on what it showed then.
func (e *Engine) checkStall() {
	if !e.config.Supervise || e.NextTimer() > e.now.Add(-stallLimit) {
		return
	}
	for _, m := range e.markets {
		if m.watched && m.book.Seeded() {
			e.resync(m, "the process was not running for a while")
		}
	}
}

// tendMarket does whatever the passing of time asks of a market.
func (e *Engine) tendMarket(m *marketState) {
	e.lapseFair(m)
	e.settleOwn(m)
	if m.terms.ClosesOnTime && m.terms.CloseTime > e.now {
		e.wakeBy(&m.task, m.terms.CloseTime)
	} else if state, _ := m.book.State(); state != book.Closed && e.over(m.terms) {
		e.amend(m, func(*market.Market) {})
	}
	if needed := m.needed() || e.followed(m); needed != m.watched {
		e.setWatched(m, needed)
	}
	if m.watched && e.config.Supervise {
		e.announceBook(m)
		e.superviseBook(m)
		e.superviseTerms(m)
	}
}

// OnWake is the first step after the process has been suspended. No streamed book is
// trusted until its next snapshot, so the timers that are overdue trade on none.
func (e *Engine) OnWake(now market.Time) {
	const reason = "this process was suspended or held up"
	e.begin(now)
	for _, m := range e.markets {
		if m.watched && e.config.Supervise && m.book.Seeded() {
			e.resync(m, reason)
		}
	}
	e.finish()
}

func (e *Engine) setWatched(m *marketState, watched bool) {
	m.watched = watched
	if watched {
		if m.traded() && m.fetched < e.now.Add(-time.Second) {
			m.watchdog.refreshed = 0 // it may have paused or settled while nothing listened
		}
		e.askFeed(Watch, m)
		return
	}
	e.askFeed(Unwatch, m)
	if m.book.Seeded() {
		m.book.Invalidate("it is not being streamed")
		e.bookMoved(m)
	}
}

func (e *Engine) announceBook(m *marketState) {
	state, reason := m.book.State()
	if state == book.Crossed || state == book.Waiting || reason == m.reported {
		return
	}
	if m.reported = reason; state == book.Live {
		e.announce(Event{Kind: BookLive}, m, "the book is live again")
	} else {
		e.announce(Event{Kind: BookUnusable}, m, "the book is %s: %s", state, reason)
	}
}

func (e *Engine) superviseBook(m *marketState) {
	w := &m.watchdog
	switch state, reason := m.book.State(); {
	case state == book.Crossed && e.now.Sub(w.changed) >= crossedLimit:
		e.resync(m, reason)
	case state == book.Crossed:
		e.wakeBy(&m.task, w.changed.Add(crossedLimit))
	case state != book.Live:
	case e.now.Sub(max(m.heard, w.agreed)) >= unvouchedLimit:
		e.resync(m, "the feed is silent and the venue's REST book could not be read")
	default:
		patience := idleAuditAfter
		if w.differed > m.heard {
			patience = auditAgainAfter
		} else if m.traded() {
			patience = auditAfter
		}
		if e.now.Sub(max(m.heard, w.asked)) >= patience {
			w.asked = e.now
			e.askFeed(Audit, m)
		}
		e.wakeBy(&m.task, max(m.heard, w.asked).Add(patience))
	}
}

// backsOrders reports whether live orders rest in the market, or in its pair.
func (m *marketState) backsOrders() bool {
	rests := func(m *marketState) bool { return m.stakes[Live] != nil && len(m.stakes[Live].orders) > 0 }
	return rests(m) || m.pair != nil && rests(m.pair.other(m))
}

func (m *marketState) traded() bool {
	return m.pins > 0 || m.pair != nil || m.stakes[Live] != nil || m.stakes[Paper] != nil
}

func (e *Engine) audited(m *marketState, levels [2][]market.Level) {
	w := &m.watchdog
	switch {
	case m.heard >= w.asked || !m.book.Live():
	case m.book.Equal(levels):
		w.agreed, w.differed = e.now, 0
	case w.differed <= m.heard:
		w.differed = e.now
		e.wakeNext(&m.task)
	case w.differed < w.asked:
		m.book.Invalidate("the feed has frozen: the venue's REST book has moved on")
		e.askFeed(Reconnect, m)
		e.bookMoved(m)
	}
}

func (e *Engine) superviseTerms(m *marketState) {
	life := idleTermsLife
	switch {
	case m.terms.Status == market.Settled:
		return
	case e.over(m.terms):
		life = tradedTermsLife / 5
	case m.terms.Status == market.Paused || !m.terms.Fees.Known || m.traded() && m.fetched < m.watchdog.refreshed:
		life = blockedTermsLife
	case !m.terms.ClosesOnTime && m.backsOrders():
		life = blockedTermsLife // such a venue does not announce a pause
	case m.traded() && !m.terms.ClosesOnTime:
		life = tradedTermsLife / 5
	case m.traded():
		life = tradedTermsLife
	}
	if e.now.Sub(m.watchdog.refreshed) >= life {
		m.watchdog.refreshed = e.now
		e.askFeed(Refresh, m)
	}
	e.wakeBy(&m.task, m.watchdog.refreshed.Add(life))
}
