// Package status is what a running engine says of itself, to the status commands
// and the live view.
package status

import (
	"fmt"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/internal/runner"
	"github.com/sf-engine/sf/market"
)

// Status is a daemon at one instant. Without a daemon only the stored parts are set.
type Status struct {
	// Running says whether the service that was asked about is on.
	Running bool        `json:"running"`
	PID     *int        `json:"pid"` // of the daemon, if there is one
	Started market.Time `json:"startedAt"`
	Now     market.Time `json:"now"`
	Demo    bool        `json:"demo"`
	Quoting bool        `json:"quoting"`
	Runtime bool        `json:"runtime"` // whether intents fire

	Ticks   int64          `json:"ticks"` // frames that said something of a market
	Fills   int64          `json:"fills"` // since the start
	Latency runner.Latency `json:"latency"`
	Feeds   []feeds.Health `json:"feeds"`

	Goroutines int    `json:"goroutines,omitempty"`
	HeapBytes  uint64 `json:"heapBytes,omitempty"` // in use after the latest collection

	Quotes []engine.QuoteView `json:"quotes"`
	// Intents are the newest ScreenRows of the IntentCount that have not ended.
	Intents     []engine.IntentView   `json:"intents"`
	IntentCount int                   `json:"intentCount"`
	Accounts    []engine.AccountView  `json:"accounts"`
	Positions   []engine.PositionView `json:"positions"` // open ones
	// Risk has the live mode, and the paper one if it has been used.
	Risk []engine.RiskView `json:"risk"`
	// StoreFault is why the store cannot be written, while that lasts.
	StoreFault string `json:"storeFault,omitempty"`
}

// Screen is Status with what only the live view draws.
type Screen struct {
	Status
	// Books are those of the quoted markets in order, and then of the intents' other
	// markets, to a depth of ScreenDepth.
	// A live quote's orders are in its book's levels; a paper quote's are not.
	Books []engine.BookView `json:"books"`
	Edges []engine.EdgeView `json:"edges"` // the best, best first
	// RecentFills and Events are the latest, newest first.
	RecentFills []engine.FillView `json:"recentFills"`
	Events      []engine.Event    `json:"events"`
}

// Bounds on a Screen's lists.
const (
	ScreenDepth = 12
	ScreenRows  = 24
)

// Services is how many of the daemon's services are on.
func (s *Status) Services() (n int) {
	for _, on := range []bool{s.Quoting, s.Runtime} {
		if on {
			n++
		}
	}
	return n
}

// Problems lists what keeps the engine from trading.
func (s *Status) Problems() (problems []string) {
	if s.StoreFault != "" {
		problems = append(problems, "no new risk is taken: "+s.StoreFault)
	}
	for _, feed := range s.Feeds {
		if !feed.Connected && feed.Reason != "" {
			problems = append(problems, fmt.Sprintf("the %s feed is down: %s", feed.Venue, feed.Reason))
		}
	}
	for _, account := range s.Accounts {
		if account.Reason != "" {
			problems = append(problems, account.Reason)
		}
	}
	for _, risk := range s.Risk {
		if risk.Halted {
			problems = append(problems, fmt.Sprintf("%s trading is halted: %s", risk.Mode, risk.Reason))
		}
	}
	for _, p := range s.Positions {
		if p.Difference != "" {
			problems = append(problems, p.Name+": "+p.Difference)
		}
	}
	return problems
}
