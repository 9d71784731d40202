package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sf-engine/sf/internal/policy"
)

// Step is one command of a plan. Words in capitals are for the caller to fill in.
type Step struct {
	Command         string       `json:"command"`
	SideEffectLevel policy.Class `json:"sideEffectLevel"`
	Reason          string       `json:"reason"`
}

// Plan is the commands for a task, reads first. Nothing in it has been run.
type Plan struct {
	Task     string `json:"task"`
	Playbook string `json:"playbook,omitempty"`
	Steps    []Step `json:"steps"`
	// Skipped is the steps with side effects, unless they were allowed.
	Skipped []Step `json:"skippedSideEffects"`
}

// Find is the entry for a command line, or nil.
func Find(entries []Entry, line string) (found *Entry) {
	typed := strings.Fields(strings.TrimPrefix(line, "sf "))
	for i := range entries {
		words := entries[i].Words()
		if len(words) <= len(typed) && slices.Equal(words, typed[:len(words)]) && (found == nil || len(words) > len(found.Words())) {
			found = &entries[i]
		}
	}
	return found
}

// Guide is the playbooks, with each step's class taken from its command.
func Guide(entries []Entry) []Playbook {
	guide := slices.Clone(Playbooks)
	for i := range guide {
		guide[i].Steps = slices.Clone(guide[i].Steps)
		for j := range guide[i].Steps {
			step := &guide[i].Steps[j]
			step.SideEffectLevel = policy.Trade // the worst, for a command that cannot be found
			if entry := Find(entries, step.Command); entry != nil {
				step.SideEffectLevel = entry.SideEffectLevel
			}
		}
	}
	return guide
}

// searchSteps is how many of the best matches make the plan for a task that fits no playbook.
const searchSteps = 3

// MakePlan chooses the commands for a task.
func MakePlan(entries []Entry, task string, sideEffects bool) Plan {
	var best Playbook
	for _, playbook := range Guide(entries) {
		if playbook.fits(taskTerms(task)) && len(playbook.cues) > len(best.cues) {
			best = playbook
		}
	}
	if matches := Search(entries, task); best.Name == "" {
		for _, m := range matches[:min(len(matches), searchSteps)] {
			best.Steps = append(best.Steps, Step{m.Command + " --json", m.SideEffectLevel, m.Description})
		}
	}
	plan := Plan{Task: task, Playbook: best.Name, Steps: []Step{}, Skipped: []Step{}}
	slices.SortStableFunc(best.Steps, func(a, b Step) int { return cmp.Compare(a.rank(), b.rank()) })
	for _, step := range best.Steps {
		if step.SideEffectLevel == policy.None || sideEffects {
			plan.Steps = append(plan.Steps, step)
		} else {
			plan.Skipped = append(plan.Skipped, step)
		}
	}
	return plan
}

func (s Step) rank() int {
	if s.SideEffectLevel == policy.None {
		return 0
	}
	return 1
}

func (p *Playbook) fits(words []string) bool {
	return !slices.ContainsFunc(p.cues, func(cue string) bool {
		return !slices.ContainsFunc(strings.Fields(cue), func(word string) bool { return slices.Contains(words, word) })
	})
}
