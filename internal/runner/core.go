// Package runner carries out what the core asks for. Core joins it to the paper
// gateway and leaves time to its caller, as a replay needs; Runner adds the one
// lock, the clock and the live gateways.
package runner

import (
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/gateway/paper"
	"github.com/sf-engine/sf/market"
)

// Core is the engine with its paper gateway. It is deterministic, and not safe
// for concurrent use.
type Core struct {
	Engine   *engine.Engine
	paper    *paper.Gateway
	dispatch func(*engine.Action)
}

// NewCore joins e to a paper gateway with the given latency. Every action that is
// not the paper gateway's goes to dispatch, which must not step the engine.
func NewCore(e *engine.Engine, latency time.Duration, dispatch func(*engine.Action)) *Core {
	return &Core{Engine: e, paper: paper.New(e, latency), dispatch: dispatch}
}

// OnTicks applies one frame's ticks, and all that follows from them at once.
func (c *Core) OnTicks(now market.Time, ticks []market.Tick) {
	c.Engine.OnTicks(now, ticks)
	for i := range ticks {
		if c.paper.Follows(ticks[i].Market) {
			c.paper.OnTick(now, &ticks[i])
		}
	}
	if c.Engine.HasActions() || c.paper.HasReports() {
		c.Settle()
	}
}

// Settle hands out the engine's actions and feeds it the paper gateway's reports.
// Call it after stepping the engine directly.
func (c *Core) Settle() {
	now := c.Engine.Now()
	c.handOut(now)
	reports := c.paper.TakeReports()
	for i := range reports {
		c.Engine.OnReport(now, engine.Paper, reports[i].Venue, &reports[i].Report)
	}
	c.handOut(now)
}

func (c *Core) handOut(now market.Time) {
	actions := c.Engine.Actions()
	for i := range actions {
		if a := &actions[i]; a.Mode == engine.Paper {
			c.paper.Submit(now, a)
		} else {
			c.dispatch(a)
		}
	}
}

// NextTimer is when OnTimer next has something to do, or market.Never.
func (c *Core) NextTimer() market.Time { return min(c.Engine.NextTimer(), c.paper.NextTimer()) }

// OnTimer does some of what has come due by now.
func (c *Core) OnTimer(now market.Time) {
	c.Engine.OnTimer(now)
	c.paper.OnTimer(c.Engine.Now())
	c.Settle()
}

// AdvanceTo does everything that is due by t, each at its own time.
func (c *Core) AdvanceTo(t market.Time) {
	for next := c.NextTimer(); next <= t; next = c.NextTimer() {
		c.OnTimer(next)
	}
}
