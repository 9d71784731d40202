package sim_test

import (
	"crypto/ecdsa"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math/big"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/shopspring/decimal"

	"github.com/sf-engine/sf/internal/must"
	"github.com/sf-engine/sf/internal/sim"
)

// trader signs by hand, with a legacy proxy wallet, for the first Polymarket market.
type trader struct {
	*rig
	key                *ecdsa.PrivateKey
	credentials        message
	condition, yes, no string
	salt               int64
}

func (r *rig) trader(nonce int64) *trader {
	tr := &trader{rig: r, salt: nonce * 1000}
	tr.key = must.Get(crypto.HexToECDSA(strings.TrimSpace(string(must.Get(os.ReadFile(r.info.Env["POLYMARKET_PRIVATE_KEY_PATH"]))))[2:]))
	tr.condition, tr.yes, tr.no = r.tokens(slug)
	tr.credentials = tr.attest("POST", "/clob/auth/api-key", nonce).is(200)
	return tr
}

func text(s string) []byte         { return crypto.Keccak256([]byte(s)) }
func word(n int64) []byte          { return common.BigToHash(big.NewInt(n)).Bytes() }
func addr(s string) []byte         { return common.HexToHash(s).Bytes() }
func (tr *trader) address() string { return crypto.PubkeyToAddress(tr.key.PublicKey).Hex() }

func (tr *trader) sign(domain, contents [][]byte) string {
	signature := must.Get(crypto.Sign(crypto.Keccak256([]byte{0x19, 1}, crypto.Keccak256(domain...), crypto.Keccak256(contents...)), tr.key))
	signature[64] += 27
	return hexutil.Encode(signature)
}

func (tr *trader) attest(method, path string, nonce int64) message {
	stamp := strconv.FormatInt(tr.Now().Unix(), 10)
	signature := tr.sign(
		[][]byte{text("EIP712Domain(string name,string version,uint256 chainId)"), text("ClobAuthDomain"), text("1"), word(137)},
		[][]byte{
			text("ClobAuth(address address,string timestamp,uint256 nonce,string message)"),
			addr(tr.address()), text(stamp), word(nonce), text("This message attests that I control the given wallet"),
		})
	return tr.send(method, path, "", http.Header{
		"POLY_ADDRESS": {tr.address()}, "POLY_SIGNATURE": {signature}, "POLY_TIMESTAMP": {stamp}, "POLY_NONCE": {fmt.Sprint(nonce)},
	})
}

func (tr *trader) call(method, path, body string) message {
	stamp := strconv.FormatInt(tr.Now().Unix(), 10)
	signed, _, _ := strings.Cut(path, "?")
	mac := hmac.New(sha256.New, must.Get(base64.URLEncoding.DecodeString(tr.credentials.get("secret"))))
	mac.Write([]byte(stamp + method + signed + body))
	return tr.send(method, "/clob"+path, body, http.Header{
		"POLY_ADDRESS": {tr.address()}, "POLY_SIGNATURE": {base64.URLEncoding.EncodeToString(mac.Sum(nil))}, "POLY_TIMESTAMP": {stamp},
		"POLY_API_KEY": {tr.credentials.get("apiKey")}, "POLY_PASSPHRASE": {tr.credentials.get("passphrase")},
	})
}

func (tr *trader) order(kind, side, token, gives, gets string) string {
	tr.salt++
	funder, zero := tr.info.Env["POLYMARKET_WALLET_ADDRESS"], common.Hash{}
	maker, taker := decimal.RequireFromString(gives).Shift(6).IntPart(), decimal.RequireFromString(gets).Shift(6).IntPart()
	signature := tr.sign(
		[][]byte{
			text("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"),
			text("Polymarket CTF Exchange"), text("2"), word(137), addr("0xE111180000d2663C0091e4f400237545B87B996B"),
		},
		[][]byte{
			text("Order(uint256 salt,address maker,address signer,uint256 tokenId,uint256 makerAmount,uint256 takerAmount,uint8 side,uint8 signatureType,uint256 timestamp,bytes32 metadata,bytes32 builder)"),
			word(tr.salt), addr(funder), addr(tr.address()), common.BigToHash(decimal.RequireFromString(token).BigInt()).Bytes(),
			word(maker), word(taker), word(int64(slices.Index([]string{"BUY", "SELL"}, side))), word(1), word(7), zero[:], zero[:],
		})
	return fmt.Sprintf(`{"order":{"salt":%d,"maker":%q,"signer":%q,"tokenId":%q,"makerAmount":"%d","takerAmount":"%d","side":%q,"signatureType":1,`+
		`"timestamp":"7","expiration":"0","metadata":%q,"builder":%q,"signature":%q},"owner":%q,"orderType":%q,"postOnly":false}`,
		tr.salt, funder, tr.address(), token, maker, taker, side, zero.Hex(), zero.Hex(), signature, tr.credentials.get("apiKey"), kind)
}

func (tr *trader) post(body string) message { return tr.call("POST", "/order", body) }

func (tr *trader) place(kind, side, token, gives, gets string) message {
	return tr.post(tr.order(kind, side, token, gives, gets))
}

func (tr *trader) listen() socket {
	s := tr.dial("/ws/user", `{"type":"user","auth":`+tr.credentials.text+`}`)
	s.say("PING").next("PONG")
	return s
}

func postOnly(order string) string {
	return strings.Replace(order, `"postOnly":false`, `"postOnly":true`, 1)
}

func TestPolymarketComplementaryMatch(t *testing.T) {
	r := still(t)
	tr := r.trader(0)
	s := tr.listen()
	id := tr.place("GTC", "BUY", tr.no, "5.8", "10").is(200, `"status":"live"`).get("orderID")
	s.next(`[{"id":"`+id, `"type":"PLACEMENT"`, `"price":"0.58"`)
	r.trade(slug, "buy", "44", "14")
	s.next(`"type":"UPDATE"`, `"size_matched":"10"`, `"status":"MATCHED"`)
	matched := s.next(`"asset_id":"`+tr.yes+`","side":"BUY","size":"14"`, `"status":"MATCHED"`, `"trader_side":"MAKER"`)
	equal(t, matched.get("maker_orders.0.order_id"), id)
	matched.has(`"matched_amount":"10","price":"0.58","fee_rate_bps":"0","asset_id":"`+tr.no+`","outcome":"No","outcome_index":1,"side":"BUY"`, `"matched_amount":"4"`)
	equal(t, r.orders(), "ask 42 10/10 filled")
	equal(t, r.Account().Positions[tr.condition], "-10")
	r.Advance(time.Second)
	s.next(`"MINED"`)
	s.next(`"CONFIRMED"`)
	tr.call("GET", "/data/trades", "").is(200, `"CONFIRMED"`, `"next_cursor":"LTE="`)
	tr.call("GET", "/balance-allowance?asset_type=COLLATERAL", "").is(200, `"balance":"9994200000"`)
	r.get("/data/v2/positions?user="+r.info.Env["POLYMARKET_WALLET_ADDRESS"]).is(200, tr.no, `"current_size":10,"avg_price":0.58`, `"next_cursor":null`)
}

func TestPolymarketRoundTripPaysTakerFees(t *testing.T) {
	r := still(t)
	tr := r.trader(0)
	r.ok(r.SetMarket(sim.MarketChange{Market: slug, FeeRate: "0.07"}))
	r.setBook(slug, "", "50x100")
	tr.place("GTC", "BUY", tr.yes, "60", "100").is(200, `"takingAmount":"100","makingAmount":"50","status":"matched"`)
	equal(t, r.Account().Cash[sim.Polymarket], "9948.25")
	r.Advance(time.Second)
	r.setBook(slug, "50x100", "")
	resting := tr.place("GTC", "SELL", tr.yes, "50", "45").is(200).get("orderID")
	tr.place("FOK", "SELL", tr.yes, "100", "50").is(400, "not enough balance")
	tr.call("DELETE", "/order", `{"orderID":"`+resting+`"}`).is(200, `"canceled":["`+resting)
	tr.place("FOK", "SELL", tr.yes, "100", "50").is(200, "matched")
	equal(t, r.Account().Cash[sim.Polymarket], "9996.5")
}

func TestPolymarketMarketBuysAreBudgets(t *testing.T) {
	r := still(t)
	tr := r.trader(0)
	r.setBook(slug, "", "56x20")
	tr.place("FAK", "BUY", tr.yes, "5.22", "9").is(200, `"takingAmount":"9.321428","makingAmount":"5.22"`)
	r.setBook(slug, "", "52x20")
	tr.place("FAK", "BUY", tr.yes, "10", "19.2308").is(400, "no orders found to match")
	tr.place("FOK", "BUY", tr.yes, "13", "25").is(400, "fully filled or killed")
	tr.place("FOK", "BUY", tr.yes, "10", "19.2307").is(200, `"takingAmount":"19.230769"`)
	id := tr.place("FAK", "BUY", tr.yes, "10", "19.2307").is(200, `"takingAmount":"0.769231"`).get("orderID")
	tr.call("GET", "/data/order/"+id, "").is(200, `"original_size":"10"`, `"status":"CANCELED"`)
}

func TestPolymarketRefusals(t *testing.T) {
	r := still(t)
	tr := r.trader(0)
	_, negRisk, _ := r.tokens("boston-wins-basketball-championship")
	good := tr.order("GTC", "BUY", tr.yes, "3", "10")
	tr.post(good).is(200)
	for body, want := range map[string]string{
		good: "Duplicated",
		strings.Replace(good, `"3000000"`, `"3100000"`, 1):                 "invalid signature",
		strings.Replace(good, `"signatureType":1`, `"signatureType":3`, 1): "signer address has to be",
		strings.Replace(good, `"owner":"`, `"owner":"x`, 1):                "owner has to be",
		strings.Replace(good, `"BUY"`, `0`, 1):                             "Invalid order payload",
		tr.order("GTC", "BUY", negRisk, "3", "10"):                         "invalid signature",
		tr.order("GTC", "BUY", tr.yes, "3.05", "10"):                       "breaks minimum tick size rule: 0.01",
		tr.order("GTC", "BUY", tr.yes, "1.2", "4"):                         "Size (4) lower than the minimum: 5",
		tr.order("FAK", "BUY", tr.yes, "2.4975", "5.55"):                   "max accuracy of 2 decimals",
		tr.order("FAK", "BUY", tr.yes, "0.5", "10"):                        "min size: $1",
		tr.order("GTD", "BUY", tr.yes, "3", "10"):                          "invalid expiration",
		tr.order("GTC", "SELL", tr.yes, "10", "9"):                         "not enough balance",
		tr.order("GTC", "BUY", tr.yes, "9998", "99980"):                    "not enough balance",
		postOnly(tr.order("GTC", "BUY", tr.no, "6", "10")):                 "order crosses book",
	} {
		tr.post(body).is(400, want)
	}
	batch := tr.call("POST", "/orders", "["+good+","+tr.order("GTC", "BUY", tr.yes, "2", "10")+"]").is(200, "Duplicated")
	equal(t, batch.get("0.success")+batch.get("0.orderID")+" "+batch.get("1.status"), "true live")
	tr.call("DELETE", "/orders", "["+strings.Repeat(`"0x",`, 120)+`"0x"]`).is(429)
	r.ok(r.Fault(sim.Fault{Venue: sim.Polymarket, Kind: "clock-skew", Seconds: -300}))
	if date := must.Get(http.ParseTime(tr.call("GET", "/data/orders", "").is(401).header.Get("Date"))); r.Now().Sub(date) < 300*time.Second {
		t.Errorf("the Date header, %v, does not show the skew", date)
	}
}

func TestPolymarketKeysKeepTheirOwnOrders(t *testing.T) {
	r := still(t)
	manual, quoter := r.trader(0), r.trader(7)
	quoter.attest("POST", "/clob/auth/api-key", 7).is(400)
	quoter.attest("GET", "/clob/auth/derive-api-key", 8).is(400)
	equal(t, quoter.attest("GET", "/clob/auth/derive-api-key", 7).text, quoter.credentials.text)
	dated := fmt.Sprintf(`"expiration":"%d"`, r.Now().Unix()+300)
	manual.post(strings.Replace(manual.order("GTD", "BUY", manual.yes, "3", "10"), `"expiration":"0"`, dated, 1)).is(200)
	quoter.place("GTC", "BUY", quoter.yes, "2", "10").is(200)
	equal(t, quoter.call("GET", "/data/orders", "").get("count"), "1")
	id := quoter.call("POST", "/v1/heartbeats", `{"heartbeat_id":""}`).is(200).get("heartbeat_id")
	r.Advance(5 * time.Second)
	quoter.call("POST", "/v1/heartbeats", `{"heartbeat_id":""}`).is(400, id)
	equal(t, len(r.Account().Resting()), 2)
	r.Advance(10 * time.Second)
	quoter.call("DELETE", "/cancel-all", "").is(200, `"canceled":[]`)
	equal(t, r.orders(), "bid 30 0/10 resting, bid 20 0/10 cancelled")
	r.Advance(226 * time.Second)
	equal(t, len(r.Account().Resting()), 0)
}

func TestPolymarketTradesCanFailOrHang(t *testing.T) {
	r := still(t)
	tr := r.trader(0)
	s := tr.listen()
	r.fault(sim.Polymarket, "fail-trade")
	tr.place("GTC", "BUY", tr.yes, "4.4", "10").is(200)
	r.Advance(time.Second)
	s.until(`"RETRYING"`)
	s.next(`"FAILED"`)
	equal(t, r.Account().Cash[sim.Polymarket], "10000")
	r.fault(sim.Polymarket, "hang-trade")
	tr.place("GTC", "BUY", tr.yes, "4.4", "10").is(200)
	r.Advance(time.Hour)
	equal(t, r.Account().Positions[tr.condition], "10")
	tr.place("GTC", "SELL", tr.yes, "10", "4").is(400, "not enough balance")
}

func TestPolymarketOrderFaults(t *testing.T) {
	r := still(t)
	tr := r.trader(0)
	bid := func() string { return tr.order("GTC", "BUY", tr.yes, "3", "10") }
	r.ok(r.Fault(sim.Fault{Venue: sim.Polymarket, Kind: "delayed-match", Seconds: 100}))
	id := tr.place("GTC", "BUY", tr.yes, "4.4", "10").is(200, `"delayed"`).get("orderID")
	tr.call("DELETE", "/order", `{"orderID":"`+id+`"}`).is(200, `"canceled":[]`)
	r.ok(r.Fault(sim.Fault{Venue: sim.Polymarket, Kind: "restart", Seconds: 100}))
	tr.post(bid()).is(425)
	r.Advance(100 * time.Second)
	equal(t, r.orders(), "bid 44 10/10 filled")
	tr.post(bid()).is(503, `"code":"post_only_mode"`)
	tr.post(postOnly(bid())).is(200)
	r.Advance(100 * time.Second)
	for kind, want := range map[string]string{
		"false-success": `"success":true`, "empty-success": `"errorMsg":"","orderID":""`, "reject": "Invalid order payload",
		"version-mismatch": "order_version_mismatch", "geoblock": "restricted",
	} {
		r.fault(sim.Polymarket, kind)
		tr.post(bid()).has(want)
		r.fault("", "clear")
	}
	equal(t, len(r.Account().Resting()), 2)
}
