package benchmark

import (
	"fmt"
	"time"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/market"
)

// course follows a market through a workload, to learn how far its best prices go.
type course struct {
	book      *book.Book
	low, high market.Price
}

func newCourse() *course { return &course{book: book.New(), low: market.Payout} }

// follow ignores errors: the comparison of the final books finds them.
func (c *course) follow(t *market.Tick) {
	switch t.Kind {
	case market.TickDelta:
		_, _ = c.book.Add(t.Side, t.Price, t.Size)
	case market.TickLevel:
		_, _ = c.book.Set(t.Side, t.Price, t.Size)
	case market.TickSnapshot:
		_ = c.book.Replace(t.Detail.Levels)
	}
	for _, side := range market.Sides {
		if top := c.book.Top(side); top.Tradable() {
			c.low, c.high = min(c.low, top), max(c.high, top)
		}
	}
}

// unmet is the nth of a series of buys of every kind, on both outcomes, whose
// triggers start a cent beyond where the market goes. Where that leaves no room, it
// waits for a time instead.
func (c *course) unmet(n int, now market.Time, fair market.Price) intents.Spec {
	const kinds, spread = 5, 9
	outcome := market.Outcome(n % 2)
	low, high := min(outcome.Price(c.low), outcome.Price(c.high)), max(outcome.Price(c.low), outcome.Price(c.high))
	low, high = low/market.Cent*market.Cent, (high+market.Cent-1)/market.Cent*market.Cent
	margin := market.Price(1+n/(2*kinds)%spread) * market.Cent
	spec := intents.Spec{Direction: market.Buying(outcome), Quantity: 10 * market.Contract}
	spec.Trigger = [kinds]intents.Trigger{
		{Kind: intents.Below, Cents: low - margin},
		{Kind: intents.Above, Cents: high + margin},
		{Kind: intents.Trail, Cents: high - low + margin},
		{Kind: intents.Edge, Cents: max(outcome.Price(fair)-low, 0) + margin},
		{Kind: intents.At},
	}[n/2%kinds]
	if !spec.Trigger.Cents.Tradable() {
		spec.Trigger, spec.Price = intents.Trigger{Kind: intents.At, Time: now.Add(time.Hour + time.Duration(n))}, new(market.Cent)
	}
	return spec
}

// arm spreads live intents over the markets, on an account that is ready to trade.
func (p *tickPath) arm(w *workload, count int) (err error) {
	p.runner.Do(func(now market.Time, e *engine.Engine) {
		e.AllowLive(now, true)
		e.SetIntents(now, true)
		e.OnStream(now, w.venue, true, "")
		e.OnStatement(now, w.venue, &market.Statement{Began: now, AsOf: now, Balances: []market.Balance{{Cash: 1000 * market.Dollar}}})
		for n := 0; n < count && err == nil; n++ {
			key := market.Key(n % len(w.markets))
			spec := w.courses[key].unmet(n/len(w.markets)+int(key), now, w.fairs[key])
			if _, err = e.AddIntent(now, engine.Live, w.markets[key].ID, spec, nil); err != nil {
				err = fmt.Errorf("%s: cannot arm an intent on %s: %w", w.source, spec.Trigger, err)
			}
		}
	})
	p.tend()
	return err
}

// waiting counts the intents that are armed and have never fired.
func (p *tickPath) waiting() (count int) {
	p.runner.Read(func(e *engine.Engine) {
		for _, id := range e.IntentIDs(0) {
			if view, _ := e.Intent(id); view.Status == engine.IntentArmed && len(view.History) == 1 {
				count++
			}
		}
	})
	return count
}
