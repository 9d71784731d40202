package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/sf-engine/sf/market"
)

// AccountRecord is what is kept of an account besides its orders and positions.
type AccountRecord struct {
	Mode  Mode         `json:"mode"`
	Venue market.Venue `json:"venue"`
	// Horizon is the time before which every fill is accounted for. Later ones
	// are read again at each reconciliation. Zero until the first.
	Horizon market.Time `json:"horizon"`
	// Read is when the latest complete reading of the account began.
	Read market.Time `json:"readAt"`
	// Balances is the cash on each shard, as read at CashRead and moved by fills since.
	Balances []market.Balance `json:"balances,omitempty"`
	CashRead market.Time      `json:"cashReadAt"`
	// Doubts is the part of each balance that may not be there.
	Doubts []market.Balance `json:"doubts,omitempty"`
	// Terms are kept so that the cancels which follow a restart stay within the rate limit.
	Terms market.AccountTerms `json:"terms,omitzero"`
	// Stopped is the venue's fatal refusal, until trading is resumed.
	Stopped string `json:"stopped,omitempty"`
}

// account is one mode's dealings with one venue.
type account struct {
	AccountRecord
	budget
	e      *Engine
	desk   *desk
	stakes []*stake
	shards []*shard

	fills   map[fillName]*fill
	fillLog []*fill

	connected   bool // a gateway serves it
	streaming   bool
	streamFault string
	streamSince market.Time // when streaming last changed
	synced      bool        // a statement begun since then has been merged
	inquiry     inquiry

	heartbeat task
	beating   bool
	activity  Activity
	unsaved
}

func (e *Engine) accountAt(mode Mode, venue market.Venue) *account {
	d := e.desks[mode]
	for _, a := range d.accounts {
		if a.Venue == venue {
			return a
		}
	}
	a := &account{Mode: mode, Venue: venue, e: e, desk: d, fills: map[fillName]*fill{}}
	a.activity.Venue = venue
	a.refill.run, a.heartbeat.run, a.inquiry.task.run = a.serveLanes, a.beat, a.inquire
	a.release.run = a.stir
	// A paper account is its own truth, with nothing to connect to.
	a.streaming, a.synced = mode == Paper, mode == Paper
	if mode == Paper {
		e.wakeIn(&a.inquiry.task, inquiryPeriod)
	}
	d.accounts = append(d.accounts, a)
	return a
}

func (a *account) saveTo(c *Changes) {
	record := a.AccountRecord
	record.Balances, record.Doubts = a.balances(), a.doubts()
	c.Accounts = append(c.Accounts, record)
}

func (a *account) stir() {
	for _, s := range a.stakes {
		s.stir()
	}
}

// SetTerms says how a venue lets an account trade. A live account learns this
// from its statements; a paper one has no limits until it is told.
func (e *Engine) SetTerms(now market.Time, mode Mode, venue market.Venue, terms market.AccountTerms) {
	e.begin(now)
	e.accountAt(mode, venue).setTerms(terms)
}

func (a *account) setTerms(terms market.AccountTerms) {
	a.Terms = terms
	a.orders.configure(terms.Orders, a.e.now)
	a.cancels.configure(terms.Cancels, a.e.now)
}

// OnStream says whether a venue's private stream is up, and if not why. The
// first call tells the core that a gateway serves the live account. Each change
// is followed by a reconciliation, and no order is placed before its end.
func (e *Engine) OnStream(now market.Time, venue market.Venue, up bool, reason string) {
	e.begin(now)
	defer e.finish()
	a := e.accountAt(Live, venue)
	a.streamFault = reason
	if a.connected && a.streaming == up {
		return
	}
	if a.streaming {
		e.announce(Event{Kind: AccountDown}, nil, "%s's private stream is down: %s", venue, reason)
	}
	first := !a.connected
	a.connected, a.streaming, a.streamSince, a.synced = true, up, e.now, false
	for _, s := range a.stakes {
		for _, o := range s.orders {
			e.wake(&o.task)
		}
	}
	if first && !up {
		a.inquireBy(e.now.Add(lookupDelay)) // the stream is on its way, and would call for another
	} else {
		a.inquiry.last = 0
		a.inquireBy(e.now)
	}
	a.stir()
}

// stop ends trading on a venue that will take no order, until Resume.
func (a *account) stop(reason string) {
	if a.Stopped == "" {
		a.Stopped = reason
		a.e.touch(a)
		a.e.announce(Event{Kind: Halted, Mode: a.Mode}, nil, "trading on %s has stopped: %s", a.Venue, reason)
		a.stir()
	}
}

func (a *account) startHeartbeat() {
	if a.Terms.Heartbeat != 0 && !a.beating {
		a.beating = true
		a.e.wake(&a.heartbeat)
	}
}

// beat asks for a heartbeat while any guarded order works. It comes from a step
// of the core, so a core that hangs has its quotes removed by the venue.
func (a *account) beat() {
	a.beating = false
	for _, s := range a.stakes {
		for _, o := range s.orders {
			a.beating = a.beating || o.Guarded && o.State.working()
		}
	}
	if a.beating {
		a.e.actions = append(a.e.actions, Action{Kind: Heartbeat, Mode: a.Mode, Venue: a.Venue})
		a.e.wakeIn(&a.heartbeat, a.Terms.Heartbeat)
	}
}

// paperCash is what each paper account starts with.
const paperCash = 10_000 * market.Dollar

// AccountView is the state of one account.
type AccountView struct {
	Mode  Mode         `json:"mode"`
	Venue market.Venue `json:"venue"`
	// Ready is true when it can take new orders; otherwise Reason says why not.
	Ready  bool   `json:"ready"`
	Reason string `json:"reason,omitempty"`
	// Reconciled is when the last complete reading of the account began.
	Reconciled market.Time `json:"reconciledAt"`
	// Cash is over all Shards, and Committed the part that working buys would spend.
	Cash      market.Cash      `json:"cash"`
	Committed market.Cash      `json:"committed"`
	Shards    []market.Balance `json:"shards"`
	// Tokens is what is left of the rate budget for orders.
	Tokens int64 `json:"rateTokens"`
}

// Accounts describes a mode's accounts.
func (e *Engine) Accounts(mode Mode) []AccountView {
	views := []AccountView{}
	for _, a := range e.desks[mode].accounts {
		view := AccountView{Mode: mode, Venue: a.Venue, Ready: true, Reconciled: a.Read, Shards: []market.Balance{}}
		if err := a.admit(false); err != nil {
			view.Ready, view.Reason = false, err.Reason
		} else if e.now < a.heldUntil {
			view.Reason = a.heldFor
		}
		for _, s := range a.shards {
			view.Committed += s.committed
			view.Cash += s.cash
		}
		if mode == Paper {
			view.Cash = a.paperBalance()
		} else {
			view.Shards = a.balances()
		}
		a.orders.readyAt(0, e.now)
		view.Tokens = a.orders.tokens / int64(time.Second)
		views = append(views, view)
	}
	slices.SortFunc(views, func(a, b AccountView) int { return cmp.Compare(a.Venue, b.Venue) })
	return views
}

func (a *account) paperBalance() market.Cash {
	cash := paperCash
	for _, s := range a.stakes {
		cash += s.Flow - s.Fees
	}
	return cash
}
