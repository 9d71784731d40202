package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sf-engine/sf/market"
)

// ErrNotFound is wrapped by the error for an id that names nothing.
var ErrNotFound = errors.New("not found")

// InvalidError is a request that can never work as it stands.
type InvalidError struct{ Reason string }

func (e *InvalidError) Error() string { return e.Reason }

func invalid(format string, args ...any) error {
	return &InvalidError{Reason: fmt.Sprintf(format, args...)}
}

// RefusedError is the risk gate's answer to an order that may not go now.
type RefusedError struct {
	// Rule is a stable name: one of the limits, or a state such as "halted".
	Rule   string
	Reason string
}

func (e *RefusedError) Error() string { return e.Reason }

// IsLimit reports whether Rule is the name of one of the Limits.
func (e *RefusedError) IsLimit() bool { return slices.Contains(LimitNames, e.Rule) }

func refuse(rule, format string, args ...any) *RefusedError {
	return &RefusedError{Rule: rule, Reason: fmt.Sprintf(format, args...)}
}

// byPrefix finds the one item whose id starts with prefix.
func byPrefix[T comparable](what, prefix string, items []T, id func(T) market.ID) (found T, err error) {
	var none T
	prefix = strings.ToLower(prefix)
	for _, item := range items {
		if prefix == "" || !strings.HasPrefix(id(item).String(), prefix) {
			continue
		}
		if found != none {
			return none, invalid("more than one %s id starts with %q; type more of it", what, prefix)
		}
		found = item
	}
	if found == none {
		return none, fmt.Errorf("%s %q: %w", what, prefix, ErrNotFound)
	}
	return found, nil
}
