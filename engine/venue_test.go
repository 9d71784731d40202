package engine_test

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/must"
	"github.com/sf-engine/sf/market"
)

// venueSays changes a venue's records, and tells the engine unless it is "unheard".
func (r *rig) venueSays(c *command) {
	verb := c.next()
	if verb[0] == 'K' || verb[0] == 'P' {
		r.changeAccount(r.market(verb), c)
		return
	}
	n := must.Get(strconv.Atoi(c.next()[1:]))
	if n > len(r.orders) {
		r.t.Errorf("o%d has not been sent", n)
		return
	}
	o := r.orders[n-1]
	report := market.Report{MarketID: o.m.ID, Order: o.Order}
	switch verb {
	case "opens":
		report.Kind, o.state = market.ReportOpen, cmp.Or(o.state, market.ReportOpen)
	case "ends":
		report.Kind, o.state = market.ReportDone, market.ReportDone
	case "cancels":
		report.Kind, o.state = market.ReportGone, market.ReportDone
	case "forgets":
		o.state = 0
		return
	case "keeps":
		report.Kind = market.ReportCancelFailed
	case "times-out":
		report.Kind, report.Order, report.Reason = market.ReportUnknown, market.Order{ID: o.ID}, "timed out"
	case "refuses":
		report.Kind, report.Wait = market.ReportRefused, duration(cmp.Or(c.options["wait"], "0s"))
		report.Refusal = market.Refusal(slices.Index([]string{"invalid:", "missed:", "funds:", "busy:", "fatal:"}, c.next()))
		report.Reason = strings.Join(c.words, " ")
	case "fills":
		report = r.fill(o, c)
	default:
		r.t.Fatalf("%q is not something that a venue does", verb)
	}
	if report.Matched = r.venues[o.m.Venue].matched(o); c.options["matched"] != "" {
		report.Matched = size(c.options["matched"])
	}
	if !c.has("unheard") {
		r.e.OnReport(r.now, engine.Live, o.m.Venue, &report)
	}
}

// fill reads "5 trade=t1 at=45 fee=0.01 matched". Naming a trade again repeats it.
func (r *rig) fill(o *order, c *command) market.Report {
	v := r.venues[o.m.Venue]
	f := market.Fill{
		TradeID: cmp.Or(c.options["trade"], "trade-"+strconv.Itoa(len(v.fills))), VenueOrderID: o.VenueID, MarketID: o.m.ID, Time: r.now,
		Direction: o.Direction, Price: o.Price, Size: size(c.next()), Fee: must.Get(market.ParseCash(cmp.Or(c.options["fee"], "0"))), Status: market.Confirmed,
	}
	if at := c.options["at"]; at != "" {
		f.Price = o.Outcome().Price(price(at))
	}
	for status := range market.Failed + 1 {
		if c.has(status.String()) {
			f.Status = status
		}
	}
	f.Sell = f.Sell && !o.m.Netted
	f.Value = f.Direction.Value(f.Price, f.Size)
	if at := slices.IndexFunc(v.fills, func(old market.Fill) bool { return old.TradeID == f.TradeID && old.VenueOrderID == f.VenueOrderID }); at >= 0 {
		f.Time = v.fills[at].Time.Add(duration(cmp.Or(c.options["skew"], "0s")))
		v.fills[at] = f
	} else {
		v.fills = append(v.fills, f)
	}
	if o.state = cmp.Or(o.state, market.ReportOpen); v.matched(o) >= o.Size {
		o.state = market.ReportDone
	}
	if c.has("nameless") {
		return market.Report{Kind: market.ReportFill, Fill: f}
	}
	return market.Report{Kind: market.ReportFill, Order: market.Order{Identity: o.Identity}, Fill: f}
}

func (r *rig) changeAccount(m *listing, c *command) {
	v := r.venues[m.Venue]
	switch change := c.next(); change {
	case "shows": // besides what its fills bought
		var quantity market.Size
		r.check(quantity.UnmarshalJSON([]byte(c.next())))
		m.extra[outcome(c.next())] = quantity
	case "cash":
		v.cash = must.Get(market.ParseCash(c.next()))
	case "rate": // orders a second, with a cancel at a fifth of the cost
		tokens := 10 * must.Get(strconv.ParseInt(c.next(), 10, 64))
		v.terms.Orders, v.terms.OrderCost, v.terms.CancelCost = market.Bucket{PerSecond: tokens, Burst: tokens}, 10, 2
	case "trails": // its list of fills is this far behind its holdings
		v.trails = duration(c.next())
		return
	case "holdings": // are frozen as they are now, or follow its fills again
		if v.frozen = 0; c.next() == "freeze" {
			v.frozen = r.now
		}
		return
	case "signing":
		v.signedOut = c.next() == "fails"
		return
	case "stream":
		r.e.OnStream(r.now, m.Venue, c.next() == "up", "the connection was lost")
		return
	case "takes": // an order made elsewhere
		c.words = slices.Insert(c.words, 1, m.ID)
		_, request := r.request(c.next(), c)
		r.newOrder(m, market.Order{Request: request}).state = market.ReportOpen
		if c.has("unheard") {
			return
		}
	default:
		r.t.Fatalf("%q is not something that a venue does", change)
	}
	// Readings are a second apart, so the next may have to be waited for.
	read := r.e.ReadAt(m.Venue)
	for r.e.Reconcile(r.now, m.Venue); r.e.ReadAt(m.Venue) == read; r.began = r.now {
		if !r.e.HasActions() {
			r.now = max(r.now, r.e.NextTimer())
			r.began = r.now
		}
		r.settle()
	}
}

func (r *rig) statement(name market.Venue, q *market.Inquiry) *market.Statement {
	v := r.venues[name]
	st := &market.Statement{Began: r.now, AsOf: r.now.Add(-v.trails), Terms: v.terms, Balances: []market.Balance{{Cash: v.cash}}}
	for _, o := range r.orders {
		asked := slices.ContainsFunc(q.Orders, func(l market.Lookup) bool { return l.Order.VenueID == o.VenueID || l.Order.ID == o.ID })
		if o.m.Venue == name && (o.state == market.ReportOpen || o.state == market.ReportDone && asked) {
			st.Reports = append(st.Reports, market.Report{Kind: o.state, MarketID: o.m.ID, Order: o.Order, Matched: v.matched(o)})
		}
	}
	for _, f := range v.fills {
		if v.trails == 0 || f.Time <= st.AsOf {
			st.Reports = append(st.Reports, market.Report{Kind: market.ReportFill, Fill: f})
		}
	}
	for _, m := range r.markets {
		if held := v.held(m); m.Venue == name && held != [2]market.Size{} && m.Status != market.Settled {
			st.Holdings = append(st.Holdings, market.Holding{MarketID: m.ID, Held: held, Cost: [2]market.Cash{market.Cash(held[0] / 2), market.Cash(held[1] / 2)}})
		}
	}
	return st
}

func (v *venue) matched(o *order) (size market.Size) {
	for _, f := range v.fills {
		if f.VenueOrderID == o.VenueID {
			size += f.Size
		}
	}
	return size
}

func (v *venue) held(m *listing) [2]market.Size {
	held := m.extra
	for _, f := range v.fills {
		switch {
		case f.MarketID != m.ID || f.Status == market.Failed || v.frozen != 0 && f.Time > v.frozen:
		case f.Sell:
			held[f.Outcome()] -= f.Size
		default:
			held[f.Outcome()] += f.Size
		}
	}
	if pairs := min(held[0], held[1]); m.Netted {
		held[0], held[1] = held[0]-pairs, held[1]-pairs
	}
	return held
}
