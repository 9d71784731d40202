package kalshi

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/must"
	"github.com/sf-engine/sf/internal/sim"
	"github.com/sf-engine/sf/market"
)

func TestStatementReadsEveryPage(t *testing.T) {
	t.Parallel()
	r := idle(t, sim.Options{PageSize: 1}).run()
	began := market.At(time.Now())
	bought := r.place(fed, limit(market.Buying(market.Yes), market.IOC, 44, 10)).Order
	sold := r.place(hoops, limit(market.Buying(market.No), market.IOC, 40, 3)).Order
	resting := r.rest(fed, bid(5))
	r.rest(hoops, bid(5))
	forgotten := market.Order{VenueID: "00000000-0000-0000-0000-000000000001"}

	st := must.Get(r.Statement(t.Context(), &market.Inquiry{Since: began, Orders: []market.Lookup{
		{Order: bought, Market: fed}, {Order: resting, Market: fed}, {Order: forgotten, Market: fed},
	}}))
	var kinds []market.ReportKind
	for _, report := range st.Reports {
		kinds = append(kinds, report.Kind)
	}
	if !slices.Equal(kinds, []market.ReportKind{market.ReportOpen, market.ReportOpen, market.ReportDone, market.ReportFill, market.ReportFill}) {
		t.Fatalf("the reports are %+v", st.Reports)
	}
	equal(t, len(r.sent("GET "+orderListRoute+"/")), 2)
	for i, o := range []market.Order{bought, sold} {
		listed, streamed := st.Reports[3+i].Fill, r.fill(o)
		equal(t, listed.Time.Sub(streamed.Time).Abs() < time.Second, true)
		listed.Time = streamed.Time
		equal(t, listed, streamed)
	}
	equal(t, len(st.Holdings), 2)
	equal(t, slices.Contains(st.Holdings, market.Holding{MarketID: fed.ID, Held: [2]market.Size{10_000_000, 0}, Cost: [2]market.Cash{4_400_000, 0}}), true)
	equal(t, slices.Contains(st.Holdings, market.Holding{MarketID: hoops.ID, Held: [2]market.Size{0, 3_000_000}, Cost: [2]market.Cash{0, 1_800_000}}), true)
	equal(t, st.Balances[3], market.Balance{Shard: 3, Cash: 10_000*market.Dollar - 1_800_000 - st.Reports[4].Fill.Fee})
	equal(t, st.Terms, DefaultTerms())

	equal(t, len(must.Get(r.Statement(t.Context(), new(market.Inquiry))).Reports), 2)
	equal(t, len(r.sent("/account/limits")), 1)
}

func TestStatementTakesTheAccountsOwnTerms(t *testing.T) {
	r := idle(t, sim.Options{})
	r.answer("/account/limits", http.StatusOK, `{"read":{"refill_rate":600,"bucket_capacity":600},"write":{"refill_rate":600,"bucket_capacity":1800}}`)
	r.answer("/account/endpoint_costs", http.StatusOK, `{"default_cost":12,"endpoint_costs":[
		{"method":"POST","path":"/trade-api/v2/portfolio/events/orders/batched","cost":50},
		{"method":"DELETE","path":"/trade-api/v2/portfolio/events/orders/batched","cost":3}]}`)
	equal(t, must.Get(r.Statement(t.Context(), new(market.Inquiry))).Terms,
		market.AccountTerms{Orders: market.Bucket{PerSecond: 600, Burst: 1800}, OrderCost: 12, CancelCost: 3, Lease: lease})
}

func TestBalancesWithoutABreakdown(t *testing.T) {
	t.Parallel()
	r := idle(t, sim.Options{})
	r.reader.balance.SetBurst(3)
	r.answer(statusRoute, http.StatusOK, `{"exchange_index_statuses":[{"exchange_index":0},{"exchange_index":2}]}`)
	r.script("/portfolio/balance", func(w http.ResponseWriter, request *http.Request) {
		dollars := map[string]string{"": "7", "0": "3", "2": "4"}[request.FormValue("exchange_index")]
		_, _ = w.Write([]byte(`{"balance":1,"balance_dollars":"` + dollars + `"}`))
	})
	got := must.Get(r.Statement(t.Context(), new(market.Inquiry))).Balances
	equal(t, slices.Equal(got, []market.Balance{{Shard: 0, Cash: 3 * market.Dollar}, {Shard: 2, Cash: 4 * market.Dollar}}), true)
}

func TestAnEmptiedAccountStillHasABalance(t *testing.T) {
	t.Parallel()
	r := idle(t, sim.Options{})
	r.answer("/portfolio/balance", http.StatusOK, `{"balance":0,"balance_dollars":"0.0000"}`)
	equal(t, slices.Equal(must.Get(r.Statement(t.Context(), new(market.Inquiry))).Balances, []market.Balance{{}}), true)
}

func TestRowsThatComeTwiceCountOnce(t *testing.T) {
	r := idle(t, sim.Options{})
	twice := func(route, key, row string) {
		r.answer(route, http.StatusOK, `{"`+key+`":[`+row+`,`+row+`],"cursor":null}`)
	}
	const common = `{"order_id":"o","ticker":"A","book_side":"bid","yes_price_dollars":"0.4000",`
	twice(orderListRoute, "orders", common+`"status":"resting","fill_count_fp":"1.00","remaining_count_fp":"1.00"}`)
	twice("/portfolio/fills", "fills", common+`"fill_id":"f","count_fp":"1.00","fee_cost":"0","created_time":"2027-01-02T00:00:00Z"}`)
	twice("/portfolio/positions", "market_positions", `{"ticker":"A","position_fp":"1.00","market_exposure_dollars":"0.4"}`)
	st := must.Get(r.Statement(t.Context(), &market.Inquiry{Since: 1}))
	equal(t, [2]int{len(st.Reports), len(st.Holdings)}, [2]int{2, 1})
}

func TestAnyFailureFailsTheStatement(t *testing.T) {
	for _, c := range []struct {
		route  string
		status int
		body   string
		code   fault.Code
		says   string
	}{
		{"/portfolio/balance", 401, `{"error":{"code":"authentication_error"}}`, fault.NotSetUp, "key id"},
		{"/portfolio/balance", 401, `{"error":{"code":"header_timestamp_expired"}}`, fault.NotSetUp, "clock"},
		{"/portfolio/balance", 200, `{}`, fault.Failed, "no amount"},
		{"/portfolio/fills", 503, `{"error":{"code":"authentication_error"}}`, fault.Unreachable, "503"},
		{"/portfolio/fills", 200, `{"fills":[{"fill_id":"f"}]}`, fault.Failed, `fill "f"`},
		{orderListRoute, 200, `{"orders":[],"cursor":"again"}`, fault.Failed, "never end"},
		{"/portfolio/positions", 200, `{"positions":[]}`, fault.Failed, "market_positions"},
		{"/portfolio/positions", 200, `{"market_positions":[{"ticker":"A"}]}`, fault.Failed, "no valid size"},
		{"/account/limits", 200, `{}`, fault.Failed, "rate limits"},
		{"user_data_timestamp", 200, `{}`, fault.Failed, "fresh"},
	} {
		r := idle(t, sim.Options{})
		r.answer(c.route, c.status, c.body)
		st, err := r.Statement(t.Context(), &market.Inquiry{Since: 1})
		if st != nil {
			t.Fatalf("%s answering %s gave a statement", c.route, c.body)
		}
		if got := fault.From(err); got.Code != c.code || !strings.Contains(got.Message+got.Hint, c.says) {
			t.Errorf("%s answering %s gave %#v", c.route, c.body, got)
		}
	}
}

func TestAVenueThatIsDownIsUnreachable(t *testing.T) {
	r := idle(t, sim.Options{})
	r.front.Close()
	_, err := r.Statement(t.Context(), new(market.Inquiry))
	equal(t, fault.From(err).Code, fault.Unreachable)
}

func TestTradingResumesAfterEveryConnectionIsLost(t *testing.T) {
	r := start(t)
	r.fault("disconnect", 0)
	r.front.CloseClientConnections()
	r.until("the stream to return", func() bool { return slices.Equal(r.up, []bool{false, true, false, true}) && r.pool.Idle() > 1 })
	o := r.rest(fed, bid(1))
	r.hitBids(fed, "1")
	equal(t, r.fill(o).Taker, false)
}
