// Package quoteengine decides what a market maker should have resting. Want is
// a pure function from book, inventory, settings and time to a ladder, and Diff
// finds the fewest changes that turn the resting orders into it.
package quoteengine

import (
	"errors"
	"fmt"
	"time"

	"github.com/sf-engine/sf/market"
)

// MaxLayers bounds the depth of a ladder.
const MaxLayers = 10

// Center is the price around which a ladder is built.
type Center uint8

// The centres.
const (
	Mid   Center = iota // of the other traders' best prices
	Micro               // the mid, leaning away from the larger of the two best levels
	Fair                // the user's fair price
	Pair                // the paired market's mid
)

var centerNames = []string{"mid", "micro", "fair", "pair"}

func (c Center) String() string { return centerNames[c] }

// MarshalText writes the centre's name.
func (c Center) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads it.
func (c *Center) UnmarshalText(text []byte) error { return market.ParseName(c, centerNames, text) }

// Settings is how one market is quoted.
type Settings struct {
	Spread       market.Price `json:"spread"` // between our best bid and ask
	Size         market.Size  `json:"size"`   // a side a layer
	Layers       int          `json:"layers"`
	LayerSpacing market.Price `json:"layerSpacing"`
	// Threshold is how far the centre must move before an order gives up its
	// place in the queue.
	Threshold market.Price `json:"threshold"`
	Center    Center       `json:"center"`
	Bias      market.Price `json:"bias"` // positive is bullish
	Skew      market.Price `json:"skew"` // how far the centre shifts at full inventory
	// Fade is how far a side backs off after a fill. It halves each FadeDecay.
	Fade      market.Price    `json:"fade"`
	FadeDecay market.Duration `json:"fadeDecay"`

	MaxLong       market.Size  `json:"maxLong"`
	MaxShort      market.Size  `json:"maxShort"`
	MaxExposure   market.Cash  `json:"maxExposure"` // cost of the net position
	StopLoss      market.Cash  `json:"stopLoss"`
	MaxBookSpread market.Price `json:"maxBookSpread"`

	// StopBefore is how long before the close, the expected expiry or (unless
	// InPlay) the start of the game quoting ends.
	StopBefore market.Duration `json:"stopBefore"`
	InPlay     bool            `json:"inPlay"`
	Until      market.Time     `json:"until"`

	// Hedge offsets each fill on the paired market. The quote stops when more
	// than MaxUnhedged contracts could not be offset.
	Hedge       bool        `json:"hedge"`
	MaxUnhedged market.Size `json:"maxUnhedged"`
}

// Defaults is the settings of a quote for which none are given.
func Defaults() Settings {
	return Settings{
		Spread: 2 * market.Cent, Size: 5 * market.Contract, Layers: 1, LayerSpacing: market.Cent,
		Threshold: market.Cent, Skew: 2 * market.Cent,
		Fade: market.Cent, FadeDecay: market.Duration(30 * time.Second),
		MaxLong: 50 * market.Contract, MaxShort: 50 * market.Contract,
		MaxExposure: 100 * market.Dollar, StopLoss: 25 * market.Dollar, MaxBookSpread: 15 * market.Cent,
		StopBefore: market.Duration(5 * time.Minute), MaxUnhedged: 20 * market.Contract,
	}
}

// Check returns why these settings cannot work on m, or nil.
func (s *Settings) Check(m *market.Market) error {
	if err := m.CheckSize(s.Size); err != nil {
		return err
	}
	switch {
	case s.Spread <= 0 || s.Spread >= market.Payout:
		return errors.New("the spread must be above 0 and below 100 cents")
	case s.Layers < 1 || s.Layers > MaxLayers:
		return fmt.Errorf("layers must be from 1 to %d", MaxLayers)
	case s.LayerSpacing <= 0 || s.MaxBookSpread <= 0:
		return errors.New("layer spacing and max book spread must be above 0")
	case min(s.Threshold, s.Skew, s.Fade) < 0 || min(s.FadeDecay, s.StopBefore) < 0:
		return errors.New("threshold, skew, fade, fade decay and stop-before cannot be negative")
	case max(s.LayerSpacing, s.Threshold, s.Skew, s.Fade, market.Abs(s.Bias)) > market.Payout:
		return errors.New("layer spacing, threshold, skew, fade and bias cannot be more than 100 cents")
	case min(s.MaxLong, s.MaxShort, s.MaxUnhedged) < 0:
		return errors.New("max long, max short and max unhedged are numbers of contracts and cannot be negative")
	case max(s.MaxLong, s.MaxShort) < max(m.MinSize, 1):
		return fmt.Errorf("max long and max short leave no room for this market's smallest order of %s", m.MinSize)
	case s.MaxExposure <= 0 || s.StopLoss <= 0:
		return errors.New("max exposure and stop-loss must be above $0")
	}
	return nil
}

// End is when quoting on m stops, and why.
func (s *Settings) End(m *market.Market) (at market.Time, reason string) {
	at = market.Never
	consider := func(moment market.Time, margin market.Duration, why string) {
		if moment != 0 && moment.Add(-margin.Std()) < at {
			at, reason = moment.Add(-margin.Std()), why
		}
	}
	consider(s.Until, 0, "its until time has passed")
	consider(m.CloseTime, s.StopBefore, "the market is at or near its close")
	consider(m.ExpectedExpiry, s.StopBefore, "the market is at or near its expected expiry")
	if !s.InPlay {
		consider(m.GameStart, s.StopBefore, "the game is starting or has started, and the quote is not in-play")
	}
	return at, reason
}

// WorstCost is the most that the position of a quote with these settings can
// cost, and so lose.
func (s *Settings) WorstCost() market.Cash {
	return min(s.MaxExposure, market.Payout.Times(max(s.MaxLong, s.MaxShort), market.Up))
}
