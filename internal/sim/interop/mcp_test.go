//go:build interop

package interop

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/sf-engine/sf/internal/sim"
)

func TestOfficialMCPClientReadsAndTradesOnlyIfAllowed(t *testing.T) {
	server, err := sim.Start(sim.Options{Still: true})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	dir := t.TempDir()
	sf, env := filepath.Join(dir, "sf"), []string{"SF_HOME=" + filepath.Join(dir, "home")}
	for name, value := range server.Info().Env {
		env = append(env, name+"="+value)
	}
	run := func(env []string, program string, args ...string) {
		command := exec.CommandContext(t.Context(), program, args...)
		command.Env = env
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", program, err, output)
		}
	}
	run(nil, "go", "build", "-o", sf, "../../../cmd/sf")
	run(env, sf, "setup", "--enable-trading")
	run(env, "node", "mcp.js", sf, server.Info().First(sim.Kalshi).Name)
	if orders := server.Account().Orders; len(orders) != 1 {
		t.Errorf("the venue has %+v, want only the order that was allowed", orders)
	}
}
