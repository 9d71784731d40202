package engine

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/market"
)

// alertRig is an engine with one market, and the part of a store that alerts need.
type alertRig struct {
	t       rapid.TB
	e       *Engine
	now     market.Time
	markets map[string]MarketRecord
	alerts  map[market.ID]Alert
	events  []Event
}

const (
	alertMarket              = "RAIN"
	alertVenue  market.Venue = "venue"
)

func newAlertRig(t rapid.TB) *alertRig {
	r := &alertRig{
		t: t, e: New(Config{Seed: 1}), now: market.At(time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)),
		markets: map[string]MarketRecord{}, alerts: map[market.ID]Alert{},
	}
	r.e.AddMarket(r.now, &market.Market{ID: alertMarket, Name: alertMarket, Venue: alertVenue, Status: market.Open, Fees: market.Fees{Known: true}})
	r.e.SetAlerting(r.now, true)
	r.quote(40, 44)
	return r
}

func (r *alertRig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// quote replaces the book with 100 contracts at each price, given in cents. Zero is no order.
func (r *alertRig) quote(bid, ask market.Price) {
	var levels [2][]market.Level
	for side, cents := range []market.Price{bid, ask} {
		if cents != 0 {
			levels[side] = []market.Level{{Price: cents * market.Cent, Size: 100 * market.Contract}}
		}
	}
	r.e.OnTicks(r.now, []market.Tick{{Kind: market.TickSnapshot, Detail: &market.Detail{Levels: levels}}})
}

func (r *alertRig) add(side market.Side, cents market.Price, contracts market.Size) {
	r.e.OnTicks(r.now, []market.Tick{{Kind: market.TickDelta, Side: side, Price: cents * market.Cent, Size: contracts * market.Contract}})
}

func (r *alertRig) wait(d time.Duration) {
	r.now = r.now.Add(d)
	for r.e.NextTimer() <= r.now {
		r.e.OnTimer(r.e.NextTimer())
	}
}

func (r *alertRig) create(kind AlertType, threshold string, record Alert) string {
	r.t.Helper()
	record.MarketID, record.Condition.Type = alertMarket, kind
	r.must(record.Condition.SetThreshold(threshold))
	view, err := r.e.CreateAlert(r.now, record)
	r.must(err)
	return view.ID.Short()
}

func (r *alertRig) save() {
	changes := r.e.TakeChanges()
	r.events = append(r.events, changes.Events...)
	for _, m := range changes.Markets {
		r.markets[m.Terms.ID] = m
	}
	for _, a := range changes.Alerts {
		r.alerts[a.ID] = a
	}
	for _, id := range changes.DeletedAlerts {
		delete(r.alerts, id)
	}
}

func (r *alertRig) restart() {
	r.save()
	saved := Records{Markets: []MarketRecord{r.markets[alertMarket]}}
	for _, a := range r.alerts {
		text, err := json.Marshal(a)
		saved.Alerts = append(saved.Alerts, Alert{})
		r.must(errors.Join(err, json.Unmarshal(text, &saved.Alerts[len(saved.Alerts)-1])))
	}
	r.e = New(Config{Seed: 2})
	r.must(r.e.Restore(r.now, &saved))
	r.e.SetAlerting(r.now, true)
}

// expect checks that the events since the last call end with these texts.
func (r *alertRig) expect(endings ...string) {
	r.t.Helper()
	r.save()
	if !slices.EqualFunc(r.events, endings, func(e Event, ending string) bool { return strings.HasSuffix(e.Text, ending) }) {
		r.t.Fatalf("got the events %+v, want %q", r.events, endings)
	}
	r.events = nil
}

func (r *alertRig) expectStreamed(want bool) {
	r.t.Helper()
	if got := r.e.markets[0].watched; got != want {
		r.t.Fatalf("streamed is %v, want %v", got, want)
	}
}

func TestEachTypeOfAlertFiresAtItsThreshold(t *testing.T) {
	for _, c := range []struct {
		kind        AlertType
		threshold   string
		short, meet func(*alertRig)
		text        string
	}{
		{PriceAbove, "42", func(r *alertRig) { r.add(market.Bid, 41, 1) }, func(r *alertRig) { r.add(market.Bid, 42, 1) }, "the bid is at or above 42c (it is 42c)"},
		{PriceBelow, "42", func(r *alertRig) { r.quote(40, 0) }, func(r *alertRig) { r.add(market.Ask, 41, 1) }, "the ask is at or below 42c (it is 41c)"},
		{SpreadAbove, "6", func(r *alertRig) { r.quote(0, 45) }, func(r *alertRig) { r.quote(39, 45) }, "the spread is at or above 6c (it is 6c)"},
		{SpreadBelow, "2", func(r *alertRig) { r.add(market.Ask, 43, 1) }, func(r *alertRig) { r.add(market.Bid, 41, 1) }, "the spread is at or below 2c (it is 2c)"},
		{LiquidityAbove, "150", func(r *alertRig) { r.add(market.Bid, 39, 500) }, func(r *alertRig) { r.add(market.Ask, 50, 50) }, "above 150 contracts (it is 150 contracts)"},
		{LiquidityBelow, "50", func(r *alertRig) { r.add(market.Ask, 44, -49) }, func(r *alertRig) { r.add(market.Ask, 44, -1) }, "below 50 contracts (it is 50 contracts)"},
		{EdgeAbove, "7", func(r *alertRig) { r.add(market.Ask, 42, 49) }, func(r *alertRig) { r.add(market.Ask, 42, 1) }, "the net edge is at or above 7c (it is 7c)"},
	} {
		t.Run(c.kind.String(), func(t *testing.T) {
			r := newAlertRig(t)
			r.must(r.e.SetFair(r.now, Fair{MarketID: alertMarket, Price: 50 * market.Cent}))
			r.create(c.kind, c.threshold, Alert{})
			c.short(r)
			r.expect()
			c.meet(r)
			r.expect(c.text)
		})
	}
}

func TestAnEdgeAlertFollowsTheFairPrice(t *testing.T) {
	r := newAlertRig(t)
	r.create(EdgeAbove, "5", Alert{})
	r.expect()
	r.must(r.e.SetFair(r.now, Fair{MarketID: alertMarket, Price: 30 * market.Cent}))
	r.expect("(it is 10c)")
}

func TestAFlickeringPriceFiresOnceACooldown(t *testing.T) {
	r := newAlertRig(t)
	r.create(PriceAbove, "41", Alert{Cooldown: market.Duration(time.Minute)})
	for range 59 {
		r.quote(40, 44)
		r.quote(41, 44)
		r.wait(time.Second)
	}
	r.expect("(it is 41c)")
	r.wait(time.Second)
	r.expect("(it is 41c)")
	r.wait(time.Hour)
	r.expect()
}

func TestOnlyALiveBookFiresOrRearms(t *testing.T) {
	r := newAlertRig(t)
	r.create(PriceAbove, "45", Alert{})
	r.add(market.Bid, 45, 1) // crossed
	r.expect()
	r.add(market.Ask, 44, -100)
	r.expect("(it is 45c)")
	r.e.OnTicks(r.now, []market.Tick{{Kind: market.TickInvalid, Detail: &market.Detail{Reason: "a gap"}}})
	r.quote(46, 50)
	r.expect()
}

func TestAlertsSurviveARestartWithoutRepeating(t *testing.T) {
	r := newAlertRig(t)
	r.create(PriceAbove, "40", Alert{})
	r.create(PriceBelow, "44", Alert{Once: true})
	_, err := r.e.DeleteAlert(r.now, r.create(PriceAbove, "41", Alert{}))
	r.must(err)
	r.expect("(it is 40c)", "(it is 44c)")
	r.restart()
	r.quote(41, 44)
	r.expect()
	r.quote(39, 45)
	r.quote(42, 44)
	r.expect("(it is 42c)")
}

func TestAPausedAlertLeavesNothingOnTheTickPath(t *testing.T) {
	r := newAlertRig(t)
	id := r.create(LiquidityBelow, "10", Alert{})
	r.expectStreamed(true)
	_, err := r.e.PauseAlert(r.now, id)
	r.must(err)
	r.expectStreamed(false)
	if m := r.e.markets[0]; m.alerts != nil || m.depthReaders != 0 {
		t.Fatalf("the market still has %v and %d readers of its depth", m.alerts, m.depthReaders)
	}
	r.quote(40, 0)
	r.expect()
	_, err = r.e.ResumeAlert(r.now, id)
	r.must(err)
	r.expect("(it is 0 contracts)")
}

func TestATickThatMeetsNoAlertAllocatesNothing(t *testing.T) {
	r := newAlertRig(t)
	r.must(r.e.SetFair(r.now, Fair{MarketID: alertMarket, Price: 45 * market.Cent}))
	for kind, threshold := range []string{"90", "10", "50", "0.5", "9000", "1", "30"} {
		r.create(AlertType(kind), threshold, Alert{})
	}
	ticks := []market.Tick{{Price: 41 * market.Cent, Size: market.Contract}, {Price: 41 * market.Cent, Size: -market.Contract}}
	if allocations := testing.AllocsPerRun(100, func() { r.e.OnTicks(r.now, ticks) }); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
	r.expect()
}

func TestATimeAlertThatWasMissedFiresAtTheNextStart(t *testing.T) {
	r := newAlertRig(t)
	for _, after := range []time.Duration{time.Minute, time.Hour} {
		_, err := r.e.CreateAlert(r.now, Alert{Condition: Condition{Type: TimeReached, At: r.now.Add(after)}})
		r.must(err)
	}
	r.wait(time.Minute - 1)
	r.expect()
	r.wait(1)
	r.expect("the time is 2027-03-01T12:01:00Z")
	r.e.SetAlerting(r.now, false)
	r.wait(2 * time.Hour)
	r.expect()
	r.restart()
	r.expect("the time is 2027-03-01T13:00:00Z")
}

func TestAPriceOfNoIsRestatedInYes(t *testing.T) {
	got := Condition{Type: PriceAbove, Cents: 60 * market.Cent}.For(market.No)
	if want := (Condition{Type: PriceBelow, Cents: 40 * market.Cent}); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTheWatchlistIsStreamedOnlyWhileAlerting(t *testing.T) {
	r := newAlertRig(t)
	r.must(r.e.AddToWatchlist(r.now, alertMarket))
	id := r.e.Watchlist()[0].ID
	r.restart()
	r.must(r.e.AddToWatchlist(r.now, alertMarket))
	if entries := r.e.Watchlist(); len(entries) != 1 || entries[0].ID != id {
		t.Fatalf("got %+v, want the one entry %s", entries, id)
	}
	r.expectStreamed(true)
	r.e.SetAlerting(r.now, false)
	r.expectStreamed(false)
}

func TestAnOutageIsOneEventAndABlipIsNone(t *testing.T) {
	r := newAlertRig(t)
	r.must(r.e.AddToWatchlist(r.now, alertMarket))
	report := func(seconds int, connected bool) {
		for range seconds {
			r.e.OnFeedHealth(r.now, alertVenue, connected, "refused")
			r.wait(time.Second)
		}
	}
	for range 3 {
		report(4, false)
		report(1, true)
	}
	r.expect()
	report(30, false)
	r.expect("the venue feed is down: refused")
	report(30, true)
	r.expect("the venue feed is back after 30s")
}

// shown is a gauge as `sf book` and `sf edges` would show it.
func (r *alertRig) shown(g gauge) (reading, bool) {
	view := r.e.BookView(0, 0)
	top := view.Liquidity
	price := [gauges]*market.Price{bidGauge: top.Bid, askGauge: top.Ask, spreadGauge: top.Spread}[g]
	switch current, hasEdge := r.e.Edge(0); {
	case view.State != book.Live:
	case g == depthGauge:
		return reading(min(top.BidDepth, top.AskDepth)), true
	case g == edgeGauge && hasEdge:
		return reading(*current.Net / market.Price(1).Cents()), true
	case price != nil:
		return reading(*price), true
	}
	return 0, false
}

// The index must wake an alert whenever looking at every alert on every tick would change it.
func TestIndexedAlertsFireAsIfEachWereCheckedOnEveryTick(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := newAlertRig(t)
		r.must(r.e.SetFair(r.now, Fair{MarketID: alertMarket, Price: market.Price(rapid.IntRange(37, 47).Draw(t, "fair")) * market.Cent}))
		for kind, thresholds := range [][]string{{"40", "41"}, {"43", "44"}, {"4", "5"}, {"2", "3"}, {"100", "150"}, {"50", "100"}, {"2", "2.5"}} {
			for _, threshold := range thresholds {
				r.create(AlertType(kind), threshold, Alert{})
			}
		}
		met, firings := map[*alert]bool{}, map[*alert]int{}
		for range 60 {
			for _, a := range r.e.alerting.alerts {
				if value, known := r.shown(a.Condition.gauge()); known {
					if a.Condition.metBy(value) && !met[a] {
						firings[a]++
					}
					met[a] = a.Condition.metBy(value)
				}
				if a.Firings != firings[a] {
					t.Fatalf("%s: %d firings, want %d", a.Condition, a.Firings, firings[a])
				}
			}
			side := market.Side(rapid.IntRange(0, 1).Draw(t, "side"))
			cents := market.Price(rapid.IntRange(38, 42).Draw(t, "cents") + 4*int(side))
			size := market.Size(50 * rapid.IntRange(0, 2).Draw(t, "size"))
			r.add(side, cents, size-r.e.Book(0).Size(side, cents*market.Cent)/market.Contract)
		}
	})
}
