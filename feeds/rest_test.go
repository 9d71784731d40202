package feeds

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sf-engine/sf/market"
)

// restVenue answers in memory, so that its tests can run on a fake clock.
type restVenue http.HandlerFunc

func (v restVenue) RoundTrip(r *http.Request) (*http.Response, error) {
	reply := httptest.NewRecorder()
	v(reply, r)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return reply.Result(), nil
}

func (v restVenue) client(authorize Authorize) *REST {
	c := NewREST("http://127.0.0.1/api", authorize)
	c.client.Transport = v
	return c
}

func TestRESTWaitsOutARateLimitAndSignsEachAttempt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var signed []string
		c := restVenue(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Attempt") != "3" {
				w.Header().Set("Retry-After", "2")
				w.WriteHeader(http.StatusTooManyRequests)
				return
			}
			_, _ = io.Copy(w, r.Body)
		}).client(func(method, path string, body []byte) (http.Header, error) {
			signed = append(signed, method+path+string(body))
			return http.Header{"Attempt": {fmt.Sprint(len(signed))}}, nil
		})
		start := time.Now()
		got, err := Post[int](t.Context(), c, "/echo", 7)
		if got != 7 || err != nil || time.Since(start) != 4*time.Second || signed[2] != "POST/api/echo7" {
			t.Errorf("got %d, %v after %v, having signed %q", got, err, time.Since(start), signed)
		}
	})
}

func TestRESTFailures(t *testing.T) {
	status := func(code int) restVenue {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			http.Error(w, "no\x1b[2J\n"+strings.Repeat("x", 5000), code)
		}
	}
	for name, c := range map[string]struct {
		venue restVenue
		kind  error
		text  string
	}{
		"absent":       {status(404), ErrNotFound, "GET /api/x answered 404 Not Found: no [2J xxx"},
		"bad key":      {status(401), ErrUnauthorized, "401"},
		"outage":       {status(503), ErrUnreachable, "503"},
		"always busy":  {status(429), ErrUnreachable, "429"},
		"redirect":     {status(302), nil, "GET /api/x answered 302"},
		"no body":      {func(http.ResponseWriter, *http.Request) {}, ErrEmpty, "is empty"},
		"not JSON":     {status(200), nil, "cannot be understood"},
		"silent":       {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, ErrUnreachable, "127.0.0.1 is unreachable"},
		"endless body": {func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, restMaxReply+1)) }, nil, "longer than 64 MiB"},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			_, err := Get[int](t.Context(), c.venue.client(nil), "/x", url.Values{"q": {"1"}})
			if err == nil || !strings.Contains(err.Error(), c.text) || len(err.Error()) > 300 || time.Since(start) > restPatience {
				t.Errorf("%s: got %v after %v", name, err, time.Since(start))
			}
			for _, kind := range []error{ErrNotFound, ErrUnauthorized, ErrUnreachable} {
				if errors.Is(err, kind) != errors.Is(c.kind, kind) {
					t.Errorf("%s: %v is mistaken about being %v", name, err, kind)
				}
			}
		})
	}
}

func TestRESTCancelledIsNotUnreachable(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Get[int](ctx, restVenue(func(http.ResponseWriter, *http.Request) { cancel() }).client(nil), "/", nil)
	if !errors.Is(err, context.Canceled) || errors.Is(err, ErrUnreachable) {
		t.Error(err)
	}
}

func TestParseRESTBook(t *testing.T) {
	bids, noBids := []RESTLevel{{"0.4", "1"}, {"0.41", "0"}, {"0.42", "2.5"}}, []RESTLevel{{"0.50", "3"}, {"0.560000", "4"}}
	book, err := ParseRESTBook(bids, noBids, market.No)
	if got := fmt.Sprint(book, err); got != "[[{42 2.5} {40 1}] [{44 4} {50 3}]] <nil>" {
		t.Error(got)
	}
	for _, odd := range []RESTLevel{{"1", "1"}, {"0.5", "-1"}, {"0.00005", "1"}, {"0.5", ""}, {"0.5", "1e30"}} {
		if _, err := ParseRESTBook(nil, []RESTLevel{odd}, market.Yes); err == nil {
			t.Errorf("%v was accepted", odd)
		}
	}
}
