package polymarket

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sf-engine/sf/internal/gateway/wire"
	"github.com/sf-engine/sf/market"
)

// answered gives a reply to a batch of orders named 0xa, 0xb and so on.
func answered(t *testing.T, orders int, result wire.Result) (*Gateway, []market.Report) {
	r := &rig{T: t}
	g := New(Config{Host: r})
	first := &placement{g: g, order: market.Order{VenueID: "0xa"}}
	for i := 1; i < orders; i++ {
		first.Absorb(&placement{g: g, order: market.Order{VenueID: "0x" + string(rune('a'+i))}})
	}
	if first.Done(result); len(r.reports) != orders {
		t.Fatalf("%d orders got %+v", orders, r.reports)
	}
	return g, r.reports
}

func TestEveryReplyToAnOrder(t *testing.T) {
	var (
		open, unsure   = market.Report{Kind: market.ReportOpen}, unknown("")
		invalid, fatal = refused(market.RefusedInvalid, ""), refused(market.RefusedFatal, "")
		missed         = refused(market.RefusedMissed, "")
	)
	fails := func(words string) string { return `{"error":"` + words + `"}` }
	for _, c := range []struct {
		status           int
		body, retryAfter string
		want             market.Report // its Reason is part of the one expected
	}{
		{200, `{"success":true,"orderID":"0xA","status":"live"}`, "", open},
		{200, `{"success":true,"orderID":"0xa","status":"matched","takingAmount":"3"}`, "", open},
		{200, `{"success":true,"orderID":"0xa","status":"unmatched"}`, "", open},
		{200, `{"success":true,"orderID":"0xa","status":"novel"}`, "", unsure},
		{200, `{"success":true,"orderID":"0xf","status":"live"}`, "", unsure},
		{200, `{"success":true,"status":"live"}`, "", unsure},
		{200, `{"success":true,"orderID":"0xa","errorMsg":"something new"}`, "", unsure},
		{200, `{"success":true,"orderID":"0xa","status":"live","errorMsg":"not enough balance"}`, "", unsure},
		{200, `{"success":true,"orderID":"0xa","errorMsg":"no orders found to match with FAK order."}`, "", missed},
		{200, `{"success":true,"errorMsg":"something new"}`, "", invalid},
		{200, `<html>`, "", unsure},
		{200, ``, "", unsure},
		{302, ``, "", unsure},
		{400, fails("not enough balance / allowance: balance: 0"), "", refused(market.RefusedFunds, "balance: 0")},
		{400, fails("invalid post-only order: order crosses book"), "", missed},
		{400, fails("order 0xa crosses the book"), "", missed},
		{400, fails("order couldn't be fully filled. FOK orders are fully filled or killed."), "", missed},
		{400, fails("order 0xa is invalid. Price (0.985) breaks minimum tick size rule: 0.01"), "", invalid},
		{400, fails("order 0xa is invalid. Size (1) lower than the minimum: 5"), "", invalid},
		{400, fails("order 0xa is invalid. Duplicated."), "", unsure},
		{400, fails("invalid expiration"), "", invalid},
		{400, fails("the market is not yet ready to process new orders"), "", invalid},
		{400, fails("invalid signature"), "", refused(market.RefusedInvalid, "sf setup --check")},
		{400, fails("the order owner has to be the owner of the API KEY"), "", fatal},
		{400, fails("the order signer address has to be the address of the API KEY"), "", fatal},
		{400, fails("maker address not allowed, please use the deposit wallet flow"), "", fatal},
		{400, fails("'0x1' address banned"), "", fatal},
		{400, fails("'0x1' address in closed only mode"), "", refused(market.RefusedInvalid, "can sell")},
		{400, fails("order_version_mismatch"), "", fatal},
		{400, fails("order match delayed due to market conditions"), "", unsure},
		{400, fails("rpc error: context canceled"), "", unsure},
		{400, fails(`\u001b[2Jgone`), "", invalid},
		{401, fails("Unauthorized/Invalid api key"), "", refused(market.RefusedInvalid, "request's time")},
		{403, fails("Trading restricted in your region"), "", invalid},
		{408, ``, "", unsure},
		{410, ``, "", fatal},
		{425, ``, "", busy("restarting", 2*time.Second)},
		{425, ``, "7", busy("restarting", 7*time.Second)},
		{429, fails("Too Many Requests"), "3", busy("rate limit", 3*time.Second)},
		{429, `error code: 1015`, "0", busy("IP address", 10*time.Second)},
		{500, fails("order timed out"), "", unsure},
		{500, fails("there are no matching orders"), "", unsure},
		{500, fails("not enough balance"), "", unsure},
		{503, `{"error":"post-only mode: only post-only orders and cancels are allowed","retry_after_seconds":90}`, "", busy("post-only", 90*time.Second)},
		{503, fails("trading is disabled"), "999999", busy("halted", 5*time.Minute)},
		{503, fails("Trading is currently cancel-only."), "", busy("cancel-only", 5*time.Second)},
		{503, `<html>`, "5", unsure},
	} {
		_, reports := answered(t, 1, wire.Result{Status: c.status, Body: []byte(c.body), Header: http.Header{"Retry-After": {c.retryAfter}}})
		if got := reports[0]; got.Kind != c.want.Kind || got.Refusal != c.want.Refusal || got.Wait != c.want.Wait || got.Matched != 0 ||
			!strings.Contains(got.Reason, c.want.Reason) || strings.Contains(got.Reason, "\x1b") || got.Reason == "" && got.Kind != market.ReportOpen {
			t.Errorf("%d %s: got %+v", c.status, c.body, got)
		}
	}
}

func TestOnlyAnOrderThatNeverLeftIsRefused(t *testing.T) {
	for notSent, want := range map[bool]market.ReportKind{true: market.ReportRefused, false: market.ReportUnknown} {
		if _, reports := answered(t, 2, wire.Result{Err: errors.New("lost"), NotSent: notSent}); reports[0].Kind != want || reports[1].Kind != want {
			t.Errorf("%+v", reports)
		}
	}
}

func TestPMOrdersFalseSuccessInABatch(t *testing.T) {
	const refusal, empty = `{"success":true,"errorMsg":"not enough balance"}`, `{"success":true}`
	live := func(id string) string { return `{"success":true,"status":"live","orderID":"` + id + `"}` }
	for body, want := range map[string][3]market.ReportKind{
		live("0xa") + "," + refusal + "," + empty:       {market.ReportOpen, market.ReportRefused, market.ReportUnknown},
		refusal + "," + live("0xc"):                     {market.ReportUnknown, market.ReportUnknown, market.ReportOpen},
		live("0xc") + "," + live("0xa") + "," + refusal: {market.ReportOpen, market.ReportUnknown, market.ReportOpen},
	} {
		_, reports := answered(t, 3, wire.Result{Status: http.StatusOK, Body: []byte("[" + body + "]")})
		if got := [3]market.ReportKind{reports[0].Kind, reports[1].Kind, reports[2].Kind}; got != want {
			t.Errorf("%s: got %v, want %v", body, got, want)
		}
	}
}

func TestTierFollowsTheVenue(t *testing.T) {
	for name, want := range map[string][2]market.Bucket{
		"Diamond": {{PerSecond: 525, Burst: 787}, {PerSecond: 1050, Burst: 1575}},
		"novel":   {{PerSecond: 40, Burst: 60}, {PerSecond: 80, Burst: 120}},
	} {
		g, _ := answered(t, 1, wire.Result{Status: http.StatusOK, Header: http.Header{"Poly-Ratelimit-Tier": {name}}})
		if terms := g.tier.Load(); terms.Orders != want[0] || terms.Cancels != want[1] {
			t.Errorf("%s: %+v", name, terms)
		}
	}
}
