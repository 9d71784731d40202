package ui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/market"
)

// header is the summary, the health line, and a line for each trouble, as far as
// a third of the screen.
func (s *scene) header(width, height int) []string {
	troubles := s.troubles(width)
	return append([]string{s.summary(width), s.health(width)}, troubles[:min(len(troubles), max(1, height/3))]...)
}

func (s *scene) summary(width int) string {
	parts := []string{s.mode(), faint.paint("up ") + plain.paint(s.Now.Sub(s.Started).Truncate(time.Second).String())}
	parts = append(parts, plain.paint(fmt.Sprint(s.ticksPerSecond))+faint.paint(" ticks/s"))
	if l := s.Latency.TickToEdge; l.Samples > 0 {
		parts = append(parts, faint.paint("tick→edge p50 ")+plain.paint(latency(l.P50))+faint.paint(" p99 ")+plain.paint(latency(l.P99)))
	}
	return withTail(parts, s.profits(), width)
}

// withTail joins as many whole parts as fit before tail, and always the first.
func withTail(parts []string, tail string, width int) string {
	const between = "  "
	for len(parts) > 1 && ansi.StringWidth(strings.Join(parts, between)+"  "+tail) > width {
		parts = parts[:len(parts)-1]
	}
	return apart(strings.Join(parts, between), " ", tail, width)
}

func (s *scene) mode() string {
	switch {
	case s.Demo:
		return badge.paint(" DEMO ")
	case s.trades(false):
		return alarm.paint(" LIVE ")
	case s.trades(true):
		return badge.paint(" PAPER ")
	}
	return badge.paint(" IDLE ")
}

// trades reports whether there is a quote or an intent on paper, or a live one.
func (s *scene) trades(paper bool) bool {
	return slices.ContainsFunc(s.Quotes, func(q engine.QuoteView) bool { return q.Paper == paper }) ||
		slices.ContainsFunc(s.Intents, func(it engine.IntentView) bool { return it.Paper == paper })
}

func (s *scene) mixesModes() bool { return s.trades(false) && s.trades(true) }

// profits never adds paper money to real money.
func (s *scene) profits() string {
	main := faint.paint("P&L ") + profit(sum(s.totals(s.allOnPaper()))).String()
	if paper := s.totals(true); len(paper) > 0 && !s.allOnPaper() {
		return faint.paint("paper ") + profit(sum(paper)).String() + "  " + main
	}
	return main
}

func (s *scene) allOnPaper() bool { return len(s.totals(false)) == 0 && !s.trades(false) }

// totals is the profit of each quote or, with none, of each open position.
func (s *scene) totals(paper bool) (totals []*market.Cash) {
	for _, q := range s.Quotes {
		if q.Paper == paper {
			totals = append(totals, q.Total)
		}
	}
	for _, p := range s.Positions {
		if p.Paper == paper && len(s.Quotes) == 0 {
			totals = append(totals, p.Total)
		}
	}
	return totals
}

// sum is nil if any total is unknown.
func sum(totals []*market.Cash) *market.Cash {
	var all market.Cash
	for _, total := range totals {
		if total == nil {
			return nil
		}
		all += *total
	}
	return &all
}

func (s *scene) health(width int) string {
	var parts, details []string
	for _, f := range s.Feeds {
		parts = append(parts, lamp(f.Connected)+plain.paint(string(f.Venue)))
		details = append(details, faint.paint(feedDetail(f)))
	}
	for _, a := range s.Accounts {
		if a.Mode == engine.Live {
			parts = append(parts, lamp(a.Ready)+plain.paint(string(a.Venue)+" account"))
			details = append(details, faint.paint(" "+nearest(a.Cash, market.Dollar/100).Money()))
		}
	}
	tail := plain.paint(fmt.Sprint(s.Fills)) + faint.paint(" fills")
	for i := range details {
		details[i] = parts[i] + details[i]
	}
	if ansi.StringWidth(strings.Join(details, "  ")+"  "+tail) <= width {
		parts = details
	}
	return withTail(parts, tail, width)
}

func lamp(on bool) string {
	if on {
		return good.paint("● ")
	}
	return bad.paint("○ ")
}

func feedDetail(f feeds.Health) string {
	details := []string{fmt.Sprintf(" lag %dms", f.Lag.Milliseconds())}
	for _, c := range []struct {
		name  string
		count int64
	}{{"gaps", f.Gaps}, {"bad frames", f.BadFrames}, {"reconnects", f.Reconnects}} {
		if c.count > 0 {
			details = append(details, fmt.Sprint(c.name, " ", c.count))
		}
	}
	return strings.Join(details, ", ")
}

// troubles lists what keeps the engine from trading, the gravest first.
func (s *scene) troubles(width int) (lines []string) {
	if s.failure != nil {
		lines = append(lines, alarm.paint(fit(" NOT UPDATING: "+text.Clean(s.failure.Error()), width)))
	}
	for _, r := range s.Risk {
		if r.Halted {
			lines = append(lines, alarm.paint(fit(fmt.Sprintf(" HALTED (%s): %s", r.Mode, text.Clean(r.Reason)), width)))
		}
	}
	for _, f := range s.Feeds {
		if !f.Connected && f.Reason != "" {
			lines = append(lines, warning.paint(fmt.Sprintf("%s feed: %s", f.Venue, f.Reason)))
		}
	}
	for _, a := range s.Accounts {
		if !a.Ready {
			lines = append(lines, warning.paint(fmt.Sprintf("%s %s account: %s", a.Venue, a.Mode, a.Reason)))
		}
	}
	return lines
}
