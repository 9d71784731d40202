package simulation

import (
	"slices"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/market"
)

// feed is a market's public stream to one life of the process. It is in order,
// however late.
type feed struct {
	key     market.Key
	watched bool
	flowing bool              // it has had a snapshot, and has been neither cut nor frozen since
	shown   [2][]market.Level // the book that its ticks add up to
	due     market.Time       // when its latest frame arrives

	// What has reached the engine.
	seeded, lagging bool
	status          market.Status
	// outdated is set by a long hang, until a snapshot or a frame from after it arrives.
	outdated bool
	// frozenAt is when the book of a frozen feed ceased to be the venue's.
	frozenAt market.Time
}

// levels is the public book: the other traders' orders and the account's.
func (m *listing) levels() (book [2][]market.Level) {
	for side := range book {
		book[side] = append(make([]market.Level, 0, len(m.others[side])+len(m.alive)), m.others[side]...)
	}
	for _, o := range m.alive {
		if !o.resting() {
			continue
		}
		levels := book[o.Side]
		at := slices.IndexFunc(levels, func(l market.Level) bool { return crosses(o.Side, o.Price, l.Price) })
		switch {
		case at < 0:
			book[o.Side] = append(levels, market.Level{Price: o.Price, Size: o.left()})
		case levels[at].Price == o.Price:
			levels[at].Size += o.left()
		default:
			book[o.Side] = slices.Insert(levels, at, market.Level{Price: o.Price, Size: o.left()})
		}
	}
	return book
}

func sizeAt(levels []market.Level, p market.Price) market.Size {
	for _, l := range levels {
		if l.Price == p {
			return l.Size
		}
	}
	return 0
}

// publish sends what has changed in the book.
func (m *listing) publish() {
	f := &m.feed
	if !f.watched {
		return
	}
	book := m.levels()
	ticks := m.changes(f.shown, book)
	switch {
	case len(ticks) == 0:
		f.frozenAt = 0
	case !f.flowing && f.frozenAt == 0:
		f.frozenAt = m.v.w.now
	case f.flowing:
		f.shown = book
		cut := m.v.w.rng.IntN(len(ticks) + 1) // a match can span frames
		m.frame(ticks[:cut]...)
		m.frame(ticks[cut:]...)
	}
}

func (m *listing) changes(before, after [2][]market.Level) (ticks []market.Tick) {
	best := [2]market.Price{0, market.Payout}
	for side, levels := range after {
		if len(levels) > 0 {
			best[side] = levels[0].Price
		}
	}
	change := func(side market.Side, p market.Price, old, size market.Size) {
		switch {
		case old == size:
		case m.Netted:
			ticks = append(ticks, market.Tick{Kind: market.TickDelta, Side: side, Price: p, Size: size - old})
		default:
			ticks = append(ticks, market.Tick{Kind: market.TickLevel, Side: side, Price: p, Size: size, Best: best})
		}
	}
	for _, side := range market.Sides {
		for _, l := range after[side] {
			change(side, l.Price, sizeAt(before[side], l.Price), l.Size)
		}
		for _, l := range before[side] {
			if sizeAt(after[side], l.Price) == 0 {
				change(side, l.Price, l.Size, 0)
			}
		}
	}
	return ticks
}

func (m *listing) frame(ticks ...market.Tick) {
	w, f := m.v.w, &m.feed
	if len(ticks) == 0 {
		return
	}
	sent := w.now
	f.due = max(f.due+1, w.now.Add(w.delay(second)/2))
	w.tell(f.due.Sub(w.now), func(e *engine.Engine, now market.Time) {
		f.outdated = f.outdated && sent < w.awakeFrom && ticks[0].Kind != market.TickSnapshot
		for i := range ticks {
			ticks[i].Market = f.key
			f.note(&ticks[i])
		}
		e.OnTicks(now, ticks)
		if w.trace != nil {
			view := e.BookView(f.key, 2)
			w.log("< ticks %s: %s %v | %v", m.ID, view.State, view.Bids, view.Asks)
		}
	})
}

func (f *feed) note(t *market.Tick) {
	switch t.Kind {
	case market.TickSnapshot, market.TickInvalid:
		f.seeded = t.Kind == market.TickSnapshot
	case market.TickLagging, market.TickCaughtUp:
		f.lagging = t.Kind == market.TickLagging
	case market.TickStatus:
		f.status = t.Detail.Status
	default:
	}
}

// announce sends news of the market, which a feed that is not flowing loses.
func (m *listing) announce(tick market.Tick) {
	if m.feed.flowing {
		m.frame(tick)
	}
}

// cut loses ticks, says so, and sends a snapshot in a while.
func (m *listing) cut(reason string) {
	w, f := m.v.w, &m.feed
	f.flowing = false
	m.frame(market.Tick{Kind: market.TickInvalid, Detail: &market.Detail{Reason: reason}})
	m.snapshotSoon(w)
}

func (m *listing) snapshotSoon(w *world) {
	f := &m.feed
	w.tell(w.delay(5*second)+w.between(50*ms, second), func(*engine.Engine, market.Time) {
		if f.watched {
			f.flowing, f.frozenAt, f.shown = true, 0, m.levels()
			m.frame(market.Tick{Kind: market.TickSnapshot, Detail: &market.Detail{Levels: m.levels()}})
		}
	})
}

// serve answers an action for the feed.
func (m *listing) serve(kind engine.ActionKind) {
	w, f := m.v.w, &m.feed
	switch kind {
	case engine.Unwatch:
		f.watched, f.flowing = false, false
	case engine.Audit:
		levels := m.levels()
		w.tell(w.delay(second), func(e *engine.Engine, now market.Time) {
			e.OnTicks(now, []market.Tick{{Kind: market.TickAudit, Market: f.key, Detail: &market.Detail{Levels: levels}}})
		})
	case engine.Refresh:
		if !w.chance(w.odds.lose) {
			w.tell(w.delay(second), m.giveTerms)
		}
	case engine.Reconnect:
		w.reach("frozen feed caught")
		m.cut("reconnecting")
	default:
		f.watched = true
		m.snapshotSoon(w)
	}
}

func (m *listing) giveTerms(e *engine.Engine, now market.Time) {
	m.v.w.log("< terms of %s: %s", m.ID, m.Status)
	m.feed.status = m.Status
	e.AddMarket(now, new(m.Market))
}
