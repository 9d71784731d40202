package engine

import (
	"fmt"

	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/quoteengine"
)

// Restore loads what an earlier run stored into a new engine. Every start is a
// recovery: an order that might have left is Unknown until the venue is read.
//
// It needs all markets, alerts, risk states, accounts and positions; the orders that are
// not Final, and the fills that are not final or are since their account's
// Horizon, each with the other's related records; and the quotes and intents that
// have not ended or that own one of those orders.
func (e *Engine) Restore(now market.Time, records *Records) error {
	e.begin(now)
	if err := e.restoreMarkets(records.Markets); err != nil {
		return err
	}
	for _, r := range records.Risk {
		e.desks[r.Mode].RiskState = r
		e.wake(&e.desks[r.Mode].task)
	}
	for _, r := range records.Accounts {
		a := e.accountAt(r.Mode, r.Venue)
		a.AccountRecord = r
		a.setBalances(r.Balances)
		for _, doubt := range r.Doubts {
			a.shard(doubt.Shard).doubt = doubt.Cash
		}
		a.setTerms(r.Terms)
	}
	for _, r := range records.Positions {
		s, err := e.stakeAt(r.Place)
		if err != nil {
			return err
		}
		s.Position = r
		s.revalue(false)
		s.recount()
	}
	e.restoreAlerts(records.Alerts)
	e.TakeChanges() // all of that is in the store already
	if err := e.restoreTrading(records); err != nil {
		return err
	}
	e.finish()
	return nil
}

func (e *Engine) restoreMarkets(records []MarketRecord) error {
	for _, r := range records {
		m := e.newMarket(r.Terms)
		m.fetched, m.watchdog.refreshed = r.Fetched, r.Fetched
		e.setTerms(m, r.Terms)
		e.setFair(m, r.Fair)
		m.watchID = r.WatchID
	}
	for _, r := range records {
		if r.Pair != nil && r.Pair.A == r.Terms.ID {
			if err := e.addPair(*r.Pair); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *Engine) stakeAt(p Place) (*stake, error) {
	m, err := e.known(p.MarketID)
	if err != nil {
		return nil, fmt.Errorf("a stored record refers to %w", err)
	}
	return e.stakeIn(m, p.Mode), nil
}

func (e *Engine) restoreTrading(records *Records) error {
	owners := map[market.ID]owner{}
	for _, r := range records.Quotes {
		s, err := e.stakeAt(r.Place)
		if err != nil {
			return err
		}
		owners[r.ID] = e.newQuote(s, r)
	}
	for _, r := range records.Intents {
		s, err := e.stakeAt(r.Place)
		if err != nil {
			return err
		}
		owners[r.ID] = e.newIntent(s, r)
	}
	for _, r := range records.Orders {
		s, err := e.stakeAt(r.Place)
		if err != nil {
			return err
		}
		s.restoreOrder(r, owners[r.Owner])
	}
	for _, r := range records.Fills {
		s, err := e.stakeAt(Place{Mode: r.Mode, Venue: r.Venue, MarketID: r.MarketID})
		if err != nil {
			return err
		}
		f := &fill{Fill: r, stake: s, order: e.orders.byID[r.OrderID]}
		s.account.remember(f)
		f.countUndelivered(1)
		if f.order != nil && f.order.Nameless {
			f.order.fills = append(f.order.fills, f)
		}
	}
	return nil
}

func (s *stake) restoreOrder(record Order, by owner) {
	e := s.e
	o := &order{Order: record, stake: s, owner: by, stored: true}
	o.task.run, o.rung.Layer = o.tend, quoteengine.NoLayer
	e.orders.add(o)
	e.wake(&o.task)
	switch {
	case o.Booked():
		o.judged = o.Final()
		o.tellOwner()
		return
	case o.Mode == Paper && o.State.working() && o.TimeInForce == market.GTC && !o.Guarded && !o.CancelWanted:
		// It joins the back of the queue again, for what is left of it.
		e.askGateway(Send, o)
		e.actions[len(e.actions)-1].Order.Size = o.remaining()
	case o.Mode == Paper:
		o.State, o.Matched, o.Reason = Done, o.Filled, "the engine stopped"
	case o.State <= Unknown:
		o.Recovered = o.Recovered || o.State.unsent()
		o.State, o.SentAt, o.Reason = Unknown, o.Created, "the engine stopped before its outcome was known"
	}
	if o.Source != Elsewhere && (o.Guarded || o.TimeInForce != market.GTC) {
		o.CancelWanted = true
	}
	o.changed()
}
