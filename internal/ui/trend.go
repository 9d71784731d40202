package ui

import (
	"slices"
	"time"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/market"
)

const (
	trendStep = time.Second
	// longestTrend is more samples than any sparkline has room for. Older ones go.
	longestTrend = 120
	// shortestSparkline is the least room in which a trend says anything.
	shortestSparkline = 4
)

// trend is a figure's latest samples, oldest first.
type trend []int64

func (t trend) with(sample int64) trend { return append(t[max(0, len(t)+1-longestTrend):], sample) }

// sparkline draws the latest samples that fit, between their own lowest and highest.
func (t trend) sparkline(width int) string {
	if t = t[max(0, len(t)-max(width, 0)):]; len(t) < 2 || width < shortestSparkline {
		return ""
	}
	bars := []rune("▁▂▃▄▅▆▇█")
	low, high := slices.Min(t), slices.Max(t)
	line := make([]rune, len(t))
	for i, sample := range t {
		if line[i] = bars[0]; high > low {
			line[i] = bars[market.MulDiv(sample-low, int64(len(bars)-1), high-low, market.Down)]
		}
	}
	return signStyle(t[len(t)-1] - t[0]).paint(string(line))
}

// trends is the past of what is on the screen. What leaves the screen is forgotten.
type trends struct {
	sampled market.Time
	mids    map[string]trend    // by market
	gains   map[market.ID]trend // by quote
	profit  trend
	onPaper bool // whether profit is of the paper ledger
}

func (s *scene) sampleTrends() {
	old := s.trends
	if s.Now.Sub(old.sampled) < trendStep {
		return
	}
	s.trends = trends{sampled: s.Now, mids: map[string]trend{}, gains: map[market.ID]trend{}, onPaper: s.allOnPaper()}
	for _, b := range s.Books {
		s.mids[b.MarketID] = old.mids[b.MarketID]
		if top := b.Liquidity; b.State == book.Live && top.Bid != nil && top.Ask != nil {
			s.mids[b.MarketID] = old.mids[b.MarketID].with(int64(*top.Bid + *top.Ask))
		}
	}
	for i := range s.Quotes {
		if q := &s.Quotes[i]; q.Total != nil {
			s.gains[q.ID] = old.gains[q.ID].with(int64(*q.Total))
		}
	}
	if s.onPaper == old.onPaper {
		s.profit = old.profit
	}
	if total := sum(s.totals(s.onPaper)); total != nil {
		s.profit = s.profit.with(int64(*total))
	}
}

func (s *scene) profitTrend(width int) string {
	if line := s.profit.sparkline(width); line != "" {
		return faint.paint("P&L ") + line
	}
	return ""
}
