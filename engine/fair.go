package engine

import (
	"fmt"

	"github.com/sf-engine/sf/market"
)

// Fair is the user's own YES price for a market.
type Fair struct {
	MarketID string       `json:"marketId"`
	Price    market.Price `json:"price"`
	Set      market.Time  `json:"setAt"`
	Expires  market.Time  `json:"expiresAt"` // zero if it never lapses
	Lapsed   bool         `json:"lapsed"`
	// ThesisID names its source, and is empty if it was set by hand. The core only keeps it.
	ThesisID string `json:"thesisId,omitempty"`
}

// SetFair gives a known market a fair price, in place of any other.
func (e *Engine) SetFair(now market.Time, fair Fair) error {
	e.begin(now)
	defer e.finish()
	m, err := e.known(fair.MarketID)
	if err != nil {
		return err
	}
	if fair.Price < 0 || fair.Price > market.Payout {
		return invalid("a fair price must be from 0 to 100 cents")
	}
	e.setFair(m, &fair)
	return nil
}

// RemoveFair withdraws a market's fair price. What leans on it waits.
func (e *Engine) RemoveFair(now market.Time, marketID string) error {
	e.begin(now)
	defer e.finish()
	m := e.byID[marketID]
	if m == nil || m.fair == nil {
		return fmt.Errorf("a fair price for that market: %w", ErrNotFound)
	}
	e.setFair(m, nil)
	return nil
}

// Fair is a market's fair price, if it has one, lapsed or not.
func (e *Engine) Fair(marketID string) (Fair, bool) {
	if m := e.byID[marketID]; m != nil && m.fair != nil {
		return *m.fair, true
	}
	return Fair{}, false
}

// Fairs lists the fair prices, lapsed ones included.
func (e *Engine) Fairs() []Fair {
	fairs := []Fair{}
	for _, m := range e.markets {
		if m.fair != nil {
			fairs = append(fairs, *m.fair)
		}
	}
	return fairs
}

func (e *Engine) setFair(m *marketState, fair *Fair) {
	if m.fair = fair; fair != nil {
		fair.Lapsed = fair.Expires != 0 && e.now >= fair.Expires
	}
	if price := m.fairPrice(); price != nil {
		m.tracker.SetFair(*price)
	} else {
		m.tracker.ClearFair()
	}
	e.touch(m)
	e.wake(&m.task)
	for s := range m.eachStake {
		s.fairChanged()
	}
	if m.alerts != nil {
		e.checkAlerts(m)
	}
}

// fairPrice is nil unless the market has one that is current.
func (m *marketState) fairPrice() *market.Price {
	if m.fair == nil || m.fair.Lapsed {
		return nil
	}
	return &m.fair.Price
}

func (e *Engine) lapseFair(m *marketState) {
	switch {
	case m.fairPrice() == nil || m.fair.Expires == 0:
	case e.now < m.fair.Expires:
		e.wakeBy(&m.task, m.fair.Expires)
	default:
		e.setFair(m, m.fair)
		e.announce(Event{Kind: FairLapsed}, m, "the fair price of %sc has lapsed", m.fair.Price)
	}
}
