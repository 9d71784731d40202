package kalshi

import (
	"fmt"
	"maps"
	"slices"
	"time"
	"uuid"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/fault"
	"github.com/sf-engine/sf/internal/sim/wire"
)

const (
	baseFeeRate  = 7 * exchange.Cent
	makerFeeType = "quadratic_with_maker_fees"
)

type lifecycleJSON struct {
	Event       string `json:"event_type"`
	Ticker      string `json:"market_ticker"`
	Deactivated *bool  `json:"is_deactivated,omitempty"`
	Closes      int64  `json:"close_ts,omitempty"`
	Result      string `json:"result,omitempty"`
	Value       string `json:"settlement_value,omitempty"`
	Determined  int64  `json:"determination_ts,omitempty"`
	Settled     int64  `json:"settled_ts,omitempty"`
	gridJSON
}

func (v *Venue) announce(m *market, news lifecycleJSON) {
	news.Ticker = m.ID
	v.broadcast(lifecycleChannel, m.ID, lifecycleChannel, news)
}

// SetStatus halts, reopens or closes a market.
func (v *Venue) SetStatus(listed *exchange.Market, status exchange.Status) {
	m := v.byTicker[listed.ID]
	switch status {
	case exchange.Paused:
		m.Status = status
		v.announce(m, lifecycleJSON{Event: "deactivated", Deactivated: new(true)})
		v.pause(m)
	case exchange.Open:
		if m.Status == exchange.Closed {
			v.SetClose(listed, 90*24*time.Hour)
		}
		m.Status = status
		v.cancelMarket(m, "HaltCancel") // reactivation cancels whatever rested through the halt
		v.announce(m, lifecycleJSON{Event: "activated", Deactivated: new(false)})
	default:
		v.SetClose(listed, 0)
		v.close(m)
	}
}

// SetClose moves a market's close to a while from now. Reaching it is not announced.
func (v *Venue) SetClose(listed *exchange.Market, in time.Duration) {
	m := v.byTicker[listed.ID]
	m.Closes = v.Now().Add(in).Truncate(time.Second)
	v.announce(m, lifecycleJSON{Event: "close_date_updated", Closes: m.Closes.Unix()})
	v.World.Cancel(m.closing)
	m.closing = v.World.After(in, func() { v.close(m) })
}

func (v *Venue) close(m *market) {
	v.World.Cancel(m.closing)
	m.Status = exchange.Closed
	v.clearBook(m)
}

// clearBook empties a book as the venue does: with one bare snapshot, and no deltas.
func (v *Venue) clearBook(m *market) {
	v.cancelMarket(m, "CloseCancel")
	m.Replace(nil, nil)
	for _, s := range v.listeners(bookChannel, m.ID) {
		s.sendSnapshot(0, m)
	}
}

// Settle determines a market and pays out its positions.
func (v *Venue) Settle(listed *exchange.Market, payout exchange.Num) {
	m, now := v.byTicker[listed.ID], v.Now()
	v.World.Cancel(m.closing)
	m.Status, m.Payout, m.Closes = exchange.Settled, payout, now.Truncate(time.Second)
	v.clearBook(m)
	for _, s := range v.listeners(bookChannel, m.ID) {
		delete(s.tickers, m.ID)
	}
	v.announce(m, lifecycleJSON{Event: "determined", Result: m.result(), Value: dollars(payout), Determined: now.Unix()})
	v.payOut(m)
	v.announce(m, lifecycleJSON{Event: "settled", Settled: now.Unix()})
}

// Ticks lists the uniform ticks that a market may have.
func (v *Venue) Ticks() []exchange.Num { return slices.Sorted(maps.Keys(structures)) }

// SetTick gives a market a uniform grid.
func (v *Venue) SetTick(listed *exchange.Market, tick exchange.Num) {
	listed.Grid = exchange.Uniform(tick)
	v.announce(v.byTicker[listed.ID], lifecycleJSON{Event: "price_level_structure_updated", gridJSON: renderGrid(listed.Grid)})
}

// SizeStep is the smallest amount by which two sizes can differ.
func (v *Venue) SizeStep() exchange.Num { return exchange.Cent }

// SetFeeRate overrides the taker rate of a market's whole event.
func (v *Venue) SetFeeRate(listed *exchange.Market, rate exchange.Num) error {
	multiplier := rate.Over(baseFeeRate)
	if multiplier.Times(baseFeeRate) != rate {
		return fmt.Errorf("feeRate %v is not an exact multiple of Kalshi's %v: try 0, 0.035 or 0.14", rate, baseFeeRate)
	}
	e := v.byTicker[listed.ID].event
	e.multiplier = &multiplier
	change := feeChange{uuid.New().String(), e.ticker, e.series.ticker, e.override(), moment(v.Now())}
	v.feeChanges = wire.Keep(v.feeChanges, change, tapeLength)
	v.broadcast(lifecycleChannel, listed.ID, "event_fee_update", struct {
		Event string `json:"event_ticker"`
		feeOverride
	}{e.ticker, e.override()})
	return nil
}

// Strike carries out the part of a fault that happens at once.
func (v *Venue) Strike(kind fault.Kind) {
	if kind == fault.Restart {
		v.pause(v.markets...)
	}
	for _, s := range v.subscriptions(bookChannel) {
		switch kind {
		case fault.Freeze, fault.Clear:
			s.session.socket.Frozen = kind == fault.Freeze
		case fault.Garbage:
			s.garble()
		case fault.Error10:
			s.abort(10)
		case fault.Error25:
			s.abort(25)
		default:
		}
	}
}

func (s *subscription) abort(code int) {
	s.send("error", errorJSON{code, socketErrors[code]})
	s.end(0)
}

func (s *subscription) garble() {
	v := s.session.venue
	for _, ticker := range slices.Sorted(maps.Keys(s.tickers)) {
		now := v.FeedTime()
		s.send("orderbook_delta", deltaJSON{v.orBlank(ticker).head(), "0.4x00", "1.00", "yes", "", moment(now), now.UnixMilli()})
	}
}
