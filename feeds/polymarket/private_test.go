package polymarket

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/sf-engine/sf/market"
)

var userMarket = &market.Market{
	ID: "0xc", Tokens: [2]string{"11", "22"}, Fees: market.Fees{Known: true, Taker: 50_000, Exponent: 1, FeeUnit: 10},
}

// booked describes what a frame comes to, for an account whose API key is "us".
func booked(frame string) (string, error) {
	events, err := DecodeUserFrame([]byte(frame))
	var lines []string
	for _, event := range events {
		if event.Order != nil {
			r, err := event.Order.Report(userMarket)
			if err != nil {
				return "", err
			}
			kind := map[market.ReportKind]string{market.ReportOpen: "open", market.ReportDone: "done", market.ReportGone: "gone"}[r.Kind]
			lines = append(lines, fmt.Sprint(kind, " ", r.Order.Verb(), " ", r.Order.Outcome(), r.Order.Price, r.Matched, r.Order.Size))
			continue
		}
		fills, err := event.Trade.Fills(userMarket, func(e *MakerEntry) bool { return e.Owner == "us" })
		if err != nil {
			return "", err
		}
		for _, f := range fills {
			lines = append(lines, fmt.Sprint(f.VenueOrderID, " ", f.Verb(), " ", f.Outcome(), f.Price, f.Size, f.Value, f.Fee, f.Status))
		}
	}
	return strings.Join(lines, "; "), err
}

// Later fields replace earlier ones.
func userOrder(fields string) string {
	return `{"event_type":"order","id":"0xA","asset_id":"22","side":"BUY","price":"0.4","original_size":"10","order_type":"GTC",` + fields + `}`
}

func userTrade(fields string, makers ...string) string {
	return `{"event_type":"trade","id":"t","taker_order_id":"0xT","asset_id":"11","side":"BUY","price":"0.6","size":"25","status":"MATCHED",` +
		fields + `,"maker_orders":[` + strings.Join(makers, ",") + `]}`
}

func userMaker(order, owner, asset, side, price, size string) string {
	return fmt.Sprintf(`{"order_id":%q,"owner":%q,"asset_id":%q,"side":%q,"price":%q,"matched_amount":%q}`, order, owner, asset, side, price, size)
}

func TestUserFrames(t *testing.T) {
	const maker, taker = `"trader_side":"MAKER"`, `"trader_side":"TAKER"`
	theirs := userMaker("0x9", "them", "11", "SELL", "0.59", "5")
	for _, c := range [][2]string{
		{` [] `, ""},
		{`{"event_type":"novel","price":{}}`, ""},
		{"[" + userOrder(`"status":"LIVE","size_matched":""`) + "]", "open buy no 60 0 10"},
		{userOrder(`"status":"ORDER_STATUS_MATCHED","size_matched":9.995`), "done buy no 60 9.995 10"},
		{userOrder(`"status":"MATCHED","size_matched":"4"`), "open buy no 60 4 10"},
		{userOrder(`"status":"UNMATCHED"`), "open buy no 60 0 10"},
		{userOrder(`"status":"CANCELED_order couldn't be fully filled.","size_matched":""`), "gone buy no 60 0 10"},
		{userOrder(`"status":"INVALID","size_matched":"1.219511"`), "done buy no 60 1.219511 10"},
		{userOrder(`"type":"CANCELLATION","status":"LIVE","size_matched":"0"`), "done buy no 60 0 10"},
		{userOrder(`"status":"MATCHED","order_type":"FAK","size_matched":"26.3"`), "done buy no 60 26.3 25"},

		{userTrade(maker, theirs, userMaker("0x1", "us", "22", "BUY", "0.4", "20")), "0x1 buy no 60 20 8 0 matched"},
		{userTrade(maker, userMaker("0x1", "us", "22", "", "0.4", "5"), userMaker("0x2", "us", "11", "", "0.6", "20")),
			"0x1 buy no 60 5 2 0 matched; 0x2 sell yes 60 20 12 0 matched"},
		{userTrade(maker+`,"side":"SELL"`, userMaker("0x1", "us", "22", "", "0.4", "5"), userMaker("0x1", "us", "22", "", "0.4", "6")),
			"0x1 sell no 60 11 4.4 0 matched"},
		{userTrade(maker, theirs), ""},
		{userTrade(taker+`,"status":"TRADE_STATUS_MINED"`, theirs, userMaker("0x8", "them", "22", "BUY", "0.3999999999", "20")),
			"0xt buy yes 59.8 25 14.95 0.30047 delivered"},
		{userTrade(taker + `,"status":"RETRYING","price":"0.13"`), "0xt buy yes 13 25 3.25 0.14137 matched"},
		{userTrade(taker+`,"status":"FAILED"`, userMaker("0x1", "us", "11", "SELL", "0.6", "5")),
			"0x1 sell yes 60 5 3 0 failed; 0xt buy yes 60 5 3 0.06 failed"},
	} {
		if got, err := booked(c[0]); got != c[1] || err != nil {
			t.Errorf("%s\ngot  %q, %v\nwant %q", c[0], got, err, c[1])
		}
	}
}

func TestUnreadableUserFrames(t *testing.T) {
	const taker = `"trader_side":"TAKER"`
	for _, frame := range []string{
		"", "bare text", `[{"event_type":"order"`, `[1]`,
		userOrder(`"price":"1"`), userOrder(`"price":"1e999999999"`), userOrder(`"size_matched":"-1"`), userOrder(`"original_size":""`),
		userOrder(`"side":"HOLD"`), userOrder(`"asset_id":"33"`), userOrder(`"id":""`),
		userTrade(taker + `,"size":"0"`), userTrade(taker + `,"id":""`), userTrade(taker + `,"taker_order_id":""`),
		userTrade(taker, userMaker("0x1", "them", "33", "SELL", "0.6", "5")),
		userTrade(taker, userMaker("0x1", "them", "11", "SELL", "0.6", "900000000"), userMaker("0x2", "them", "11", "SELL", "0.6", "1")),
	} {
		if got, err := booked(frame); err == nil {
			t.Errorf("%s was read as %q", frame, got)
		}
	}
}

func TestUnlistedOrders(t *testing.T) {
	for status, want := range map[string]string{"MATCHED": "2 true", "DELAYED": "1 true", "CANCELED": "2 true", "UNMATCHED": "1 false"} {
		events, _ := DecodeUserFrame([]byte(userOrder(`"size_matched":"4","status":"` + status + `"`)))
		if r, ok, err := events[0].Order.UnlistedReport(userMarket); fmt.Sprint(r.Kind, ok) != want || err != nil {
			t.Errorf("%s: %+v, %v, %v", status, r, ok, err)
		}
	}
}

func TestRealUserFrames(t *testing.T) {
	const sample = "../../../shared/captures/samples/polymarket-ws-user-order.ndjson"
	text, err := os.ReadFile(sample)
	if err != nil {
		t.Skipf("%s is absent", sample)
	}
	var got []string
	for line := range bytes.Lines(text) {
		var record struct{ Frame json.RawMessage }
		if err := json.Unmarshal(line, &record); err != nil {
			t.Fatal(err)
		}
		events, err := DecodeUserFrame(record.Frame)
		if err != nil {
			t.Fatal(err)
		}
		r, err := events[0].Order.Report(&market.Market{Tokens: [2]string{events[0].Order.Asset}})
		got = append(got, fmt.Sprint(r.Kind == market.ReportDone, r.Order.Price, r.Order.Size, err))
	}
	if want := "false 20 5 <nil>, true 20 5 <nil>"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
