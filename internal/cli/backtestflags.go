package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/internal/backtest"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/gateway/paper"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/quoteengine"
)

var capturedMoments = named[backtest.Moment]("time")

type backtestFlags struct {
	plan            backtest.Plan
	quote           *testedQuote
	intents, sweeps []string
	latency         market.Duration
	feeRate         *market.Rate
	page            string
}

func newBacktestFlags() *backtestFlags {
	defaults := quoteengine.Defaults()
	return &backtestFlags{latency: market.Duration(paper.DefaultLatency), quote: newTestedQuote(backtest.Strategy{Quote: &defaults})}
}

func (f *backtestFlags) addTo(flags *pflag.FlagSet) {
	flags.StringVar(&f.plan.Market, "market", "", "the `MARKET` of the capture to trade")
	flags.Var(rates.optional(&f.feeRate), "fee-rate", "the taker fee rate, such as 0.07, where the capture does not say")
	flags.Var(durations.of(&f.latency), "latency", "how long an order or a cancel takes to arrive")
	flags.StringArrayVar(&f.intents, "intent", nil, "test an `INTENT` such as \"buy 50 --trigger below:28\" in place of a quote; repeat it, and name earlier ones by --after N or --oco N")
	flags.StringArrayVar(&f.sweeps, "sweep", nil, "compare values of a quote flag, as `FLAG=A,B,C`; repeat it for a grid")
	flags.Var(prices.optional(&f.plan.Fair), "fair", "the fair price, for --center fair and edge triggers")
	flags.StringVar(&f.plan.Pair, "pair", "", "the `MARKET` of the capture that is the same question, for --center pair and --hedge")
	flags.BoolVar(&f.plan.Inverse, "inverse", false, "YES on the pair is NO on the market")
	flags.Var(prices.optional(&f.plan.Settle), "settle", "what YES paid, 100 or 0, if the capture ends before the result")
	flags.StringVar(&f.page, "html", "", "also write the report to `FILE`, as one page")
	f.quote.addTo(flags)
}

func (f *backtestFlags) result() (plan backtest.Plan, err error) {
	plan = f.plan
	plan.Latency = f.latency.Std()
	switch {
	case plan.Market == "":
		return plan, fault.New(fault.Usage, "a backtest needs --market").WithHint("`sf replay FILE` lists a capture's markets.")
	case plan.Latency < 0:
		return plan, fault.New(fault.Usage, "--latency cannot be negative")
	case plan.Inverse && plan.Pair == "":
		return plan, fault.New(fault.Usage, "--inverse needs --pair")
	case len(f.intents) > 0:
		plan.Strategies, err = f.intentStrategy()
	default:
		plan.Strategies, err = sweep(f.quote.strategy(""), f.sweeps)
	}
	for _, s := range plan.Strategies {
		if err == nil {
			err = checkNeeds(&plan, s)
		}
	}
	return plan, err
}

// checkNeeds names the flag that gives what a strategy leans on.
func checkNeeds(plan *backtest.Plan, s backtest.Strategy) error {
	onEdge := slices.ContainsFunc(s.Intents, func(it backtest.Intent) bool { return it.Spec.Trigger.Kind == intents.Edge })
	switch q := s.Quote; {
	case plan.Fair == nil && (onEdge || q != nil && q.Center == quoteengine.Fair):
		return fault.New(fault.Usage, "--center fair and edge triggers need a fair price").WithHint("Give it with --fair CENTS.")
	case plan.Pair == "" && q != nil && (q.Hedge || q.Center == quoteengine.Pair):
		return fault.New(fault.Usage, "--center pair and --hedge need a pair").WithHint("Name another market of the capture with --pair MARKET.")
	}
	return nil
}

// testedQuote is the quote flags, with --until in the capture's time.
type testedQuote struct {
	*quoteFlags
	end backtest.Moment
}

func newTestedQuote(base backtest.Strategy) *testedQuote {
	q := &testedQuote{newQuoteFlags(*base.Quote), base.Until}
	q.set.Lookup("until").Value = capturedMoments.of(&q.end)
	return q
}

func (q *testedQuote) strategy(label string) backtest.Strategy {
	return backtest.Strategy{Label: label, Quote: new(q.result()), Until: q.end}
}

// sweep is base with every combination of the axes' values.
func sweep(base backtest.Strategy, axes []string) ([]backtest.Strategy, error) {
	grid := []backtest.Strategy{base}
	var swept []string
	for _, axis := range axes {
		name, list, ok := strings.Cut(strings.TrimLeft(axis, "-"), "=")
		values := strings.Split(strings.ReplaceAll(list, " ", ""), ",")
		switch {
		case !ok || newTestedQuote(base).set.Lookup(name) == nil:
			return nil, fault.New(fault.Usage, "--sweep %.100q is not a quote flag with its values", axis).WithHint("Write it like --sweep spread=1,2,4.")
		case slices.Contains(swept, name):
			return nil, fault.New(fault.Usage, "%s is swept twice", name).WithHint("List all its values in one --sweep.")
		case len(grid)*len(values) > backtest.MaxStrategies:
			return nil, fault.New(fault.Usage, "a sweep can have at most %d settings", backtest.MaxStrategies).WithHint("Split it into several backtests.")
		}
		var wider []backtest.Strategy
		for _, s := range grid {
			for _, value := range values {
				q := newTestedQuote(s)
				if err := q.set.Set(name, value); err != nil {
					return nil, fault.New(fault.Usage, "--sweep: %w", err)
				}
				wider = append(wider, q.strategy(strings.TrimSpace(s.Label+" "+name+"="+value)))
			}
		}
		grid, swept = wider, append(swept, name)
	}
	return grid, nil
}

func (f *backtestFlags) intentStrategy() ([]backtest.Strategy, error) {
	quoted := len(f.sweeps) > 0
	f.quote.set.VisitAll(func(flag *pflag.Flag) { quoted = quoted || flag.Changed })
	if quoted {
		return nil, fault.New(fault.Usage, "--intent cannot go with quote flags or --sweep").WithHint("Test the quote and the intents in separate backtests.")
	}
	var s backtest.Strategy
	for earlier, line := range f.intents {
		it, err := parseTestedIntent(line, earlier)
		if err != nil {
			return nil, fault.New(fault.Usage, "--intent %.100q: %w", line, err).WithHint(`Write it like --intent "buy 50 --trigger below:28".`)
		}
		s.Intents = append(s.Intents, it)
	}
	return []backtest.Strategy{s}, nil
}

// parseTestedIntent reads what follows `sf intent`, without the market.
func parseTestedIntent(line string, earlier int) (it backtest.Intent, err error) {
	var n ops.NewIntent
	flags := pflag.NewFlagSet("intent", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	intentFlags(flags, &n)
	flags.Var(capturedMoments.of(&it.Expires), "expire", "")
	links := map[string]*int{"after": &it.After, "oco": &it.OCO}
	for name, position := range links {
		flags.IntVar(position, name, 0, "")
	}
	if err := flags.Parse(strings.Fields(line)); err != nil {
		return it, err
	}
	for _, name := range []string{"after", "oco"} {
		if position := *links[name]; flags.Changed(name) && (position < 1 || position > earlier) {
			return it, fmt.Errorf("--%s takes the position of an earlier --intent, counting from 1", name)
		}
	}
	outcome := market.Yes
	if n.Side != nil {
		outcome = *n.Side
	}
	direction, known := map[string]market.Direction{"buy": market.Buying(outcome), "sell": market.Selling(outcome)}[flags.Arg(0)]
	if !known || flags.NArg() != 2 {
		return it, errors.New("it takes buy or sell, a quantity and flags")
	}
	err = readDeal(&n.Deal, []string{"", flags.Arg(1)})
	it.Spec = n.Spec(direction)
	return it, err
}
