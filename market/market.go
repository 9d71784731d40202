package market

import (
	"fmt"
	"time"
)

// Venue names an exchange. Each feed package declares its own.
type Venue string

// Key is a small number that stands for a market inside one process, so that
// the core finds a tick's book by index. The core hands keys out from zero.
type Key int32

// Status says whether a market trades.
type Status string

// A market may go back and forth between open and paused; settled is final.
const (
	Open    Status = "open"
	Paused  Status = "paused"  // halted, or not yet open
	Closed  Status = "closed"  // trading has ended and the result is awaited
	Settled Status = "settled" // the result is in Market.Settlement
)

// Market is the terms of one binary question on one venue.
type Market struct {
	ID    string `json:"marketId"` // unique across venues: a ticker or a condition id
	Venue Venue  `json:"venue"`
	Name  string `json:"name"` // what people type: a ticker or a slug
	Title string `json:"title"`
	Rules string `json:"rules,omitempty"`
	Event string `json:"event,omitempty"`

	Status     Status `json:"status"`
	Settlement *Price `json:"settlement"` // what one YES contract paid

	CloseTime      Time `json:"closeTime"`
	ExpectedExpiry Time `json:"expectedExpiry"`
	GameStart      Time `json:"gameStart"`
	// ClosesOnTime is true where trading stops at CloseTime unannounced.
	// Elsewhere that is an estimate, and only Status ends trading.
	ClosesOnTime bool `json:"closesOnTime"`

	Grid         Grid          `json:"grid"`
	Fees         Fees          `json:"fees"`
	MinSize      Size          `json:"minSize"`
	SizeStep     Size          `json:"sizeStep"`
	MinTakerCost Cash          `json:"minTakerCost,omitempty"` // of a buy that crosses the book
	TakerDelay   time.Duration `json:"takerDelayNs,omitempty"` // for which the venue holds a crossing order

	// Netted is true where a position is one signed number, so that buying NO
	// while holding YES frees cash. Elsewhere the two are separate holdings.
	Netted bool `json:"netted"`

	// Routing. Only feeds and gateways read these.
	Shard   int       `json:"shard"`
	Tokens  [2]string `json:"tokens,omitzero"`   // by Outcome
	Labels  [2]string `json:"outcomes,omitzero"` // by Outcome: "Up", "Down"
	NegRisk bool      `json:"negRisk,omitempty"`
}

// CheckSize returns nil if the venue takes an order of this size.
func (m *Market) CheckSize(size Size) error {
	switch {
	case size <= 0 || size > MaxSize:
		return fmt.Errorf("size %s must be above 0 and at most %s", size, MaxSize)
	case size < m.MinSize:
		return fmt.Errorf("size %s is under this market's minimum of %s contracts", size, m.MinSize)
	case m.FloorSize(size) != size:
		return fmt.Errorf("size %s is not a multiple of %s contracts", size, m.SizeStep)
	}
	return nil
}

// FloorSize cuts size down to a whole number of the market's size steps.
func (m *Market) FloorSize(size Size) Size {
	if m.SizeStep > 1 {
		size -= size % m.SizeStep
	}
	return size
}
