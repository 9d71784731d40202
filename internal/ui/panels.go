package ui

import (
	"fmt"
	"strings"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/market"
)

// shortestName is as far as a market's name is cut.
const shortestName = 14

// quoteTable lists the quotes after the first shown, which have ladders.
func (s *scene) quoteTable(shown int) table {
	t := table{counted: true, columns: []column{
		{"Quotes", shortestName + 3}, {title: "bid"}, {title: "ask"}, {title: "pos"}, {title: "P&L"}, {"", 12},
	}}
	if len(s.Quotes) == 0 && (s.Quoting || !s.Runtime) {
		t.empty = "none; add one with `sf quote create MARKET --paper`"
	}
	for _, q := range s.Quotes[shown:] {
		name := q.Name
		if q.Paper && s.mixesModes() {
			name = "paper " + name
		}
		t.rows = append(t.rows, []cell{
			{name, plain}, bestOrder(market.Bid, q.Bids), bestOrder(market.Ask, q.Asks),
			{position(q.Position), plain}, profit(q.Total), remark(&q),
		})
		if s.isSelected(q.ID) {
			t.selectLast()
		}
	}
	return t
}

func bestOrder(side market.Side, orders []market.Level) cell {
	if len(orders) == 0 {
		return cell{text.Unknown, faint}
	}
	return cell{fmt.Sprintf("%s @ %s", contracts(orders[0].Size), orders[0].Price), sideStyles[side]}
}

// remark is why a side is absent, or else the market's question.
func remark(q *engine.QuoteView) cell {
	switch {
	case q.Status != engine.QuoteActive:
		return cell{because(string(q.Status), q.Reason), warning}
	case q.BidReason == "" && q.AskReason == "":
		return cell{q.Title, faint}
	case q.BidReason == q.AskReason:
		return cell{q.BidReason, warning}
	case q.AskReason == "":
		return cell{because("no bid", q.BidReason), warning}
	case q.BidReason == "":
		return cell{because("no ask", q.AskReason), warning}
	}
	return cell{because("no bid", q.BidReason) + "; " + because("no ask", q.AskReason), warning}
}

func (s *scene) intentTable() table {
	t := table{counted: true, unlisted: max(s.IntentCount-len(s.Intents), 0), columns: []column{
		{"Intents", shortestName + 1}, {"deal", 16}, {"trigger", 10}, {title: "filled"}, {"market", 10}, {"status", 18},
	}}
	if s.Runtime && !s.Quoting {
		t.empty = "none; add one with `sf intent buy MARKET QTY --trigger below:C --paper`"
	}
	for i := range s.Intents {
		it := &s.Intents[i]
		id := it.ID.Short()
		if it.Paper && s.mixesModes() {
			id += " paper"
		}
		t.rows = append(t.rows, []cell{
			{id, faint}, {deal(it), sideStyles[sideOf(it.Trade)]}, {it.Trigger.String(), awaited},
			{contracts(it.Filled), plain}, {it.Name, plain}, progressOf(it),
		})
		if s.isSelected(it.ID) {
			t.selectLast()
		}
	}
	return t
}

func deal(it *engine.IntentView) string {
	return fmt.Sprintf("%s %s %s", it.Action, contracts(it.Quantity), strings.ToUpper(it.Side.String()))
}

// sideOf is the side of the book on which a trade puts us, and so its colour.
func sideOf(t engine.Trade) market.Side {
	if t.Action == "buy" {
		return t.Side.BuySide()
	}
	return t.Side.BuySide().Opposite()
}

func progressOf(it *engine.IntentView) cell {
	tone := plain
	switch it.Status {
	case engine.IntentExecuting, engine.IntentFilled:
		tone = ours
	case engine.IntentPending:
		tone = faint
	case engine.IntentFailed:
		tone = warning
	default:
	}
	return cell{because(string(it.Status), it.Reason), tone}
}

func (s *scene) edgeTable() table {
	t := table{counted: true, empty: "no fair price or pair has a live book", columns: []column{
		{"Edges", shortestName}, {title: "buy"}, {title: "net"}, {title: "fair"}, {title: "mid"}, {title: "max size"}, {"book", 6},
	}}
	for _, e := range s.Edges {
		name, net, most := e.Name, cell{text.Unknown, faint}, text.Unknown
		if e.Pair != nil {
			name = "⇄ " + name + " / " + e.Pair.Name
		}
		if e.Net != nil {
			net = cell{signed(cents(*e.Net)), signStyle(*e.Net)}
		}
		if e.MaxSize != nil {
			most = contracts(*e.MaxSize)
		}
		t.rows = append(t.rows, []cell{
			{name, plain}, {strings.ToUpper(e.Direction.String()), plain}, net, {cents(e.Fair).String(), plain},
			{text.Or(e.Mid), plain}, {most, plain}, {e.Liquidity.Score.String(), faint},
		})
	}
	return t
}

func (s *scene) fillTable() table {
	t := table{empty: "none yet", columns: []column{{"Fills", shortestName}, {"", 20}, {title: "ago"}, {title: "fee"}}}
	for _, f := range s.RecentFills {
		trade := cell{fmt.Sprintf("%s %s %s @ %s", f.Action, contracts(f.Size), strings.ToUpper(f.Side.String()), cents(f.Price)), sideStyles[sideOf(f.Trade)]}
		if f.Status == market.Failed {
			trade = cell{"failed: " + trade.words, warning}
		}
		t.rows = append(t.rows, []cell{{f.Name, plain}, trade, {age(s.Now.Sub(f.Time)), faint}, {f.Fee.Money(), faint}})
	}
	return t
}

// eventTable leaves out fills, which have their own.
func (s *scene) eventTable() table {
	const longestName = 24 // what happened matters more than the end of a slug
	t := table{columns: []column{{"Events", shortestName}, {title: "ago"}, {"", 18}}}
	for _, e := range s.Events {
		if e.Kind == engine.Filled {
			continue
		}
		tone := plain
		if e.Kind.Troubling() {
			tone = warning
		}
		t.rows = append(t.rows, []cell{{text.Cut(e.Name, longestName), plain}, {age(s.Now.Sub(e.Time)), faint}, {e.Text, tone}})
	}
	return t
}
