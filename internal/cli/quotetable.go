package cli

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/market"
)

func printQuote(w io.Writer, q engine.QuoteView) { printQuotes(w, []engine.QuoteView{q}) }

func printQuotes(w io.Writer, quotes []engine.QuoteView) {
	if len(quotes) == 0 {
		fmt.Fprintln(w, "No quotes. Try `sf quote create MARKET --paper`.")
		return
	}
	table := text.NewTable(w, "ID", "MARKET", "MODE", "STATUS", "BID", "ASK", "POSITION", "P&L", "FILLS")
	for _, q := range quotes {
		table.Row(q.ID.Short(), text.Cut(q.Name, nameWidth), engine.ModeOf(q.Paper).String(), string(q.Status),
			spellOrders(q.Bids), spellOrders(q.Asks), q.Position.String(), text.Money(q.Total), strconv.Itoa(q.Fills))
	}
	table.Flush()
	for i := range quotes {
		for _, remark := range quoteRemarks(&quotes[i]) {
			fmt.Fprintf(w, "%s: %s\n", quotes[i].ID.Short(), text.Clean(remark))
		}
	}
}

// nameWidth is the room for a market's name in a table.
const nameWidth = 48

func spellOrders(levels []market.Level) string {
	var parts []string
	for _, level := range levels {
		parts = append(parts, fmt.Sprintf("%s@%s", level.Size, level.Price))
	}
	return cmp.Or(strings.Join(parts, " "), text.Unknown)
}

// quoteRemarks is what does not fit a column: why a side is absent, and how it has done.
func quoteRemarks(q *engine.QuoteView) (remarks []string) {
	add := func(applies bool, format string, args ...any) {
		if applies {
			remarks = append(remarks, fmt.Sprintf(format, args...))
		}
	}
	if q.BidReason == q.AskReason {
		add(q.BidReason != "" && q.Status != engine.QuoteCancelled, "not quoting: %s", q.BidReason)
	} else {
		add(q.BidReason != "", "no bid: %s", q.BidReason)
		add(q.AskReason != "", "no ask: %s", q.AskReason)
	}
	add(q.HedgeReason != "", "%s unhedged: %s", text.Or(q.Unhedged), q.HedgeReason)
	add(q.PairedCapital > 0, "%s is held in complete pairs of YES and NO", q.PairedCapital.Money())
	add(q.Fills > 0, "realised %s, unrealised %s, fees %s, spread captured %s, quoted %s",
		q.Realised.Money(), text.Money(q.Unrealised), q.Fees.Money(), q.SpreadCaptured.Money(), q.TimeQuoted.Std().Round(time.Second))
	add(q.Fills > 0, "markout in cents a contract: %s at 1s, %s at 10s, %s at 60s",
		text.Or(q.Markouts.Second), text.Or(q.Markouts.TenSeconds), text.Or(q.Markouts.Minute))
	return remarks
}
