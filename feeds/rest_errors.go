package feeds

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"
)

// The kinds of failure that callers tell apart with errors.Is.
var (
	ErrNotFound     = errors.New("not found")
	ErrUnauthorized = errors.New("not authorised")
	// ErrUnreachable covers the network, an outage, and a rate limit that
	// outlasted our patience: whatever may pass by itself.
	ErrUnreachable = errors.New("unreachable")
	// ErrEmpty is a success with no body.
	ErrEmpty = errors.New("empty")
)

// StatusError is a reply whose status is not a success.
type StatusError struct {
	Request string // method and path
	Status  int
	Body    []byte // whole; Error quotes only its start

	retryAfter time.Duration
}

func (e *StatusError) Error() string {
	text := fmt.Sprintf("%s answered %d %s", e.Request, e.Status, http.StatusText(e.Status))
	if body := restExcerpt(string(e.Body)); body != "" {
		text += ": " + body
	}
	return text
}

// Unwrap returns the kind of failure that the status stands for, if any.
func (e *StatusError) Unwrap() error {
	switch {
	case e.Status == http.StatusNotFound:
		return ErrNotFound
	case e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden:
		return ErrUnauthorized
	case e.Status == http.StatusRequestTimeout || e.Status == http.StatusTooManyRequests || e.Status >= 500:
		return ErrUnreachable
	}
	return nil
}

// UnlessNotFound returns err, or nil if it only says that a thing is absent.
func UnlessNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

func restUnreachable(request *http.Request, err error) error {
	if errors.Is(request.Context().Err(), context.Canceled) {
		return context.Canceled
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // without the URL, whose query can be long
	}
	return fmt.Errorf("%s is %w: %w", request.URL.Host, ErrUnreachable, err)
}

// restExcerpt is the start of a venue's text, as one line that a terminal
// takes for nothing but text.
func restExcerpt(text string) string {
	const limit = 200
	excerpt := fmt.Sprintf("%.*s", limit, text)
	if len(excerpt) < len(text) {
		excerpt += "..."
	}
	return strings.Join(strings.FieldsFunc(excerpt, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
}
