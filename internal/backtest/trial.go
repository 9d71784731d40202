package backtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/replay"
	"github.com/sf-engine/sf/internal/runner"
	"github.com/sf-engine/sf/internal/venues"
	"github.com/sf-engine/sf/market"
)

// seed is fixed so that ids are the same on every run.
const seed = 1

// trial is one strategy on a core of its own.
type trial struct {
	Strategy
	core    *runner.Core
	engine  *engine.Engine
	subject *replay.Match // nil until it has started
	venues  []market.Venue

	// The core lets go of what has ended, so the latest records are kept here.
	quote   engine.Quote
	intents []engine.Intent

	run   Run
	noted []string // the kinds of event, and the limits, that have a note
}

func newTrial(strategy Strategy, latency time.Duration) *trial {
	e := engine.New(engine.Config{Seed: seed})
	return &trial{
		Strategy: strategy, engine: e, core: runner.NewCore(e, latency, func(*engine.Action) {}),
		run: Run{Label: strategy.Label, Fills: []engine.FillView{}, Notes: []string{}},
	}
}

func (t *trial) apply(step replay.Step) {
	if t.subject != nil && t.run.series.due(step.Time) {
		t.sample()
	}
	terms := step.Terms
	step.Terms = nil
	for _, m := range terms {
		step.Terms = append(step.Terms, t.tradable(m))
	}
	step.Apply(t.core)
	for _, m := range terms {
		if !slices.Contains(t.venues, m.Venue) {
			t.venues = append(t.venues, m.Venue)
			t.engine.SetTerms(step.Time, engine.Paper, m.Venue, venues.PaperTerms(m.Venue))
		}
	}
	t.observe()
}

// tradable gives a quote a fee schedule where there is none, as it does not quote
// without one. That hides no taker fee: its orders only rest, and a hedge is not
// started without the paired market's fees.
func (t *trial) tradable(terms *market.Market) *market.Market {
	if terms.Fees.Known || t.Quote == nil {
		return terms
	}
	free := *terms
	free.Fees = market.TakerFees(0)
	return &free
}

func (t *trial) start(now market.Time, subject replay.Match) (err error) {
	t.subject = &subject
	t.engine.Pin(now, subject.Key, true) // or its book would end with the last intent
	if t.Quote != nil {
		settings := *t.Quote
		settings.Until = t.Until.from(now)
		if t.quote.ID, err = t.engine.AddQuote(now, engine.Paper, subject.ID, settings); err != nil {
			return err
		}
	}
	for i, it := range t.Intents {
		if err := t.addIntent(now, it); err != nil {
			return fmt.Errorf("intent %d: %w", i+1, err)
		}
	}
	t.engine.SetQuoting(now, true)
	t.engine.SetIntents(now, true)
	t.core.Settle()
	t.observe()
	return nil
}

func (t *trial) addIntent(now market.Time, it Intent) error {
	spec := it.Spec
	spec.Expires = it.Expires.from(now)
	if t.subject.Outcome == market.No && spec.Outcome() == market.Yes {
		spec.Side = spec.Side.Opposite()
	}
	if it.After > 0 {
		spec.After = t.intents[it.After-1].ID
	}
	if it.OCO > 0 {
		spec.OCO = t.intents[it.OCO-1].ID
	}
	id, err := t.engine.AddIntent(now, engine.Paper, t.subject.ID, spec, nil)
	t.intents = append(t.intents, engine.Intent{ID: id})
	return err
}

// observe follows each step of the core.
func (t *trial) observe() {
	t.run.MaxDrawdown = max(t.run.MaxDrawdown, t.engine.Risk(engine.Paper).Drawdown)
	if t.engine.HasPressingChanges() {
		t.collect()
	}
}

// collect stands in for the store.
func (t *trial) collect() {
	changes := t.engine.TakeChanges()
	for i := range changes.Fills {
		f := &changes.Fills[i]
		t.run.Fills = append(t.run.Fills, t.engine.DescribeFill(f))
		if f.MarketID == t.subject.ID {
			t.run.Position += f.Size * market.Size(f.Side.Sign())
			t.run.trades = append(t.run.trades, f.Fill)
		}
		t.run.BeforeTakerFees = t.run.BeforeTakerFees || f.Taker && !t.engine.Market(f.MarketID).Fees.Known
	}
	for _, record := range changes.Quotes {
		t.quote = record
	}
	for _, record := range changes.Intents {
		t.intents[slices.IndexFunc(t.intents, func(it engine.Intent) bool { return it.ID == record.ID })] = record
	}
	for _, event := range changes.Events {
		if event.Kind.Troubling() && event.Kind != engine.BookUnusable {
			t.noteOnce(string(event.Kind), event.Time, event.Text)
		}
	}
	if t.subject != nil {
		t.noteLimits()
	}
}

// noteLimits says when a risk limit first keeps an order back. The gate names the
// limit in its reason.
func (t *trial) noteLimits() {
	q, _ := t.engine.Quote(t.quote.ID)
	reasons := []string{q.BidReason, q.AskReason, q.HedgeReason}
	for i := range t.intents {
		it, _ := t.engine.Intent(t.intents[i].ID)
		reasons = append(reasons, it.Reason)
	}
	for _, reason := range reasons {
		for _, limit := range engine.LimitNames {
			if strings.Contains(reason, limit) {
				t.noteOnce(limit, t.engine.Now(), "a default risk limit held an order back: "+reason)
			}
		}
	}
}

func (t *trial) noteOnce(kind string, at market.Time, what string) {
	if !slices.Contains(t.noted, kind) {
		t.noted = append(t.noted, kind)
		t.run.Notes = append(t.run.Notes, fmt.Sprintf("At %s %s.", at.Std().Format(time.RFC3339), what))
	}
}

// sample adds the state after the latest step to the series.
func (t *trial) sample() {
	t.noteLimits()
	t.tally()
	p := point{time: t.engine.Now()}
	p.values[inventory], p.values[profit] = int64(t.run.Position), int64(t.run.gain())
	p.values[mid], p.values[ourBid], p.values[ourAsk] = absent, absent, absent
	b := t.engine.Book(t.subject.Key)
	if price, ok := b.Mid(); ok && b.Live() {
		p.values[mid] = int64(price)
	}
	q, _ := t.engine.Quote(t.quote.ID)
	for side, orders := range [][]market.Level{market.Bid: q.Bids, market.Ask: q.Asks} {
		if len(orders) > 0 {
			p.values[ourBid+measure(side)] = int64(orders[0].Price.Cents())
		}
	}
	t.run.series.add(p)
}

// tally adds up the ledger over the market and its pair.
func (t *trial) tally() {
	r := &t.run
	r.Positions, r.Realised, r.Mark = t.engine.Positions(engine.Paper), 0, nil
	r.PnL, r.Fees = new(market.Cash(0)), new(market.Cash(0))
	for _, p := range r.Positions {
		if p.In(t.subject.ID) && !p.Closed() {
			r.Mark = p.Mark
		}
		r.Realised += p.Realised
		*r.Fees += p.Fees
		if p.Total == nil {
			r.PnL = nil
		} else if r.PnL != nil {
			*r.PnL += *p.Total
		}
	}
	if r.BeforeTakerFees {
		r.Fees = nil
	}
}

// finish runs to the end of the capture, and then applies any results given.
func (t *trial) finish(end market.Time, results []market.Tick) Run {
	t.sample()
	t.core.AdvanceTo(end)
	t.core.OnTicks(end, nil)
	t.collect()
	t.noteIdleness()
	t.core.OnTicks(end, results)
	t.observe()
	t.collect()
	t.sample()

	r := t.run
	if r.Settlement = t.engine.Market(t.subject.ID).Settlement; r.Settlement != nil {
		r.Mark = new(r.Settlement.Cents())
	}
	if t.Quote != nil {
		view, held := t.engine.Quote(t.quote.ID)
		if !held {
			view = t.engine.DescribeQuote(t.quote)
		}
		r.Quote = &view
	}
	for i := range t.intents {
		r.Intents = append(r.Intents, t.engine.DescribeIntent(&t.intents[i]))
	}
	return r
}

// noteIdleness says why an active quote ends with no orders, as it may have had none for long.
func (t *trial) noteIdleness() {
	if q, held := t.engine.Quote(t.quote.ID); held && q.Status == engine.QuoteActive && len(q.Bids)+len(q.Asks) == 0 {
		t.run.Notes = append(t.run.Notes, "The quote ends with no orders: "+cmp.Or(q.BidReason, q.AskReason)+".")
	}
}
