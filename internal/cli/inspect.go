package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/policy"
	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/market"
)

// inspection is a book and its market's terms as one object. The names that both
// have are taken from the terms.
type inspection struct {
	engine.BookView
	*market.Market
}

func (in *invocation) inspectCommand() *cobra.Command {
	var depth count
	var size market.Size
	return define(in, command[inspection]{
		use:      "inspect MARKET",
		access:   readsMarkets.About(policy.Research),
		short:    "Show a market's book with its rules, tick grid, fees and close time",
		examples: []example{{"sf inspect MARKET", "read the terms before trading"}},
		args:     cobra.ExactArgs(1),
		flags: func(flags *pflag.FlagSet) {
			flags.Var(counts.of(&depth), "depth", "levels a side (10 for people, all with --json)")
			edgeSizeFlag(flags, &size)
		},
		run: func(ctx context.Context, args []string) (inspection, error) {
			l, err := in.lookAt(ctx, args, size)
			if err != nil {
				return inspection{}, err
			}
			err = l.readBooks(ctx)
			return inspection{l.books(in.levelsShown(depth))[0], l.markets[0]}, err
		},
		print: func(w io.Writer, i inspection) {
			printBook(w, &i.BookView)
			fmt.Fprintln(w)
			printTerms(w, i.Market)
		},
	})
}

func printTerms(w io.Writer, m *market.Market) {
	const rulesWidth = 79
	table := text.NewTable(w)
	rowIf := func(known bool, name, value string) {
		if known {
			table.Row(name, value)
		}
	}
	table.Row("Id", m.ID)
	rowIf(m.Event != "", "Event", m.Event)
	table.Row("Status", string(m.Status))
	rowIf(m.Settlement != nil, "YES paid", inCents(m.Settlement))
	table.Row("Closes", text.Time(m.CloseTime))
	rowIf(m.ExpectedExpiry != 0, "Expected to end", text.Time(m.ExpectedExpiry))
	rowIf(m.GameStart != 0, "Game starts", text.Time(m.GameStart))
	table.Row("Tick", describeGrid(m.Grid))
	table.Row("Taker fee", describeFee(&m.Fees, m.Fees.Taker))
	table.Row("Maker fee", describeFee(&m.Fees, m.Fees.Maker))
	table.Row("Minimum size", fmt.Sprintf("%s, in steps of %s", m.MinSize, m.SizeStep))
	rowIf(m.MinTakerCost > 0, "Minimum taker buy", m.MinTakerCost.Money())
	rowIf(m.TakerDelay > 0, "Taker delay", m.TakerDelay.String())
	rowIf(m.Tokens[market.Yes] == "", "Shard", fmt.Sprint(m.Shard))
	for outcome, token := range m.Tokens {
		rowIf(token != "", strings.ToUpper(market.Outcome(outcome).String())+" token", strings.TrimSpace(token+" "+m.Labels[outcome]))
	}
	table.Flush()
	if rules := strings.TrimSpace(m.Rules); rules != "" {
		fmt.Fprintf(w, "\nRules\n%s\n", ansi.Wrap(text.CleanLines(rules), rulesWidth, ""))
	}
}

func describeGrid(grid market.Grid) string {
	if len(grid) == 0 {
		return "unknown"
	}
	bands := make([]string, len(grid))
	for i, band := range grid {
		bands[i] = fmt.Sprintf("%sc from %s to %s", band.Step, band.From, band.To)
	}
	return strings.Join(bands, ", ")
}

func describeFee(fees *market.Fees, rate market.Rate) string {
	switch {
	case !fees.Known:
		return "unknown"
	case rate == 0:
		return "none"
	}
	return fmt.Sprintf("rate %s (%sc a contract at 50c)", rate, fees.PerContract(rate, market.Payout/2))
}
