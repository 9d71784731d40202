package engine_test

import (
	"slices"
	"testing"

	"github.com/sf-engine/sf/engine"
)

func TestPoisedOnlyWhileATickCouldSend(t *testing.T) {
	r := newRig(t)
	for _, step := range []struct {
		command string
		poised  bool
	}{
		{"feed K book 48 / 52", false},
		{"intent buy K 10 yes below:40", true},
		{"cancel i1", false},
		{"quote K", true},
		{"halt", false},
		{"resume", true},
		{"cancel q1", false},
	} {
		if r.run(step.command, "wait 6s"); r.e.Poised() != step.poised {
			t.Errorf("after %q, Poised is %v", step.command, !step.poised)
		}
	}
}

func TestAnEndangeredQuoteIsCancelledBeforeAnythingElse(t *testing.T) {
	r := newRig(t)
	r.run("feed K book 46 / 54", "quote K spread=2", "venue opens o1", "venue opens o2", "wait 2s")
	r.run("feed K book 36 / 44")
	if len(r.actions) < 2 || slices.ContainsFunc(r.actions[0], func(kind engine.ActionKind) bool { return kind != engine.Cancel }) {
		t.Errorf("the tick and the steps after it asked for %v, want the cancels alone and then the new orders", r.actions)
	}
}
