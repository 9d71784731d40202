package sim

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/fault"
	"github.com/sf-engine/sf/internal/sim/wire"
)

// Number is an exact decimal, such as "42.5". Prices are YES cents, sizes contracts and cash dollars.
type Number = json.Number

// Level is a size at a price.
type Level struct {
	Price Number `json:"price"`
	Size  Number `json:"size"`
}

// Book is the other traders' orders in one market, named by ticker, condition id, slug or token id.
type Book struct {
	Market string  `json:"market"`
	Bids   []Level `json:"bids"`
	Asks   []Level `json:"asks"`
}

// Trade is an order by another trader that takes what it can, at Price or better, and never rests.
type Trade struct {
	Market string `json:"market"`
	Side   string `json:"side"` // "buy" or "sell" YES
	Price  Number `json:"price"`
	Size   Number `json:"size"`
}

// MarketChange alters whichever facts of a market it sets.
type MarketChange struct {
	Market  string `json:"market"`
	Status  string `json:"status,omitempty"`  // "open", "paused" or "closed"
	Settle  Number `json:"settle,omitempty"`  // what YES pays, in cents
	Tick    Number `json:"tick,omitempty"`    // in cents
	FeeRate Number `json:"feeRate,omitempty"` // for takers, such as 0.07
	CloseIn Number `json:"closeIn,omitempty"` // seconds from now
}

// rules is what the two venues do differently when they are controlled.
type rules interface {
	Markets() []*exchange.Market
	Find(name string) *exchange.Market
	Ticks() []exchange.Num
	SizeStep() exchange.Num
	SetTick(*exchange.Market, exchange.Num)
	SetFeeRate(*exchange.Market, exchange.Num) error
	SetClose(*exchange.Market, time.Duration)
	SetStatus(*exchange.Market, exchange.Status)
	Settle(*exchange.Market, exchange.Num)
	Strike(fault.Kind)
	Statement() exchange.Statement
}

type venue struct {
	rules
	name string
	host *wire.Host
}

func (s *Server) venues() []venue {
	return []venue{{s.kalshi, Kalshi, s.kalshi.Host}, {s.polymarket, Polymarket, s.polymarket.Host}}
}

// withMarket runs act on a named market, with the world to itself.
func (s *Server) withMarket(name string, act func(venue, *exchange.Market) error) error {
	err := fmt.Errorf("no market %q: give a ticker, condition id, slug or token id that the simulator lists", name)
	s.world.Do(func() {
		for _, v := range s.venues() {
			if m := v.Find(name); m != nil {
				err = act(v, m)
			}
		}
	})
	return err
}

func parseCents(field string, text Number) (exchange.Num, error) {
	cents, err := exchange.Parse(string(text))
	if err != nil || cents < 0 || cents > 100*exchange.One || cents.Places() > 2 {
		return 0, fmt.Errorf("%s %q is not 0 to 100 cents with at most two decimals", field, text)
	}
	return cents / 100, nil
}

func inCents(price exchange.Num) Number { return (price * 100).Number() }

func (v venue) parseLevel(m *exchange.Market, l Level) (exchange.Level, error) {
	if m.Over() {
		return exchange.Level{}, fmt.Errorf("market %s is %s, and takes no orders", m.Name, m.Status)
	}
	price, err := parseCents("price", l.Price)
	if err != nil {
		return exchange.Level{}, err
	}
	if !m.Grid.Holds(price) {
		return exchange.Level{}, fmt.Errorf("price %s is not on the grid of %s, whose tick there is %s cents", l.Price, m.Name, inCents(m.Grid.Step(price)))
	}
	size, err := exchange.Parse(string(l.Size))
	if err != nil || size < 0 || size%v.SizeStep() != 0 {
		return exchange.Level{}, fmt.Errorf("size %q is not a number of contracts in steps of %v", l.Size, v.SizeStep())
	}
	return exchange.Level{Price: price, Size: size}, nil
}

// SetBook replaces the other traders' orders. Those that cross the account's orders trade with them.
func (s *Server) SetBook(book Book) error {
	return s.withMarket(book.Market, func(v venue, m *exchange.Market) error {
		var sides [2][]exchange.Level
		var best [2]exchange.Num
		for side, levels := range [2][]Level{book.Bids, book.Asks} {
			for _, l := range levels {
				level, err := v.parseLevel(m, l)
				if err != nil {
					return err
				}
				if at := slices.IndexFunc(sides[side], func(o exchange.Level) bool { return o.Price == level.Price }); at >= 0 {
					sides[side][at].Size += level.Size
				} else if level.Size > 0 {
					sides[side] = append(sides[side], level)
					best[side] = max(best[side], exchange.Side(side).Pays(level.Price))
				}
			}
		}
		if bid, ask := best[exchange.Bid], exchange.One-best[exchange.Ask]; bid >= ask {
			return fmt.Errorf("the book is crossed: bid %s is not below ask %s", inCents(bid), inCents(ask))
		}
		m.Replace(sides[exchange.Bid], sides[exchange.Ask])
		return nil
	})
}

// Book returns all that rests in a market, the account's orders included, best first.
func (s *Server) Book(market string) (book Book, err error) {
	render := func(l exchange.Level) Level { return Level{inCents(l.Price), l.Size.Number()} }
	err = s.withMarket(market, func(_ venue, m *exchange.Market) error {
		book = Book{m.ID, wire.Map(m.Levels(exchange.Bid), render), wire.Map(m.Levels(exchange.Ask), render)}
		return nil
	})
	return book, err
}

// Trade sends another trader's order through the book.
func (s *Server) Trade(trade Trade) error {
	side := slices.Index([]string{exchange.Bid: "buy", exchange.Ask: "sell"}, trade.Side)
	if side < 0 {
		return fmt.Errorf(`side %q is neither "buy" nor "sell"`, trade.Side)
	}
	return s.withMarket(trade.Market, func(v venue, m *exchange.Market) error {
		level, err := v.parseLevel(m, Level{trade.Price, trade.Size})
		if err != nil {
			return err
		}
		if level.Size == 0 || !m.Crosses(exchange.Side(side), level.Price) {
			return fmt.Errorf("nothing in %s would trade with a %s of %s at %s", m.Name, trade.Side, trade.Size, trade.Price)
		}
		m.Submit(&exchange.Order{Side: exchange.Side(side), Price: level.Price, Left: level.Size})
		return nil
	})
}

// SetMarket changes a market. If any part of the change is refused, none of it is made.
func (s *Server) SetMarket(change MarketChange) error {
	return s.withMarket(change.Market, func(v venue, m *exchange.Market) error {
		if m.Status == exchange.Settled {
			return fmt.Errorf("market %s has settled, and cannot change", m.Name)
		}
		steps, err := v.plan(m, change)
		if err != nil {
			return err
		}
		if change.FeeRate != "" {
			rate, err := exchange.Parse(string(change.FeeRate))
			if err != nil || rate < 0 || rate > exchange.One {
				return fmt.Errorf("feeRate %q is not a rate from 0 to 1, such as 0.07", change.FeeRate)
			}
			if err := v.SetFeeRate(m, rate); err != nil {
				return err
			}
		}
		for _, step := range steps {
			step()
		}
		return nil
	})
}

// plan checks the parts of a change that cannot fail once checked.
func (v venue) plan(m *exchange.Market, change MarketChange) (steps []func(), err error) {
	if change.Tick != "" {
		tick, err := parseCents("tick", change.Tick)
		if err != nil || !slices.Contains(v.Ticks(), tick) {
			return nil, fmt.Errorf("tick %q is not one that %s has: use one of %v cents", change.Tick, v.name, wire.Map(v.Ticks(), inCents))
		}
		steps = append(steps, func() { v.SetTick(m, tick) })
	}
	if status := exchange.Status(change.Status); status != "" && status != m.Status {
		if !slices.Contains([]exchange.Status{exchange.Open, exchange.Paused, exchange.Closed}, status) {
			return nil, fmt.Errorf("unknown status %q: use open, paused or closed", status)
		}
		steps = append(steps, func() { v.SetStatus(m, status) })
	}
	if change.CloseIn != "" {
		in, err := time.ParseDuration(string(change.CloseIn) + "s")
		if err != nil || in < 0 {
			return nil, fmt.Errorf("closeIn %q is not a number of seconds from now", change.CloseIn)
		}
		steps = append(steps, func() { v.SetClose(m, in) })
	}
	if change.Settle != "" {
		payout, err := parseCents("settle", change.Settle)
		if err != nil {
			return nil, err
		}
		steps = append(steps, func() { v.Settle(m, payout) })
	}
	return steps, nil
}
