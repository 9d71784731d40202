package e2e

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/sf-engine/sf/internal/sim"
)

// Which of a venue's markets gets what. Manual orders have one to themselves, so that
// the venue's count of them can be checked.
const (
	quotedMarket = 0
	manualOnly   = 2
	intentMarket = 5
)

var (
	replyFaults = []sim.Fault{
		{Kind: "drop-reply"}, {Kind: "drop-request"}, {Kind: "delay-reply", Seconds: 2}, {Kind: "mute-private", Seconds: 2},
		{Kind: "drop-reply", Route: "DELETE"}, {Kind: "drop-request", Route: "DELETE"},
		{Kind: "empty-success"}, {Kind: "false-success"}, {Kind: "delayed-match"}, {Kind: "fail-trade"},
	}
	allFaults = append([]sim.Fault{
		{Kind: "disconnect"}, {Kind: "gap"}, {Kind: "freeze"}, {Kind: "garbage"}, {Kind: "no-snapshot"}, {Kind: "refuse-connect"},
		{Kind: "rate-limit"}, {Kind: "reject"}, {Kind: "close-idle"}, {Kind: "error-25"}, {Kind: "lag", Seconds: 4}, {Kind: "restart"},
	}, replyFaults...)
)

// busy is a home that quotes, runs intents and trades by hand on both venues, among
// other traders.
type busy struct {
	*rig
	random  *rand.Rand
	opening sim.Account
	// placed counts the manual orders that were said to be placed, and doubtful those
	// whose command failed after it may have sent one.
	placed, doubtful int
}

func newBusy(t *testing.T, seed uint64, quoted ...int) *busy {
	t.Helper()
	return newRigOn(t, sim.Kalshi, sim.Options{Seed: seed}).busy(seed, quoted...)
}

func (r *rig) busy(seed uint64, quoted ...int) *busy {
	r.t.Helper()
	b := &busy{rig: r, random: rand.New(rand.NewPCG(seed, 0)), opening: r.sim.Account()}
	for _, limit := range []string{"maxMarketUsd", "maxExposureUsd", "maxDailyLossUsd", "maxDrawdownUsd"} {
		r.sf("risk", "set", limit, "9000")
	}
	for _, venue := range venues {
		for _, i := range quoted {
			r.sf("quote", "create", r.markets(venue)[i].Name, "--spread", "1", "--fade", "0", "--layers", "2", "--stop-loss", "9000")
		}
	}
	return b
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func (b *busy) startBoth() {
	b.t.Helper()
	b.startRuntime()
	b.startQuoting()
}

func (b *busy) strike(faults []sim.Fault) { b.check(b.sim.Fault(pick(b.random, faults...))) }

// trade runs one command at random. Faults may make it fail.
func (b *busy) trade() attempt {
	markets := b.markets(pick(b.random, venues...))
	size, side := strconv.Itoa(5+b.random.IntN(10)), pick(b.random, "yes", "no")
	switch b.random.IntN(5) {
	case 0:
		return b.try("intent", "buy", markets[intentMarket].Name, size, "--side", side, "--trigger", "below:90", "--price", "90")
	case 1:
		return b.try("intent", "buy", markets[quotedMarket].Name, size, "--side", side, "--trigger", "below:51", "--expire", "20s", "--rest")
	case 2:
		return b.buy(markets[manualOnly].Name, size, "--side", side, "--market")
	case 3:
		return b.buy(markets[manualOnly].Name, size, "--price", strconv.Itoa(39+b.random.IntN(4)))
	}
	return b.try("cancel", "--all", "--ticker", markets[manualOnly].Name)
}

func (b *busy) buy(args ...string) attempt {
	a := b.try(append([]string{"buy"}, args...)...)
	if a.status == 0 {
		b.placed++
	} else if a.status != exitRefused {
		b.doubtful++
	}
	return a
}

func (b *busy) awaitQuotes() {
	b.t.Helper()
	type quote struct {
		Name, Reason, BidReason string
		Bids, Asks              []sim.Level
	}
	await(b.rig, "every quote to be back", func() []quote { return decode[[]quote](b.rig, "quote", "list") }, func(quotes []quote) bool {
		return !slices.ContainsFunc(quotes, func(q quote) bool { return len(q.Bids)+len(q.Asks) == 0 })
	})
}

// windDown ends the faults and the trading of a running daemon, and checks the books.
func (b *busy) windDown() {
	b.t.Helper()
	b.check(b.sim.Fault(sim.Fault{Kind: "clear"}))
	b.awaitQuotes()
	b.sf("quoteengine", "stop")
	b.stopRuntime()
	b.sf("cancel", "--all")
	b.requireBooksBalance(b.opening)
	b.requireOrdersAccountedFor()
	if left := b.sim.Account().Resting(); len(left) > 0 {
		b.t.Errorf("these orders were left behind: %+v", left)
	}
	manual := []string{b.markets(sim.Kalshi)[manualOnly].ID, b.markets(sim.Polymarket)[manualOnly].ID}
	taken := len(slices.DeleteFunc(b.orders(), func(o sim.Order) bool { return !slices.Contains(manual, o.Market) }))
	if taken < b.placed || taken > b.placed+b.doubtful {
		b.t.Errorf("the venues took %d manual orders, of %d placed and %d in doubt", taken, b.placed, b.doubtful)
	}
	b.t.Logf("%d orders, %d fills, %d intents; manual orders: %d placed, %d in doubt, %d taken",
		len(b.orders()), len(b.fills()), len(decode[[]struct{}](b.rig, "intent", "list", "--all")), b.placed, b.doubtful, taken)
}
