package sim_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sf-engine/sf/internal/sim"
)

const (
	ordersPath = "/portfolio/events/orders"
	ioc        = `,"time_in_force":"immediate_or_cancel"`
)

// kalshiOrder is a resting order on the first market; a later member of extra overrides an earlier one.
func kalshiOrder(side, price, count, extra string) string {
	return fmt.Sprintf(`{"ticker":%q,"side":%q,"price":%q,"count":%q,"time_in_force":"good_till_canceled","self_trade_prevention_type":"taker_at_cross"%s}`,
		ticker, side, price, count, extra)
}

// write leaves time for the rate limit to refill.
func (r *rig) write(method, path, body string) message {
	r.Advance(100 * time.Millisecond)
	return r.kalshi(method, path, body)
}

func (r *rig) create(side, price, count, extra string) message {
	return r.write("POST", ordersPath, kalshiOrder(side, price, count, extra))
}

// orders lists the account's orders as "side price filled/size status".
func (r *rig) orders() string {
	var lines []string
	for _, o := range r.Account().Orders {
		lines = append(lines, fmt.Sprintf("%s %s %s/%s %s", o.Side, o.Price, o.Filled, o.Size, o.Status))
	}
	return strings.Join(lines, ", ")
}

func TestKalshiOrderWaitsItsTurnAndFills(t *testing.T) {
	r := still(t)
	s := r.dial(kalshiSocket, `{"id":1,"cmd":"subscribe","params":{"channels":["fill","user_orders","market_positions"]}}`)
	s.until(`"sid":3`)
	id := r.create("bid", "0.40", "10", `,"client_order_id":"a"`).is(201, `"remaining_count":"10.00"`).get("order_id")
	s.next(`"type":"user_order"`, `"status":"resting"`)
	r.kalshi("GET", "/portfolio/orders/queue_positions", "").is(200, `"queue_position_fp":"100.00"`)
	r.trade(ticker, "sell", "40", "103")
	equal(t, s.next(`"is_taker":false`, `"count_fp":"3.00"`, `"client_order_id":"a"`, `"post_position_fp":"3.00"`).get("seq"), "")
	s.next(`"type":"market_position"`, `"position_cost_dollars":"1.200000"`)
	s.next(`"remaining_count_fp":"7.00"`)
	r.write("DELETE", ordersPath+"/"+id, "").is(200, `"reduced_by":"7.00"`)
	r.write("DELETE", ordersPath+"/"+id, "").is(404, "not_found")
	equal(t, r.orders(), "bid 40 3/10 cancelled")
	r.kalshi("GET", "/portfolio/fills?order_id="+id, "").is(200, `"count_fp":"3.00"`)
	r.kalshi("GET", "/portfolio/balance?exchange_index=0", "").is(200, `"balance":999880`, `"balance_dollars":"9998.8000"`)
}

func TestKalshiNetsPositionsAndSettles(t *testing.T) {
	r := still(t)
	r.create("bid", "0.50", "10", ioc).is(201, `"average_fill_price":"0.440000"`, `"average_fee_paid":"0.017250"`)
	r.create("ask", "0.40", "50", ioc+`,"reduce_only":true`).is(201, `"fill_count":"10.00"`)
	r.create("ask", "0.40", "50", ioc+`,"reduce_only":true`).is(201, `"fill_count":"0.00"`)
	r.create("ask", "0.40", "20", ioc).is(201)
	r.kalshi("GET", "/portfolio/positions", "").is(200, `"position_fp":"-20.00","realized_pnl_dollars":"-0.400000"`, `"market_exposure_dollars":"12.000000"`)
	equal(t, r.Account().Cash[sim.Kalshi], "39986.9235") // less 0.40, 12.00 and fees of 0.1725, 0.168 and 0.336
	r.ok(r.SetMarket(sim.MarketChange{Market: ticker, Settle: "0"}))
	equal(t, r.Account().Cash[sim.Kalshi], "40006.9235")
	equal(t, r.Account().Positions[ticker], "0")
	r.kalshi("GET", "/portfolio/settlements", "").is(200, `"no_count_fp":"20.00"`, `"revenue":2000`)
	r.create("bid", "0.40", "1", "").is(409, "market_inactive")
}

func TestKalshiFees(t *testing.T) {
	for _, c := range []struct{ cents, dollars, count, fee string }{
		{"5.5", "0.055", "1", "0.0037"}, {"37", "0.37", "1", "0.0164"}, {"37", "0.37", "3", "0.049"},
		{"50", "0.50", "100", "1.75"}, {"33.01", "0.3301", "0.03", "0.000497"},
	} {
		r := still(t)
		r.ok(r.SetMarket(sim.MarketChange{Market: ticker, Tick: "0.01"}))
		r.setBook(ticker, "", c.cents+"x100")
		r.create("bid", c.dollars, c.count, "").is(201)
		equal(t, r.Account().Fees[sim.Kalshi], sim.Number(c.fee))
	}
}

func TestKalshiRefundsRoundingToAMaker(t *testing.T) {
	const hoops = "KXHOOPS-FINAL-BOS"
	r := still(t)
	r.setBook(hoops, "", "")
	r.create("bid", "0.50", "3", `,"ticker":"`+hoops+`"`).is(201)
	r.trade(hoops, "sell", "50", "1")
	equal(t, r.Account().Fees[sim.Kalshi], "0.0044") // 0.004375, and 0.000025 carried
	for range 20 {
		r.trade(hoops, "sell", "50", "0.1") // 0.000438 each, and 0.000062 carried
	}
	equal(t, r.Account().Fees[sim.Kalshi], "0.0132") // 0.013135 in all
}

func TestKalshiRefusals(t *testing.T) {
	r := still(t)
	r.create("bid", "0.41", "5", `,"client_order_id":"taken"`).is(201)
	for extra, want := range map[string]string{
		`,"price":0.4`:                                   `400 {"code":"bad_request"`,
		`,"price":"0.405"`:                               `400 {"error":{"code":"invalid_price"`,
		`,"price":"1.00"`:                                `400 {"error":{"code":"invalid_price"`,
		`,"count":"1.001"`:                               `400 {"error":{"code":"invalid_order_size"`,
		`,"count":"30000"`:                               `400 {"error":{"code":"insufficient_balance"`,
		`,"time_in_force":""`:                            `400 {"error":{"code":"missing_parameters"`,
		`,"client_order_id":"a.b"`:                       `400 {"error":{"code":"invalid_parameters"`,
		`,"client_order_id":"taken"`:                     `409 {"error":{"code":"order_already_exists"`,
		`,"expiration_time":1`:                           `400 {"error":{"code":"EXPIRED_TIMESTAMP"`,
		`,"reduce_only":true`:                            `400 {"error":{"code":"invalid_order"`,
		`,"post_only":true,"price":"0.44"`:               `400 {"error":{"code":"invalid_order"`,
		`,"post_only":true` + ioc:                        `400 {"error":{"code":"Post_only_but`,
		`,"exchange_index":2`:                            `404 {"error":{"code":"market_not_found"`,
		`,"order_group_id":"none"`:                       `404 {"error":{"code":"order_group_not_found"`,
		`,"time_in_force":"fill_or_kill","price":"0.43"`: `409 {"error":{"code":"fill_or_kill`,
	} {
		reply := r.create("bid", "0.40", "1", extra)
		if got := fmt.Sprint(reply.status, " ", reply.text); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", extra, got, want)
		}
	}
	r.write("POST", "/portfolio/orders", "{}").is(410, "deprecated_v1_order_endpoint")
	equal(t, r.orders(), "bid 41 0/5 resting")
}

func TestKalshiPreventsSelfTrades(t *testing.T) {
	r := still(t)
	r.create("bid", "0.41", "5", "").is(201)
	r.create("ask", "0.40", "8", "").is(201, `"fill_count":"0.00","remaining_count":"0.00"`)
	r.create("ask", "0.40", "8", `,"self_trade_prevention_type":"maker"`).is(201, `"fill_count":"8.00"`)
	equal(t, r.orders(), "bid 41 0/5 cancelled, ask 40 0/8 cancelled, ask 40 8/8 filled")
	equal(t, r.Account().SelfTrades, 2)
}

func TestKalshiAmendKeepsItsPlaceOnlyWhenShrinking(t *testing.T) {
	r := still(t)
	path := ordersPath + "/" + r.create("bid", "0.41", "10", "").get("order_id")
	amend := func(price, count string) message {
		return r.write("POST", path+"/amend", kalshiOrder("bid", price, count, ""))
	}
	ahead := func() string {
		return r.kalshi("GET", "/portfolio/orders/queue_positions", "").get("queue_positions.0.queue_position_fp")
	}
	r.setBook(ticker, "41x50", "44x3")
	r.trade(ticker, "sell", "41", "2")
	amend("0.41", "10").is(400, "AMEND_ORDER_NO_OP")
	amend("0.41", "2").is(400, "invalid_amend_quantity_for_order")
	amend("0.41", "8").is(200, `"remaining_count":"6.00"`)
	r.write("POST", path+"/decrease", `{"reduce_to":"5"}`).is(200, `"remaining_count":"5.00"`)
	equal(t, ahead(), "0.00")
	amend("0.41", "9").is(200)
	equal(t, ahead(), "50.00")
	amend("0.44", "9").is(200, `"fill_count":"3.00","remaining_count":"4.00"`)
	equal(t, r.orders(), "bid 44 5/9 resting")
}

func TestKalshiOrdersEndByThemselves(t *testing.T) {
	r := still(t)
	expiry := func(seconds int64) string { return fmt.Sprintf(`,"expiration_time":%d`, r.Now().Unix()+seconds) }
	id := r.create("bid", "0.31", "1", expiry(600)).get("order_id")
	r.create("bid", "0.32", "1", `,"cancel_order_on_pause":true`)
	r.create("bid", "0.33", "1", "")
	r.write("POST", ordersPath+"/"+id+"/amend", kalshiOrder("bid", "0.31", "1", expiry(1200))).is(200, `"remaining_count":null`)
	r.Advance(900 * time.Second)
	equal(t, len(r.Account().Resting()), 3)
	r.ok(r.Fault(sim.Fault{Venue: sim.Kalshi, Kind: "restart", Seconds: 300}))
	r.create("bid", "0.30", "1", "").is(409, "trading_is_paused")
	r.get("/trade-api/v2/exchange/status").is(200, `"trading_active":false`)
	r.Advance(301 * time.Second)
	equal(t, r.orders(), "bid 31 0/1 cancelled, bid 32 0/1 cancelled, bid 33 0/1 resting")
	r.write("DELETE", ordersPath, "").is(204)
	equal(t, len(r.Account().Resting()), 0)
}

func TestKalshiOrderGroupIsAFuse(t *testing.T) {
	r := still(t)
	id := r.write("POST", "/portfolio/order_groups/create", `{"contracts_limit_fp":"5"}`).is(201).get("order_group_id")
	member := `,"order_group_id":"` + id + `"`
	r.create("bid", "0.41", "20", member).is(201)
	r.trade(ticker, "sell", "41", "4")
	r.Advance(16 * time.Second)
	r.trade(ticker, "sell", "41", "1")
	r.trade(ticker, "sell", "41", "5")
	equal(t, r.orders(), "bid 41 10/20 cancelled")
	r.create("bid", "0.41", "1", member).is(400, "exceeded_order_group_contracts_limit")
	r.write("PUT", "/portfolio/order_groups/"+id+"/reset", "").is(200)
	r.kalshi("GET", "/portfolio/order_groups/"+id, "").is(200, `"is_auto_cancel_enabled":false`)
	r.create("bid", "0.41", "1", member).is(201)
	r.write("DELETE", "/portfolio/order_groups/"+id, "").is(200)
	equal(t, len(r.Account().Resting()), 0)
}

func TestKalshiBatchesShardsAndBuckets(t *testing.T) {
	r := start(t, sim.Options{Still: true, PageSize: 4})
	entry := kalshiOrder("bid", "0.01", "1", `,"ticker":"KXBTCQ-Q2-T149999.99"`)
	batch := func(good int) message {
		return r.kalshi("POST", ordersPath+"/batched", `{"orders":[`+strings.Repeat(entry+",", good)+kalshiOrder("bid", "0.015", "1", "")+`]}`)
	}
	batch(10).is(429, "too_many_requests")
	created := batch(9).is(201)
	equal(t, created.get("orders.9.error.code"), "invalid_price")
	equal(t, r.Requests(0).RateLimited[sim.Kalshi], 1)
	id := created.get("orders.0.order_id")
	r.kalshi("DELETE", ordersPath+"/"+id+"?exchange_index=2", "").is(200) // its shard's bucket is still full
	id = created.get("orders.1.order_id")
	cancelled := r.write("DELETE", ordersPath+"/batched", `{"orders":[{"order_id":"`+id+`"},{"order_id":"`+id+`","exchange_index":2}]}`)
	equal(t, cancelled.get("orders.0.error.code")+" "+cancelled.get("orders.1.reduced_by"), "not_found 1.00")
	first := r.kalshi("GET", "/portfolio/orders?status=resting", "")
	second := r.kalshi("GET", "/portfolio/orders?status=resting&cursor="+first.get("cursor"), "").has(`"cursor":""`)
	equal(t, strings.Count(first.text, "order_id\":\"\"")*10+strings.Count(second.text, "order_id\":\"\""), 43)
}
