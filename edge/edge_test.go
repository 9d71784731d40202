package edge_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/edge"
	"github.com/sf-engine/sf/internal/proptest"
	"github.com/sf-engine/sf/market"
)

func TestMain(m *testing.M) { proptest.Main(m) }

var levels = proptest.Levels

// leg is a random market, with its tracker.
type leg struct {
	oracle
	tracker   *edge.Tracker
	grid      market.Grid
	mid, fair market.Price
	size      market.Size
}

func drawLeg(t *rapid.T, mid market.Price) *leg {
	l := &leg{grid: proptest.Grid(t), mid: mid, size: proptest.Size(t)}
	l.book, l.fees = proptest.Book(t, l.grid, mid), new(proptest.Fees(t))
	l.fees.Known = rapid.IntRange(0, 9).Draw(t, "fees known") != 7
	l.fair = nearby(t, mid)
	l.tracker = l.freshTracker()
	return l
}

func nearby(t *rapid.T, p market.Price) market.Price {
	return min(max(p+market.Price(rapid.IntRange(-30, 30).Draw(t, "half cents"))*50, 0), market.Payout)
}

func (l *leg) freshTracker() *edge.Tracker {
	tracker := edge.NewTracker(l.book, l.fees, l.size)
	tracker.SetFair(l.fair)
	return tracker
}

func drawPair(t *rapid.T) (legs [2]*leg, inverse bool) {
	mid, inverse := proptest.Mid(t), rapid.Bool().Draw(t, "inverse")
	otherMid := nearby(t, mid)
	if inverse {
		otherMid = otherMid.Complement()
	}
	return [2]*leg{drawLeg(t, mid), drawLeg(t, otherMid)}, inverse
}

// change makes a random change to the book: another trader's, which may cross it, or ours.
func (l *leg) change(t *rapid.T) book.Change {
	side := proptest.Side(t)
	p, ok := proptest.Price(t, l.grid, side, side.Ahead(l.mid, market.Cent))
	if !ok {
		t.Skip("off the grid")
	}
	var size market.Size
	switch rapid.IntRange(0, 3).Draw(t, "kind") {
	case 0, 2:
		size = proptest.Size(t)
	case 3:
		l.book.AddOwn(side, p, 50*market.Contract)
		return l.book.SettleOwn(side, p)
	}
	change, err := l.book.Set(side, p, size)
	if err != nil {
		t.Fatal(err)
	}
	return change
}

func orNil(e edge.Edge, ok bool) *edge.Edge {
	if !ok {
		return nil
	}
	return &e
}

func same[T any](t rapid.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		gotText, _ := json.Marshal(got)
		wantText, _ := json.Marshal(want)
		t.Fatalf("\n got %s\nwant %s", gotText, wantText)
	}
}

func TestFiguresEqualDecimalArithmetic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		legs, inverse := drawPair(t)
		for _, l := range legs {
			same(t, l.tracker.Liquidity(), l.liquidity(millionths(l.size)))
			same(t, orNil(l.tracker.Edge()), orNil(l.edge(dollars(l.fair), millionths(l.size))))
		}
		gap := edge.NewGap(legs[0].tracker, legs[1].tracker, inverse)
		same(t, orNil(gap.Edge()), orNil(legs[0].gap(legs[1].oracle, inverse, millionths(legs[0].size))))
	})
}

func TestUpdatesEqualRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		legs, inverse := drawPair(t)
		gap := edge.NewGap(legs[0].tracker, legs[1].tracker, inverse)
		t.Repeat(map[string]func(*rapid.T){"change": func(t *rapid.T) {
			l := legs[rapid.IntRange(0, 1).Draw(t, "leg")]
			before, change := l.freshTracker(), l.change(t)
			moved := l.tracker.Update(change)
			gap.Update(l.tracker, change, moved)

			after := l.freshTracker()
			same(t, moved, before.Best(change.Side) != after.Best(change.Side))
			same(t, l.tracker.Liquidity(), after.Liquidity())
			same(t, orNil(l.tracker.Edge()), orNil(after.Edge()))
			same(t, orNil(gap.Edge()), orNil(edge.NewGap(legs[0].freshTracker(), legs[1].freshTracker(), inverse).Edge()))
		}})
	})
}

func track(bids, asks []market.Level, fees market.Fees) (*book.Book, *edge.Tracker) {
	b := proptest.BookOf(bids, asks)
	return b, edge.NewTracker(b, &fees, edge.DefaultSize)
}

func TestPairIsLimitedByItsThinnerLeg(t *testing.T) {
	_, yesAt60 := track(levels(58, 500), levels(60, 500), market.TakerFees(70_000))
	_, noAt35 := track(levels(65, 40), levels(67, 500), market.TakerFees(50_000))
	got, _ := edge.NewGap(yesAt60, noAt35, false).Edge()
	// 5 cents, less fees of 1.68 and 1.1375.
	same(t, []string{got.Executable.String(), got.Size.String(), got.Net.String(), got.MaxSize.String()}, []string{"5", "40", "2.1825", "40"})
}

func TestInvertedPairThatAgreesHasNoEdge(t *testing.T) {
	_, at65 := track(levels(64, 500), levels(66, 500), market.TakerFees(0))
	_, at35 := track(levels(34, 500), levels(36, 500), market.TakerFees(0))
	got, _ := edge.NewGap(at65, at35, true).Edge()
	same(t, []string{got.Edge.String(), got.Net.String(), got.MaxSize.String()}, []string{"0", "-2", "0"})
}

func TestNoEdgeOnACrossedBookOrWithoutAFairPrice(t *testing.T) {
	b, tracker := track(levels(40, 500), levels(42, 500), market.TakerFees(70_000))
	tracker.SetFair(6000)
	tracker.ClearFair()
	same(t, orNil(tracker.Edge()), nil)

	tracker.SetFair(6000)
	change, _ := b.Set(market.Bid, 4200, market.Contract)
	tracker.Update(change)
	same(t, orNil(tracker.Edge()), nil)
}

func TestUpdatesAllocateNothing(t *testing.T) {
	b, tracker := track(levels(40, 50, 39, 70), levels(42, 50, 43, 70), market.TakerFees(70_000))
	_, other := track(levels(50, 500), levels(52, 500), market.Fees{Known: true})
	tracker.SetFair(5000)
	gap := edge.NewGap(tracker, other, false)
	same(t, testing.AllocsPerRun(10, func() {
		for _, size := range []market.Size{10 * market.Contract, 200 * market.Contract, 0} {
			change, _ := b.Set(market.Ask, 4100, size)
			gap.Update(tracker, change, tracker.Update(change))
		}
		tracker.Recompute()
	}), 0)
}
