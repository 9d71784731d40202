package benchmark

import (
	"cmp"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/feeds/kalshi"
	"github.com/sf-engine/sf/feeds/polymarket"
	"github.com/sf-engine/sf/market"
)

// shape describes generated traffic.
type shape struct {
	venue          market.Venue
	variant        string
	markets, steps int
	shuffled       bool // each object's keys come in a random order
}

func shapes(quick bool) (all []shape) {
	few, many, steps := 20, 5000, 100_000
	if quick {
		few, many, steps = 4, 50, 1000
	}
	for _, s := range []shape{{markets: few}, {variant: "-5000-markets", markets: many}, {variant: "-shuffled-keys", markets: few, shuffled: true}} {
		for _, s.venue = range []market.Venue{kalshi.Venue, polymarket.Venue} {
			s.steps = steps
			all = append(all, s)
		}
	}
	return all
}

// cases names those that traffic of this shape is for.
func (s shape) cases() []string {
	variant := cmp.Or(s.variant, pacedVariant) // which contains the plain case's name
	if s.venue == kalshi.Venue {
		return []string{kalshiDelta + variant}
	}
	return []string{polymarketChange + variant, polymarketBook + variant}
}

// traffic writes frames in a venue's own layout.
type traffic struct {
	shape
	random  *rand.Rand
	seq     int64
	live    bool // frames are dated by the clock
	scratch []byte
}

func (t *traffic) dialect() dialect {
	if t.venue == kalshi.Venue {
		return kalshiTraffic{t}
	}
	return polymarketTraffic{t}
}

// dialect is what differs between the venues' frames.
type dialect interface {
	terms(number int) market.Market
	snapshot(f *flow) string
	change(f *flow, c book.Change) string
	// price is the member of a change that gives its price.
	price(p market.Price) member
}

// generate makes the same workload on every run.
func generate(s shape) (*workload, error) {
	w, err := newWorkload("generated traffic", s.venue)
	if err != nil {
		return nil, err
	}
	w.variant = s.variant
	t := &traffic{shape: s, random: rand.New(rand.NewPCG(1, 2))}
	d := t.dialect()
	if s.venue == kalshi.Venue {
		w.addCommand([]byte(`{"id":1,"cmd":"subscribe","params":{"channels":["orderbook_delta"],"use_yes_price":true}}`))
	}
	emit := func(frame string) {
		if !w.addFrame([]byte(frame)) && err == nil {
			err = fmt.Errorf("a generated frame cannot be understood: %s", frame)
		}
	}
	flows := make([]*flow, s.markets)
	for i := range flows {
		flows[i] = newFlow(d.terms(i), t.random)
		w.watch(&flows[i].Market)
		emit(d.snapshot(flows[i]))
	}
	for _, b := range w.batches {
		b.name = untimed // these snapshots are not of live books
	}
	for range s.steps {
		f := flows[t.random.IntN(len(flows))]
		// Polymarket follows a trade with the whole book.
		if swept := f.step(func(c book.Change) { emit(d.change(f, c)) }); swept && s.venue == polymarket.Venue {
			emit(d.snapshot(f))
		}
	}
	return w, err
}

// hex is a random id of n digits.
func (t *traffic) hex(n int) string {
	id := make([]byte, n)
	for i := range id {
		id[i] = "1234567890abcdef"[t.random.IntN(16)]
	}
	return string(id)
}

func (t *traffic) uuid() string {
	return strings.Join([]string{t.hex(8), t.hex(4), t.hex(4), t.hex(4), t.hex(12)}, "-")
}

func (t *traffic) millis() int64 {
	if t.live {
		return time.Now().UnixMilli()
	}
	return 1_800_000_000_000 + t.seq
}

type kalshiTraffic struct{ *traffic }

func (k kalshiTraffic) terms(number int) market.Market {
	m := market.Market{ID: fmt.Sprintf("KXBTCD-27JAN%04d-T%d", number/10, 90_000+number%10*250), Venue: kalshi.Venue, Grid: market.UniformGrid(market.Cent)}
	m.Name = k.uuid()
	if number%4 == 3 {
		m.Grid = market.Grid{{From: 0, To: 1000, Step: 10}, {From: 1000, To: 9000, Step: 100}, {From: 9000, To: market.Payout, Step: 10}}
	}
	return m
}

func (k kalshiTraffic) frame(kind string, f *flow, members ...member) string {
	k.seq++
	body := append(make([]member, 0, 8), text("market_ticker", f.ID), text("market_id", f.Name), number("clock", 9000+7*k.seq))
	return k.object(",", text("type", kind), number("sid", 1), number("seq", k.seq), number("sending_ts_ms", k.millis()),
		nested("msg", k.object(",", append(body, members...)...))) + "\n"
}

func kalshiPrice(p market.Price) string { return "0." + strconv.Itoa(int(market.Payout + p))[1:] }

func kalshiSize(size market.Size) string {
	whole, fraction, _ := strings.Cut(size.String(), ".")
	return whole + "." + (fraction + "00")[:2]
}

func (k kalshiTraffic) snapshot(f *flow) string {
	pair := func(l market.Level) string { return `["` + kalshiPrice(l.Price) + `","` + kalshiSize(l.Size) + `"]` }
	return k.frame("orderbook_snapshot", f,
		list("yes_dollars_fp", ",", f.book.Levels(market.Bid, 0), pair), list("no_dollars_fp", ",", f.book.Levels(market.Ask, 0), pair))
}

func (kalshiTraffic) price(p market.Price) member { return text("price_dollars", kalshiPrice(p)) }

func (k kalshiTraffic) change(f *flow, c book.Change) string {
	return k.frame("orderbook_delta", f, k.price(c.Price), text("delta_fp", kalshiSize(c.New-c.Old)),
		text("side", c.Side.Buys().String()), number("ts_ms", k.millis()))
}

type polymarketTraffic struct{ *traffic }

func (p polymarketTraffic) terms(number int) market.Market {
	step := market.Cent
	if number%4 == 3 {
		step /= 10
	}
	return market.Market{
		ID: "0x" + p.hex(64), Venue: polymarket.Venue, Grid: market.UniformGrid(step), Tokens: [2]string{p.token(), p.token()},
	}
}

// token is 256 random bits in decimal, and so most often 76 to 78 digits.
func (p polymarketTraffic) token() string {
	id, _ := new(big.Int).SetString(p.hex(64), 16)
	return id.String()
}

func (p polymarketTraffic) frame(kind string, f *flow, members ...member) string {
	p.seq++
	return p.object(", ", slices.Concat([]member{text("market", f.ID)}, members, []member{text("timestamp", fmt.Sprint(p.millis())), text("event_type", kind)})...)
}

func (polymarketTraffic) price(p market.Price) member { return text("price", p.Dollars()) }

func (p polymarketTraffic) snapshot(f *flow) string {
	entry := func(l market.Level) string {
		return p.object(", ", p.price(l.Price), text("size", l.Size.String()))
	}
	return p.frame("book", f, text("asset_id", f.Tokens[market.Yes]),
		list("bids", ", ", f.book.Levels(market.Bid, 0), entry), list("asks", ", ", f.book.Levels(market.Ask, 0), entry), text("hash", p.hex(40)))
}

func (p polymarketTraffic) change(f *flow, c book.Change) string {
	entry := func(token market.Outcome) string {
		buys := token.BuySide()
		side := "SELL"
		if c.Side == buys {
			side = "BUY"
		}
		return p.object(", ", text("asset_id", f.Tokens[token]), p.price(token.Price(c.Price)), text("size", c.New.String()),
			text("side", side), text("hash", p.hex(40)),
			text("best_bid", token.Price(f.book.Top(buys)).Dollars()), text("best_ask", token.Price(f.book.Top(buys.Opposite())).Dollars()))
	}
	first := market.Outcome(p.random.IntN(2))
	return p.frame("price_change", f, nested("price_changes", "["+entry(first)+", "+entry(first.Opposite())+"]"))
}
