package e2e

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/sf-engine/sf/internal/sim"
)

// described is an entry of `sf describe --all --json`.
type described struct {
	Name, SideEffectLevel       string
	LongRunning                 bool
	Examples                    []struct{ Command string }
	ResponseSchema, ErrorSchema *jsonschema.Schema
}

// groundwork is what an example needs to have been run before it, by its name or its
// first word. The id that the last of them prints stands for ID.
var groundwork = map[string][]string{
	"sell":          {"buy MARKET 10 --market"},
	"positions":     {"buy MARKET 10 --market"},
	"fills":         {"buy MARKET 10 --market"},
	"pnl":           {"buy MARKET 10 --market --paper"},
	"orders":        {"buy MARKET 10 --price 5"},
	"cancel":        {"buy MARKET 10 --price 5"},
	"halt":          {"buy MARKET 10 --price 5"},
	"edges":         {"fair set MARKET 70", "pair add MARKET fed-cuts-rates-in-june"},
	"fair":          {"fair set MARKET 70"},
	"pair":          {"pair add MARKET fed-cuts-rates-in-june"},
	"pair.add":      nil,
	"intent":        {"buy MARKET 10 --market", "fair set MARKET 50", "intent buy MARKET 5 --trigger below:10"},
	"runtime":       {"intent buy MARKET 5 --trigger below:10"},
	"quote":         {"quote create MARKET"},
	"quote.create":  nil,
	"quoteengine":   {"quote create MARKET"},
	"dashboard":     {"quote create MARKET --paper", "quoteengine start --daemon"},
	"replay":        {"record MARKET --out game.ndjson.zst --duration 1s"},
	"backtest":      {"record MARKET --out game.ndjson.zst --duration 1s"},
	"sim":           {"record MARKET --out game.ndjson.zst --duration 1s"},
	"trace":         {"version --record-trace trace.ndjson"},
	"watchlist":     {"watchlist add fed-cuts-rates-in-june"},
	"alerts":        {"webhooks add HOOK", "alerts create --watch MARKET --type price_above --threshold 90"},
	"webhooks":      {"webhooks add HOOK"},
	"webhooks.add":  nil,
	"thesis":        {"thesis import thesis.json"},
	"context":       {"thesis import thesis.json"},
	"changes":       {"thesis import thesis.json"},
	"signal":        {"thesis import thesis.json"},
	"whatif":        {"thesis import thesis.json"},
	"evaluate":      {"thesis import thesis.json"},
	"thesis.accept": {"thesis import thesis.json", "thesis fork ID"},
}

// unmetNeeds is the exit status of the examples that need what this test does not set
// up: a position that differs, or a model. Their errors must fit the schema instead.
var unmetNeeds = map[string]int{"positions.accept": 2, "thesis.create": 3, "evaluate": 3}

// TestManifest runs every example twice: under a policy that must keep it from changing
// anything, and then in earnest, when its output must fit its schema.
func TestManifest(t *testing.T) {
	for _, entry := range decode[[]described](newRig(t, sim.Kalshi), "describe", "--all") {
		for i, example := range entry.Examples {
			parallel(t, fmt.Sprint(entry.Name, "#", i), entry.Name == "halt" || entry.Name == "orders", func(t *testing.T) {
				w := newWalk(t, &entry)
				args := w.arguments(strings.TrimPrefix(example.Command, "sf "))
				w.checkDenied(args)
				w.checkOutput(args)
			})
		}
	}
}

// walk is a rig in which one command's examples can run.
type walk struct {
	*rig
	entry *described
	dir   string
	words map[string]string // what stands for each placeholder
}

func newWalk(t *testing.T, entry *described) *walk {
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(hook.Close)
	w := &walk{rig: newRig(t, sim.Kalshi), entry: entry, dir: t.TempDir()}
	w.words = map[string]string{"MARKET": w.market.ID, "MARKET=55": w.market.ID + "=55", "HOOK": hook.URL}
	thesis, err := os.ReadFile(moduleRoot + "/docs/examples/thesis.json")
	w.check(err)
	w.check(os.WriteFile(filepath.Join(w.dir, "thesis.json"), thesis, 0o600))
	w.check(os.WriteFile(filepath.Join(w.dir, "prices.csv"), []byte("market,price\n"+w.market.ID+",55\n"), 0o600))
	steps, named := groundwork[entry.Name]
	if first, _, _ := strings.Cut(entry.Name, "."); !named {
		steps = groundwork[first]
	}
	for _, step := range steps {
		output, status := w.run(w.arguments(step), false)
		if status != 0 {
			t.Fatalf("sf %s: exit status %d\n%s", step, status, output)
		}
		w.adopt(output)
	}
	return w
}

// adopt notes the id, or takes charge of the daemon, that a command has printed.
func (w *walk) adopt(output []byte) {
	var made struct {
		ID, ThesisID string
		Running      bool
		PID          int
	}
	_ = json.Unmarshal(output, &made) // not every result is an object
	if w.words["ID"] = cmp.Or(made.ID, made.ThesisID); made.Running {
		w.daemon = made.PID
	}
}

func (w *walk) arguments(line string) []string {
	shell := csv.NewReader(strings.NewReader(line))
	shell.Comma = ' '
	args, err := shell.Read()
	w.check(err)
	for i, arg := range args {
		args[i] = cmp.Or(w.words[arg], arg)
	}
	return append(args, "--json")
}

// run returns what a command prints. One that would stay is interrupted after its first line.
func (w *walk) run(args []string, stays bool) (output []byte, status int) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	command := w.command(ctx, args...)
	command.Dir = w.dir
	stdout, err := command.StdoutPipe()
	w.check(err)
	w.check(command.Start())
	lines := bufio.NewReader(stdout)
	if output, err = lines.ReadBytes('\n'); err == nil && stays {
		_ = command.Process.Signal(os.Interrupt) // it may have ended by itself
	}
	rest, _ := lines.ReadBytes(0)
	_ = command.Wait() // the status says how it went
	return append(output, rest...), command.ProcessState.ExitCode()
}

func (w *walk) runExample(args []string) ([]byte, int) {
	if w.entry.Name == "record" { // which prints only at its end
		args = append(slices.Clone(args), "--duration", "500ms")
	}
	return w.run(args, slices.Contains([]string{"sim", "watch", "book", "dashboard"}, w.entry.Name) && (w.entry.LongRunning || slices.Contains(args, "--watch")))
}

// state is all that the venues and the store hold.
func (w *walk) state() string {
	venue, err := json.Marshal(w.sim.Account())
	w.check(err)
	if w.daemon != 0 {
		return string(venue) // a daemon writes the store of its own accord
	}
	return string(venue) + w.homeFile("sf.db") + w.homeFile("sf.db-wal") + w.homeFile("config.json") + w.homeFile("halted")
}

func (w *walk) checkDenied(args []string) {
	if _, err := os.Stat(filepath.Join(w.home(), "sf.db")); err != nil {
		w.sf("fair", "list") // so that there is a store to compare
	}
	before := w.state()
	output, status := w.runExample(append(slices.Clone(args), "--deny", "trade,runtime,write"))
	// Flags can turn a command into a read (--check), or out of one (--html).
	wantRefusal := w.entry.SideEffectLevel != "none" && !slices.Contains(args, "--check") || slices.Contains(args, "--html")
	if wantRefusal != (status == 4) {
		w.t.Errorf("exit status %d under --deny, with class %s\n%.500s", status, w.entry.SideEffectLevel, output)
	}
	if wantRefusal {
		w.checkFits(output, w.entry.ErrorSchema)
	}
	if w.state() != before {
		w.t.Error("it changed the store or a venue under --deny")
	}
}

func (w *walk) checkOutput(args []string) {
	output, status := w.runExample(args)
	w.adopt(output)
	switch want := unmetNeeds[w.entry.Name]; {
	case status != want:
		w.t.Errorf("exit status %d, want %d\n%.500s", status, want, output)
	case status != 0:
		w.checkFits(output, w.entry.ErrorSchema)
	case w.entry.Name != "mcp": // which says nothing until it is spoken to
		w.checkFits(output, w.entry.ResponseSchema)
	}
}

func (w *walk) checkFits(output []byte, schema *jsonschema.Schema) {
	resolved, err := schema.Resolve(nil)
	w.check(err)
	if len(output) == 0 {
		w.t.Error("it printed nothing")
	}
	for line := range bytes.Lines(output) {
		var document any // a schema is checked against untyped JSON
		w.check(json.Unmarshal(line, &document))
		if err := resolved.Validate(document); err != nil {
			w.t.Errorf("%.600v\n%.600s", err, line)
		}
	}
}
