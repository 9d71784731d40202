package polymarket

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/sf-engine/sf/internal/gateway/wire"
	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/market"
)

const (
	// The waits when the venue names none, and the longest that is believed.
	limitWait      = time.Second
	restartWait    = 2 * time.Second
	modeWait       = 5 * time.Second
	cloudflareWait = 10 * time.Second // its block grows if it is retried at once
	maxWait        = 5 * time.Minute

	checkWallet = "run `sf setup --check`: the wallet address or the signature type may be wrong"
)

// meanings is what the venue's error texts mean for an order. The first whose
// phrase is in the text applies.
var meanings = []struct {
	phrase string
	report market.Report // its Reason goes before the venue's words
}{
	{"duplicated", unknown("")},
	{"context canceled", unknown("")},
	{"match delayed", unknown("")},
	{"timed out", unknown("")},
	{"no matching orders", unknown("")},
	{"rounding issues", unknown("")},

	{"post-only mode", busy("the venue is in post-only mode", modeWait)},
	{"post_only_mode", busy("the venue is in post-only mode", modeWait)},
	{"cancel-only", busy("the venue is in cancel-only mode", modeWait)},
	{"trading is disabled", busy("the venue is cancel-only or halted", modeWait)},
	{"trading is currently disabled", busy("the venue is halted", modeWait)},

	{"not enough balance", refused(market.RefusedFunds, "")},
	{"crosses book", refused(market.RefusedMissed, "")},
	{"crosses the book", refused(market.RefusedMissed, "")},
	{"fully filled or killed", refused(market.RefusedMissed, "")},
	{"no orders found to match", refused(market.RefusedMissed, "")},

	{"order_version_mismatch", refused(market.RefusedFatal, "the venue wants a newer form of order; look for a newer sf")},
	{"address banned", refused(market.RefusedFatal, "")},
	{"maker address not allowed", refused(market.RefusedFatal, checkWallet)},
	{"address of the api key", refused(market.RefusedFatal, checkWallet)},
	{"owner of the api key", refused(market.RefusedFatal, checkWallet)},
	{"invalid signature", refused(market.RefusedInvalid, checkWallet)},
	{"restricted in your region", refused(market.RefusedInvalid, "")}, // most such regions may still sell
	{"closed only mode", refused(market.RefusedInvalid, errCloseOnly.Error())},
}

func unknown(reason string) market.Report {
	return market.Report{Kind: market.ReportUnknown, Reason: reason}
}

func refused(class market.Refusal, reason string) market.Report {
	return market.Report{Kind: market.ReportRefused, Refusal: class, Reason: reason}
}

func busy(reason string, wait time.Duration) market.Report {
	return market.Report{Kind: market.ReportRefused, Refusal: market.RefusedBusy, Reason: reason, Wait: wait}
}

// excerpt is the start of a venue's words, as plain text.
func excerpt(words string) string { return text.Clean(fmt.Sprintf("%.240s", strings.TrimSpace(words))) }

// judgeText reads an error text. One that is not in meanings is a refusal only
// if the rest of the reply says so.
func judgeText(words string, rejected bool) market.Report {
	report := unknown("")
	if rejected {
		report = refused(market.RefusedInvalid, "")
	}
	lower := strings.ToLower(words)
	for _, meaning := range meanings {
		if strings.Contains(lower, meaning.phrase) {
			report = meaning.report
			break
		}
	}
	if words = excerpt(words); report.Reason != "" {
		words = report.Reason + " (" + words + ")"
	}
	report.Reason = words
	return report
}

// judgeFailure reads any outcome of a request but a 200.
func judgeFailure(result wire.Result) market.Report {
	switch {
	case result.NotSent:
		return busy(result.Err.Error(), 0)
	case result.Err != nil:
		return unknown(result.Err.Error())
	}
	var body struct {
		Error      string `json:"error"`
		Message    string `json:"errorMsg"`
		Code       string `json:"code"`
		RetryAfter uint32 `json:"retry_after_seconds"`
	}
	_ = json.Unmarshal(result.Body, &body) // a proxy's reply is not JSON, and goes by its status
	report := judgeStatus(result, cmp.Or(body.Error, body.Message, body.Code, fmt.Sprintf("HTTP %d %s", result.Status, http.StatusText(result.Status))))
	seconds, _ := strconv.ParseUint(result.Header.Get("Retry-After"), 10, 32)
	if asked := time.Duration(max(seconds, uint64(body.RetryAfter))) * time.Second; asked > 0 && report.Refusal == market.RefusedBusy {
		report.Wait = min(asked, maxWait)
	}
	return report
}

func judgeStatus(result wire.Result, words string) market.Report {
	switch status := result.Status; {
	case status == http.StatusTooEarly:
		return busy("the venue's matching engine is restarting", restartWait)
	case status == http.StatusTooManyRequests && !json.Valid(result.Body):
		return busy("the venue is limiting this IP address", cloudflareWait)
	case status == http.StatusTooManyRequests:
		return busy("the account's rate limit was reached", limitWait)
	case status == http.StatusUnauthorized:
		// This reply's date has set our clock, and the statement that follows renews the keys.
		return refused(market.RefusedInvalid, "the venue did not accept the request's time or its API key; both are being renewed ("+excerpt(words)+")")
	case status == http.StatusGone:
		return refused(market.RefusedFatal, "the venue has retired this endpoint; look for a newer sf ("+excerpt(words)+")")
	case status/100 == 4 && status != http.StatusRequestTimeout:
		return judgeText(words, true)
	}
	// After a server's error, only a mode that turns every order away is sure.
	if report := judgeText(words, false); report.Refusal == market.RefusedBusy {
		return report
	}
	return unknown(excerpt(words))
}
