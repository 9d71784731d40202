package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sf-engine/sf/internal/sim"
)

const manualMarket = "KXFEDCUT-JUN-CUT"

var (
	// A command's comment can name the id that it prints, for later commands to use.
	commandLine = regexp.MustCompile(`(?m)^sf ([^#\n]+)(?:# prints the id (\w+))?`)
	// A row of an example's table is a bid, an ask, and what is then held.
	moveRow = regexp.MustCompile(`(?m)^\| (\d+) \| (\d+) \| (\d+) \|`)
)

// exampleEndings are the statuses of each example's intents in the end, oldest first.
var exampleEndings = map[string][]string{
	"A dip buy":       {"filled"},
	"A stop":          {"filled"},
	"A trailing stop": {"filled"},
	"A bracket":       {"filled", "filled", "cancelled"},
}

func TestManualExamples(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(moduleRoot, "docs", "intents.md"))
	if err != nil {
		t.Fatal(err)
	}
	examples := strings.Split(string(page), "\n### ")[1:]
	if len(examples) != len(exampleEndings) {
		t.Fatalf("the page has %d examples, and %d are expected", len(examples), len(exampleEndings))
	}
	for _, example := range examples {
		example, _, _ = strings.Cut(example, "\n## ")
		title, _, _ := strings.Cut(example, "\n")
		for _, venue := range venues {
			parallel(t, venue+"/"+title, venue == sim.Kalshi, func(t *testing.T) {
				r := newRig(t, venue)
				r.setBook(top{Bid: 40, Ask: 42})
				r.sf("fair", "set", r.market.Name, "50")
				r.runCommands(example)
				r.followMoves(example)
				r.requireEndings(exampleEndings[title])
			})
		}
	}
}

func (r *rig) runCommands(example string) {
	placeholders := []string{manualMarket, r.market.Name}
	for _, line := range commandLine.FindAllStringSubmatch(example, -1) {
		args := strings.Fields(strings.NewReplacer(placeholders...).Replace(line[1]))
		switch idName := line[2]; {
		case slices.Contains(args, "--daemon"):
			r.start(args...)
		case idName != "":
			placeholders = append(placeholders, idName, decode[intent](r, args...).ID)
		default:
			r.sf(args...)
		}
	}
}

func (r *rig) followMoves(example string) {
	r.showBook(top{Bid: 40, Ask: 42})
	for _, row := range moveRow.FindAllStringSubmatch(example, -1) {
		r.showBook(top{Bid: r.whole(sim.Number(row[1])), Ask: r.whole(sim.Number(row[2]))})
		await(r, "the intents to be at rest", func() []intent { return decode[[]intent](r, "intent", "list") }, func(list []intent) bool {
			return !slices.ContainsFunc(list, func(i intent) bool { return !i.waiting() && i.Status != "pending" })
		})
		if got := r.position(); got != r.whole(sim.Number(row[3])) {
			r.t.Fatalf("%d are held after the row %s", got, row[0])
		}
	}
}

func (r *rig) requireEndings(want []string) {
	var got []string
	for _, i := range decode[[]intent](r, "intent", "list", "--all") {
		got = append(got, i.Status)
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("the intents ended as %v, want %v", got, want)
	}
}
