// Package fault gives errors the code, remedy and exit status that users and
// their scripts see.
package fault

import (
	"encoding/json"
	"errors"
	"fmt"
)

// Code is the stable name of a kind of failure.
type Code string

// The codes. ExitStatus maps each to the status of the process.
const (
	Failed       Code = "failed"
	NotFound     Code = "not_found"
	Usage        Code = "usage"
	NotSetUp     Code = "not_set_up"
	Refused      Code = "refused"
	Unreachable  Code = "venue_unreachable"
	OrderUnknown Code = "order_unknown"
)

// ExitStatus is what the process exits with after a failure of this kind.
func (c Code) ExitStatus() int {
	switch c {
	case Usage:
		return 2
	case NotSetUp:
		return 3
	case Refused:
		return 4
	case Unreachable:
		return 5
	case OrderUnknown:
		return 6
	default:
		return 1
	}
}

// Error is a failure with its cause and its remedy.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
	// Approval is set on a refusal by policy: what a person needs in order to decide.
	Approval json.RawMessage `json:"approval,omitempty"`
	cause    error
}

// New formats a failure as fmt.Errorf does.
func New(code Code, format string, args ...any) *Error {
	cause := fmt.Errorf(format, args...)
	return &Error{Code: code, Message: cause.Error(), cause: cause}
}

// WithHint adds the remedy.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.cause }

// From describes any error, keeping the context that was wrapped around it.
func From(err error) *Error {
	described := &Error{Code: Failed, Message: err.Error(), cause: err}
	if inner, ok := errors.AsType[*Error](err); ok {
		described.Code, described.Hint, described.Approval = inner.Code, inner.Hint, inner.Approval
	}
	return described
}

// Document is a failure as JSON.
type Document struct {
	Error *Error `json:"error"`
}
