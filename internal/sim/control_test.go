package sim_test

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/sf-engine/sf/internal/must"
	"github.com/sf-engine/sf/internal/sim"
)

func TestControlRoutes(t *testing.T) {
	r := still(t)
	post := func(route, body string) message {
		return r.send("POST", "/sim/"+route, strings.ReplaceAll(body, "M", `"market":"`+ticker+`"`), http.Header{})
	}
	r.create("ask", "0.43", "5", "").is(201)
	post("book", `{M,"bids":[{"price":45,"size":12.5}],"asks":[{"price":47,"size":1}]}`).is(200)
	r.get("/sim/account").is(200, `"side":"ask","price":43,"size":5,"filled":5,"status":"filled"`, `"positions":{"`+ticker+`":-5}`, `"kalshi":39997.15`)
	for _, c := range [][3]string{
		{"book", `{"market":"typo"}`, "no market"},
		{"book", `{M,"bid":[]}`, "unknown field"},
		{"book", `{M,"bids":[{"price":0.45,"size":1}]}`, "not on the grid"},
		{"book", `{M,"bids":[{"price":45,"size":-1}]}`, "size"},
		{"book", `{M,"bids":[{"price":45,"size":1}],"asks":[{"price":45,"size":1}]}`, "crossed"},
		{"trade", `{M,"side":"yes"}`, "side"},
		{"trade", `{M,"side":"buy","price":46,"size":1}`, "nothing"},
		{"market", `{M,"tick":3}`, "use one of"},
		{"market", `{M,"status":"closed","settle":101}`, "0 to 100"},
		{"market", `{M,"status":"closed","feeRate":0.05}`, "multiple"},
		{"fault", `{"venue":"kalshi","kind":"fire"}`, "drop-reply"},
		{"fault", `{"venue":"kalshi","kind":"fail-trade"}`, "only on polymarket"},
		{"fault", `{"venue":"nyse","kind":"gap"}`, "unknown venue"},
		{"fault", `{"kind":"gap","count":-1}`, "negative"},
	} {
		post(c[0], c[1]).is(400, c[2])
	}
	r.get("/sim/book?market="+ticker).is(200, `"bids":[{"price":45,"size":7.5}],"asks":[{"price":47,"size":1}]`)
	post("market", `{M,"closeIn":600}`).is(200)
	r.Advance(600 * time.Second)
	r.get("/trade-api/v2/markets/"+ticker).is(200, `"status":"closed"`)
}

func TestTransportFaults(t *testing.T) {
	r := still(t)
	r.fault(sim.Kalshi, "drop-request")
	r.get("/trade-api/v2/exchange/status").is(200)
	r.create("bid", "0.31", "1", "").is(0)
	r.fault(sim.Kalshi, "drop-reply")
	r.create("bid", "0.32", "1", "").is(0)
	equal(t, r.orders(), "bid 32 0/1 resting")
	r.ok(r.Fault(sim.Fault{Kind: "rate-limit", Count: 2, Route: "GET /clob/time"}))
	r.get("/clob/ok").is(200)
	for _, status := range []int{429, 429, 200} {
		r.get("/clob/time").is(status)
	}
	log := r.Requests(2).Requests
	equal(t, log[0], sim.Request{Seq: 3, Venue: sim.Kalshi, Method: "POST", Path: "/trade-api/v2" + ordersPath, Connection: 2})
	equal(t, log[1].Connection, log[4].Connection)
}

func TestIdleConnectionsAreClosed(t *testing.T) {
	r := still(t)
	conn := must.Get(new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(r.info.URL, "http://")))
	defer conn.Close()
	r.get("/clob/ok").is(200) // connections are accepted in order, so the idle one is known by now
	r.fault(sim.Kalshi, "close-idle")
	r.ok(conn.SetReadDeadline(time.Now().Add(30 * time.Second)))
	equal(t, len(must.Get(io.ReadAll(conn))), 0)
}

func TestDelayedReplyFollowsItsOrder(t *testing.T) {
	r := still(t)
	s := r.dial(kalshiSocket, `{"cmd":"subscribe","params":{"channels":["user_orders"]}}`)
	s.next("subscribed")
	r.ok(r.Fault(sim.Fault{Venue: sim.Kalshi, Kind: "delay-reply", Seconds: 3600}))
	reply := make(chan message, 1)
	go func() { reply <- r.create("bid", "0.31", "1", "") }()
	s.next("resting")
	equal(t, r.Requests(1).Requests[0].Status, 0)
	r.Advance(time.Hour)
	(<-reply).is(201)
	r.fault(sim.Kalshi, "mute-private")
	r.create("bid", "0.32", "1", "").is(201)
	r.fault(sim.Kalshi, "clear")
	r.create("bid", "0.33", "1", "").is(201)
	s.next(`"0.3300"`)
}

func TestQuotesAtTheTouchFillWithinSeconds(t *testing.T) {
	for seed := range uint64(8) {
		r := start(t, sim.Options{Seed: seed, Markets: 1})
		tr := r.trader(0)
		r.create("bid", "0.49", "5", "").is(201)
		r.create("ask", "0.51", "5", "").is(201)
		tr.place("GTC", "BUY", tr.yes, "2.45", "5").is(200)
		tr.place("GTC", "BUY", tr.no, "2.45", "5").is(200)
		r.Advance(4 * time.Second)
		if positions := r.Account().Positions; len(positions) != 2 {
			t.Errorf("seed %d: %s", seed, r.orders())
		}
	}
}

func TestSlowReaderIsCutOff(t *testing.T) {
	r := still(t)
	s := r.watchKalshi("")
	s.next("orderbook_snapshot")
	for range 30_000 {
		r.setBook(ticker, "40x1", "44x1")
		r.setBook(ticker, "40x2", "44x2")
	}
	for {
		if _, err := s.read(); err != nil {
			equal(t, websocket.IsCloseError(err, websocket.ClosePolicyViolation), true)
			return
		}
	}
}

func TestTLSAndKeys(t *testing.T) {
	r := start(t, sim.Options{Still: true, TLS: true})
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(must.Get(os.ReadFile(r.info.Env["SSL_CERT_FILE"])))
	r.client.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}
	r.kalshi("GET", "/api_keys", "").is(200, r.info.Env["KALSHI_API_KEY_ID"])
	key := r.info.Env["POLYMARKET_PRIVATE_KEY_PATH"]
	equal(t, must.Get(os.Stat(key)).Mode().Perm(), 0o600)
	r.ok(r.Close())
	if _, err := os.Stat(key); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the key outlives the simulator: %v", err)
	}
}
