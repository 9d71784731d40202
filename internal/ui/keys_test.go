package ui

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/status"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/quoteengine"
)

// busyScene has the quotes 1 to 5, of which the first is live, and then three intents.
func busyScene() *scene {
	s := calmScene()
	s.Intents = runtimeScene().Intents
	for i := range s.Quotes {
		s.Quotes[i].ID, s.Quotes[i].Paper, s.Quotes[i].Settings = market.ID(i+1), i > 0, quoteengine.Defaults()
	}
	return s
}

func (s *scene) pressAll(keys string) (actions []Action) {
	for key := range strings.FieldsSeq(keys) {
		if r := s.press(key); r != nil {
			actions = append(actions, r.Action)
		}
	}
	return actions
}

func TestKeys(t *testing.T) {
	lastIntent := busyScene().Intents[2].ID
	for keys, want := range map[string][]Action{
		"p c r y":    nil,
		"down tab p": {{PauseQuote, 2}},
		"j c":        nil,
		"up c":       {{CancelIntent, lastIntent}},
		"j r":        nil,
		"j r y":      {{ResumeQuote, 1}},
		"j r j y":    nil,
		"h":          nil,
		"h h y":      nil,
		"h y y":      {{Verb: Halt}},
	} {
		if got := busyScene().pressAll(keys); !slices.Equal(got, want) {
			t.Errorf("%q did %v, want %v", keys, got, want)
		}
	}
}

func TestEndingAHaltShowsTheRealMoneyAtStake(t *testing.T) {
	s := busyScene()
	s.Risk = []engine.RiskView{{Halted: true}}
	s.press("r")
	if footer := s.footer(80); !strings.Contains(footer, s.Quotes[0].Settings.WorstCost().Money()+" of real money") {
		t.Error(footer)
	}
	if got := s.pressAll("y"); !slices.Equal(got, []Action{{Verb: Resume}}) {
		t.Error(got)
	}
}

func TestAKeyNeverActsOnWhatWasNotSelected(t *testing.T) {
	s := busyScene()
	s.pressAll("up up")
	s.Intents = slices.Delete(s.Intents, 1, 2)
	if got := s.pressAll("c"); got != nil {
		t.Error(got)
	}
	s.failure = errors.New("hung")
	if got := s.pressAll("j p"); got != nil || !strings.Contains(s.footer(80), "sf halt") {
		t.Error(got, s.footer(80))
	}
}

func TestTheSelectionIsAlwaysInSight(t *testing.T) {
	s := busyScene()
	for range len(s.Quotes) + len(s.Intents) {
		if s.press("down"); strings.Count(s.render(80, 24), pointer) != 1 {
			t.Fatal(s.render(80, 24))
		}
	}
}

func TestSparklines(t *testing.T) {
	for want, samples := range map[string]trend{"": {1}, "▁▁▁": {5, 5, 5}, "▁▄█▁": {900, -7, 0, 7, -7}} {
		if got := ansi.Strip(samples.sparkline(4)); got != want {
			t.Errorf("%v is %q, want %q", samples, got, want)
		}
	}
	var m model
	screen := busyScene().Screen
	for range 10 * longestTrend {
		screen.Now = screen.Now.Add(pollInterval)
		*screen.Quotes[0].Total += market.Dollar
		*screen.Books[0].Liquidity.Bid--
		m.show(fetched{screen: screen})
	}
	picture := ansi.Strip(m.scene.render(80, 24))
	if len(m.scene.profit) != longestTrend || !strings.Contains(picture, "▂▁▁ │") || !strings.HasSuffix(picture, "▇▇█") {
		t.Errorf("%d samples:\n%s", len(m.scene.profit), picture)
	}
}

func TestRunCarriesOutAConfirmedHalt(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	acted := make(chan Action, 1)
	err := Run(ctx, Options{
		Input: strings.NewReader("hy"), Output: io.Discard,
		Fetch: func(context.Context) (status.Screen, error) { return calmScene().Screen, nil },
		Act:   func(_ context.Context, a Action) error { acted <- a; cancel(); return nil },
	})
	if err != nil || len(acted) != 1 || (<-acted).Verb != Halt {
		t.Errorf("no halt (%v)", err)
	}
}
