package kalshi

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/must"
	"github.com/sf-engine/sf/internal/sim"
	"github.com/sf-engine/sf/market"
)

func TestFourDirections(t *testing.T) {
	r := idle(t, sim.Options{KalshiKey: "rsa"}).run()
	for _, c := range []struct {
		direction market.Direction
		cents     market.Price
		body      string
		position  sim.Number
		paid      market.Cash
	}{
		{market.Buying(market.Yes), 44, `"side":"bid","price":"0.4400"`, "10", 4_400_000},
		{market.Selling(market.Yes), 40, `"side":"ask","price":"0.4000"`, "0", 6_000_000},
		{market.Buying(market.No), 40, `"side":"ask","price":"0.4000"`, "-10", 6_000_000},
		{market.Selling(market.No), 44, `"side":"bid","price":"0.4400"`, "0", 4_400_000},
	} {
		fees := must.Get(market.ParseCash(string(r.venue.Account().Fees[sim.Kalshi])))
		done := r.place(fed, limit(c.direction, market.IOC, c.cents, 10))
		equal(t, done.Kind, market.ReportDone)
		equal(t, done.Matched, 10*market.Contract)
		request := r.sent(done.Order.Identity)[0]
		equal(t, strings.Contains(request, c.body) && strings.Contains(request, `"exchange_index":0`), true)
		equal(t, strings.Contains(request, "reduce_only"), c.direction.Sell)

		fill, account := r.fill(done.Order), r.venue.Account()
		equal(t, account.Positions[fed.ID], c.position)
		equal(t, fill, market.Fill{
			TradeID: fill.TradeID, VenueOrderID: done.Order.VenueID, MarketID: fed.ID, Time: fill.Time,
			Side: c.direction.Side, Price: c.cents * market.Cent, Size: done.Matched,
			Value: c.paid, Fee: must.Get(market.ParseCash(string(account.Fees[sim.Kalshi]))) - fees, Taker: true, Status: market.Confirmed,
		})
	}
}

func TestOrdersThatMiss(t *testing.T) {
	r := start(t)
	missed := r.place(fed, limit(market.Buying(market.Yes), market.IOC, 41, 5))
	equal(t, missed.Kind == market.ReportDone && missed.Matched == 0, true)
	crossing := limit(market.Buying(market.Yes), market.GTC, 44, 5)
	crossing.PostOnly = true
	for _, request := range []market.Request{crossing, limit(market.Buying(market.Yes), market.FOK, 44, 101)} {
		refused := r.place(fed, request)
		equal(t, refused.Kind == market.ReportRefused && refused.Refusal == market.RefusedMissed, true)
	}
}

func TestEveryReplyIsClassed(t *testing.T) {
	const unknown = market.Refusal(255)
	coded := func(code string) string { return `{"error":{"code":"` + code + `","message":"m"}}` }
	r := start(t)
	for _, c := range []struct {
		status int
		body   string
		want   market.Refusal
		reason string
	}{
		{400, coded("invalid_price"), market.RefusedInvalid, "400, invalid_price: m"},
		{400, `{"code":"bad_request","details":"\u001b[2Jx"}`, market.RefusedInvalid, "bad_request: \ufffd[2Jx"},
		{400, coded("insufficient_balance"), market.RefusedFunds, "shard"},
		{400, coded("EXPIRED_TIMESTAMP"), market.RefusedBusy, ""},
		{401, coded("header_timestamp_expired"), market.RefusedBusy, ""},
		{401, coded("authentication_error"), market.RefusedInvalid, "key id"},
		{403, coded("insufficient_scope:_write::trade_required"), market.RefusedFatal, "scopes"},
		{403, "<html>", market.RefusedInvalid, "Forbidden"},
		{404, coded("insufficient_shard_balance"), market.RefusedFunds, ""},
		{404, coded("market_not_found"), market.RefusedInvalid, ""},
		{409, coded("market_inactive"), market.RefusedInvalid, ""},
		{409, coded("trading_is_paused"), market.RefusedBusy, ""},
		{409, coded("exchange_is_paused"), market.RefusedBusy, ""},
		{409, coded("order_already_exists"), unknown, ""},
		{410, coded("deprecated_v1_order_endpoint"), market.RefusedFatal, "retired"},
		{429, `{"error":"too many requests"}`, market.RefusedBusy, "too many requests"},
		{429, "", market.RefusedBusy, ""},
		{408, coded("context_canceled"), unknown, ""},
		{500, coded("insufficient_balance"), unknown, ""},
		{503, coded("authentication_error"), unknown, ""},
		{307, "", unknown, ""},
		{201, `{}`, unknown, ""},
		{201, `{"order_id":"x","fill_count":"0.00","remaining_count":null}`, unknown, ""},
		{201, `{"order_id":"x","fill_count":"6.00","remaining_count":"0.00"}`, unknown, ""},
		{201, `{"order_id":"x","client_order_id":"other","fill_count":"0.00","remaining_count":"5.00"}`, unknown, ""},
	} {
		r.answer("POST "+ordersRoute, c.status, c.body)
		report := r.place(fed, bid(5))
		got := report.Refusal
		if report.Kind != market.ReportRefused {
			equal(t, report.Kind, market.ReportUnknown)
			got = unknown
		}
		if got != c.want || !strings.Contains(report.Reason, c.reason) || (report.Wait > 0) != (got == market.RefusedBusy) {
			t.Errorf("%d %s gave %+v", c.status, c.body, report)
		}
		equal(t, len(r.sent(report.Order.Identity)), 1)
	}
}

func TestADroppedReplyIsUnknownAndFoundByName(t *testing.T) {
	r := start(t)
	r.fault("drop-reply", 0)
	lost := r.place(fed, limit(market.Buying(market.Yes), market.IOC, 44, 5))
	equal(t, lost.Kind, market.ReportUnknown)
	equal(t, r.do(engine.Send, fed, lost.Order).Kind, market.ReportRefused)
	r.place(fed, limit(market.Buying(market.Yes), market.IOC, 44, 1))

	st := must.Get(r.Statement(t.Context(), &market.Inquiry{Orders: []market.Lookup{
		{Order: r.prepared(fed, bid(1)), Market: fed, NotBefore: market.At(time.Now())},
		{Order: lost.Order, Market: fed, NotBefore: market.At(time.Now())},
	}}))
	equal(t, len(st.Reports), 1)
	found := st.Reports[0]
	equal(t, found.Kind == market.ReportDone && found.Order.Identity == lost.Order.Identity && found.Matched == 5*market.Contract, true)
	equal(t, len(r.venue.Account().Orders), 2)
}

func TestCancel(t *testing.T) {
	r := start(t)
	whole := r.rest(hoops, bid(5))
	equal(t, r.do(engine.Cancel, hoops, whole).Kind, market.ReportDone)
	equal(t, r.do(engine.Cancel, hoops, whole).Kind, market.ReportCancelFailed)

	traded := r.rest(fed, bid(5))
	r.hitBids(fed, "1.25")
	r.fault("rate-limit", 0)
	limited := r.do(engine.Cancel, fed, traded)
	equal(t, limited.Kind == market.ReportCancelFailed && limited.Refusal == market.RefusedBusy, true)
	equal(t, r.do(engine.Cancel, fed, traded).Kind, market.ReportGone)
	ended := r.take(func(u market.Report) bool { return u.Kind == market.ReportDone && u.Order.VenueID == traded.VenueID })
	equal(t, ended.Matched, 1_250_000)
	equal(t, len(r.venue.Account().Resting()), 0)
}

func TestQueuedCancelsShareABatchAndAreJudgedApart(t *testing.T) {
	r := idle(t, sim.Options{})
	r.answer("DELETE "+cancelsRoute, http.StatusOK, `{"orders":[
		{"order_id":"o2","reduced_by":"0.00","error":{"code":"not_found"}},{"order_id":"o1","reduced_by":"5.00"},{"order_id":"o3","reduced_by":"0.00"}]}`)
	var orders []market.Order
	for id := range market.ID(maxBatch + 1) {
		orders = append(orders, market.Order{ID: id + 1, VenueID: fmt.Sprintf("o%d", id+1), Request: bid(5)})
		r.submit(engine.Cancel, hoops, orders[id])
	}
	r.run()
	equal(t, r.reply(orders[0]).Kind, market.ReportDone)
	for _, o := range orders[1:] {
		equal(t, r.reply(o).Kind, market.ReportCancelFailed)
	}
	equal(t, len(r.sent(cancelsRoute)), 2)
}

func TestClockSkew(t *testing.T) {
	for _, skew := range []time.Duration{30 * time.Second, -30 * time.Second, 5 * time.Minute} {
		r := idle(t, sim.Options{})
		r.fault("clock-skew", skew.Seconds())
		began := market.At(time.Now())
		o := r.run().rest(fed, quote(5))
		r.hitBids(fed, "1")
		st := must.Get(r.Statement(t.Context(), &market.Inquiry{Since: began}))
		for _, at := range []market.Time{r.fill(o).Time, st.AsOf, st.Reports[1].Fill.Time, began.Add(r.ClockOffset() - skew)} {
			if at < began.Add(-2*time.Second) || at > market.At(time.Now().Add(2*time.Second)) {
				t.Errorf("with a skew of %s, a time is %s out", skew, at.Sub(began))
			}
		}
		r.venue.Advance(lease - 15*time.Second)
		equal(t, len(r.venue.Account().Resting()), 1)
		r.venue.Advance(20 * time.Second)
		equal(t, len(r.venue.Account().Resting()), 0)
	}
}

func TestAClockThatJumpsCostsOneRefusal(t *testing.T) {
	r := start(t)
	r.fault("clock-skew", -120)
	equal(t, r.place(fed, bid(1)).Refusal, market.RefusedBusy)
	r.rest(fed, bid(1))
}

func TestDescribeAndPrepareRefuseAlike(t *testing.T) {
	r := start(t)
	offGrid, dust, fleeting := bid(1), bid(1), quote(1)
	offGrid.Price, dust.Size, fleeting.TimeInForce = 4150, 1_001_000, market.IOC
	for _, request := range []market.Request{offGrid, dust, fleeting, bid(0)} {
		_, err := r.Describe(fed, request)
		refused := r.do(engine.Prepare, fed, market.Order{ID: 1, Request: request})
		equal(t, refused.Kind == market.ReportRefused && err != nil && refused.Reason == err.Error(), true)
	}
	request := limit(market.Selling(market.No), market.IOC, 3, 12)
	request.Size += 50_000
	equal(t, must.Get(r.Describe(hoops, request)).Body, `{"ticker":"KXHOOPS-FINAL-BOS","side":"bid","price":"0.0300","count":"12.05",`+
		`"client_order_id":"sf-0000000000000000","exchange_index":3,"time_in_force":"immediate_or_cancel",`+
		`"self_trade_prevention_type":"taker_at_cross","reduce_only":true}`)
	equal(t, len(r.sent("POST")), 0)
}

func TestSendingAllocatesNothing(t *testing.T) {
	const runs = 2
	// A listener that never reads keeps a venue's own allocations out of the count.
	listener := must.Get(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	r := idle(t, sim.Options{})
	r.Gateway = New(Config{REST: "http://" + listener.Addr().String() + restRoot, Key: r.cfg.Key, Host: r})
	r.fuses.on(fed.Shard).limit = maxFuseLimit
	r.fuses.on(fed.Shard).set("00000000-0000-0000-0000-000000000001")
	r.ok(r.creates.refill())
	r.background(r.pool.Run)
	r.background(r.guarded.Run)
	var sends []engine.Action
	for range runs + 1 {
		sends = append(sends, engine.Action{Kind: engine.Send, Market: fed, Order: r.prepared(fed, quote(1))})
	}
	r.until("the connections", func() bool { return r.pool.Idle() == 6 })
	equal(t, testing.AllocsPerRun(runs, func() {
		r.Submit(&sends[0]).Flush()
		sends = sends[1:]
	}), 0)
	equal(t, r.pool.Idle(), 6-(runs+1))
}

func TestTheSpecificationIsEnforced(t *testing.T) {
	if specification() == nil {
		t.Skip("../shared/venues/kalshi/openapi.yaml is absent, so no test checks requests against it")
	}
	request := httptest.NewRequest(http.MethodPost, restRoot+ordersRoute, strings.NewReader(`{"ticker":"A","side":"yes"}`))
	request.Header.Set("Content-Type", "application/json")
	if err := conform(request); err == nil || !strings.Contains(err.Error(), "request body") {
		t.Errorf("a malformed order gave %v", err)
	}
}
