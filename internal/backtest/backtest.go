// Package backtest runs quotes or intents over a capture, on the core and the
// paper gateway that trade for real. Any number of strategies share one pass over
// the file, and the same input always gives the same report.
package backtest

import (
	"cmp"
	"errors"
	"slices"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/replay"
	"github.com/sf-engine/sf/market"
)

// Test is a plan being carried out. Its memory grows only with its fills.
type Test struct {
	plan   Plan
	player *replay.Player
	trials []*trial
	// subject and pair are nil until the capture has named them.
	subject, pair *replay.Match
	feesUnknown   map[string]bool // by market id
	started       market.Time
	ticks         []market.Tick
}

// New returns a test that is to be given each of player's steps.
func New(player *replay.Player, plan Plan) *Test {
	t := &Test{plan: plan, player: player, feesUnknown: map[string]bool{}}
	for _, strategy := range plan.Strategies {
		t.trials = append(t.trials, newTrial(strategy, plan.Latency))
	}
	return t
}

// Apply takes the capture's next step. It fails if a strategy cannot start.
func (t *Test) Apply(step *replay.Step) error {
	if step.Named {
		t.subject, t.pair = t.find(t.subject, t.plan.Market), t.find(t.pair, t.plan.Pair)
	}
	t.ticks = t.ticks[:0]
	for i := range step.Ticks {
		if t.follows(step.Ticks[i].Market) {
			t.ticks = append(t.ticks, step.Ticks[i])
		}
	}
	if len(t.ticks)+len(step.Terms) == 0 && !step.Named {
		return nil
	}
	for _, terms := range step.Terms {
		t.feesUnknown[terms.ID] = !terms.Fees.Known
	}
	for _, trial := range t.trials {
		trial.apply(replay.Step{Time: step.Time, Terms: step.Terms, Ticks: t.ticks})
	}
	if t.started == 0 && t.found() && t.trials[0].engine.Book(t.subject.Key).Live() {
		return t.start(step.Time)
	}
	return nil
}

func (t *Test) find(known *replay.Match, name string) *replay.Match {
	if known != nil || name == "" {
		return known
	}
	if match, err := t.player.Find(name); err == nil {
		return &match
	}
	return nil
}

func (t *Test) found() bool { return t.subject != nil && (t.pair != nil || t.plan.Pair == "") }

// follows keeps the cores from other markets' ticks. A sequence gap still gets
// through, since the decoder gives a tick for each book that it spoils.
func (t *Test) follows(key market.Key) bool {
	return t.subject != nil && key == t.subject.Key || t.pair != nil && key == t.pair.Key ||
		!t.found() && t.player.Naming(key)
}

// inverse is whether YES on the subject is NO on its pair.
func (t *Test) inverse() bool { return t.plan.Inverse != (t.subject.Outcome != t.pair.Outcome) }

func (t *Test) start(now market.Time) error {
	t.started = max(now, 1)
	for _, trial := range t.trials {
		if err := t.prepare(trial, now); err != nil {
			return explain(trial.Label, err)
		}
		if err := trial.start(now, *t.subject); err != nil {
			return explain(trial.Label, err)
		}
	}
	return nil
}

// prepare tells a trial's core what the user has said of the market.
func (t *Test) prepare(trial *trial, now market.Time) error {
	taken := t.subject
	if t.pair != nil {
		if err := trial.engine.AddPair(now, engine.Pair{A: t.subject.ID, B: t.pair.ID, Inverse: t.inverse()}); err != nil {
			return err
		}
		if trial.Quote != nil {
			taken = t.pair
		}
	}
	if trial.decidesOnTakerFees() && t.feesUnknown[taken.ID] {
		return fault.New(fault.Usage, "hedges and edge triggers are priced after taker fees, and the capture does not give them").
			WithHint("Give them with --fee-rate, such as 0.07.")
	}
	if t.plan.Fair == nil {
		return nil
	}
	return trial.engine.SetFair(now, engine.Fair{MarketID: t.subject.ID, Price: t.subject.Outcome.Price(*t.plan.Fair)})
}

func explain(label string, err error) error {
	if label != "" {
		label = "with " + label + ", "
	}
	if refused, ok := errors.AsType[*engine.RefusedError](err); ok {
		hint := "A backtest keeps to the default risk limits."
		if refused.Rule == engine.RuleNoPosition {
			hint = `A backtest starts with no position. Buy in one --intent, and add "--after 1" to the sale.`
		}
		return fault.New(fault.Refused, "%srefused: %w", label, err).WithHint("%s", hint)
	}
	return fault.New(fault.Usage, "%s%w", label, err).WithHint("%s", fault.From(err).Hint)
}

// Finish ends the test, once the capture has ended.
func (t *Test) Finish() (*Report, error) {
	if t.started == 0 {
		return nil, t.whyNotStarted()
	}
	stats, e := t.player.Stats(), t.trials[0].engine
	report := &Report{
		MarketRef: engine.RefTo(e.Market(t.subject.ID)), Stats: stats, Started: t.started, Latency: market.Duration(t.plan.Latency),
	}
	if t.pair != nil {
		report.Pair = &engine.PairedView{MarketRef: engine.RefTo(e.Market(t.pair.ID)), Inverse: t.inverse()}
	}
	given := t.givenResults()
	for _, trial := range t.trials {
		report.Runs = append(report.Runs, trial.finish(stats.Last, given))
	}
	report.Run = slices.MaxFunc(report.Runs, func(a, b Run) int { return cmp.Compare(a.gain(), b.gain()) })
	report.Assumptions = t.assumptions(report, len(given) > 0)
	if len(report.Runs) == 1 && report.Label == "" {
		report.Runs = nil
	}
	return report, nil
}

func (t *Test) whyNotStarted() error {
	if !t.found() {
		name := t.plan.Market
		if t.subject != nil {
			name = t.plan.Pair
		}
		_, err := t.player.Find(name)
		return err
	}
	state, reason := t.trials[0].engine.Book(t.subject.Key).State()
	return fault.New(fault.Failed, "the capture never has a live book for %s; it ends %s: %s", t.plan.Market, state, reason).
		WithHint("See what it holds with `sf replay`.")
}

// givenResults is the plan's result as ticks, unless the capture had its own.
func (t *Test) givenResults() (ticks []market.Tick) {
	if t.plan.Settle == nil || t.trials[0].engine.Market(t.subject.ID).Settlement != nil {
		return nil
	}
	settled := func(key market.Key, price market.Price) {
		ticks = append(ticks, market.Tick{Kind: market.TickStatus, Market: key, Price: price, Detail: &market.Detail{Status: market.Settled}})
	}
	price := t.subject.Outcome.Price(*t.plan.Settle)
	settled(t.subject.Key, price)
	if t.pair != nil {
		if t.inverse() {
			price = price.Complement()
		}
		settled(t.pair.Key, price)
	}
	return ticks
}
