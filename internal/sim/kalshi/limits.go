package kalshi

import (
	"strconv"

	"golang.org/x/time/rate"

	"github.com/sf-engine/sf/internal/sim/wire"
)

// The basic tier, in tokens.
const (
	defaultCost                = 10
	cheapCost                  = 2
	readRefill, readCapacity   = 200, 600
	writeRefill, writeCapacity = 100, 100
)

type buckets struct {
	reads, balanceReads *rate.Limiter
	writes              [shards]*rate.Limiter
}

func newBuckets() (b buckets) {
	b.reads, b.balanceReads = rate.NewLimiter(readRefill, readCapacity), rate.NewLimiter(1, 1)
	for shard := range b.writes {
		b.writes[shard] = rate.NewLimiter(writeRefill, writeCapacity)
	}
	return b
}

// LiftLimits makes the buckets too large to empty.
func (v *Venue) LiftLimits() {
	const plenty = 100_000
	v.reads = rate.NewLimiter(plenty, plenty)
	for shard := range v.writes {
		v.writes[shard] = rate.NewLimiter(plenty, plenty)
	}
}

// charge takes a cost from all of some buckets, or from none.
func (v *Venue) charge(r *wire.Request, cost int, from ...*rate.Limiter) *refusal {
	now, emptiest := v.World.Now(), from[0]
	for _, bucket := range from {
		if bucket.TokensAt(now) < emptiest.TokensAt(now) {
			emptiest = bucket
		}
	}
	err := errTooMany
	if emptiest.TokensAt(now) >= float64(cost) {
		err = nil
		for _, bucket := range from {
			bucket.AllowN(now, cost)
		}
	}
	left := emptiest.TokensAt(now)
	r.ReplyHeader.Set("X-RateLimit-Limit", strconv.Itoa(emptiest.Burst()))
	r.ReplyHeader.Set("X-RateLimit-Cost", strconv.Itoa(cost))
	r.ReplyHeader.Set("X-RateLimit-Remaining", strconv.Itoa(int(left)))
	r.ReplyHeader.Set("X-RateLimit-Reset", strconv.FormatFloat((float64(emptiest.Burst())-left)/float64(emptiest.Limit()), 'f', 3, 64))
	return err
}

func (v *Venue) read(cost int, handle wire.Handler) wire.Handler {
	return v.signed(func(r *wire.Request) wire.Reply {
		if err := v.charge(r, cost, v.reads); err != nil {
			return err.reply()
		}
		return handle(r)
	})
}

// routing is how a write finds its shard: by index, else by ticker, else shard 0.
type routing struct {
	index  *int
	ticker string
}

func queryRouting(r *wire.Request) routing {
	to := routing{ticker: r.Query.Get("market_ticker")}
	if r.Query.Has("exchange_index") {
		to.index = new(int(r.Int("exchange_index")))
	}
	return to
}

func (to routing) explicit() bool { return to.index != nil && *to.index >= 0 }

func (v *Venue) shardOf(to routing) int {
	if to.explicit() {
		return *to.index
	}
	if m := v.byTicker[to.ticker]; m != nil {
		return m.shard()
	}
	return 0
}

// chargeWrite charges the shard that a write names, or every shard if it leaves the routing to the venue.
func (v *Venue) chargeWrite(r *wire.Request, cost int, to routing) *refusal {
	switch {
	case to.explicit() && *to.index < shards:
		return v.charge(r, cost, v.writes[*to.index])
	case to.ticker != "":
		return v.charge(r, cost, v.writes[:]...)
	}
	return v.charge(r, cost, v.writes[0])
}

func (v *Venue) getLimits(*wire.Request) wire.Reply {
	type bucket struct {
		Refill   int `json:"refill_rate"`
		Capacity int `json:"bucket_capacity"`
	}
	describe := func(l *rate.Limiter) bucket { return bucket{int(l.Limit()), l.Burst()} }
	return wire.OK(struct {
		Tier   string   `json:"usage_tier"`
		Read   bucket   `json:"read"`
		Write  bucket   `json:"write"`
		Grants []string `json:"grants"`
	}{"basic", describe(v.reads), describe(v.writes[0]), []string{}})
}

func getCosts(*wire.Request) wire.Reply {
	type cost struct {
		Method string `json:"method"`
		Path   string `json:"path"`
		Cost   int    `json:"cost"`
	}
	return wire.OK(struct {
		Default int    `json:"default_cost"`
		Costs   []cost `json:"endpoint_costs"`
	}{defaultCost, []cost{
		{"DELETE", restRoot + "/portfolio/events/orders", cheapCost},
		{"DELETE", restRoot + "/portfolio/events/orders/{order_id}", cheapCost},
		{"DELETE", restRoot + "/portfolio/events/orders/batched", cheapCost},
		{"GET", restRoot + "/portfolio/orders/{order_id}", cheapCost},
	}})
}
