package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/market"
)

// Status is a check's verdict.
type Status string

// The verdicts.
const (
	OK      Status = "ok"
	Warn    Status = "warn" // sf works, but not all of it, or not safely
	Fail    Status = "fail"
	Skipped Status = "skipped"
)

// Check is one verdict. Its ID is stable, and begins with its venue if it has one.
// Whatever warns or fails has a Remedy.
type Check struct {
	ID     string `json:"id"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy"`
}

func found(status Status, format string, args ...any) Check {
	return Check{Status: status, Detail: fmt.Sprintf(format, args...)}
}

func faulted(status Status, problem *fault.Error) Check {
	return Check{Status: status, Detail: problem.Message, Remedy: cmp.Or(problem.Hint, "Correct that, and check again.")}
}

func (c Check) mend(format string, args ...any) Check {
	c.Remedy = fmt.Sprintf(format, args...)
	return c
}

func (c Check) named(id string) Check {
	c.ID = id
	return c
}

// Options says how far to go.
type Options struct {
	// Deep reads the whole store, and signs in to each venue that has a key.
	Deep bool
	// NoAccounts is why the accounts may not be read, if they may not.
	NoAccounts string
}

// Examine runs every check. The ids and their order are the same whatever it finds.
func (o *Overview) Examine(ctx context.Context, options Options) []Check {
	var examining sync.WaitGroup
	groups := make([][]Check, 1+len(o.Venues))
	examining.Go(func() { groups[0] = o.localChecks(ctx, options.Deep) })
	for i := range o.Venues {
		examining.Go(func() { groups[1+i] = o.venueChecks(ctx, &o.Venues[i], options) })
	}
	examining.Wait()
	return slices.Concat(groups...)
}

// Passed reports whether no check has failed.
func Passed(checks []Check) bool {
	return !slices.ContainsFunc(checks, func(c Check) bool { return c.Status == Fail })
}

// Blockers lists the ids of the checks that stand in the way of a live order on a venue.
func (o *Overview) Blockers(checks []Check, venue market.Venue) []string {
	ids := []string{}
	for _, c := range checks {
		owner, _, _ := strings.Cut(c.ID, ".")
		elsewhere := slices.ContainsFunc(o.Venues, func(v Venue) bool { return v.Venue != venue && string(v.Venue) == owner })
		essential := c.ID == tradingID || c.ID == string(venue)+"."+keyID
		if !elsewhere && (c.Status == Fail || essential && c.Status != OK) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}
