package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/daemon"
	"github.com/sf-engine/sf/internal/demo"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/policy"
	"github.com/sf-engine/sf/internal/status"
	"github.com/sf-engine/sf/internal/ui"
)

func TestKeysAreGovernedAndTracedAsCommands(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	stage, err := demo.Start()
	check(err)
	defer stage.Close()
	d, err := daemon.Host(t.Context(), app.Options{Config: stage.Config}, nil)
	check(err)
	defer d.Close()
	check(stage.Populate(t.Context(), d.Client))
	in := &invocation{stdout: io.Discard, stderr: io.Discard, getenv: func(string) string { return "" }}
	in.root()
	in.traceFile = filepath.Join(t.TempDir(), "trace")
	view := in.viewOptions(d.Client)
	first, err := view.Fetch(t.Context())
	check(err)

	for _, c := range []struct {
		action ui.Action
		done   func(s status.Screen) bool
	}{
		{ui.Action{Verb: ui.PauseQuote, ID: first.Quotes[0].ID}, func(s status.Screen) bool { return s.Quotes[0].Status == engine.QuotePaused }},
		{ui.Action{Verb: ui.ResumeQuote, ID: first.Quotes[0].ID}, func(s status.Screen) bool { return s.Quotes[0].Status == engine.QuoteActive }},
		{ui.Action{Verb: ui.CancelIntent, ID: first.Intents[2].ID}, func(s status.Screen) bool { return len(s.Intents) < len(first.Intents) }},
		{ui.Action{Verb: ui.Halt}, func(s status.Screen) bool { return s.Risk[0].Halted }},
		{ui.Action{Verb: ui.Resume}, func(s status.Screen) bool { return !s.Risk[0].Halted }},
	} {
		for _, denied := range []string{"trade", ""} {
			in.policy, err = policy.Policy{}.Deny("--deny", denied)
			check(err)
			failure := view.Act(t.Context(), c.action)
			screen, err := view.Fetch(t.Context())
			check(err)
			if allowed := denied == ""; c.done(screen) != allowed || (failure == nil) != allowed || !allowed && fault.From(failure).Code != fault.Refused {
				t.Errorf("%s, denying %q: %v", c.action.Verb, denied, failure)
			}
		}
		if trace, _ := os.ReadFile(in.traceFile); strings.Count(string(trace), `"name":"`+string(c.action.Verb)+`"`) != 2 {
			t.Errorf("%s is not traced twice in %s", c.action.Verb, trace)
		}
	}
}
