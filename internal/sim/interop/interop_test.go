//go:build interop

package interop

import (
	"os/exec"
	"testing"

	"github.com/sf-engine/sf/internal/sim"
)

func TestOfficialClientsTradeOnTheSimulator(t *testing.T) {
	// Kalshi's client signs only with RSA.
	server, err := sim.Start(sim.Options{Still: true, KalshiKey: "rsa"})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	info := server.Info()
	node := exec.CommandContext(t.Context(), "node", "clients.js", info.First(sim.Kalshi).Name,
		info.First(sim.Polymarket).Name, "boston-wins-basketball-championship")
	// Nothing else of the environment goes along, so neither a real key nor a proxy can.
	for name, value := range info.Env {
		node.Env = append(node.Env, name+"="+value)
	}
	if output, err := node.CombinedOutput(); err != nil {
		t.Fatalf("%v (has `npm ci` been run in internal/sim/interop?)\n%s", err, output)
	}
	account := server.Account()
	if want := 1 + 2*4; len(account.Orders) != want || len(account.Resting()) != 0 {
		t.Errorf("got %+v, want %d cancelled orders", account.Orders, want)
	}
}
