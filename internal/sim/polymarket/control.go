package polymarket

import (
	"time"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/fault"
	"github.com/sf-engine/sf/internal/sim/wire"
)

// SetStatus stops or resumes taking orders, or closes a market. The venue announces none of these.
func (v *Venue) SetStatus(listed *exchange.Market, status exchange.Status) {
	m := v.byCondition[listed.ID]
	if m.Status = status; m.Over() {
		v.World.Cancel(m.closing)
		v.cancelMarket(m)
		m.Replace(nil, nil)
	}
}

// SetClose moves a market's close to a while from now.
func (v *Venue) SetClose(listed *exchange.Market, in time.Duration) {
	m := v.byCondition[listed.ID]
	m.Closes = v.Now().Add(in)
	v.World.Cancel(m.closing)
	m.closing = v.World.After(in, func() { v.SetStatus(listed, exchange.Closed) })
}

// Settle resolves a market. Shares stay in the wallet until redeemed, which happens on chain.
func (v *Venue) Settle(listed *exchange.Market, payout exchange.Num) {
	m := v.byCondition[listed.ID]
	m.Payout, m.changed = payout, v.FeedTime()
	v.SetStatus(listed, exchange.Settled)
	var asset, label string
	if winner := (token{m, payout == 0}); winner.price(payout) == exchange.One {
		asset, label = winner.id(), winner.label()
	}
	v.audience(m).withExtras().send(wire.JSON(struct {
		ID      string    `json:"id"`
		Market  string    `json:"market"`
		Assets  [2]string `json:"assets_ids"`
		Winner  string    `json:"winning_asset_id"`
		Outcome string    `json:"winning_outcome"`
		stamp
	}{m.gammaID, m.ID, m.assets, asset, label, m.stamp("market_resolved")}))
}

// Ticks lists the ticks that a market may have.
func (v *Venue) Ticks() []exchange.Num {
	const pip = exchange.Pip
	return []exchange.Num{pip, 10 * pip, 25 * pip, 50 * pip, 100 * pip, 1000 * pip}
}

// SetTick changes a market's tick.
func (v *Venue) SetTick(listed *exchange.Market, tick exchange.Num) {
	m := v.byCondition[listed.ID]
	old := m.tick()
	m.Grid, m.changed = exchange.Uniform(tick), v.FeedTime()
	for _, t := range m.both() {
		v.audience(m).holding(t).send(spaced(struct {
			assetHead
			Old string `json:"old_tick_size"`
			New string `json:"new_tick_size"`
			stamp
		}{t.head(), old.String(), tick.String(), m.stamp("tick_size_change")}))
	}
}

// SizeStep is the smallest amount by which two sizes can differ.
func (v *Venue) SizeStep() exchange.Num { return 1 }

// SetFeeRate changes a market's taker rate, which shows only in its metadata.
func (v *Venue) SetFeeRate(listed *exchange.Market, rate exchange.Num) error {
	v.byCondition[listed.ID].feeRate = rate
	return nil
}

// Strike carries out the part of a fault that happens at once.
func (v *Venue) Strike(kind fault.Kind) {
	if kind == fault.Restart || kind == fault.Clear {
		v.postOnlyUntil = v.World.Now().Add(2 * v.Faults.Left(fault.Restart))
	}
	switch kind {
	case fault.Freeze, fault.Clear:
		for w := range v.watchers {
			w.socket.Frozen = kind == fault.Freeze
		}
	case fault.Garbage:
		for _, m := range v.markets {
			frame := m.priceChange(exchange.Change{}, wire.Map(m.both(), token.book))
			frame.Changes[0].Price, frame.Changes[1].Price = "0.4x", "0.5x"
			v.audience(m).send(spaced(frame))
		}
	default:
	}
}
