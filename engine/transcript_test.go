package engine_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sf-engine/sf/internal/proptest"
)

var update = flag.Bool("update", false, "rewrite the transcripts in testdata with what the engine does now")

func TestMain(m *testing.M) { proptest.Main(m) }

const indent = "    "

// TestTranscripts plays the files in testdata, whose language testdata/README.md
// describes. After -update, read the difference: it is the change in behaviour.
func TestTranscripts(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no transcripts: %v", err)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		scenarios := strings.Split("\n"+string(text), "\n== ")
		for i, scenario := range scenarios[1:] {
			name, want, _ := strings.Cut(scenario, "\n")
			t.Run(name, func(t *testing.T) {
				got := play(t, want)
				if scenarios[i+1] = name + "\n" + got; got != want && !*update {
					t.Errorf("%s differs; go test ./engine -run TestTranscripts -update rewrites it as:\n%s", file, got)
				}
			})
		}
		if *update {
			if err := os.WriteFile(file, []byte(strings.Join(scenarios, "\n== ")[1:]), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// play returns a scenario with each command followed by what it brings about.
func play(t *testing.T, scenario string) string {
	r := newRig(t)
	var played strings.Builder
	for line := range strings.Lines(scenario) {
		if strings.HasPrefix(line, indent) {
			continue
		}
		played.WriteString(line)
		if command := strings.TrimSpace(line); command != "" && command[0] != '#' {
			for _, output := range r.run(command) {
				played.WriteString(indent + output + "\n")
			}
		}
	}
	return played.String()
}
