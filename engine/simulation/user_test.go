package simulation

import (
	"errors"
	"slices"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/quoteengine"
)

const fairPrice = 50 * market.Cent

// user is what the trader has asked for.
type user struct {
	limits          engine.Limits
	halted          bool
	tradesElsewhere bool
	inverse         bool // the pair's polarity
	quotes          []*quote
	intents         []*intent
}

type quote struct {
	quoteengine.Settings
	id market.ID
	m  *listing
}

type intent struct {
	intents.Spec
	id      market.ID
	m       *listing
	partner market.ID
}

func (w *world) drawUser() {
	dollars := func(choices ...market.Cash) market.Cash { return pick(w, choices...) * market.Dollar }
	w.user.tradesElsewhere, w.user.inverse = w.chance(0.15), w.chance(0.3)
	w.user.limits = engine.Limits{
		MaxOrder: dollars(8, 200, 200), MaxMarket: dollars(15, 30, 1000), MaxExposure: dollars(30, 3000), MaxThrough: 10 * market.Cent,
		MaxDailyLoss: dollars(1, 150, 150, 150), MaxDrawdown: dollars(3, 500, 500, 500), MaxPositions: pick(w, 2, 20, 20), MinBalance: dollars(0, 10),
	}
}

// forgetUnstored drops the commands that a crash cut off before their answer.
func (u *user) forgetUnstored(s *store) {
	u.quotes = slices.DeleteFunc(u.quotes, func(q *quote) bool { return s.quotes.rows[q.id] == nil })
	u.intents = slices.DeleteFunc(u.intents, func(it *intent) bool { return s.intents.rows[it.id] == nil })
	for _, it := range u.intents {
		if u.intent(it.partner) == nil {
			it.partner = 0
		}
	}
}

func (u *user) intent(id market.ID) *intent {
	if i := slices.IndexFunc(u.intents, func(it *intent) bool { return it.id == id }); i >= 0 {
		return u.intents[i]
	}
	return nil
}

func (u *user) quote(id market.ID) *quote {
	return u.quotes[slices.IndexFunc(u.quotes, func(q *quote) bool { return q.id == id })]
}

// command gives the engine one command. It may well be refused.
func (w *world) command() {
	w.step(func(e *engine.Engine, now market.Time) {
		var err error
		switch m, n := pick(w, w.markets...), w.rng.IntN(24); {
		case n < 5:
			err = w.addQuote(e, now, m)
		case n < 12:
			_, err = w.addIntent(e, now, m, w.spec(e, m, w.direction(m)))
		case n < 15:
			err = w.addBracket(e, now, m)
		case n < 19:
			err = w.place(e, now, m)
		case n < 20 && !w.user.halted && w.chance(0.5):
			w.halt(e, now)
			w.tell(w.between(0, 6*second), w.resume)
		case n < 21:
			w.log("user: cancel all in %s", m.ID)
			e.CancelAll(now, engine.Live, m.ID, false)
		case n < 22 && len(w.user.intents) > 0:
			err = e.CancelIntent(now, pick(w, w.user.intents...).id)
		case len(w.user.quotes) > 0:
			q, status := pick(w, w.user.quotes...), pick(w, engine.QuotePaused, engine.QuoteActive, engine.QuoteActive, engine.QuoteCancelled)
			w.log("user: quote %s is to be %s", q.id.Short(), status)
			err = e.SetQuoteStatus(now, q.id, status)
		}
		if refused, ok := errors.AsType[*engine.RefusedError](err); ok && refused.IsLimit() {
			w.reach("refused by a limit")
		}
	})
}

func (w *world) halt(e *engine.Engine, now market.Time) {
	w.log("user: halt")
	w.user.halted = true
	e.Halt(now, "by the user")
}

func (w *world) resume(e *engine.Engine, now market.Time) {
	w.log("user: resume")
	w.user.halted = false
	e.Resume(now)
}

func (w *world) setFair(e *engine.Engine, now market.Time, m *listing) error {
	return e.SetFair(now, engine.Fair{MarketID: m.ID, Price: fairPrice, Expires: pick(w, 0, now.Add(15*second))})
}

func (w *world) addQuote(e *engine.Engine, now market.Time, m *listing) (err error) {
	s := quoteengine.Defaults()
	s.Spread, s.Layers, s.StopLoss = pick[market.Price](w, 2, 4)*market.Cent, pick(w, 1, 1, 2), pick[market.Cash](w, 1, 25, 25)*market.Dollar
	s.MaxLong, s.MaxShort = pick[market.Size](w, 8, 20)*market.Contract, pick[market.Size](w, 8, 20)*market.Contract
	s.Center = pick(w, quoteengine.Mid, quoteengine.Mid, quoteengine.Micro, quoteengine.Fair, quoteengine.Pair)
	s.Hedge, s.MaxUnhedged = w.chance(0.4), 6*market.Contract
	if len(e.Pairs()) == 0 && (s.Hedge || s.Center == quoteengine.Pair) {
		err = e.AddPair(now, engine.Pair{A: w.markets[0].ID, B: w.markets[1].ID, Inverse: w.user.inverse})
	}
	if s.Center == quoteengine.Fair && err == nil {
		err = w.setFair(e, now, m)
	}
	if err != nil {
		return err
	}
	id, err := e.AddQuote(now, engine.Live, m.ID, s)
	if err == nil {
		w.log("user: quote %s in %s, centre %s, hedge %v, long %s, short %s", id.Short(), m.ID, s.Center, s.Hedge, s.MaxLong, s.MaxShort)
		w.user.quotes = append(w.user.quotes, &quote{Settings: s, id: id, m: m})
	}
	return err
}

// direction is a sale half the time that there is something to sell.
func (w *world) direction(m *listing) market.Direction {
	for outcome, held := range m.booksAt(w.now).held {
		if held > 0 && w.chance(0.5) {
			return market.Selling(market.Outcome(outcome))
		}
	}
	return market.Buying(pick(w, market.Yes, market.No))
}

func (w *world) quantity(m *listing, d market.Direction) market.Size {
	if held := m.booksAt(w.now).held[d.Outcome()]; d.Sell && held > 0 {
		return pick(w, held, min(held, 5*market.Contract))
	}
	return pick[market.Size](w, 5, 10, 25) * market.Contract
}

// near is a price in d's own terms, within a few cents of the mid.
func (w *world) near(m *listing, d market.Direction) market.Price {
	return d.Outcome().Price(d.Side.Ahead(m.mid, market.Price(w.rng.IntN(7)-2)*market.Cent))
}

func (w *world) spec(e *engine.Engine, m *listing, d market.Direction) intents.Spec {
	s := intents.Spec{Direction: d, Quantity: w.quantity(m, d), Slippage: 3 * market.Cent, Rest: w.chance(0.25)}
	s.Hold, s.Expires = market.Duration(pick(w, 0, 0, 0, 500*ms)), pick(w, 0, 0, 0, w.clock().Add(20*second))
	switch s.Trigger.Kind = intents.Kind(w.rng.IntN(int(intents.At) + 1)); s.Trigger.Kind {
	case intents.Below, intents.Above:
		s.Trigger.Cents = w.near(m, d)
	case intents.Trail:
		s.Trigger.Cents = 2 * market.Cent
	case intents.Edge:
		s.Trigger.Cents = market.Cent
		_ = w.setFair(e, w.clock(), m) // without one the intent is refused
	case intents.At:
		s.Trigger.Time = w.clock().Add(w.between(second, 15*second))
	case intents.Now:
	}
	if kind := s.Trigger.Kind; kind == intents.Now || kind == intents.At || w.chance(0.2) {
		s.Price = new(w.near(m, d))
	}
	return s
}

func (w *world) addIntent(e *engine.Engine, now market.Time, m *listing, s intents.Spec) (market.ID, error) {
	id, err := e.AddIntent(now, engine.Live, m.ID, s, nil)
	if err != nil {
		return 0, err
	}
	w.log("user: intent %s in %s: %s %s %s on %s, price %v, rest %v, hold %v, after %s, oco %s",
		id.Short(), m.ID, s.Verb(), s.Quantity, s.Outcome(), s.Trigger, s.Price, s.Rest, s.Hold, s.After.Short(), s.OCO.Short())
	w.user.intents = append(w.user.intents, &intent{Spec: s, id: id, m: m, partner: s.OCO})
	if partner := w.user.intent(s.OCO); partner != nil {
		partner.partner = id
	}
	return id, nil
}

// addBracket adds two intents that share a quantity, mostly as exits after an entry.
func (w *world) addBracket(e *engine.Engine, now market.Time, m *listing) (err error) {
	first := w.spec(e, m, w.direction(m))
	other := pick(w, m, m, pick(w, w.markets...))
	if entry := first; !entry.Sell && w.chance(0.7) {
		first, other = w.spec(e, m, market.Selling(entry.Outcome())), m
		first.Quantity = entry.Quantity
		if first.After, err = w.addIntent(e, now, m, entry); err != nil {
			return err
		}
	}
	second := w.spec(e, other, first.Direction)
	second.Quantity, second.After = first.Quantity, first.After
	if second.OCO, err = w.addIntent(e, now, m, first); err == nil {
		_, err = w.addIntent(e, now, other, second)
	}
	return err
}

func (w *world) place(e *engine.Engine, now market.Time, m *listing) error {
	d := w.direction(m)
	r := market.Request{Direction: d, TimeInForce: pick(w, market.GTC, market.IOC), Price: d.Outcome().Price(w.near(m, d)), Size: w.quantity(m, d)}
	e.Pin(now, m.feed.key, true)
	_, err := e.Place(now, engine.Live, m.ID, r)
	w.log("user: %s: %v", describe(m, &market.Order{Request: r}), err)
	return err
}
