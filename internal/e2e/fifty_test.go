package e2e

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/sf-engine/sf/internal/sim"
)

const (
	halfSpread = 2 // of our quotes, in cents
	halfBook   = 6 // of the other traders' spread
	jump       = 3 // of the mid: it takes one of our orders past it, and fills none
	// starvation is how long an endangered order may stay.
	starvation = 10 * time.Second
)

// moved is a quoted market whose mid the test moves.
type moved struct {
	id       string
	mid      int
	since    time.Time // when it jumped with an order of ours in the way; zero if none is
	defended int       // how often that has happened
}

func (r *rig) moveTo(m *moved, mid int) {
	r.t.Helper()
	r.market.ID, m.mid = m.id, mid
	r.setBook(top{Bid: mid - halfBook, Ask: mid + halfBook})
}

// endangered reports whether an order of ours is nearer the mid than its spread allows.
func (r *rig) endangered(m *moved) bool {
	b, err := r.sim.Book(m.id)
	r.check(err)
	return r.whole(b.Bids[0].Price) > m.mid-halfSpread || r.whole(b.Asks[0].Price) < m.mid+halfSpread
}

func (r *rig) jump(m *moved, random *rand.Rand) {
	if m.since.IsZero() {
		began := time.Now()
		r.moveTo(m, min(max(m.mid+pick(random, jump, -jump), 32), 68))
		if r.endangered(m) {
			m.since = began
		}
	}
}

// shake moves five markets a second, which wants more orders than the basic tier
// allows, and all of them at once every 30 s. It returns how long each endangered
// order stayed.
func (r *rig) shake(markets []*moved, span time.Duration) (stays []time.Duration) {
	const period = 20 * time.Millisecond
	random, pace := rand.New(rand.NewPCG(1, 0)), time.NewTicker(period)
	defer pace.Stop()
	began, moves, shocks := time.Now(), 0, 0
	for waiting := true; waiting; <-pace.C {
		elapsed := time.Since(began)
		if waiting = elapsed < span; waiting && elapsed > time.Duration(shocks)*30*time.Second {
			shocks++
			for _, m := range markets {
				r.jump(m, random)
			}
		}
		for ; waiting && elapsed > time.Duration(moves)*time.Second/5; moves++ {
			r.jump(pick(random, markets...), random)
		}
		for _, m := range markets {
			switch {
			case m.since.IsZero():
			case !r.endangered(m):
				stays, m.since, m.defended = append(stays, time.Since(m.since)), time.Time{}, m.defended+1
			case time.Since(m.since) > starvation:
				r.t.Fatalf("an order in %s has been endangered for %s", m.id, starvation)
			default:
				waiting = true
			}
		}
	}
	return stays
}

func TestFiftyMarketsQuoteAtTheBasicTier(t *testing.T) {
	slow(t)
	const count = 50
	r := newRigOn(t, sim.Kalshi, sim.Options{Still: true, Markets: count})
	r.sf("risk", "set", "maxPositions", "60")
	r.startQuoting()
	var markets []*moved
	for _, m := range r.markets(sim.Kalshi) {
		markets = append(markets, &moved{id: m.ID})
		r.moveTo(markets[len(markets)-1], 50)
		r.sf("quote", "create", m.ID, "--spread", string(number(2*halfSpread)))
	}
	r.awaitResting(2 * count)

	stays := r.shake(markets, scale(3*time.Second, 10*time.Minute))
	slices.Sort(stays)
	least := slices.MinFunc(markets, func(a, b *moved) int { return a.defended - b.defended })
	t.Logf("%d orders; %d were endangered, and stayed %s at the median, %s at p99 and %s at worst; the least in one market was %d",
		len(r.orders()), len(stays), stays[len(stays)/2], stays[len(stays)*99/100], stays[len(stays)-1], least.defended)
	if fair := len(stays) / count / 3; least.defended < fair {
		t.Errorf("%s had a quote in the way of %d moves, and its share is over %d", least.id, least.defended, fair)
	}

	r.stopQuoting()
	if left := r.sim.Account().Resting(); len(left) > 0 {
		t.Errorf("these orders rest after the stop: %+v", left)
	}
	if limited := r.sim.Requests(0).RateLimited[sim.Kalshi]; limited > 0 {
		t.Errorf("%d requests were answered with 429", limited)
	}
}

func TestVenuesClearQuotesAfterAKill(t *testing.T) {
	t.Parallel()
	for venue, within := range map[string]time.Duration{sim.Kalshi: 65 * time.Second, sim.Polymarket: 20 * time.Second} {
		parallel(t, venue, true, func(t *testing.T) {
			r := newRig(t, venue)
			r.sf("quote", "create", r.market.Name, "--layers", "3")
			r.startQuoting()
			r.awaitResting(6)
			r.kill()
			killed := r.sim.Now()
			r.sim.Advance(scale(within-2*time.Second, 0))
			r.awaitResting(0)
			took := r.sim.Now().Sub(killed)
			if t.Logf("cleared within %s", took); took > scale(within+patience/10, within) {
				t.Errorf("the quotes stayed for over %s", within)
			}
		})
	}
}
