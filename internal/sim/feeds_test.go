package sim_test

import (
	"crypto/sha1"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/sf-engine/sf/internal/must"
	"github.com/sf-engine/sf/internal/sim"
)

const kalshiSocket = "/trade-api/ws/v2"

func (r *rig) watchKalshi(options string) socket {
	r.t.Helper()
	s := r.dial(kalshiSocket, `{"id":1,"cmd":"subscribe","params":{"channels":["orderbook_delta"],"market_ticker":"`+ticker+`"`+options+`}}`)
	s.next(`{"type":"subscribed","id":1,`, `"msg":{"channel":"orderbook_delta","sid":1}}`+"\n")
	return s
}

func (r *rig) watchPolymarket(assets ...string) socket {
	r.t.Helper()
	return r.dial("/ws/market", `{"type":"market","custom_feature_enabled":true,"assets_ids":["`+strings.Join(assets, `","`)+`"]}`)
}

func TestKalshiPricesAsksAsSubscribed(t *testing.T) {
	r := still(t)
	r.setBook(ticker, "40x100 39x12.5", "44x100 45x7")
	plain, yes := r.watchKalshi(""), r.watchKalshi(`,"use_yes_price":true`)
	plain.next(`"seq":1`, `"yes_dollars_fp":[["0.3900","12.50"],["0.4000","100.00"]],"no_dollars_fp":[["0.5500","7.00"],["0.5600","100.00"]]`)
	yes.next(`"no_dollars_fp":[["0.4500","7.00"],["0.4400","100.00"]]`)
	r.trade(ticker, "buy", "44", "3")
	plain.next(`"seq":2`, `"price_dollars":"0.5600","delta_fp":"-3.00","side":"no"`)
	yes.next(`"price_dollars":"0.4400","delta_fp":"-3.00","side":"no"`)
	r.get("/trade-api/v2/markets/"+ticker+"/orderbook?depth=1").is(200, `{"no_dollars":[["0.5600","97.00"]],"yes_dollars":[["0.4000","100.00"]]}`)
	r.get("/trade-api/v2/markets/trades").is(200, `"count_fp":"3.00","taker_side":"yes"`)
}

func TestKalshiSequenceSpansMarketsAndReplies(t *testing.T) {
	s := still(t).watchKalshi("")
	s.next(`"seq":1`)
	s.say(`{"id":2,"cmd":"update_subscription","params":{"sid":1,"action":"add_markets","market_tickers":["TYPO","` + ticker + `"]}}`)
	s.next(`{"type":"ok","id":2,"sid":1,"seq":2`, ticker+`","TYPO"]`)
	s.next(`"seq":3`, `{"market_ticker":"TYPO","market_id":"","clock":0}`)
	s.say(`{"id":3,"cmd":"update_subscription","params":{"sids":[1],"action":"get_snapshot","market_tickers":["` + ticker + `"]}}`).next(`orderbook_snapshot","id":3,"sid":1,"seq":4`)
	s.say(`{"id":4,"cmd":"update_subscription","params":{"sid":1,"action":"delete_markets","market_tickers":["`+ticker+`"]}}`).next(`"seq":5`, `["TYPO"]`)
	s.trade(ticker, "buy", "44", "1")
	s.say(`{"id":5,"cmd":"unsubscribe","params":{"sids":[1]}}`).next(`{"type":"unsubscribed","id":5,"sid":1,"seq":6`)
	for command, code := range map[string]string{
		`{`: "1", `{"cmd":"subscribe"}`: "2", `{"cmd":"subscribe","params":{}}`: "3", `{"cmd":"dance"}`: "5",
		`{"cmd":"unsubscribe","params":{"sids":[1]}}`: "7", `{"cmd":"subscribe","params":{"channels":["orderbook_delta"]}}`: "14",
	} {
		equal(t, s.say(command).next().get("msg.code"), code)
	}
}

func TestKalshiLifecycle(t *testing.T) {
	r := still(t)
	s := r.watchKalshi("")
	s.say(`{"id":2,"cmd":"subscribe","params":{"channels":["market_lifecycle_v2"]}}`).until(`"sid":2`)
	r.ok(r.SetMarket(sim.MarketChange{Market: ticker, FeeRate: "0.035", Tick: "0.1", Status: "paused"}))
	s.next(`"type":"event_fee_update"`, `"fee_multiplier_override":0.5`)
	s.next(`price_level_structure_updated`, `"step":"0.0010"`)
	s.next(`"deactivated"`, `"is_deactivated":true`)
	r.ok(r.SetMarket(sim.MarketChange{Market: ticker, Settle: "100"}))
	equal(t, s.next("orderbook_snapshot").get("msg.yes_dollars_fp"), "")
	s.next(`"determined"`, `"result":"yes"`)
	s.next(`"settled"`)
	r.get("/trade-api/v2/markets/"+ticker).is(200, `"status":"finalized"`)
}

func TestKalshiHandshakeIsVerified(t *testing.T) {
	for _, kind := range []string{"ed25519", "rsa"} {
		r := start(t, sim.Options{Still: true, KalshiKey: kind})
		status := func(header http.Header) int {
			_, status := r.tryDial(kalshiSocket, header)
			return status
		}
		header := r.kalshiHeader("GET", kalshiSocket)
		equal(t, status(header), 101)
		equal(t, status(nil), 401)
		equal(t, status(r.kalshiHeader("GET", "/ws/v2")), 401)
		r.fault(sim.Kalshi, "refuse-connect")
		equal(t, status(header), 429)
		r.Advance(31 * time.Second)
		equal(t, status(header), 401)
	}
}

func TestKalshiFeedFaults(t *testing.T) {
	r := still(t)
	s := r.watchKalshi("")
	s.next(`"seq":1`)
	r.fault(sim.Kalshi, "gap")
	r.trade(ticker, "buy", "44", "1")
	r.Advance(time.Second)
	s.next(`"seq":3`, `"delta_fp":"1.00"`)
	s.next(`"seq":4`, `"delta_fp":"-1.00"`)
	r.fault(sim.Kalshi, "garbage")
	s.next(`"seq":5`, `"0.4x00"`)
	r.ok(r.Fault(sim.Fault{Kind: "lag", Seconds: 600}))
	r.trade(ticker, "buy", "44", "1")
	if age := r.Now().Sub(time.UnixMilli(must.Get(strconv.ParseInt(s.next().get("msg.ts_ms"), 10, 64)))); age < 600*time.Second {
		t.Errorf("a lagging frame is only %v old", age)
	}
	r.fault(sim.Kalshi, "error-25")
	s.next(`"seq":7`, `"code":25`)
	s.next(`"unsubscribed"`)
	r.fault("", "disconnect")
	if _, err := s.read(); !websocket.IsCloseError(err, websocket.CloseAbnormalClosure) {
		t.Errorf("got %v, want a dropped connection", err)
	}
}

func TestPolymarketHashesItsBooks(t *testing.T) {
	r := still(t)
	condition, yes, no := r.tokens(slug)
	s := r.watchPolymarket(yes, no, "12345")
	hash := func(asset, timestamp, sides, last string) string {
		return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil,
			`{"market":%q,"asset_id":%q,"timestamp":%q,"hash":"",%s,"min_order_size":"5","tick_size":"0.01","neg_risk":false,"last_trade_price":%q}`,
			condition, asset, timestamp, sides, last)))
	}
	opening := s.next(`"tick_size":"0.01","event_type":"book","last_trade_price":""}]` + "\n")
	equal(t, opening.get("1.hash"), hash(no, opening.get("1.timestamp"), `"bids":[{"price":"0.56","size":"100"}],"asks":[{"price":"0.6","size":"100"}]`, ""))
	r.trade(slug, "sell", "40", "100")
	change := s.next(`"price":"0.4", "size":"0", "side":"BUY"`, `"price":"0.6", "size":"0", "side":"SELL"`, `"best_bid":"0", "best_ask":"0.44"`)
	want := hash(yes, change.get("timestamp"), `"bids":[],"asks":[{"price":"0.44","size":"100"}]`, "0.400")
	equal(t, change.get("price_changes.0.hash"), want)
	equal(t, s.next(`"event_type":"book"`).get("hash"), want)
	equal(t, r.get("/clob/book?token_id="+yes).get("hash"), want)
	s.until("last_trade_price").has(`"price":"0.4", "size":"100", "fee_rate_bps":"0", "side":"SELL"`)
}

func TestPolymarketSubscriptions(t *testing.T) {
	r := still(t)
	_, yes, _ := r.tokens(slug)
	again := `{"operation":"subscribe","assets_ids":["` + yes + `"]}`
	r.fault(sim.Polymarket, "no-snapshot")
	s := r.watchPolymarket(yes)
	s.say(again).next("NO NEW ASSETS")
	s.say(`{"operation":"unsubscribe","assets_ids":["` + yes + `"]}`).say(again).next(`"event_type":"book"`)
	r.ok(r.SetMarket(sim.MarketChange{Market: yes, Tick: "0.1"}))
	s.next(`"old_tick_size":"0.01", "new_tick_size":"0.001"`)
	r.fault(sim.Polymarket, "freeze")
	r.setBook(slug, "41.5x1", "")
	s.say("PING").next("PONG")
	fresh := r.watchPolymarket(yes)
	fresh.next(`"0.415"`)
	r.ok(r.SetMarket(sim.MarketChange{Market: slug, Settle: "100"}))
	fresh.until("market_resolved").has(`"winning_asset_id":"` + yes)
	r.get("/clob/book?token_id="+yes).is(404, "No orderbook exists")
}

func TestMetadata(t *testing.T) {
	r := start(t, sim.Options{Still: true, Markets: 30, PageSize: 4})
	seen := 0
	for cursor, more := "", true; more; more = cursor != "" {
		page := r.get("/trade-api/v2/markets?status=open&cursor=" + cursor).is(200)
		seen, cursor = seen+strings.Count(page.text, `"ticker"`), page.get("cursor")
	}
	equal(t, seen, 30)
	r.get("/trade-api/v2/markets?status=active").is(400)
	r.get("/trade-api/v2/markets/TYPO").is(404, `"code":"not_found"`)
	r.get("/trade-api/v2/markets/orderbooks?tickers=TYPO").is(200, `"no_dollars":[]`)
	r.get("/trade-api/v2/markets/KXBTCQ-Q2-T149999.99").is(200, `"exchange_index":2`, "tapered_deci_cent")
	r.get("/trade-api/v2/events/KXCPI-MAY").is(200, `"fee_multiplier_override":0.5`)
	r.get("/trade-api/v2/events/KXHOOPS-FINAL?with_nested_markets=true").is(200, "-BOS", "-MIA")
	r.get("/trade-api/v2/series/KXHOOPS").is(200, "quadratic_with_maker_fees")
	r.get("/gamma/events/slug/basketball-champion").is(200, "boston-wins", "miami-wins", `"negRisk":true`)
	equal(t, r.get("/gamma/public-search?q=FED+june").get("events.0.markets.0.slug"), slug)
	condition, yes, no := r.tokens("inflation-above-3-percent-in-may")
	equal(t, r.get("/gamma/markets/keyset?condition_ids="+condition).get("markets"), "[]")
	equal(t, r.get("/gamma/markets/keyset?version=v2&condition_ids="+condition).get("markets.0.positionIds.0"), yes)
	r.get("/clob/markets-by-token/"+no).is(200, condition)
	r.get("/clob/book?token_id="+no).is(200, `"version":"v2"`)
}
