package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/sim"
	"github.com/sf-engine/sf/market"
)

// timedHome is a home and a still simulator, for timing whole commands.
type timedHome struct {
	*testing.B
	env     map[string]string
	markets []sim.MarketInfo
}

func newTimedHome(b *testing.B, marketsPerVenue int) *timedHome {
	server, err := sim.Start(sim.Options{Still: true, Markets: marketsPerVenue, Lavish: true})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { server.Close() })
	h := &timedHome{B: b, env: server.Info().Env, markets: server.Info().Markets}
	h.env["SF_HOME"], h.env["SF_AUTO_CONFIRM"] = b.TempDir(), "1"
	h.sf("setup --enable-trading")
	return h
}

func (h *timedHome) check(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *timedHome) sf(line string) {
	program, err := binary()
	h.check(err)
	command := exec.Command(program, strings.Fields(line)...)
	for name, value := range h.env {
		command.Env = append(command.Env, name+"="+value)
	}
	if _, err := command.Output(); err != nil {
		h.Fatalf("sf %s: %v", line, err)
	}
}

// time measures each command without a daemon, and then with one.
func (h *timedHome) time(lines ...string) {
	for _, mode := range []string{"alone", "daemon"} {
		if mode == "daemon" {
			h.sf("runtime start --daemon")
			defer h.sf("runtime stop")
			h.sf("edges") // it waits up to 5 s for the books, and thousands take longer
			h.sf("edges")
		}
		for _, line := range lines {
			h.timeAs(mode+"/"+line, line)
		}
	}
}

func (h *timedHome) timeAs(name, line string) {
	h.Run(name, func(b *testing.B) {
		for b.Loop() {
			h.sf(line)
		}
	})
}

// BenchmarkCommands times the binary from start to exit, on a small home and on large ones.
func BenchmarkCommands(b *testing.B) {
	b.Run("small", func(b *testing.B) {
		h := newTimedHome(b, 0)
		h.sf("intent buy KXFEDCUT-JUN-CUT 5 --trigger below:10")
		h.sf("fair set fed-cuts-rates-in-june 60")
		h.time("version", "intent list", "status", "describe --all --json", "book fed-cuts-rates-in-june", "edges",
			"buy fed-cuts-rates-in-june 25 --price 5 --tif ioc", "positions")
	})
	b.Run("5000-fair-prices", func(b *testing.B) {
		h := newTimedHome(b, 2500)
		var table strings.Builder
		for _, m := range h.markets {
			fmt.Fprintf(&table, "%s:%s,50\n", m.Venue, m.ID)
		}
		path := filepath.Join(b.TempDir(), "prices.csv")
		h.check(os.WriteFile(path, []byte(table.String()), 0o600))
		h.sf("fair import " + path)
		h.time("edges --json", "fair list", "quote list")
	})
	b.Run("100000-intents", func(b *testing.B) {
		h := newTimedHome(b, 0)
		h.storeIntents(100_000)
		h.time("intent list --json", "intent list", "quote list")
	})
	b.Run("1000000-fills", func(b *testing.B) {
		h := newTimedHome(b, 0)
		h.sf("buy KXFEDCUT-JUN-CUT 10 --market")
		h.check(copyHistory(b.Context(), h.env["SF_HOME"], 1_000_000))
		b.Run("runtime start --daemon", func(b *testing.B) {
			for b.Loop() {
				h.sf("runtime start --daemon")
				b.StopTimer()
				h.sf("runtime stop")
				b.StartTimer()
			}
		})
		h.time("fills --limit 20", "positions")
	})
	b.Run("899011-frames", func(b *testing.B) {
		const game = "../../../shared/captures/kalshi-nba-2026-03-18.ndjson.gz"
		if _, err := os.Stat(game); err != nil {
			b.Skip("there are no captures in ../shared")
		}
		h := newTimedHome(b, 0)
		h.timeAs("replay", "replay "+game)
		h.timeAs("backtest", "backtest "+game+" --market KXNBAGAME-26MAR18LACNOP-LAC --fee-rate 0.07")
	})
}

func (h *timedHome) storeIntents(n int) {
	cfg, err := config.Load(func(name string) string { return h.env[name] })
	h.check(err)
	a, err := app.Open(h.Context(), app.Options{Config: cfg})
	h.check(err)
	match, err := a.Resolve(h.Context(), h.markets[0].ID)
	h.check(err)
	h.check(a.Step(func(now market.Time, e *engine.Engine) (err error) {
		for i := 0; i < n && err == nil; i++ {
			trigger := intents.Trigger{Kind: intents.Below, Cents: market.Price(1+i%20) * market.Cent}
			_, err = e.AddIntent(now, engine.Paper, match.Market.ID, intents.Spec{Quantity: market.Contract, Trigger: trigger}, nil)
		}
		return err
	}))
	h.check(a.Close())
}
