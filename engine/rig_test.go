package engine_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/must"
	"github.com/sf-engine/sf/market"
)

var noon = market.At(time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC))

// rig is an engine with a store and venues that do as a script says. Signing,
// storing, audits and statements are answered at once, and are not shown.
type rig struct {
	t      *testing.T
	e      *engine.Engine
	now    market.Time
	limits engine.Limits
	runs   uint64

	markets []*listing
	venues  map[market.Venue]*venue
	orders  []*order // in order of sending: o1, o2...
	ids     map[string]market.ID

	stored      []*engine.Changes
	unstored    *engine.Changes
	storeBroken bool

	began   market.Time // the command
	output  []string
	actions [][]engine.ActionKind // of each of its steps
}

type listing struct {
	market.Market
	rest  [2][]market.Level // the book as REST shows it
	extra [2]market.Size    // held besides what its fills bought
}

type venue struct {
	trails time.Duration
	frozen market.Time
	terms  market.AccountTerms
	cash   market.Cash
	fills  []market.Fill

	signedOut bool
}

type order struct {
	market.Order
	m     *listing
	state market.ReportKind // as the venue lists it: open, done, or else not at all
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, now: noon, limits: engine.DefaultLimits(), ids: map[string]market.ID{}, venues: map[market.Venue]*venue{
		"kalshi":     {cash: 1000 * market.Dollar, terms: market.AccountTerms{Lease: time.Minute}},
		"polymarket": {cash: 1000 * market.Dollar, terms: market.AccountTerms{PreparedLife: 30 * time.Second, Heartbeat: 5 * time.Second}},
	}}
	for _, id := range []string{"K", "K2", "K3", "P"} {
		m := &listing{
			ID: id, Name: id, Venue: "kalshi", Netted: true, Status: market.Open, Grid: market.UniformGrid(market.Cent),
			Fees: market.TakerFees(0), MinSize: market.Contract / 100, SizeStep: market.Contract / 100,
		}
		if id == "P" {
			m.Venue, m.Netted, m.MinSize = "polymarket", false, 5*market.Contract
		}
		r.markets = append(r.markets, m)
	}
	r.start()
	return r
}

func (r *rig) start() {
	r.runs++
	r.e, r.unstored = engine.New(engine.Config{Seed: r.runs << 32, Supervise: true}), nil
	r.e.SetLimits(r.now, r.limits)
	r.check(r.e.Restore(r.now, r.load()))
	for _, m := range r.markets {
		r.e.Pin(r.now, r.e.AddMarket(r.now, &m.Market), true)
	}
	r.e.AllowLive(r.now, true)
	r.e.SetQuoting(r.now, true)
	r.e.SetIntents(r.now, true)
	r.now = r.now.Add(time.Millisecond)
	r.e.OnStream(r.now, "kalshi", true, "")
	r.e.OnStream(r.now, "polymarket", true, "")
	r.settle()
}

// load is the latest of each record, as read back from JSON, less old fills made elsewhere.
func (r *rig) load() *engine.Records {
	var all engine.Records
	for _, c := range r.stored {
		upsert(&all.Markets, c.Markets, func(m engine.MarketRecord) string { return m.Terms.ID })
		upsert(&all.Risk, c.Risk, func(s engine.RiskState) engine.Mode { return s.Mode })
		upsert(&all.Accounts, c.Accounts, func(a engine.AccountRecord) market.Venue { return a.Venue })
		upsert(&all.Positions, c.Positions, func(p engine.Position) engine.Place { return p.Place })
		upsert(&all.Quotes, c.Quotes, func(q engine.Quote) market.ID { return q.ID })
		upsert(&all.Intents, c.Intents, func(it engine.Intent) market.ID { return it.ID })
		upsert(&all.Orders, c.Orders, func(o engine.Order) market.ID { return o.ID })
		upsert(&all.Fills, c.Fills, func(f engine.Fill) string { return f.TradeID + f.VenueOrderID })
		all.Orders = slices.DeleteFunc(all.Orders, func(o engine.Order) bool { return slices.Contains(c.Discarded, o.ID) })
	}
	for _, a := range all.Accounts {
		all.Fills = slices.DeleteFunc(all.Fills, func(f engine.Fill) bool {
			return f.Source == engine.Elsewhere && f.Venue == a.Venue && f.Time < a.Horizon
		})
	}
	loaded := new(engine.Records)
	r.check(json.Unmarshal(must.Get(json.Marshal(all)), loaded))
	return loaded
}

func upsert[Row any, Key comparable](table *[]Row, rows []Row, key func(Row) Key) {
	for _, row := range rows {
		if at := slices.IndexFunc(*table, func(old Row) bool { return key(old) == key(row) }); at >= 0 {
			(*table)[at] = row
		} else {
			*table = append(*table, row)
		}
	}
}

// settle carries out actions, stores changes and runs timers until there are none.
func (r *rig) settle() {
	for range 10_000 {
		switch {
		case r.e.HasActions():
			actions, kinds := slices.Clone(r.e.Actions()), []engine.ActionKind{}
			for i := range actions {
				kinds = append(kinds, actions[i].Kind)
				r.carryOut(&actions[i])
			}
			r.actions = append(r.actions, kinds)
		case r.e.HasPressingChanges() && r.unstored == nil:
			r.save(r.e.TakeChanges())
		case r.e.NextTimer() <= r.now.Add(time.Microsecond*100):
			r.now = max(r.now, r.e.NextTimer())
			r.e.OnTimer(r.now)
		default:
			return
		}
	}
	r.t.Fatal("the engine does not come to rest")
}

func (r *rig) save(c *engine.Changes) {
	for _, event := range c.Events {
		if event.Kind != engine.AccountReady {
			r.say("! %s", strings.TrimSpace(event.MarketID+" "+event.Text))
		}
	}
	if c.Events = nil; r.storeBroken {
		r.unstored = c
		r.e.OnStoreFailed(r.now, "the disk is full")
		return
	}
	r.stored, r.unstored = append(r.stored, c), nil
	r.e.OnStored(r.now, c)
}

func (r *rig) carryOut(a *engine.Action) {
	switch a.Kind {
	case engine.Prepare:
		if r.venues[a.Venue].signedOut {
			r.e.OnReport(r.now, engine.Live, a.Venue, &market.Report{Kind: market.ReportRefused, Order: a.Order, Refusal: market.RefusedBusy, Reason: "cannot sign in"})
			return
		}
		if a.Order.Identity = "sf-" + a.Order.ID.String(); !a.Market.Netted {
			a.Order.VenueID = a.Order.Identity
		}
		r.e.OnReport(r.now, engine.Live, a.Venue, &market.Report{Kind: market.ReportSigned, Order: a.Order})
	case engine.Send:
		o := r.newOrder(r.market(a.Market.ID), a.Order)
		r.say("send %s: %s %s", o.ID.Short(), o.m.ID, inWords(&o.Request))
	case engine.Cancel:
		r.say("cancel %s", a.Order.ID.Short())
	case engine.Extend:
		r.say("extend %s", a.Order.ID.Short())
		r.e.OnReport(r.now, engine.Live, a.Venue, &market.Report{Kind: market.ReportExtended, Order: a.Order})
	case engine.Heartbeat:
		r.say("heartbeat")
	case engine.Reconcile:
		r.e.OnStatement(r.now, a.Venue, r.statement(a.Venue, a.Inquiry))
	case engine.Resync:
		r.say("ask for a snapshot of %s", a.Market.ID)
	case engine.Reconnect:
		r.say("reconnect the feed of %s", a.Market.ID)
	case engine.Audit:
		r.tick(r.market(a.Market.ID), market.Tick{Kind: market.TickAudit, Detail: &market.Detail{Levels: r.market(a.Market.ID).rest}})
	case engine.Refresh:
		r.e.AddMarket(r.now, &r.market(a.Market.ID).Market)
	case engine.Discard, engine.Watch, engine.Unwatch:
	}
}

func (r *rig) newOrder(m *listing, named market.Order) *order {
	o := &order{Order: named, m: m}
	r.orders = append(r.orders, o)
	if o.VenueID == "" {
		o.VenueID = fmt.Sprint("venue-", len(r.orders))
	}
	r.ids[fmt.Sprint("o", len(r.orders))] = o.ID
	return o
}

func inWords(r *market.Request) string {
	return fmt.Sprintf("%s %s %s at %s %s", r.Verb(), r.Size, r.Outcome(), r.Outcome().Price(r.Price), r.TimeInForce)
}

func (r *rig) tick(m *listing, t market.Tick) {
	t.Market, _ = r.e.Key(m.ID)
	r.e.OnTicks(r.now, []market.Tick{t})
}

func (r *rig) market(id string) *listing {
	return r.markets[slices.IndexFunc(r.markets, func(m *listing) bool { return m.ID == id })]
}

// say adds a line of output, with its time if the command has taken any.
func (r *rig) say(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	if passed := r.now.Sub(r.began).Round(10 * time.Millisecond); passed > 0 {
		line = fmt.Sprintf("[%v] %s", passed, line)
	}
	r.output = append(r.output, line)
}

// run carries out commands, and returns their output with names in place of ids.
func (r *rig) run(commands ...string) []string {
	r.output, r.actions = nil, nil
	for _, command := range commands {
		r.now = r.now.Add(time.Millisecond)
		r.began = r.now
		if err := r.obey(parse(command)); err != nil {
			r.say("refused: %v", err)
		}
		r.settle()
	}
	for i := range r.output {
		for name, id := range r.ids {
			r.output[i] = strings.ReplaceAll(r.output[i], id.Short(), name)
		}
	}
	return r.output
}

func (r *rig) check(err error) {
	if err != nil {
		r.t.Fatal(err)
	}
}
