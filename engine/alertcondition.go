package engine

import (
	"encoding/json"
	"fmt"

	"github.com/sf-engine/sf/edge"
	"github.com/sf-engine/sf/market"
)

// AlertType is the sort of condition that an alert waits for. Prices are YES
// prices, and a figure that equals its threshold meets it.
type AlertType uint8

// The types.
const (
	PriceAbove     AlertType = iota // the best bid: what one could sell at
	PriceBelow                      // the best ask: what one could buy at
	SpreadAbove                     // the ask less the bid
	SpreadBelow                     // the same
	LiquidityAbove                  // contracts on the best three levels of the thinner side
	LiquidityBelow                  // the same
	EdgeAbove                       // the net edge against the fair price
	TimeReached                     // a moment has come
)

// AlertTypeNames lists the types as they are typed.
var AlertTypeNames = []string{
	"price_above", "price_below", "spread_above", "spread_below", "liquidity_above", "liquidity_below", "edge_above", "time",
}

func (t AlertType) String() string { return AlertTypeNames[t] }

// MarshalText writes the type's name.
func (t AlertType) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads it.
func (t *AlertType) UnmarshalText(text []byte) error {
	return market.ParseName(t, AlertTypeNames, text)
}

// gauge is a figure of a book on which alerts set thresholds.
type gauge uint8

const (
	bidGauge gauge = iota
	askGauge
	spreadGauge
	depthGauge
	edgeGauge
	gauges
)

var gaugeNames = [gauges]string{"the bid", "the ask", "the spread", "the depth of the thinner side", "the net edge"}

var alertRules = [TimeReached]struct {
	gauge gauge
	above bool
}{
	PriceAbove: {bidGauge, true}, PriceBelow: {askGauge, false},
	SpreadAbove: {spreadGauge, true}, SpreadBelow: {spreadGauge, false},
	LiquidityAbove: {depthGauge, true}, LiquidityBelow: {depthGauge, false},
	EdgeAbove: {edgeGauge, true},
}

// reading is a gauge's value: a market.Size for depth, and otherwise a market.Price.
type reading int64

// readGauge is a gauge now, which is unknown unless the book is live. Depth and
// edge are the tracker's figures, read from the book because its views allocate.
func (e *Engine) readGauge(m *marketState, g gauge) (value reading, known bool) {
	if !m.book.Live() {
		return 0, false
	}
	bid, ask := m.tracker.Best(market.Bid), m.tracker.Best(market.Ask)
	switch g {
	case bidGauge:
		return reading(bid), bid != 0
	case askGauge:
		return reading(ask), ask != 0
	case spreadGauge:
		return reading(ask - bid), bid != 0 && ask != 0
	case depthGauge:
		return reading(min(m.topDepth(market.Bid), m.topDepth(market.Ask))), true
	}
	fair, bought := m.fairPrice(), market.Yes
	if fair == nil || !m.fees.Known {
		return 0, false
	}
	if ask == 0 || bid != 0 && 2**fair < bid+ask {
		bought = market.No
	}
	sweep := edge.Buy(m.book, &m.fees, bought, e.config.EdgeSize)
	// Thresholds are positive, so dropping the fraction of a price never meets one early.
	return reading(sweep.Gain(bought.Price(*fair)) / market.Price(1).Cents()), sweep.Size > 0
}

// topDepth is the other traders' contracts on the best three levels of a side.
func (m *marketState) topDepth(side market.Side) (depth market.Size) {
	left := 3
	for level := range m.book.Walk(side) {
		depth += level.Size
		if left--; left == 0 {
			break
		}
	}
	return depth
}

// readsDepth reports whether the gauge can move while the best prices stay.
func (g gauge) readsDepth() bool { return g >= depthGauge }

func (g gauge) number(value reading) json.Number {
	if g == depthGauge {
		return json.Number(market.Size(value).String())
	}
	return json.Number(market.Price(value).String())
}

func (g gauge) spell(value reading) string {
	if g == depthGauge {
		return string(g.number(value)) + " contracts"
	}
	return string(g.number(value)) + "c"
}

// Condition is what an alert waits for. Its type says which other field counts.
type Condition struct {
	Type      AlertType    `json:"type"`
	Cents     market.Price `json:"cents,omitzero"`
	Contracts market.Size  `json:"contracts,omitzero"`
	At        market.Time  `json:"at,omitzero"`
}

// SetThreshold reads a threshold as it is typed, in the unit of the condition's type.
func (c *Condition) SetThreshold(text string) (err error) {
	switch c.Type {
	case PriceAbove, PriceBelow:
		c.Cents, err = market.ParsePrice(text)
	case LiquidityAbove, LiquidityBelow:
		c.Contracts, err = market.ParseSize(text)
	case TimeReached:
		return invalid("a time alert has a time, and no threshold")
	default:
		c.Cents, err = market.ParseOffset(text)
	}
	if err != nil {
		return invalid("the threshold of %s: %v", c.Type, err)
	}
	return nil
}

// For restates in YES prices a condition on an outcome's price.
func (c Condition) For(outcome market.Outcome) Condition {
	if outcome == market.No && c.Type <= PriceBelow {
		c.Type, c.Cents = PriceAbove+PriceBelow-c.Type, outcome.Price(c.Cents)
	}
	return c
}

func (c Condition) check(now market.Time) error {
	switch {
	case c.Type == TimeReached && c.At <= now:
		return invalid("a time alert needs a time that is still to come")
	case c.Type == TimeReached:
	case c.At != 0:
		return invalid("only a time alert has a time")
	case c.gauge() != depthGauge && !c.Cents.Tradable():
		return invalid("the threshold of %s must be above 0 and below 100 cents", c.Type)
	case c.threshold() < 0 || c.threshold() == 0 && c.Type == LiquidityAbove:
		return invalid("the threshold of %s must be above 0 contracts", c.Type)
	}
	return nil
}

func (c Condition) gauge() gauge { return alertRules[c.Type].gauge }

func (c Condition) threshold() reading {
	if c.gauge() == depthGauge {
		return reading(c.Contracts)
	}
	return reading(c.Cents)
}

func (c Condition) metBy(value reading) bool {
	if alertRules[c.Type].above {
		return value >= c.threshold()
	}
	return value <= c.threshold()
}

func (c Condition) String() string {
	if c.Type == TimeReached {
		return "the time is " + c.At.String()
	}
	direction := "below"
	if alertRules[c.Type].above {
		direction = "above"
	}
	return fmt.Sprintf("%s is at or %s %s", gaugeNames[c.gauge()], direction, c.gauge().spell(c.threshold()))
}
