package backtest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/replay"
	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/market"
)

// Report is the outcome of a test.
type Report struct {
	engine.MarketRef
	Pair *engine.PairedView `json:"pair,omitempty"`
	replay.Stats
	// Started is when the market first had a live book.
	Started     market.Time     `json:"startedAt"`
	Latency     market.Duration `json:"latency"`
	Assumptions []string        `json:"assumptions"`
	// Run is the only run, or the first of a sweep's Runs with the highest P&L.
	Run
	Runs []Run `json:"runs,omitempty"`
}

// Run is the outcome of one strategy. Its money is over the market and its pair.
type Run struct {
	Label string `json:"label,omitempty"`
	// PnL is nil only if something is held that has never had a price.
	PnL      *market.Cash `json:"pnl"`
	Realised market.Cash  `json:"realisedPnl"`
	// BeforeTakerFees is set, and Fees nil, if a fill took liquidity at an unknown fee.
	BeforeTakerFees bool         `json:"beforeTakerFees"`
	Fees            *market.Cash `json:"fees"`
	MaxDrawdown     market.Cash  `json:"maxDrawdown"`
	// Position is YES less NO in the market after the last fill. It is valued at
	// Mark, which is the Settlement if there was one.
	Position   market.Size   `json:"position"`
	Mark       *market.Cents `json:"mark"`
	Settlement *market.Price `json:"settlement"`
	// Notes say what held the strategy back.
	Notes     []string              `json:"notes"`
	Quote     *engine.QuoteView     `json:"quote,omitempty"`
	Intents   []engine.IntentView   `json:"intents,omitempty"`
	Positions []engine.PositionView `json:"positions"`
	Fills     []engine.FillView     `json:"fills"`

	series series
	trades []market.Fill // those of Fills in the market itself, in the terms of its book
}

func (r *Run) gain() market.Cash {
	if r.PnL == nil {
		return r.Realised
	}
	return *r.PnL
}

func (r *Run) volume() (total market.Size) {
	for i := range r.Fills {
		total += r.Fills[i].Size
	}
	return total
}

// assumptions lists what the result rests on that the capture did not say.
func (t *Test) assumptions(r *Report, settledByUser bool) (list []string) {
	add := func(applies bool, format string, args ...any) {
		if applies {
			list = append(list, fmt.Sprintf(format, args...))
		}
	}
	e := t.trials[0].engine
	for _, match := range []*replay.Match{t.subject, t.pair} {
		if match == nil {
			continue
		}
		terms := e.Market(match.ID)
		add(match.Assumed, "The capture has no metadata for %s, so this assumes a %s grid, no maker fee and no close time.", terms.Name, gridName(terms.Grid))
		add(!match.Assumed && match.FeesUnstated, "The capture does not give the fees of %s, so this assumes no maker fee.", terms.Name)
		state, reason := e.Book(match.Key).State()
		add(state == book.Stale, "The book of %s ends unusable: %s.", terms.Name, reason)
	}
	add(r.BeforeTakerFees, "Taker fees are unknown and are NOT in the P&L, which is too high by that much. Give them with --fee-rate.")
	add(r.Quote != nil && t.feesUnknown[t.subject.ID], "Taker fees are unknown. Quotes pay none, but the stop-loss leaves out the fee for getting out; --fee-rate gives it.")
	add(settledByUser, "The result, YES at %sc, is from --settle.", text.Or(r.Settlement))
	add(t.plan.Settle != nil && !settledByUser, "The capture has the result, YES at %sc, so --settle is not used.", text.Or(r.Settlement))
	add(r.Settlement == nil && slices.ContainsFunc(r.Runs, Run.holds),
		"The capture ends before the result, so what is held is marked at the last mid, or as far as a one-sided book has moved it. --settle gives the result.")
	add(r.Gaps+r.BadFrames > 0, "Sequence gaps: %d. Bad frames: %d. Nothing is sent on a book that one has spoiled until its next snapshot.", r.Gaps, r.BadFrames)
	add(r.Truncated, "The capture is cut off; its whole frames were used.")
	add(len(r.Runs) > 1, "The best of %d settings on one capture is fitted to it. Check it on another.", len(r.Runs))
	add(true, "Orders and cancels take %s, join the back of the queue and do not move the market. The default risk limits and the lowest rate tier apply.", r.Latency)
	return list
}

func (r Run) holds() bool {
	return slices.ContainsFunc(r.Positions, func(p engine.PositionView) bool { return p.Position != 0 })
}

func gridName(grid market.Grid) string {
	if len(grid) == 0 || grid[0].Step == market.Cent {
		return "one-cent"
	}
	return grid[0].Step.String() + "c"
}

// figure is one line of the summary.
type figure struct{ Name, Value, Detail string }

func (r *Report) figures() []figure {
	pnl, fees := figure{"P&L", signedMoney(r.gain()), "after fees; realised " + signedMoney(r.Realised)}, "unknown"
	if r.BeforeTakerFees {
		pnl.Detail = "BEFORE taker fees; realised " + signedMoney(r.Realised)
	} else {
		fees = toCent(*r.Fees).Money()
	}
	position := figure{"Position", r.Position.String(), "YES less NO"}
	if r.Settlement != nil {
		position.Detail = fmt.Sprintf("YES less NO, settled at %sc", r.Settlement)
	} else if r.Position != 0 {
		position.Detail = fmt.Sprintf("YES less NO, marked at %sc", text.Or(r.Mark))
	}
	figures := []figure{
		pnl, position,
		{"Fills", humanize.Comma(int64(len(r.Fills))), r.volume().String() + " contracts"},
		{"Fees", fees, "maker and taker"},
		{"Max drawdown", toCent(r.MaxDrawdown).Money(), "from the peak of P&L"},
	}
	q := r.Quote
	if q == nil {
		return figures
	}
	share := span{0, int64(r.duration())}.place(int64(q.TimeQuoted), 100)
	figures = append(figures,
		figure{"Spread captured", signedMoney(q.SpreadCaptured), "against the mid at each fill"},
		figure{"Markout at 60s", markout(q.Markouts.Minute), fmt.Sprintf("%s at 1s, %s at 10s", markout(q.Markouts.Second), markout(q.Markouts.TenSeconds))},
		figure{"Time quoted", roughly(q.TimeQuoted.Std()).String(), fmt.Sprintf("%d%% of the test, on both sides", share)})
	if q.Unhedged != nil {
		figures = append(figures, figure{"Unhedged", q.Unhedged.String(), q.HedgeReason})
	}
	return figures
}

func (r *Report) duration() time.Duration { return max(r.Last.Sub(r.Started), 0) }

// extent says what was played.
func (r *Report) extent() string {
	extent := fmt.Sprintf("%s from %s, %s frames", roughly(r.duration()), r.Started.Std().Format(time.RFC3339), humanize.Comma(r.Frames))
	if r.Pair != nil {
		extent += ", paired with " + r.Pair.Name
	}
	return extent
}

// strategy spells the quote's main settings. It is "" for intents, which have a table.
func (r *Report) strategy() string {
	if r.Quote == nil {
		return ""
	}
	s := &r.Quote.Settings
	return fmt.Sprintf("spread %sc around the %s price, size %s, layers %d, skew %sc, max long %s, max short %s, stop-loss %s",
		s.Spread, s.Center, s.Size, s.Layers, s.Skew, s.MaxLong, s.MaxShort, s.StopLoss.Money())
}

// table is a heading and its rows. Best is the row that stands out, if not negative.
type table struct {
	Columns []string
	Rows    [][]string
	Best    int
}

func (r *Report) sweepTable() table {
	t := table{Columns: []string{"Settings", "P&L", "Drawdown", "Fills", "Position", "Markout 60s", "Quoted"}}
	for i := range r.Runs {
		run := &r.Runs[i]
		if run.Label == r.Label {
			t.Best = i
		}
		t.Rows = append(t.Rows, []string{
			run.Label, signedMoney(run.gain()), toCent(run.MaxDrawdown).Money(), humanize.Comma(int64(len(run.Fills))), run.Position.String(),
			markout(run.Quote.Markouts.Minute), roughly(run.Quote.TimeQuoted.Std()).String(),
		})
	}
	return t
}

// notes has those of every run.
func (r *Report) notes() []string {
	if len(r.Runs) == 0 {
		return r.Notes
	}
	var notes []string
	for i := range r.Runs {
		for _, note := range r.Runs[i].Notes {
			notes = append(notes, r.Runs[i].Label+": "+note)
		}
	}
	return notes
}

func (r *Report) intentTable() table {
	t := table{Columns: []string{"Intent", "Trigger", "Filled", "Average", "Status"}, Best: -1}
	for i, it := range r.Intents {
		t.Rows = append(t.Rows, []string{
			fmt.Sprintf("%d. %s %s %s", i+1, it.Action, it.Quantity, it.Side), it.Trigger.String(), it.Filled.String(), text.Or(it.Average),
			strings.TrimSuffix(string(it.Status)+": "+it.Reason, ": "),
		})
	}
	return t
}

const cent = market.Dollar / 100

func toCent(amount market.Cash) market.Cash {
	return market.Cash(market.MulDiv(int64(amount+cent/2), 1, int64(cent), market.Down)) * cent
}

func signedMoney(amount market.Cash) string {
	if amount = toCent(amount); amount > 0 {
		return "+" + amount.Money()
	}
	return amount.Money()
}

func markout(gain *market.Cents) string {
	if gain == nil {
		return text.Unknown
	}
	return gain.Price(market.Down).String() + "c"
}

func roughly(d time.Duration) time.Duration {
	if d < time.Minute {
		return d.Round(time.Millisecond)
	}
	return d.Round(time.Second)
}
