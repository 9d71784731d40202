package ui

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/sf-engine/sf/internal/status"
)

var update = flag.Bool("update", false, "rewrite the golden pictures")

func TestPictures(t *testing.T) {
	for _, c := range []struct {
		name          string
		scene         *scene
		width, height int
	}{
		{"calm", calmScene(), 80, 24},
		{"calm", calmScene(), 160, 50},
		{"calm", calmScene(), 40, 10},
		{"troubled", troubledScene("something went wrong"), 80, 24},
		{"runtime", runtimeScene(), 80, 24},
		{"runtime", runtimeScene(), 160, 50},
		{"idle", &scene{}, 80, 24},
	} {
		path := fmt.Sprintf("testdata/%s-%dx%d.txt", c.name, c.width, c.height)
		got := regexp.MustCompile(`(?m) +$`).ReplaceAllString(ansi.Strip(c.scene.render(c.width, c.height)), "") + "\n"
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(path); err != nil || got != string(want) {
			t.Errorf("%s differs (%v); review this and run with -update:\n%s", path, err, got)
		}
	}
}

func TestNothingOverflowsOrEscapes(t *testing.T) {
	ownStyle := regexp.MustCompile("\x1b\\[[0-9;]*m")
	hostile := troubledScene("\x1b[2J\x1b]0;x\a\r\n\u202e\x1b[8m" + strings.Repeat("長い", 40))
	for _, s := range []*scene{calmScene(), runtimeScene(), hostile, {}} {
		for _, width := range []int{0, 1, 2, 5, 17, 37, 38, 39, 77, 78, 80, 119, 160, 301} {
			for _, height := range []int{0, 1, 2, 3, 5, 11, 12, 17, 24, 50} {
				picture := s.render(width, height)
				lines := strings.Split(picture, "\n")
				if len(lines) > max(height, 1) || strings.Contains(picture, "\x1b[8m") {
					t.Fatalf("%dx%d: %q", width, height, picture)
				}
				for _, line := range lines {
					words := ownStyle.ReplaceAllString(line, "")
					if ansi.StringWidth(line) > width || strings.ContainsFunc(words, unicode.IsControl) || strings.Contains(words, "\u202e") {
						t.Fatalf("%dx%d: %q", width, height, line)
					}
				}
			}
		}
	}
}

func TestHaltIsRed(t *testing.T) {
	if picture := troubledScene("why").render(80, 24); !strings.Contains(picture, "\x1b[31;7;1m HALTED (live): why") {
		t.Errorf("%q", picture)
	}
}

func TestTickRateFollowsRecentPolls(t *testing.T) {
	var m model
	screen := status.Screen{Now: noon, Ticks: 1_000_000}
	for _, perPoll := range []int64{1000, 20} {
		for range rateSamples + 1 {
			screen.Now, screen.Ticks = screen.Now.Add(200*time.Millisecond), screen.Ticks+perPoll
			m.show(fetched{screen: screen})
		}
	}
	m.show(fetched{err: errors.New("gone")})
	if m.scene.ticksPerSecond != 100 || m.scene.Ticks != screen.Ticks || m.scene.failure == nil {
		t.Errorf("rate %d, ticks %d, failure %v", m.scene.ticksPerSecond, m.scene.Ticks, m.scene.failure)
	}
}

func TestStoredQuotesLeaveTheRuntimeItsScreen(t *testing.T) {
	var m model
	screen := runtimeScene().Screen
	screen.Quotes = troubledScene("stored").Quotes
	m.show(fetched{screen: screen})
	if picture := ansi.Strip(m.scene.render(80, 24)); !strings.HasPrefix(picture, " PAPER") || !strings.Contains(picture, "◁ sell 50 NO") {
		t.Error(picture)
	}
}

func TestRunEndsQuietly(t *testing.T) {
	for name, key := range map[string]string{"q": "q", "ctrl+c": "\x03", "the context": ""} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			fetch := func(ctx context.Context) (status.Screen, error) {
				if key == "" {
					cancel()
				}
				return calmScene().Screen, ctx.Err()
			}
			ended := make(chan error, 1)
			go func() { ended <- Run(ctx, Options{Input: strings.NewReader(key), Output: io.Discard, Fetch: fetch}) }()
			select {
			case err := <-ended:
				if err != nil {
					t.Error(err)
				}
			case <-time.After(time.Minute):
				t.Error("the view is still running")
			}
		})
	}
}
