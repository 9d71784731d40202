package engine

import (
	"cmp"
	"slices"

	"github.com/sf-engine/sf/market"
)

// The rules of the gate that callers tell apart. The others are named for a limit.
const (
	RuleNotReady    = "account_not_ready"
	RuleBookNotLive = "book_not_live"
	RuleHalted      = "halted"
	RuleDiffers     = "position_differs"
	RuleSelfTrade   = "self_trade"
	RuleUnsettled   = "unsettled"
	ruleInvalid     = "invalid_order"
	RuleNoPosition  = "no_position"
)

// admit is the one risk gate. Every order passes it in the step that sends it.
func (s *stake) admit(r *market.Request) *RefusedError {
	if err := s.optedIn(); err != nil {
		return err
	}
	return s.check(r)
}

// admitState says whether the stake can take new risk of any size, or make an exit.
func (s *stake) admitState(exit bool) *RefusedError { return cmp.Or(s.optedIn(), s.checkState(exit)) }

func (s *stake) optedIn() *RefusedError {
	if s.Mode == Live && !s.e.liveAllowed {
		return refuse("trading_disabled", "live trading is not enabled")
	}
	return nil
}

// check is the gate short of the opt-in, so that an order can be previewed before it.
func (s *stake) check(r *market.Request) *RefusedError {
	if err := s.checkState(r.Sell); err != nil {
		return err
	}
	if err := s.checkTerms(r); err != nil {
		return refuse(ruleInvalid, "%s", err)
	}
	if err := s.checkCaps(r); err != nil {
		return err
	}
	if own := s.crossedBy(r, func(*order) bool { return true }); own != nil {
		return refuse(RuleSelfTrade, "it would trade with our own order %s at %sc", own.ID.Short(), r.Outcome().Price(own.Price))
	}
	return nil
}

// checkState is the part of the gate that does not depend on the order.
func (s *stake) checkState(exit bool) *RefusedError {
	e, d := s.e, s.account.desk
	if err := s.account.admit(exit); err != nil {
		return err
	}
	switch closure := e.closure(s.m.terms); {
	case closure != "":
		return refuse("market_closed", "%s", closure)
	case exit:
		return nil
	case d.Halt != "":
		return d.checkHalt()
	case d.overDrawdown(): // the halt follows later in this step
		return refuse(RuleHalted, "the drawdown has reached maxDrawdownUsd")
	case e.storeFault != "":
		return refuse("store_failed", "the store cannot be written: %s", e.storeFault)
	case d.overDailyLoss():
		return refuse("maxDailyLossUsd", "the day's loss of %s has reached maxDailyLossUsd (%s)", (-d.DayProfit).Money(), e.limits.MaxDailyLoss.Money())
	case e.config.Supervise && e.now.Sub(s.m.fetched) > trustedTermsLife:
		return refuse("terms_outdated", "the market's terms are out of date, and are being fetched")
	case s.unreadable != "":
		return refuse("record_unreadable", "the venue's record of the account in this market cannot be read: %s", s.unreadable)
	case s.difference.lasting:
		return refuse(RuleDiffers, "%s", s.describeDifference())
	case s.tally.counted == 0 && d.positions >= e.limits.MaxPositions:
		return s.refuseShared("maxPositions", "maxPositions is %d, and the markets held or being bought are %d", e.limits.MaxPositions, d.positions)
	}
	return nil
}

func (d *desk) checkHalt() *RefusedError {
	if d.Halt == "" {
		return nil
	}
	return refuse(RuleHalted, "trading is halted: %s", d.Halt)
}

// admit says whether an account can trade. An exit needs only to know the
// position, so it does not wait for the private stream.
func (a *account) admit(exit bool) *RefusedError {
	switch {
	case a.Stopped != "":
		return refuse(RuleHalted, "trading on %s has stopped: %s", a.Venue, a.Stopped)
	case !a.synced && a.inquiry.fault != "":
		return refuse(RuleNotReady, "the %s account cannot be read: %s", a.Venue, a.inquiry.fault)
	case !a.streaming && !exit && a.streamFault != "":
		return refuse(RuleNotReady, "%s's private stream is down: %s", a.Venue, a.streamFault)
	case !a.synced || !a.streaming && !exit:
		return refuse(RuleNotReady, "the %s account is not yet reconciled", a.Venue)
	}
	return nil
}

// checkTerms returns why the venue would refuse r, or nil.
func (s *stake) checkTerms(r *market.Request) error {
	terms := s.m.terms
	if err := terms.Grid.Check(r.Price, r.Outcome()); err != nil {
		return err
	}
	if err := terms.CheckSize(r.Size); err != nil {
		return err
	}
	if r.PostOnly && r.TimeInForce != market.GTC {
		return invalid("a post-only order must be able to rest, so it cannot be %s", r.TimeInForce)
	}
	if cost := r.Value(r.Price, r.Size); !r.Sell && cost < terms.MinTakerCost && s.takes(r) {
		return invalid("a buy that crosses the book must cost at least %s here, and this one costs %s", terms.MinTakerCost.Money(), cost.Money())
	}
	return nil
}

// takes reports whether r is meant to trade at once, or would.
func (s *stake) takes(r *market.Request) bool {
	best := s.m.tracker.Best(r.Side.Opposite())
	return !r.PostOnly && (r.TimeInForce != market.GTC || best != 0 && !r.Side.Better(best, r.Price))
}

// worstCost is the most that a buy can cost, with its fee if that is known.
func (s *stake) worstCost(r *market.Request) (cost, fee market.Cash) {
	switch fees := &s.m.fees; {
	case !fees.Known:
	case r.PostOnly:
		fee = fees.Making(r.Side, r.Price, r.Size)
	default:
		fee = fees.WorstTaking(r.Side, r.Price, r.Size)
	}
	return r.Value(r.Price, r.Size), fee
}

func (s *stake) checkCaps(r *market.Request) *RefusedError {
	if r.Sell {
		return s.checkSale(r)
	}
	limits, d := &s.e.limits, s.account.desk
	cost, fee := s.worstCost(r)
	shard := s.account.shard(s.m.terms.Shard)
	switch spare := shard.spare(); {
	case cost > limits.MaxOrder:
		return refuse("maxOrderUsd", "the order could cost %s, and maxOrderUsd is %s", cost.Money(), limits.MaxOrder.Money())
	case s.tally.exposure+cost > limits.MaxMarket:
		return refuse("maxMarketUsd", "this market's exposure would be %s, and maxMarketUsd is %s", (s.tally.exposure + cost).Money(), limits.MaxMarket.Money())
	case d.exposure+cost > limits.MaxExposure:
		return s.refuseShared("maxExposureUsd", "total exposure would be %s, and maxExposureUsd is %s", (d.exposure + cost).Money(), limits.MaxExposure.Money())
	case s.Mode == Live && spare-cost-fee < limits.MinBalance:
		return s.refuseShared("minBalanceUsd", "the order could cost %s, %s is free for this market on %s (shard %d), and minBalanceUsd is %s",
			(cost + fee).Money(), spare.Money(), s.Venue, shard.index, limits.MinBalance.Money())
	}
	return nil
}

func (s *stake) checkSale(r *market.Request) *RefusedError {
	switch o := r.Outcome(); {
	case r.Size > s.unreserved(o):
		return refuse(RuleNoPosition, "selling %s %s needs a position: %s are held, and %s of them are not in other orders", r.Size, o, s.Held[o], s.unreserved(o))
	case r.Size > s.sellable(o):
		return refuse(RuleUnsettled, "%s of the %s contracts were bought in trades that have not settled yet", s.unsettled[o], o)
	}
	return nil
}

// refuseShared is a refusal that a change in another market can end.
func (s *stake) refuseShared(rule, format string, args ...any) *RefusedError {
	if d := s.account.desk; !slices.Contains(d.refused, s) {
		d.refused = append(d.refused, s)
	}
	return refuse(rule, format, args...)
}

// crossedBy is the most aggressive order of ours, among those that counts accepts,
// with which r could trade. It is nil if there is none.
func (s *stake) crossedBy(r *market.Request, counts func(*order) bool) (own *order) {
	for _, o := range s.orders {
		if o.Side != r.Side && o.State.working() && !r.Side.Better(o.Price, r.Price) && counts(o) && (own == nil || o.Side.Better(o.Price, own.Price)) {
			own = o
		}
	}
	return own
}

// checkThrough catches a price typed far past the one at which an order would trade.
func (e *Engine) checkThrough(r *market.Request, reference market.Price, what string) *RefusedError {
	through := (r.Price - reference) * market.Price(r.Side.Sign())
	if reference == 0 || through <= e.limits.MaxThrough {
		return nil
	}
	o := r.Outcome()
	return refuse("maxThroughCents", "%sc is %sc past %s of %sc, and maxThroughCents is %s", o.Price(r.Price), through, what, o.Price(reference), e.limits.MaxThrough)
}
