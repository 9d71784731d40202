package feeds

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const (
	restTimeout      = 15 * time.Second // for one attempt, with its body
	restMaxReply     = 64 << 20         // a longer reply is an error
	restFirstBackoff = 250 * time.Millisecond
	restMaxBackoff   = 4 * time.Second
	restPatience     = 30 * time.Second // after this, a 429 is returned
)

// Authorize returns the headers that authenticate one request. It is called
// for each attempt, with the whole path and no query.
type Authorize func(method, path string, body []byte) (http.Header, error)

// REST reads JSON from one of a venue's APIs. It repeats a request that was
// rate-limited, so it is not for orders. It is safe for concurrent use.
type REST struct {
	base      string
	authorize Authorize
	client    *http.Client
}

// NewREST returns a client for the paths under base. authorize may be nil.
func NewREST(base string, authorize Authorize) *REST {
	return &REST{base: base, authorize: authorize, client: &http.Client{
		Timeout: restTimeout,
		// A redirect would carry the signed headers to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Get reads the resource at path, which must be escaped already.
func Get[Reply any](ctx context.Context, c *REST, path string, query url.Values) (Reply, error) {
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	return restRead[Reply](ctx, c, http.MethodGet, path, nil)
}

// Post is Get for a read whose question travels as a JSON body.
func Post[Reply, Question any](ctx context.Context, c *REST, path string, question Question) (Reply, error) {
	body, err := json.Marshal(question)
	if err != nil {
		var none Reply
		return none, err
	}
	return restRead[Reply](ctx, c, http.MethodPost, path, body)
}

func restRead[Reply any](ctx context.Context, c *REST, method, target string, body []byte) (Reply, error) {
	var reply Reply
	text, err := c.waitOutLimit(ctx, method, target, body)
	if err != nil {
		return reply, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return reply, fmt.Errorf("the reply to %s %s is %w", method, restExcerpt(target), ErrEmpty)
	}
	if err := json.Unmarshal(text, &reply); err != nil {
		return reply, fmt.Errorf("the reply to %s %s cannot be understood: %s", method, restExcerpt(target), restExcerpt(err.Error()))
	}
	return reply, nil
}

func (c *REST) waitOutLimit(ctx context.Context, method, target string, body []byte) ([]byte, error) {
	deadline := time.Now().Add(restPatience)
	for backoff := restFirstBackoff; ; backoff = min(2*backoff, restMaxBackoff) {
		reply, err := c.attempt(ctx, method, target, body)
		refusal, ok := errors.AsType[*StatusError](err)
		if !ok || refusal.Status != http.StatusTooManyRequests {
			return reply, err
		}
		// Cloudflare may say "Retry-After: 0", and prolongs the block if obeyed.
		wait := max(refusal.retryAfter, backoff+rand.N(backoff/2))
		if wait > time.Until(deadline) {
			return nil, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *REST) attempt(ctx context.Context, method, target string, body []byte) ([]byte, error) {
	request, err := c.newRequest(ctx, method, target, body)
	if err != nil {
		return nil, err
	}
	response, err := c.client.Do(request)
	if err != nil {
		return nil, restUnreachable(request, err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, restMaxReply+1))
	switch {
	case err != nil:
		return nil, restUnreachable(request, err)
	case len(reply) > restMaxReply:
		return nil, fmt.Errorf("the reply to %s %s is longer than %d MiB", method, request.URL.Path, restMaxReply>>20)
	case response.StatusCode/100 != 2:
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
		return nil, &StatusError{
			Request:    method + " " + request.URL.EscapedPath(),
			Status:     response.StatusCode,
			Body:       reply,
			retryAfter: time.Duration(seconds) * time.Second,
		}
	}
	return reply, nil
}

func (c *REST) newRequest(ctx context.Context, method, target string, body []byte) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.base+target, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "sf")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.authorize != nil {
		headers, err := c.authorize(method, request.URL.EscapedPath(), body)
		if err != nil {
			return nil, err
		}
		maps.Copy(request.Header, headers)
	}
	return request, nil
}
