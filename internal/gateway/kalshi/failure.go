package kalshi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/sf-engine/sf/internal/gateway/wire"
	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/market"
)

// Codes that more than their class depends on.
const (
	codeClockWrong   = "header_timestamp_expired"
	codeGroupTripped = "exceeded_order_group_contracts_limit"
	codeGroupMissing = "order_group_not_found"
	codeNoChange     = "AMEND_ORDER_NO_OP"
	codeTradingPause = "trading_is_paused"
	codeFullPause    = "exchange_is_paused"
)

// Kalshi names no delay. A bucket regains an order's cost in 100 ms.
const (
	briefWait = 250 * time.Millisecond
	pauseWait = 2 * time.Second
)

const keyRemedy = "check that the key id belongs to the private key, and that the key is for this environment and has the read and write::trade scopes"

// failure is a write that did not succeed.
type failure struct {
	code    string
	reason  string
	unknown bool // Kalshi may have acted on it; otherwise see refusal and wait
	refusal market.Refusal
	wait    time.Duration
}

var unreadable = &failure{unknown: true, reason: "Kalshi's reply cannot be understood"}

// failureOf returns nil for a success.
func failureOf(r wire.Result) *failure {
	switch {
	case r.NotSent:
		return &failure{reason: r.Err.Error(), refusal: market.RefusedBusy, wait: briefWait}
	case r.Err != nil:
		return &failure{reason: r.Err.Error(), unknown: true}
	case r.Status/100 == 2:
		return nil
	}
	return complaintIn(r.Body).failure(r.Status)
}

// complaint is Kalshi's account of an error.
type complaint struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Details string `json:"details"`
}

// complaintIn reads each form of an error's body: wrapped, bare, a string or none.
func complaintIn(body []byte) complaint {
	var reply struct {
		complaint
		Error json.RawMessage `json:"error"`
	}
	if json.Unmarshal(body, &reply) == nil && json.Unmarshal(reply.Error, &reply.Message) != nil {
		_ = json.Unmarshal(reply.Error, &reply.complaint) // the status is enough to go on
	}
	return reply.complaint
}

// failure classes a complaint. The status is 0 for one entry of a batch.
func (c complaint) failure(status int) *failure {
	f := &failure{code: c.Code, reason: c.describe(status)}
	switch status {
	case http.StatusBadRequest, http.StatusNotFound, http.StatusConflict:
		c.classify(f)
	case http.StatusTooManyRequests:
		f.refusal, f.wait = market.RefusedBusy, briefWait
	case http.StatusGone:
		f.refusal, f.reason = market.RefusedFatal, f.reason+"; Kalshi has retired this endpoint, so look for a newer sf"
	case http.StatusUnauthorized, http.StatusForbidden:
		c.classifyDenial(f, status)
	default:
		f.unknown = true
	}
	return f
}

func (c complaint) classify(f *failure) {
	switch c.Code {
	case "order_already_exists":
		f.unknown = true // so an order of this name is open
	case "fill_or_kill_insufficient_resting_volume", codeGroupTripped, codeGroupMissing:
		f.refusal = market.RefusedMissed
	case "invalid_order":
		if strings.Contains(strings.ToLower(c.Details), "post only cross") {
			f.refusal = market.RefusedMissed
		}
	case "insufficient_balance", "insufficient_shard_balance":
		f.refusal, f.reason = market.RefusedFunds, f.reason+"; only the cash on this market's shard counts"
	case codeTradingPause, codeFullPause:
		f.refusal, f.wait = market.RefusedBusy, pauseWait
	case "EXPIRED_TIMESTAMP":
		f.refusal, f.wait = market.RefusedBusy, briefWait // this reply's date has set our clock
	}
}

// classifyDenial leaves a plain 403 to its market, since Kalshi bars some
// categories by location. Nor is a 401 fatal: one may be a passing fault, and a
// stop would block exits until someone resumes.
func (c complaint) classifyDenial(f *failure, status int) {
	switch {
	case c.Code == codeClockWrong:
		f.refusal, f.wait = market.RefusedBusy, briefWait
	case status == http.StatusUnauthorized:
		f.reason += "; " + keyRemedy
	case strings.HasPrefix(c.Code, "insufficient_scope"), c.Code == "subaccount_is_restricted_by_API_key":
		f.refusal, f.reason = market.RefusedFatal, f.reason+"; "+keyRemedy
	}
}

func (c complaint) describe(status int) string {
	said := cmp.Or(c.Code, c.Message, http.StatusText(status))
	if more := cmp.Or(c.Details, c.Message); more != "" && more != said {
		said += ": " + more
	}
	if said = text.Clean(fmt.Sprintf("%.200s", said)); status != 0 {
		return fmt.Sprintf("Kalshi answered %d, %s", status, said)
	}
	return "Kalshi answered " + said
}
