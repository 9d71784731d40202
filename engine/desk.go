package engine

import (
	"fmt"
	"time"

	"github.com/sf-engine/sf/market"
)

// RiskState is the part of a mode's risk that outlives a restart.
type RiskState struct {
	Mode Mode `json:"mode"`
	// Halt is why new risk is blocked until Resume, or "".
	Halt string `json:"halt"`
	// DayProfit is realised plus marked since the start of Day, in UTC.
	Day       market.Time `json:"day"`
	DayProfit market.Cash `json:"dayPnl"`
	// Drawdown is the distance below the best total so far.
	Drawdown market.Cash `json:"drawdown"`
}

// desk is one mode's risk over all its accounts. Its totals are kept as things
// change, so that the gate reads them and adds up nothing.
type desk struct {
	RiskState
	e         *Engine
	accounts  []*account
	exposure  market.Cash
	positions int
	lossHit   bool
	task      task
	refused   []*stake // waiting for room under a limit that other markets share
	unsaved
}

const day = market.Time(24 * time.Hour)

func (e *Engine) newDesk(mode Mode) *desk {
	d := &desk{Mode: mode, e: e}
	d.task.run = d.tend
	return d
}

func (d *desk) saveTo(c *Changes) { c.Risk = append(c.Risk, d.RiskState) }

func (d *desk) rollDay() {
	if today := d.e.now - d.e.now%day; today > d.Day {
		d.Day, d.DayProfit = today, 0
	}
}

func (d *desk) addProfit(change market.Cash) {
	if change == 0 {
		return
	}
	d.rollDay()
	d.DayProfit += change
	d.Drawdown = max(d.Drawdown-change, 0)
	d.e.touchLightly(d)
	if d.lossHit != d.overDailyLoss() || d.overDrawdown() {
		d.e.wake(&d.task)
	}
}

func (d *desk) overDailyLoss() bool {
	d.rollDay()
	return d.DayProfit < 0 && -d.DayProfit >= d.e.limits.MaxDailyLoss
}

func (d *desk) overDrawdown() bool {
	return d.Halt == "" && d.Drawdown > 0 && d.Drawdown >= d.e.limits.MaxDrawdown
}

func (d *desk) tend() {
	e := d.e
	if d.overDrawdown() {
		d.halt(fmt.Sprintf("the drawdown of %s has reached maxDrawdownUsd (%s)", d.Drawdown.Money(), e.limits.MaxDrawdown.Money()))
	}
	if hit := d.overDailyLoss(); hit != d.lossHit {
		if d.lossHit = hit; hit {
			e.touch(d)
			e.announce(Event{Kind: LossLimit, Mode: d.Mode}, nil, "the day's loss of %s has reached maxDailyLossUsd", (-d.DayProfit).Money())
		}
		e.reviewAll()
	}
	if d.lossHit {
		e.wakeBy(&d.task, d.Day+day)
	}
}

// reviewRefused lets those that a shared limit turned away try again.
func (d *desk) reviewRefused() {
	for _, s := range d.refused {
		s.stir()
	}
	d.refused = d.refused[:0]
}

func (d *desk) halt(reason string) {
	if d.Halt == "" {
		d.Halt = reason
		d.e.touch(d)
		if d.Mode == Live || d.e.desks[Live].Halt != reason {
			d.e.announce(Event{Kind: Halted, Mode: d.Mode}, nil, "halted: %s", reason)
		}
	}
	d.cancelWhere("trading was halted", func(o *order) bool { return o.Source != Elsewhere })
	d.e.reviewAll()
}

// Halt cancels every order of ours, live and paper, and blocks new risk until
// Resume. Exits still go.
func (e *Engine) Halt(now market.Time, reason string) {
	e.begin(now)
	for _, d := range e.desks {
		d.halt(reason)
	}
	e.finish()
}

// Resume ends a halt, and a venue's stop. A drawdown that caused the halt starts
// again from here.
func (e *Engine) Resume(now market.Time) {
	e.begin(now)
	for _, d := range e.desks {
		if d.Halt = ""; d.overDrawdown() {
			d.Drawdown = 0
		}
		for _, a := range d.accounts {
			if a.Stopped != "" {
				a.Stopped = ""
				e.touch(a)
			}
		}
		e.touch(d)
	}
	e.announce(Event{Kind: Resumed}, nil, "trading has resumed")
	e.reviewAll()
	e.finish()
}

// RiskView is a mode's limits and their use.
type RiskView struct {
	Mode      Mode        `json:"mode"`
	Limits    Limits      `json:"limits"`
	Halted    bool        `json:"halted"`
	Reason    string      `json:"reason,omitempty"`
	Exposure  market.Cash `json:"exposure"`
	Largest   market.Cash `json:"largestMarket"`
	Positions int         `json:"positions"`
	DayProfit market.Cash `json:"dayPnl"`
	Drawdown  market.Cash `json:"drawdown"`
}

// Risk describes a mode's limits and their use.
func (e *Engine) Risk(mode Mode) RiskView {
	d := e.desks[mode]
	d.rollDay()
	view := RiskView{
		Mode: mode, Limits: e.limits, Halted: d.Halt != "", Reason: d.Halt,
		Exposure: d.exposure, Positions: d.positions, DayProfit: d.DayProfit, Drawdown: d.Drawdown,
	}
	for s := range d.eachStake {
		view.Largest = max(view.Largest, s.tally.exposure)
	}
	return view
}

func (d *desk) eachStake(yield func(*stake) bool) {
	for _, a := range d.accounts {
		for _, s := range a.stakes {
			if !yield(s) {
				return
			}
		}
	}
}
