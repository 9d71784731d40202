package engine_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/internal/must"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/quoteengine"
)

// command is a line of a script: words, and options written name=value.
type command struct {
	words   []string
	options map[string]string
}

func parse(line string) *command {
	c := &command{options: map[string]string{}}
	for word := range strings.FieldsSeq(line) {
		if name, value, found := strings.Cut(word, "="); found {
			c.options[name] = value
		} else {
			c.words = append(c.words, word)
		}
	}
	return c
}

// next takes a word, or is "" at the end.
func (c *command) next() (word string) {
	if len(c.words) > 0 {
		word, c.words = c.words[0], c.words[1:]
	}
	return word
}

func (c *command) has(word string) bool {
	return strings.Contains(" "+strings.Join(c.words, " ")+" ", " "+word+" ")
}

func price(text string) market.Price     { return must.Get(market.ParsePrice(text)) }
func size(text string) market.Size       { return must.Get(market.ParseSize(text)) }
func duration(text string) time.Duration { return must.Get(time.ParseDuration(text)) }

func outcome(text string) market.Outcome {
	return map[string]market.Outcome{"yes": market.Yes, "no": market.No}[text]
}

func (r *rig) obey(c *command) error {
	switch verb := c.next(); verb {
	case "buy", "sell":
		m, request := r.request(verb, c)
		_, err := r.e.Place(r.now, engine.Live, m.ID, request)
		return err
	case "intent":
		return r.addIntent(c)
	case "quote":
		return r.addQuote(c)
	case "cancel":
		return r.cancel(c.next())
	case "fair":
		return r.e.SetFair(r.now, engine.Fair{MarketID: c.next(), Price: price(c.next())})
	case "pair":
		return r.e.AddPair(r.now, engine.Pair{A: c.next(), B: c.next(), Inverse: c.has("inverse")})
	case "accept":
		return r.e.AcceptVenuePosition(r.now, c.next())
	case "limit":
		r.check(json.Unmarshal(fmt.Appendf(nil, "{%q:%s}", c.next(), c.next()), &r.limits))
		r.e.SetLimits(r.now, r.limits)
	case "judging":
		r.e.SetJudging(r.now, c.next() == "on")
	case "answer":
		r.answer(c.next())
	case "halt":
		r.e.Halt(r.now, "by hand")
	case "resume":
		r.e.Resume(r.now)
	case "show":
		r.show(c)
	case "wait":
		r.wait(duration(c.next()))
	case "hang":
		r.now = r.now.Add(duration(c.next()))
	case "restart":
		r.now = r.now.Add(duration(cmp.Or(c.next(), "0s")))
		r.start()
	case "store":
		if r.storeBroken = c.next() == "fails"; r.unstored != nil {
			r.save(r.unstored)
		}
	case "feed":
		r.feed(r.market(c.next()), c)
	case "venue":
		r.venueSays(c)
	default:
		r.t.Fatalf("%q is not a command", verb)
	}
	return nil
}

func (r *rig) wait(d time.Duration) {
	end := r.now.Add(d)
	for r.e.NextTimer() <= end {
		r.now = max(r.now, r.e.NextTimer())
		r.settle()
	}
	r.now = max(r.now, end)
}

// trade reads "K 10 yes".
func (r *rig) trade(verb string, c *command) (*listing, market.Size, market.Direction) {
	m, quantity, traded := r.market(c.next()), size(c.next()), outcome(c.next())
	if verb == "sell" {
		return m, quantity, market.Selling(traded)
	}
	return m, quantity, market.Buying(traded)
}

// request reads "K 10 yes at 45 ioc".
func (r *rig) request(verb string, c *command) (*listing, market.Request) {
	m, quantity, direction := r.trade(verb, c)
	c.next()
	request := market.Request{Direction: direction, Size: quantity, Price: direction.Outcome().Price(price(c.next()))}
	if c.has("ioc") {
		request.TimeInForce = market.IOC
	}
	return m, request
}

func (r *rig) addIntent(c *command) error {
	m, quantity, direction := r.trade(c.next(), c)
	spec := intents.Spec{
		Direction: direction, Quantity: quantity, Trigger: must.Get(intents.ParseTrigger(c.next())), Slippage: intents.DefaultSlippage,
		Rest: c.has("rest"), Hold: market.Duration(duration(cmp.Or(c.options["hold"], "0s"))),
		OCO: r.ids[c.options["oco"]], After: r.ids[c.options["after"]], Soft: c.options["soft"],
	}
	if text := c.options["price"]; text != "" {
		spec.Price = new(price(text))
	}
	id, err := r.e.AddIntent(r.now, engine.Live, m.ID, spec, nil)
	return r.name("i", id, err)
}

func (r *rig) addQuote(c *command) error {
	settings := quoteengine.Defaults()
	settings.Fade, settings.Skew, settings.Hedge = 0, 0, c.has("hedge")
	for name, value := range c.options {
		r.check(json.Unmarshal(fmt.Appendf(nil, "{%q:%s}", name, value), &settings))
	}
	id, err := r.e.AddQuote(r.now, engine.Live, c.next(), settings)
	return r.name("q", id, err)
}

// name gives what has been created the next name with its prefix.
func (r *rig) name(prefix string, id market.ID, err error) error {
	for n := 1; err == nil; n++ {
		if name := prefix + strconv.Itoa(n); r.ids[name] == 0 {
			r.ids[name] = id
			break
		}
	}
	return err
}

func (r *rig) cancel(name string) (err error) {
	switch id := r.ids[name]; name[0] {
	case 'i':
		err = r.e.CancelIntent(r.now, id)
	case 'q':
		err = r.e.SetQuoteStatus(r.now, id, engine.QuoteCancelled)
	default:
		_, err = r.e.CancelOrder(r.now, id.String())
	}
	return err
}

// levels reads "48x100 47 / 52": bids and asks, of 100 contracts unless it says.
func levels(c *command) (book [2][]market.Level) {
	side := market.Bid
	for _, word := range c.words {
		if word == "/" {
			side = market.Ask
			continue
		}
		p, quantity, _ := strings.Cut(word, "x")
		book[side] = append(book[side], market.Level{Price: price(p), Size: size(cmp.Or(quantity, "100"))})
	}
	return book
}

func (r *rig) feed(m *listing, c *command) {
	t := market.Tick{Detail: &market.Detail{}}
	switch news := c.next(); news {
	case "book":
		m.rest = levels(c)
		t.Kind, t.Detail.Levels = market.TickSnapshot, levels(c)
	case "misses":
		m.rest = levels(c)
		return
	case "adds", "removes":
		for side, changed := range levels(c) {
			for _, l := range changed {
				t = market.Tick{Kind: market.TickDelta, Side: market.Side(side), Price: l.Price, Size: l.Size}
			}
		}
		if news == "removes" {
			t.Size = -t.Size
		}
	case "gap":
		t.Kind, t.Detail.Reason = market.TickInvalid, "a message was missed"
	case "lags":
		t.Kind, t.Detail.Reason = market.TickLagging, "the feed is late"
	case "catches-up":
		t.Kind = market.TickCaughtUp
	case "tick":
		m.Grid = market.UniformGrid(price(c.next()))
		t.Kind, t.Detail.Grid = market.TickGrid, m.Grid
	default:
		m.Status = market.Status(news)
		if t.Kind, t.Detail.Status = market.TickStatus, m.Status; m.Status == market.Settled {
			t.Price = price(c.next())
			m.Settlement = &t.Price
		}
	}
	if !c.has("unheard") {
		r.tick(m, t)
	}
}
