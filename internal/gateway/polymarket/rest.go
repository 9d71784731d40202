package polymarket

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/internal/fault"
)

const (
	firstCursor, lastCursor = "MA==", "LTE="
	// maxPages bounds a list. A longer one is an error, never a shorter list.
	maxPages = 2000
)

// page is part of a list. The CLOB and the Data API put its cursor in different places.
type page[Row any] struct {
	Rows       []Row   `json:"data"`
	Next       *string `json:"next_cursor"`
	Pagination *struct {
		Next string `json:"next_cursor"`
	} `json:"pagination"`
}

// cursor also reports whether this is a page at all: some other reply must not
// pass for an empty list.
func (p *page[Row]) cursor() (next string, isPage bool) {
	switch {
	case p.Next != nil:
		return *p.Next, true
	case p.Pagination != nil:
		return p.Pagination.Next, true
	}
	return "", p.Rows != nil
}

// readList follows a list to its end, passing each cursor as the named parameter.
func readList[Row any](ctx context.Context, api *feeds.REST, path string, query url.Values, parameter string) (rows []Row, err error) {
	for range maxPages {
		reply, err := feeds.Get[page[Row]](ctx, api, path, query)
		if err != nil {
			return nil, err
		}
		rows = append(rows, reply.Rows...)
		next, isPage := reply.cursor()
		if !isPage {
			return nil, fmt.Errorf("the reply to GET %s is not a list", path)
		}
		if next == "" || next == lastCursor {
			return rows, nil
		}
		if next == query.Get(parameter) {
			break
		}
		query.Set(parameter, next)
	}
	return nil, fmt.Errorf("the list at %s does not end", path)
}

func readCLOBList[Row any](ctx context.Context, key *apiKey, path string, query url.Values) ([]Row, error) {
	query.Set("next_cursor", firstCursor)
	return readList[Row](ctx, key.rest, path, query, "next_cursor")
}

// unlessEmpty forgives a success with no body, which is how the venue can say
// "done" or "no such order".
func unlessEmpty(err error) error {
	if errors.Is(err, feeds.ErrEmpty) {
		return nil
	}
	return err
}

// statusOf is the HTTP status behind an error, or zero.
func statusOf(err error) int {
	if refusal, ok := errors.AsType[*feeds.StatusError](err); ok {
		return refusal.Status
	}
	return 0
}

// signedIn runs a reading of the account. If the venue does not know our keys,
// they or its clock have changed, so both are obtained again, once.
func signedIn[T any](ctx context.Context, g *Gateway, read func(*keyring) (*T, error)) (result *T, err error) {
	keys, err := g.signIn(ctx)
	if err != nil {
		return nil, explain(err)
	}
	if result, err = read(keys); statusOf(err) == http.StatusUnauthorized {
		if keys, err = g.replaceKeys(ctx, keys); err == nil {
			result, err = read(keys)
		}
	}
	if err != nil {
		return nil, explain(err)
	}
	return result, nil
}

// explain gives a failed reading its code and its remedy.
func explain(err error) error {
	if err == nil {
		return nil
	}
	failure := func(code fault.Code) *fault.Error { return fault.New(code, "polymarket: %w", err) }
	switch status := statusOf(err); {
	case status == http.StatusUnauthorized, status == http.StatusBadRequest && errors.Is(err, errNoAPIKey):
		return failure(fault.NotSetUp).WithHint("Check that the wallet key is that of your Polymarket account, and that the account " +
			"has been opened on polymarket.com. `sf setup` changes the key.")
	case status == http.StatusForbidden:
		return failure(fault.Unreachable).WithHint("The venue, or a proxy on the way, refuses this machine. Check your network and your region.")
	case status == http.StatusTooEarly, errors.Is(err, feeds.ErrUnreachable), errors.Is(err, context.DeadlineExceeded):
		return failure(fault.Unreachable).WithHint("Check your connection and the venue's status page, then try again.")
	}
	return failure(fault.Failed).WithHint("Try again. If it lasts, the venue may have changed its API: look for a newer sf.")
}
