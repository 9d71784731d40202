package cli

import (
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/sf-engine/sf/internal/sim"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"sf": func() { os.Exit(Main()) }})
}

// TestScripts runs the binary as a user would, against a simulator on loopback.
func TestScripts(t *testing.T) { testscript.Run(t, scriptParams(t, "testdata/script")) }

func scriptParams(t *testing.T, dir string) testscript.Params {
	t.Helper()
	shared, err := filepath.Abs("../../../shared")
	if err != nil {
		t.Fatal(err)
	}
	examples, err := filepath.Abs("../../docs/examples")
	if err != nil {
		t.Fatal(err)
	}
	return testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv("SF_HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("SF_VENUE_URL", "http://127.0.0.1:1") // nothing may reach a real venue
			env.Setenv("SHARED", shared)
			env.Setenv("EXAMPLES", examples)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Defer(func() { _ = signalDaemon(env.Getenv("SF_HOME"), syscall.SIGKILL) })
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"sim": startSim, "simpost": simPost, "simget": simGet, "eventually": eventually,
			"grab": grab, "killdaemon": killDaemon, "exits": exits, "model": scriptModel,
		},
	}
}

// sim [flags] starts a simulator and points sf at it.
func startSim(ts *testscript.TestScript, _ bool, args []string) {
	options := sim.Options{Seed: 1, KeyDir: ts.MkAbs(".")}
	flags := flag.NewFlagSet("sim", flag.ContinueOnError)
	flags.BoolVar(&options.Still, "still", false, "")
	flags.BoolVar(&options.TLS, "tls", false, "")
	flags.Uint64Var(&options.Seed, "seed", 1, "")
	flags.StringVar(&options.Capture, "capture", "", "")
	flags.Float64Var(&options.Speed, "speed", 0, "")
	flags.StringVar(&options.KalshiKey, "kalshi-key", "", "")
	flags.IntVar(&options.PageSize, "page-size", 0, "")
	ts.Check(flags.Parse(args))
	server, err := sim.Start(options)
	ts.Check(err)
	ts.Defer(func() { server.Close() })
	for name, value := range server.Info().Env {
		ts.Setenv(name, value)
	}
	for name, venue := range map[string]string{"KALSHI": sim.Kalshi, "POLY": sim.Polymarket} {
		ts.Setenv(name, server.Info().First(venue).ID)
		ts.Setenv(name+"_NAME", server.Info().First(venue).Name)
	}
}

// simpost PATH JSON posts to a control route. Variables in JSON are expanded.
func simPost(ts *testscript.TestScript, _ bool, args []string) {
	body := strings.NewReader(os.Expand(args[1], ts.Getenv))
	response, err := http.Post(ts.Getenv("SF_VENUE_URL")+args[0], "application/json", body)
	ts.Check(err)
	defer response.Body.Close()
	if text, _ := io.ReadAll(response.Body); response.StatusCode >= http.StatusBadRequest {
		ts.Fatalf("%s: %s", response.Status, text)
	}
}

func fetch(ts *testscript.TestScript, path string) string {
	response, err := http.Get(ts.Getenv("SF_VENUE_URL") + path)
	ts.Check(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	ts.Check(err)
	var compact bytes.Buffer
	ts.Check(json.Compact(&compact, text))
	return compact.String()
}

// simget PATH prints a control route's JSON.
func simGet(ts *testscript.TestScript, _ bool, args []string) {
	_, err := io.WriteString(ts.Stdout(), fetch(ts, args[0]))
	ts.Check(err)
}

// [!] eventually REGEXP sf ARGS... repeats a command, or simget PATH, until its
// output matches, or with ! no longer does.
func eventually(ts *testscript.TestScript, negated bool, args []string) {
	pattern, err := regexp.Compile("(?m)" + args[0])
	ts.Check(err)
	poll := time.NewTicker(50 * time.Millisecond)
	defer poll.Stop()
	for deadline := time.Now().Add(time.Minute); ; <-poll.C {
		var output string
		if args[1] == "simget" {
			output = fetch(ts, args[2])
		} else {
			err = ts.Exec(args[1], args[2:]...)
			output = ts.ReadFile("stdout")
		}
		if err == nil && pattern.MatchString(output) != negated {
			return
		}
		if time.Now().After(deadline) {
			ts.Fatalf("gave up on %q; the last output was: %s", args[0], output)
		}
	}
}

// grab NAME REGEXP sets a variable to the first group that matches in stdout.
func grab(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match for %q in stdout", args[1])
	}
	ts.Setenv(args[0], match[1])
}

// exits STATUS sf ARGS... runs a command that must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("want exit status %s, got %v", args[0], err)
	}
}

// killdaemon [STOP|CONT|TERM] signals the home's daemon, with SIGKILL by default.
func killDaemon(ts *testscript.TestScript, _ bool, args []string) {
	signals := map[string]syscall.Signal{"": syscall.SIGKILL, "STOP": syscall.SIGSTOP, "CONT": syscall.SIGCONT, "TERM": syscall.SIGTERM}
	ts.Check(signalDaemon(ts.Getenv("SF_HOME"), signals[strings.Join(args, "")]))
}

func signalDaemon(home string, signal syscall.Signal) error {
	text, err := os.ReadFile(filepath.Join(home, "run", "daemon.json"))
	if err != nil {
		return err
	}
	var daemon struct{ PID int }
	if err := json.Unmarshal(text, &daemon); err != nil {
		return err
	}
	if signal == syscall.SIGKILL {
		// Its pid must not be signalled again, when another process may have it.
		defer os.WriteFile(filepath.Join(home, "run", "daemon.json"), bytes.Replace(text, []byte(`"pid"`), []byte(`"was"`), 1), 0o600) //nolint:errcheck // best effort
	}
	if daemon.PID <= 0 {
		return os.ErrProcessDone
	}
	return syscall.Kill(daemon.PID, signal)
}
