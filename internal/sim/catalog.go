package sim

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/flow"
	"github.com/sf-engine/sf/internal/sim/kalshi"
	"github.com/sf-engine/sf/internal/sim/polymarket"
)

const cent = exchange.Cent

// question is asked on both venues.
type question struct {
	title      string
	value      exchange.Num
	kalshi     kalshi.Listing
	polymarket polymarket.Listing
}

// questions are the usual markets. Between them they have each feature that a client must handle.
var questions = []question{
	{
		"Will the Fed cut rates at its June meeting?", 50 * cent,
		kalshi.Listing{Ticker: "KXFEDCUT-JUN-CUT", Outcome: "Rate cut", Category: "Economics"},
		polymarket.Listing{Slug: "fed-cuts-rates-in-june", FeeRate: 5 * cent},
	},
	{
		"Will Bitcoin end the quarter above $150,000?", 6 * cent,
		kalshi.Listing{Ticker: "KXBTCQ-Q2-T149999.99", Outcome: "Above $150,000", Category: "Crypto", Grid: exchange.Tapered(), Shard: 2},
		polymarket.Listing{Slug: "bitcoin-above-150k-this-quarter", Tick: cent / 10, FeeRate: 7 * cent},
	},
	finalist("Boston", "BOS", 42*cent),
	finalist("Denver", "DEN", 33*cent),
	finalist("Miami", "MIA", 25*cent),
	{
		"Will annual inflation be above 3% in May?", 64 * cent,
		kalshi.Listing{Ticker: "KXCPI-MAY-T3.0", Outcome: "Above 3%", Category: "Economics", EventFeeMultiplier: exchange.One / 2},
		polymarket.Listing{Slug: "inflation-above-3-percent-in-may", FeeRate: 5 * cent, V2: true},
	},
	{
		"Will a crewed rocket orbit the Moon this year?", 72 * cent,
		kalshi.Listing{Ticker: "KXMOON-YEAR-ORBIT", Outcome: "Crewed orbit", Category: "Science", Grid: exchange.Uniform(cent / 2)},
		polymarket.Listing{Slug: "crewed-moon-orbit-this-year", Tick: cent / 2},
	},
}

func finalist(city, code string, value exchange.Num) question {
	const event = "Who will win the basketball championship?"
	return question{
		"Will " + city + " win the basketball championship?", value,
		kalshi.Listing{Ticker: "KXHOOPS-FINAL-" + code, Outcome: city, EventTitle: event, Category: "Sports", Shard: 3, MakerFees: true},
		polymarket.Listing{
			Slug: strings.ToLower(city) + "-wins-basketball-championship", Outcome: city,
			EventSlug: "basketball-champion", EventTitle: event, FeeRate: 5 * cent, NegRisk: true,
		},
	}
}

// filler makes as many plain markets as are asked for.
func filler(n int) question {
	return question{
		fmt.Sprintf("Will it rain at station %d on Midsummer Day?", n), exchange.Num(20+n*7%61) * cent,
		kalshi.Listing{Ticker: fmt.Sprintf("KXRAIN-S%d-WET", n), Outcome: "Rain", Category: "Weather"},
		polymarket.Listing{Slug: fmt.Sprintf("rain-at-station-%d", n), FeeRate: 5 * cent},
	}
}

func (s *Server) listMarkets(options Options) {
	count := cmp.Or(options.Markets, len(questions))
	for i := range count {
		q, pace := filler(i), 500*time.Millisecond+time.Duration(count)*2*time.Millisecond
		if i < len(questions) {
			q = questions[i]
		}
		if i == 0 {
			pace = 100 * time.Millisecond
		}
		crowd := flow.NewCrowd(options.Seed, q.value, s.listKalshi(q.title, q.kalshi), s.listPolymarket(q.title, q.polymarket))
		if !options.Still {
			s.world.Every(pace, crowd.Step)
		}
	}
}

func (s *Server) closeTime() time.Time {
	return s.world.Now().UTC().AddDate(0, 6, 0).Truncate(24 * time.Hour)
}

func (s *Server) listKalshi(title string, l kalshi.Listing) *exchange.Market {
	l.Title, l.EventTitle, l.Closes = title, cmp.Or(l.EventTitle, title), s.closeTime()
	if l.Grid == nil {
		l.Grid = exchange.Uniform(cent)
	}
	return s.kalshi.List(l)
}

func (s *Server) listPolymarket(title string, l polymarket.Listing) *exchange.Market {
	l.Question, l.Tick, l.Closes = title, cmp.Or(l.Tick, cent), s.closeTime()
	return s.polymarket.List(l)
}

// stage invents the metadata that a recording lacks.
type stage struct{ server *Server }

func (st stage) List(r flow.Recorded) *exchange.Market {
	if r.Venue == Kalshi {
		return st.server.listKalshi("Recorded market "+r.ID, kalshi.Listing{
			Ticker: r.ID, Outcome: r.ID[strings.LastIndex(r.ID, "-")+1:], Category: "Recorded", Grid: exchange.Uniform(r.Tick),
		})
	}
	short := fmt.Sprintf("%.10s", strings.TrimPrefix(r.ID, "0x"))
	return st.server.listPolymarket("Recorded market "+short, polymarket.Listing{
		Slug: "recorded-" + short, Condition: r.ID, Yes: r.Yes, No: r.No, Tick: r.Tick, FeeRate: 5 * cent,
	})
}

// SetTick is only ever asked of Polymarket, whose feed is the one that carries ticks.
func (st stage) SetTick(m *exchange.Market, tick exchange.Num) { st.server.polymarket.SetTick(m, tick) }
