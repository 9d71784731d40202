package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"testing"

	"github.com/sf-engine/sf/internal/sim"
)

// firstLine runs a command that streams, and returns its first line. When the test
// ends the command is interrupted, and must exit with status 0.
func firstLine(t *testing.T, env map[string]string, args ...string) []byte {
	t.Helper()
	reader, writer := io.Pipe()
	in := &invocation{stdout: writer, stderr: io.Discard, getenv: func(name string) string { return env[name] }}
	ctx, interrupt := context.WithCancel(context.Background())
	status := make(chan int, 1)
	go func() {
		status <- in.run(ctx, args)
		writer.Close()
	}()
	t.Cleanup(func() {
		interrupt()
		if got := <-status; got != 0 {
			t.Errorf("%v exited with status %d", args, got)
		}
	})
	line, err := bufio.NewReader(reader).ReadBytes('\n')
	if err != nil {
		t.Fatal(err)
	}
	return line
}

func TestSimsFirstLineIsEnoughToStreamABook(t *testing.T) {
	var info sim.Info
	if err := json.Unmarshal(firstLine(t, nil, "sim", "--json", "--markets", "2"), &info); err != nil || len(info.Markets) != 4 {
		t.Fatalf("%+v: %v", info, err)
	}
	info.Env["SF_HOME"] = t.TempDir()
	id := info.First(sim.Kalshi).ID
	// Nothing reads the lines after the first, and that must not delay the exit.
	line := firstLine(t, info.Env, "book", id, "--watch", "--depth", "1", "--json")
	var got struct {
		MarketID string
		Bids     []sim.Level
	}
	if err := json.Unmarshal(line, &got); err != nil || got.MarketID != id || len(got.Bids) != 1 {
		t.Errorf("%s: %v", line, err)
	}
}
