package wire

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
)

// Page cuts up to limit items out of a list, starting at a cursor. The next cursor is empty at the
// end, and a damaged one means the first page, as on Kalshi.
func Page[T any](items []T, cursor string, limit int) (page []T, next string) {
	text, _ := base64.StdEncoding.DecodeString(cursor)
	offset, _ := strconv.Atoi(string(text))
	page = items[min(max(offset, 0), len(items)):]
	if len(page) <= limit {
		return page, ""
	}
	end := len(items) - len(page) + limit
	return page[:limit], base64.StdEncoding.EncodeToString([]byte(strconv.Itoa(end)))
}

// Limit is the size of a page: what the request asks for, else usual, and never more than most.
func (h *Host) Limit(r *Request, usual, most int) int {
	if h.PageSize > 0 {
		most = min(most, h.PageSize)
	}
	if asked := r.Int("limit"); asked > 0 {
		return int(min(asked, int64(most)))
	}
	return min(usual, most)
}

// Int reads a query parameter, or zero.
func (r *Request) Int(name string) int64 {
	n, _ := strconv.ParseInt(r.Query.Get(name), 10, 64)
	return n
}

// Allows reports whether a filter, repeated or comma-separated, is absent or lists one of values.
func (r *Request) Allows(filter string, values ...string) bool {
	listed := strings.Join(r.Query[filter], ",")
	return listed == "" || slices.ContainsFunc(strings.Split(listed, ","), func(item string) bool {
		return slices.Contains(values, item)
	})
}

// Within reports whether n lies between two filters, either of which may be absent.
func (r *Request) Within(low, high string, n int64) bool {
	return n >= r.Int(low) && (r.Int(high) == 0 || n <= r.Int(high))
}

// Filter returns the items that pass. The result is never nil, so that it encodes as an array.
func Filter[T any](items []T, pass func(T) bool) []T {
	passed := []T{}
	for _, item := range items {
		if pass(item) {
			passed = append(passed, item)
		}
	}
	return passed
}

// Newest is Filter in reverse, for a history that is kept oldest first.
func Newest[T any](items []T, pass func(T) bool) []T {
	passed := Filter(items, pass)
	slices.Reverse(passed)
	return passed
}

// Map renders each item. The result is never nil either.
func Map[T, R any](items []T, render func(T) R) []R {
	rendered := make([]R, len(items))
	for i, item := range items {
		rendered[i] = render(item)
	}
	return rendered
}

// Keep appends to a history, forgetting the oldest item once there are more than most.
func Keep[T any](history []T, item T, most int) []T {
	history = append(history, item)
	return history[max(0, len(history)-most):]
}
