package engine

import "github.com/sf-engine/sf/market"

// Limits is what the risk gate holds each mode to. Working and unknown orders
// count as if they had filled, and exits pass every cap.
type Limits struct {
	MaxOrder     market.Cash  `json:"maxOrderUsd"`
	MaxMarket    market.Cash  `json:"maxMarketUsd"`
	MaxExposure  market.Cash  `json:"maxExposureUsd"`
	MaxThrough   market.Price `json:"maxThroughCents"` // past the best price, at creation
	MaxDailyLoss market.Cash  `json:"maxDailyLossUsd"`
	MaxDrawdown  market.Cash  `json:"maxDrawdownUsd"` // from the peak; it halts
	MaxPositions int          `json:"maxPositions"`
	MinBalance   market.Cash  `json:"minBalanceUsd"`
}

// LimitNames lists the limits as users name them.
var LimitNames = []string{
	"maxOrderUsd", "maxMarketUsd", "maxExposureUsd", "maxThroughCents", "maxDailyLossUsd", "maxDrawdownUsd", "maxPositions", "minBalanceUsd",
}

// DefaultLimits suits a small account.
func DefaultLimits() Limits {
	return Limits{
		MaxOrder: 200 * market.Dollar, MaxMarket: 1000 * market.Dollar, MaxExposure: 3000 * market.Dollar,
		MaxThrough: 10 * market.Cent, MaxDailyLoss: 150 * market.Dollar, MaxDrawdown: 500 * market.Dollar,
		MaxPositions: 20,
	}
}

// Check returns an error if a limit is negative.
func (l *Limits) Check() error {
	if min(l.MaxOrder, l.MaxMarket, l.MaxExposure, l.MaxDailyLoss, l.MaxDrawdown, l.MinBalance) < 0 || l.MaxThrough < 0 || l.MaxPositions < 0 {
		return invalid("a risk limit cannot be negative")
	}
	return nil
}

// SetLimits changes the limits. Orders already working stay.
func (e *Engine) SetLimits(now market.Time, limits Limits) {
	e.begin(now)
	e.limits = limits
	for _, d := range e.desks {
		e.wake(&d.task)
	}
	e.reviewAll()
	e.finish()
}

// AllowLive lets live orders go, or stops them. Cancels always go.
func (e *Engine) AllowLive(now market.Time, allowed bool) {
	e.begin(now)
	e.liveAllowed = allowed
	e.reviewAll()
	e.finish()
}
