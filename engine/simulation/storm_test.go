package simulation

import (
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/market"
)

// odds is how hostile the world is. Each seed leaves some faults out altogether,
// so that the others get further than they would among all the rest.
type odds struct {
	slow, lose, repeat, failTrade, crash float64
}

func (w *world) openVenues() {
	limit := pick[int64](w, 40, 100, 100)
	netted := &venue{name: "netted", netted: true, terms: market.AccountTerms{
		Orders: market.Bucket{PerSecond: limit, Burst: limit}, OrderCost: 10, CancelCost: 2, Lease: time.Minute,
	}}
	hashed := &venue{name: "hashed", terms: market.AccountTerms{
		Orders: market.Bucket{PerSecond: 6, Burst: 9}, Cancels: market.Bucket{PerSecond: 6, Burst: 9}, OrderCost: 1, CancelCost: 1,
		PreparedLife: 30 * second, Heartbeat: 5 * second,
	}}
	w.venues = []*venue{netted, hashed}
	for _, v := range w.venues {
		v.w, v.deposit = w, pick[market.Cash](w, 25, 1000, 1000)*market.Dollar
		v.shelf, v.sent = map[market.ID]market.Order{}, map[market.ID]*order{}
	}
	// The first two are a pair.
	w.list(netted, "N1")
	w.list(hashed, "H1")
	w.list(pick(w, netted, hashed), "X2")
}

func (w *world) list(v *venue, id string) {
	m := &listing{
		v: v, mid: 50 * market.Cent,
		ID: id, Name: id, Venue: v.name, Status: market.Open, Netted: v.netted,
		Grid: market.UniformGrid(market.Cent), Fees: market.TakerFees(70_000), MinSize: market.Contract, SizeStep: market.Contract / 100,
	}
	if !v.netted {
		m.MinSize, m.TakerDelay = pick[market.Size](w, 1, 5)*market.Contract, pick(w, 0, 0, second)
	}
	v.markets, w.markets = append(v.markets, m), append(w.markets, m)
	m.restock(w.size)
}

func (w *world) venue(name market.Venue) *venue {
	if w.venues[0].name == name {
		return w.venues[0]
	}
	return w.venues[1]
}

func (w *world) listing(id string) *listing {
	for _, m := range w.markets {
		if m.ID == id {
			return m
		}
	}
	return nil
}

// size is up to 20 contracts, now and then with a fraction.
func (w *world) size() market.Size {
	size := market.Size(1+w.rng.IntN(20)) * market.Contract
	return size - pick[market.Size](w, 0, 0, 0, 37)*market.Contract/100
}

// restock replaces the other traders' orders around the mid. Those that cross the
// account's orders trade.
func (m *listing) restock(size func() market.Size) {
	for _, side := range market.Sides {
		m.others[side] = nil
		for _, distance := range []market.Price{pick[market.Price](m.v.w, 1, 2), 4} {
			p := side.Ahead(m.mid, -distance*market.Cent)
			if left := m.hit(side.Opposite(), p, size()); left > 0 {
				m.others[side] = append(m.others[side], market.Level{Price: p, Size: left})
			}
		}
	}
	m.publish()
}

// trading is what other traders do to a market.
func (w *world) trading() {
	m, side := pick(w, w.markets...), pick(w, market.Bid, market.Ask)
	if m.Status != market.Open {
		return
	}
	switch w.rng.IntN(12) {
	case 0:
		m.others[side] = nil
		m.publish()
	case 1, 2, 3, 4:
		m.hit(side, side.Ahead(m.mid, -2*market.Cent), w.size()/20_000*10_000)
		m.publish()
	default:
		m.mid = min(max(side.Ahead(m.mid, pick[market.Price](w, 0, 1, 1, 2, 5)*market.Cent), 20*market.Cent), 80*market.Cent)
		m.restock(w.size)
	}
}

// storm draws the faults, and everything that happens while they last.
func (w *world) storm() {
	w.odds = odds{
		slow: pick(w, 0, 0.05, 0.3), lose: pick(w, 0, 0.03, 0.2), repeat: pick(w, 0, 0.2),
		failTrade: pick(w, 0, 0.15), crash: pick(w, 0, 0.0003, 0.001),
	}
	scatter := func(n int, from, to time.Duration, do func()) {
		for range n {
			w.later(w.between(from, to), do)
		}
	}
	scatter(pick(w, 20, 50), 0, stormLength, w.trading)
	scatter(5, second, 3*second, w.command)
	scatter(pick(w, 5, 15), 3*second, stormLength, w.command)
	if w.user.tradesElsewhere {
		scatter(3, 5*second, stormLength, w.tradeElsewhere)
	}
	faults := []func(*listing){
		(*listing).gap, (*listing).freeze, (*listing).lag, (*listing).regrid, (*listing).changeFees, (*listing).pause, (*listing).finish,
		(*listing).cutStream, (*listing).restartVenue, (*listing).skewClocks, (*listing).breakStore, (*listing).hang,
		(*listing).signOut,
	}
	for _, fault := range faults {
		scatter(pick(w, 0, 0, 0, 0, 1, 2), second, stormLength, func() { fault(pick(w, w.markets...)) })
	}
}

func (m *listing) gap() {
	if m.feed.watched {
		m.v.w.log("fault: a gap in %s", m.ID)
		m.cut("a gap in the sequence")
	}
}

func (m *listing) freeze() {
	m.v.w.log("fault: %s freezes", m.ID)
	m.feed.flowing = false
}

func (m *listing) lag() {
	w := m.v.w
	w.log("fault: %s lags", m.ID)
	m.frame(market.Tick{Kind: market.TickLagging, Detail: &market.Detail{Reason: "the feed is late"}})
	w.tell(w.between(second, 6*second), func(*engine.Engine, market.Time) { m.frame(market.Tick{Kind: market.TickCaughtUp}) })
}

func (m *listing) regrid() {
	m.Grid = market.UniformGrid(market.Cent + market.Cent/2 - m.Grid[0].Step)
	m.v.w.log("fault: the tick of %s becomes %s", m.ID, m.Grid[0].Step)
	m.announce(market.Tick{Kind: market.TickGrid, Detail: &market.Detail{Grid: m.Grid}})
}

func (m *listing) changeFees() {
	m.v.w.log("fault: the fees of %s change", m.ID)
	m.Fees = market.TakerFees(pick[market.Rate](m.v.w, 0, 35_000))
	m.announce(market.Tick{Kind: market.TickFeesChanged})
}

// moveOn changes the market's status, if it still is what it was.
func (m *listing) moveOn(from, to market.Status) bool {
	if m.Status != from {
		return false
	}
	m.v.w.log("fault: %s is %s", m.ID, to)
	tick := market.Tick{Kind: market.TickStatus, Detail: &market.Detail{Status: to}}
	if m.Status = to; to == market.Settled {
		tick.Price = pick(m.v.w, 0, market.Payout)
		m.Settlement, m.settledAt = &tick.Price, m.v.w.now
	}
	m.announce(tick)
	return true
}

func (m *listing) pause() {
	if w := m.v.w; m.moveOn(market.Open, market.Paused) {
		m.endWhere(func(o *order) bool { return o.Guarded && m.Netted })
		w.later(w.between(second, 8*second), func() { m.moveOn(market.Paused, market.Open) })
	}
}

func (m *listing) finish() {
	if w := m.v.w; w.now.Sub(start) > stormLength/2 && m.moveOn(market.Open, market.Closed) {
		m.endWhere(func(*order) bool { return true })
		w.later(w.between(0, 10*second), func() { m.moveOn(market.Closed, market.Settled) })
	}
}

// cutStream silences the private stream some time before the gateway notices.
func (m *listing) cutStream() {
	v, w := m.v, m.v.w
	if !v.streaming {
		return
	}
	w.log("fault: %s's stream is cut", v.name)
	v.streaming = false
	w.tell(w.between(0, 8*second), func(e *engine.Engine, now market.Time) {
		e.OnStream(now, v.name, false, "the connection was lost")
		v.connect(w.between(100*ms, 8*second))
	})
}

func (m *listing) restartVenue() {
	w := m.v.w
	w.log("fault: %s restarts", m.v.name)
	m.v.busyUntil = w.now.Add(w.between(second, 6*second))
}

func (m *listing) signOut() {
	w := m.v.w
	w.log("fault: orders for %s cannot be signed", m.v.name)
	m.v.signedOutUntil, m.v.failedSignings = w.now.Add(w.between(second, 5*second)), 0
}

func (m *listing) skewClocks() {
	w := m.v.w
	w.skew, m.v.skew = w.between(-worstSkew, worstSkew), w.between(-2*second, 2*second)
	w.log("fault: our clock is off by %v, and %s's by %v more", w.skew, m.v.name, m.v.skew)
}

func (m *listing) breakStore() {
	w := m.v.w
	w.log("fault: the store fails")
	w.store.brokenUntil = w.now.Add(w.between(second, 8*second))
}

func (m *listing) hang() {
	if w := m.v.w; w.e != nil && w.now >= w.awakeFrom {
		w.reach("hang")
		w.awakeFrom = w.now.Add(pick(w, 2*second, 20*second, 70*second))
		w.log("fault: the process hangs for %v", w.awakeFrom.Sub(w.now))
		for _, listed := range w.markets {
			listed.feed.outdated = listed.feed.outdated || w.awakeFrom.Sub(w.now) > 10*second
		}
	}
}

// tradeElsewhere has the user buy through the venue's own site.
func (w *world) tradeElsewhere() {
	m, side := pick(w, w.markets...), pick(w, market.Bid, market.Ask)
	o := &order{m: m, source: engine.Elsewhere}
	o.Request = market.Request{Side: side, Price: side.Ahead(m.mid, pick[market.Price](w, -2, 2)*market.Cent), Size: 7 * market.Contract}
	// What was traded before the first reading is inherited, without its fees.
	read := w.store.accounts.rows[m.Venue]
	if _, objection := m.objection(o); objection == "" && read != nil && read.Horizon != 0 && w.now.Sub(read.Horizon) > 35*second {
		m.orders, m.alive = append(m.orders, o), append(m.alive, o)
		m.accept(o)
	}
}

// calm ends the faults, now and then with a long time switched off, and takes away
// every reason not to trade.
func (w *world) calm() {
	w.odds = odds{}
	w.runFor(max(w.awakeFrom.Sub(w.now), 0) + 7*second) // commands on their way arrive
	if w.e != nil && w.chance(0.1) {
		w.runFor(pick(w, 0, w.between(4*time.Minute, 6*time.Minute)))
		w.kill()
		w.runFor(20 * time.Minute)
	}
	w.log("calm")
	w.boot()
	w.user.limits = engine.DefaultLimits()
	for _, v := range w.venues {
		v.deposit += 1000 * market.Dollar
	}
	for _, m := range w.markets {
		if m.Status == market.Open || m.Status == market.Paused {
			m.restock(func() market.Size { return 500 * market.Contract })
		}
	}
	w.step(func(e *engine.Engine, now market.Time) {
		e.SetLimits(now, w.user.limits)
		w.resume(e, now)
	})
}
