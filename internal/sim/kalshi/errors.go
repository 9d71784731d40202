package kalshi

import (
	"net/http"
	"strings"

	"github.com/sf-engine/sf/internal/sim/wire"
)

// refusal is one of the venue's REST errors.
type refusal struct {
	status  int
	Code    string `json:"code"`
	Message string `json:"message"`
	Details string `json:"details,omitempty"`
}

var (
	errNotFound = refuse(http.StatusNotFound, "not_found")
	errTooMany  = refuse(http.StatusTooManyRequests, "too_many_requests")
	errRetired  = refuse(http.StatusGone, "deprecated_v1_order_endpoint")
	errInactive = refuse(http.StatusConflict, "market_inactive")
	errNoGroup  = refuse(http.StatusNotFound, "order_group_not_found")
)

func refuse(status int, code string) *refusal {
	return &refusal{status: status, Code: code, Message: strings.ReplaceAll(strings.ToLower(code), "_", " ")}
}

func invalid(code string) *refusal { return refuse(http.StatusBadRequest, code) }

func (e refusal) because(details string) *refusal {
	e.Details = details
	return &e
}

func (e *refusal) reply() wire.Reply {
	if e.Code == "bad_request" {
		// A request that cannot be parsed is answered without the wrapper.
		return wire.Reply{Status: e.status, Body: e}
	}
	return wire.Reply{Status: e.status, Body: struct {
		Error *refusal `json:"error"`
	}{e}}
}
