package quoteengine

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sf-engine/sf/internal/proptest"
	"github.com/sf-engine/sf/market"
)

func TestMain(m *testing.M) { proptest.Main(m) }

var levels = proptest.Levels

const (
	cent, contract = market.Cent, market.Contract
	noon           = market.Time(12 * time.Hour)
)

// quote is a ladder's settings and inputs.
type quote struct {
	Settings
	in Inputs
}

// plainQuote has the default settings, on a one-cent book of 46 to 54 with a pair at 58 to 62.
func plainQuote() *quote {
	terms := func() *market.Market {
		return &market.Market{Grid: market.UniformGrid(cent), Fees: market.TakerFees(70_000), MinSize: contract}
	}
	return &quote{Defaults(), Inputs{
		Now: noon, Market: terms(), Book: proptest.BookOf(levels(46, 300), levels(54, 100)),
		Pair: Paired{Market: terms(), Book: proptest.BookOf(levels(58, 100), levels(62, 3))},
	}}
}

func (q *quote) want() *Ladder {
	l := new(Ladder)
	l.Want(&q.Settings, &q.in)
	return l
}

// describe gives "bids | asks", with the reason for a side that is absent.
func describe(l *Ladder) string {
	var sides []string
	for _, side := range l.Sides {
		text := side.Absent
		for _, rung := range side.Rungs() {
			text += fmt.Sprintf(" %s@%s", rung.Size, rung.Price)
		}
		sides = append(sides, strings.TrimSpace(text))
	}
	if sides[0] == sides[1] {
		return sides[0]
	}
	return strings.Join(sides, " | ")
}

func TestEachSetting(t *testing.T) {
	const limited, wide = "the position or exposure limit is reached", "the book is one-sided or wider than the max book spread"
	soon := noon.Add(4 * time.Minute)
	for _, c := range []struct {
		name string
		set  func(q *quote)
		want string
	}{
		{"defaults", func(*quote) {}, "5@49 | 5@51"},
		{"spread and size", func(q *quote) { q.Spread, q.Size = 5*cent, 8*contract }, "8@47 | 8@53"},
		{"layers", func(q *quote) { q.Layers, q.LayerSpacing = 3, 2*cent }, "5@49 5@47 5@45 | 5@51 5@53 5@55"},
		{"layers finer than the grid", func(q *quote) { q.Layers, q.LayerSpacing = 3, 10 }, "5@49 5@48 5@47 | 5@51 5@52 5@53"},
		{"micro", func(q *quote) { q.Center = Micro }, "5@51 | 5@53"},
		{"fair", func(q *quote) { q.Center, q.in.Fair = Fair, new(48*cent) }, "5@47 | 5@49"},
		{"fair beyond the book", func(q *quote) { q.Center, q.in.Fair = Fair, new(70*cent) }, "5@53 | 5@71"},
		{"no fair", func(q *quote) { q.Center = Fair }, "there is no current fair price"},
		{"pair", func(q *quote) { q.Center = Pair }, "5@53 | 5@61"},
		{"inverse pair", func(q *quote) { q.Center, q.in.Pair.Inverse = Pair, true }, "5@39 | 5@47"},
		{"no pair", func(q *quote) { q.Center, q.in.Pair = Pair, Paired{} }, "the market has no pair"},
		{"bias", func(q *quote) { q.Bias = 2 * cent }, "5@51 | 5@53"},
		{"skew when half long", func(q *quote) { q.in.Position = 25 * contract }, "5@48 | 5@50"},
		{"skew when half short", func(q *quote) { q.in.Position = -25 * contract }, "5@50 | 5@52"},
		{"fade", func(q *quote) { q.Fade, q.in.LastFill[market.Bid] = 4*cent, noon }, "5@45 | 5@51"},
		{"fade after a half-life", func(q *quote) { q.Fade, q.in.LastFill[market.Ask] = 4*cent, noon.Add(-30*time.Second) }, "5@49 | 5@53"},
		{"fade ends", func(q *quote) { q.in.LastFill[market.Bid] = noon.Add(-time.Minute) }, "5@49 | 5@51"},
		{"max long", func(q *quote) { q.Skew, q.in.Position = 0, 48*contract }, "2@49 | 5@51"},
		{"max short", func(q *quote) { q.Skew, q.in.Position = 0, -50*contract }, "5@49 | " + limited},
		{"max exposure", func(q *quote) { q.MaxExposure = 980_000 }, "2@49 | 2@51"},
		{"max book spread", func(q *quote) { q.MaxBookSpread = 7 * cent }, wide},
		{"one-sided book", func(q *quote) { q.in.Book = proptest.BookOf(levels(46, 1), nil) }, wide},
		{"stop before", func(q *quote) { q.in.Market.CloseTime = soon }, "the market is at or near its close"},
		{"expiry", func(q *quote) { q.in.Market.ExpectedExpiry = soon }, "the market is at or near its expected expiry"},
		{"game start", func(q *quote) { q.in.Market.GameStart = soon }, "the game is starting or has started, and the quote is not in-play"},
		{"in play", func(q *quote) { q.in.Market.GameStart, q.InPlay = soon, true }, "5@49 | 5@51"},
		{"until", func(q *quote) { q.Until = noon }, "its until time has passed"},
		{"hedge", func(q *quote) { q.Hedge = true }, "5@49 | 3@64"},
		{"hedge under the pair's minimum", func(q *quote) { q.Hedge, q.in.Pair.Market.MinSize, q.MaxLong = true, 3*contract, 2*contract }, limited + " | 3@64"},
		{"maker fee", func(q *quote) {
			q.Spread, q.in.Market.Grid, q.in.Market.Fees.Maker = 20, market.UniformGrid(10), 17_500
		}, "5@49.5 | 5@50.5"},
		{"unknown fees", func(q *quote) { q.in.Market.Fees.Known = false }, "the market's fee schedule is unknown"},
		{"unknown grid", func(q *quote) { q.in.Market.Grid = nil }, "the market's price grid is unknown"},
		{"stale book", func(q *quote) { q.in.Book.Invalidate("a gap") }, "a gap"},
	} {
		q := plainQuote()
		c.set(q)
		if got := describe(q.want()); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestLadderExpiresWhenTimeWouldChangeIt(t *testing.T) {
	q := plainQuote()
	q.in.Market.CloseTime = noon.Add(time.Hour)
	if got := q.want().Expires.Sub(noon); got != 55*time.Minute {
		t.Errorf("before the close: expires in %s", got)
	}
	q.in.LastFill[market.Ask] = noon.Add(-40 * time.Second)
	if got := q.want().Expires.Sub(noon); got != 20*time.Second {
		t.Errorf("while fading: expires in %s", got)
	}
}

func TestSettingsThatCannotWork(t *testing.T) {
	for want, spoil := range map[string]func(*quote){
		"minimum":   func(q *quote) { q.Size = contract / 2 },
		"spread":    func(q *quote) { q.Spread = 0 },
		"layers":    func(q *quote) { q.Layers = MaxLayers + 1 },
		"negative":  func(q *quote) { q.Fade = -1 },
		"100 cents": func(q *quote) { q.Bias = -1e18 },
		"no room":   func(q *quote) { q.MaxLong, q.MaxShort = 0, 0 },
		"stop-loss": func(q *quote) { q.StopLoss = 0 },
	} {
		q := plainQuote()
		spoil(q)
		if err := q.Check(q.in.Market); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOrderHeldBackByItsHedgeReturns(t *testing.T) {
	q := plainQuote()
	q.Hedge = true
	resting := place(q.want())
	q.in.Pair.Book = proptest.BookOf(levels(58, 100), levels(59, 100))
	if missing := q.want().Diff(&q.Settings, q.in.Market, resting); !missing[market.Ask][0] || resting[market.Ask][0].Verdict != Replace {
		t.Errorf("the ask stays at %sc although %s is wanted", resting[market.Ask][0].Price, describe(q.want()))
	}
}

func TestLadderThatMovesOneLayerKeepsTheOthers(t *testing.T) {
	q := plainQuote()
	q.Layers = 3
	resting := place(q.want())
	q.Bias = cent
	missing := q.want().Diff(&q.Settings, q.in.Market, resting)
	var got []Verdict
	for _, r := range append(resting[market.Bid], resting[market.Ask]...) {
		got = append(got, r.Verdict)
	}
	want := []Verdict{Keep, Keep, Replace, Pull, Keep, Keep}
	if !slices.Equal(got, want) || missing != (Missing{{true}, {false, false, true}}) {
		t.Errorf("verdicts are %v, want %v; missing %v", got, want, missing)
	}
}

func TestNothingIsAllocated(t *testing.T) {
	q := plainQuote()
	q.Layers, q.Hedge, q.Center, q.in.Market.Fees.Maker = 3, true, Pair, 17_500
	l := q.want()
	resting := place(l)
	if allocs := testing.AllocsPerRun(10, func() {
		q.Bias += cent
		l.Want(&q.Settings, &q.in)
		l.Diff(&q.Settings, q.in.Market, resting)
	}); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}
