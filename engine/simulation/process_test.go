package simulation

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/market"
)

// endedOrderMemory is how far back a start loads the orders that have ended.
const endedOrderMemory = 2 * time.Minute

// table is a table of the store: rows by key, in the order of their insertion.
type table[Key comparable, Row any] struct {
	keys []Key
	rows map[Key]*Row
}

func (t *table[Key, Row]) put(key Key, row *Row) {
	if t.rows == nil {
		t.rows = map[Key]*Row{}
	}
	if t.rows[key] == nil {
		t.keys = append(t.keys, key)
	}
	t.rows[key] = row
}

// where selects rows; with nil, all of them.
func (t *table[Key, Row]) where(chosen func(*Row) bool) (rows []Row) {
	for _, key := range t.keys {
		if row := t.rows[key]; row != nil && (chosen == nil || chosen(row)) {
			rows = append(rows, *row)
		}
	}
	return rows
}

func putAll[Key comparable, Row any](t *table[Key, Row], rows []Row, key func(*Row) Key) {
	for i := range rows {
		t.put(key(&rows[i]), &rows[i])
	}
}

// store is what is durable. It saves and selects as internal/store does.
type store struct {
	markets   table[string, engine.MarketRecord]
	risk      table[engine.Mode, engine.RiskState]
	accounts  table[market.Venue, engine.AccountRecord]
	positions table[string, engine.Position]
	quotes    table[market.ID, engine.Quote]
	intents   table[market.ID, engine.Intent]
	orders    table[market.ID, engine.Order]
	fills     table[[3]string, engine.Fill]

	writing     bool
	brokenUntil market.Time
	failing     bool // as far as the engine has been told
}

func (s *store) commit(c *engine.Changes) {
	putAll(&s.markets, c.Markets, func(r *engine.MarketRecord) string { return r.Terms.ID })
	putAll(&s.risk, c.Risk, func(r *engine.RiskState) engine.Mode { return r.Mode })
	putAll(&s.accounts, c.Accounts, func(r *engine.AccountRecord) market.Venue { return r.Venue })
	putAll(&s.positions, c.Positions, func(r *engine.Position) string { return r.MarketID })
	putAll(&s.quotes, c.Quotes, func(r *engine.Quote) market.ID { return r.ID })
	putAll(&s.intents, c.Intents, func(r *engine.Intent) market.ID { return r.ID })
	putAll(&s.orders, c.Orders, func(r *engine.Order) market.ID { return r.ID })
	putAll(&s.fills, c.Fills, func(r *engine.Fill) [3]string { return [3]string{string(r.Venue), r.TradeID, r.VenueOrderID} })
	for _, id := range c.Discarded {
		delete(s.orders.rows, id)
	}
}

func (s *store) load(since market.Time) (*engine.Records, error) {
	recent := func(f *engine.Fill) bool {
		a := s.accounts.rows[f.Venue]
		return !f.Status.Final() || a != nil && f.Time >= a.Horizon
	}
	needed := map[market.ID]bool{}
	for _, f := range s.fills.where(recent) {
		needed[f.OrderID] = true
	}
	r := engine.Records{Markets: s.markets.where(nil), Risk: s.risk.where(nil), Accounts: s.accounts.where(nil), Positions: s.positions.where(nil)}
	r.Orders = s.orders.where(func(o *engine.Order) bool { return !o.Final() || o.Updated >= since || needed[o.ID] })
	for _, o := range r.Orders {
		needed[o.ID], needed[o.Owner] = true, true
	}
	r.Quotes = s.quotes.where(func(q *engine.Quote) bool { return q.Status != engine.QuoteCancelled || needed[q.ID] })
	r.Intents = s.intents.where(func(it *engine.Intent) bool { return it.End == "" || needed[it.ID] })
	r.Fills = s.fills.where(func(f *engine.Fill) bool { return needed[f.OrderID] })

	text, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	loaded := new(engine.Records)
	return loaded, json.Unmarshal(text, loaded)
}

// save commits what has changed as one group, unless a commit is under way.
func (w *world) save() {
	if w.store.writing {
		return
	}
	changes := w.e.TakeChanges()
	for _, event := range changes.Events {
		w.reach("event " + string(event.Kind))
		if event.Kind == engine.PositionDiffers {
			w.fail("false alarm: %s", event.Text)
		}
		w.log("! %s %s: %s", event.Kind, event.MarketID, event.Text)
	}
	if w.store.writing = !changes.Empty(); w.store.writing {
		w.write(changes, w.delay(300*ms)/4)
	}
}

func (w *world) write(changes *engine.Changes, after time.Duration) {
	s := &w.store
	w.tell(after, func(e *engine.Engine, now market.Time) {
		if s.failing = w.now < s.brokenUntil; s.failing {
			w.reach("store failed")
			e.OnStoreFailed(now, "the disk is full")
			w.write(changes, second)
			return
		}
		w.noteOutcomes(changes)
		s.commit(changes)
		s.writing = false
		e.OnStored(now, changes)
	})
}

func (w *world) noteOutcomes(c *engine.Changes) {
	for i := range c.Orders {
		switch o, before := &c.Orders[i], w.store.orders.rows[c.Orders[i].ID]; {
		case o.Presumed && !o.Recovered:
			w.reach("order given up")
		case o.Nameless:
			w.reach("fill without a name")
		case before != nil && before.State == engine.Unknown && o.State > engine.Unknown && !o.Refused:
			w.reach("unknown order found")
		}
	}
}

// boot starts the process as the daemon does.
func (w *world) boot() {
	if w.e != nil {
		return
	}
	w.log("start")
	records, err := w.store.load(w.clock().Add(-endedOrderMemory))
	w.e, w.awakeFrom = engine.New(engine.Config{Seed: w.rng.Uint64(), Supervise: true}), w.now
	w.user.halted = slices.ContainsFunc(records.Risk, func(r engine.RiskState) bool { return r.Mode == engine.Live && r.Halt != "" })
	w.step(func(e *engine.Engine, now market.Time) {
		if e.SetLimits(now, w.user.limits); err == nil {
			err = e.Restore(now, records)
		}
		if err != nil {
			w.fail("restore: %v", err)
		}
		for _, m := range w.markets {
			if stored := e.Market(m.ID); stored != nil {
				m.feed.status = stored.Status
			} else {
				m.giveTerms(e, now)
			}
			m.feed.key, _ = e.Key(m.ID)
		}
		e.AllowLive(now, true)
		e.SetQuoting(now, true)
		e.SetIntents(now, true)
		for _, v := range w.venues {
			e.OnStream(now, v.name, false, "")
			v.connect(w.delay(2 * second))
		}
	})
	w.saveIdly()
}

func (w *world) saveIdly() {
	w.tell(5*second, func(*engine.Engine, market.Time) {
		w.save()
		w.saveIdly()
	})
}

func (w *world) crash() {
	w.kill()
	w.later(w.between(1500*ms, 4*second), w.boot)
}

func (w *world) kill() {
	w.log("crash")
	w.reach("crash")
	w.e, w.life = nil, w.life+1
	w.store.writing, w.store.failing = false, false
	w.user.forgetUnstored(&w.store)
	for _, v := range w.venues {
		v.streaming = false
		clear(v.shelf)
	}
	for _, m := range w.markets {
		m.feed = feed{}
	}
}
