// Package thesis is a claim, the tree of assumptions on which it rests, and the
// prices that follow for the markets that it is linked to. It has no I/O or clock.
package thesis

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sf-engine/sf/market"
)

// Status says whether a thesis prices its markets.
type Status string

// The statuses.
const (
	Active   Status = "active"
	Draft    Status = "draft"    // it prices nothing until it is accepted
	Flagged  Status = "flagged"  // active, but a kill condition is broken; never stored
	Archived Status = "archived" // kept for its record
)

// Input past these bounds is refused.
const (
	MaxTheses = 200
	maxNodes  = 200
	maxLinks  = 100
	maxText   = 2000 // characters
)

// maxKept bounds a thesis's signals and its revisions. Past it, the oldest is dropped.
const maxKept = 200

// Thesis is the durable record.
type Thesis struct {
	ID    string `json:"thesisId"`
	Claim string `json:"thesis"`
	// Standing is what the user has made it. See Status.
	Standing Status `json:"standing"`
	Tree     Tree   `json:"causalTree"`
	Links    []Link `json:"links"`
	Notes
	// Proposal is what a model would change. It changes nothing until it is accepted.
	Proposal  []Move     `json:"proposal,omitempty"`
	Revisions []Revision `json:"revisions"`
}

// Notes is what has been observed and said of a thesis. None of it bears on a price.
type Notes struct {
	LastEvaluation *Evaluation  `json:"lastEvaluation"`
	Suggestions    []Suggestion `json:"suggestedTreeExtensions"`
	Signals        []Signal     `json:"signals"`
}

// Move is a new probability for a node.
type Move struct {
	NodeID      string      `json:"nodeId"`
	Probability market.Rate `json:"probability"`
	Reason      string      `json:"reason,omitempty"`
}

// Update is a move beside what it moved from.
type Update struct {
	NodeID   string      `json:"nodeId"`
	Previous market.Rate `json:"previousProbability"`
	New      market.Rate `json:"newProbability"`
	Reason   string      `json:"reason"`
}

// Revision is one change to a thesis.
type Revision struct {
	Time market.Time `json:"time"`
	// Before is the confidence that it replaced.
	Before  market.Rate `json:"confidenceBefore"`
	Updates []Update    `json:"updatedNodes,omitempty"`
}

// Signal is an observation that bears on a thesis.
type Signal struct {
	Time market.Time `json:"time"`
	Type string      `json:"type"`
	Text string      `json:"text"`
}

// SignalTypes lists the types of signal.
var SignalTypes = []string{"news", "user_note", "external"}

// Status is the standing, unless a broken kill condition overrides it.
func (t *Thesis) Status() Status {
	if t.Standing == Active && len(t.Tree.Broken()) > 0 {
		return Flagged
	}
	return t.Standing
}

// Suppose returns the thesis as it would be after some moves, and what each did.
func (t *Thesis) Suppose(moves []Move) (*Thesis, []Update, error) {
	next, updates := *t, []Update{}
	next.Tree.Nodes = slices.Clone(t.Tree.Nodes)
	for _, m := range moves {
		if err := next.Tree.set(m.NodeID, m.Probability); err != nil {
			return nil, nil, err
		}
		updates = append(updates, Update{m.NodeID, t.Tree.Node(m.NodeID).Probability, m.Probability, m.Reason})
	}
	return &next, updates, nil
}

// Set makes all the moves or none. They replace what was proposed for their nodes.
func (t *Thesis) Set(now market.Time, moves []Move) error {
	next, updates, err := t.Suppose(moves)
	if err != nil {
		return err
	}
	t.revise(now, updates)
	t.Tree, t.Proposal = next.Tree, without(t.Proposal, moves)
	return nil
}

// without drops the moves that a newer one would undo: of its node, or one above or below it.
func without(moves, newer []Move) []Move {
	return slices.DeleteFunc(slices.Clone(moves), func(old Move) bool {
		return slices.ContainsFunc(newer, func(m Move) bool {
			return strings.HasPrefix(old.NodeID+".", m.NodeID+".") || strings.HasPrefix(m.NodeID, old.NodeID+".")
		})
	})
}

// Accept makes the thesis active, with the moves that were proposed.
func (t *Thesis) Accept(now market.Time) error {
	if t.Standing == Active && len(t.Proposal) == 0 {
		return errors.New("there is nothing to accept: the thesis is not a draft, and nothing is proposed")
	}
	t.Standing = Active
	return t.Set(now, t.Proposal)
}

// Archive withdraws the thesis's prices, and keeps its record.
func (t *Thesis) Archive(now market.Time) {
	t.revise(now, nil)
	t.Standing, t.Proposal = Archived, nil
}

// Fork is a draft with the same tree, links and signals, and no id or past.
func (t *Thesis) Fork() *Thesis {
	return &Thesis{Claim: t.Claim, Standing: Draft, Tree: t.Tree, Links: t.Links, Signals: t.Signals}
}

// Succeed starts the history of a thesis or, if it replaces one, carries that on.
func (t *Thesis) Succeed(now market.Time, old *Thesis) {
	if old == nil {
		t.revise(now, nil)
		return
	}
	var updates []Update
	for _, n := range t.Tree.Nodes {
		if was := old.Tree.Node(n.ID); was != nil && was.Probability != n.Probability {
			updates = append(updates, Update{n.ID, was.Probability, n.Probability, "imported"})
		}
	}
	old.revise(now, updates)
	t.Revisions, t.Signals = old.Revisions, old.Signals
}

// AddSignal stores an observation.
func (t *Thesis) AddSignal(s Signal) error {
	if !slices.Contains(SignalTypes, s.Type) {
		return fmt.Errorf("the type %.20q is not one of %s", s.Type, strings.Join(SignalTypes, ", "))
	}
	if err := CheckText(s.Text); err != nil {
		return fmt.Errorf("the signal's text %w", err)
	}
	t.Signals = newest(append(t.Signals, s))
	return nil
}

// revise is called before the change that it records.
func (t *Thesis) revise(now market.Time, updates []Update) {
	t.Revisions = newest(append(t.Revisions, Revision{now, t.Tree.Confidence(), updates}))
}

func newest[T any](list []T) []T { return list[max(len(list)-maxKept, 0):] }

// CheckText refuses text that is blank or too long. Its errors follow the text's name: "is missing".
func CheckText(text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return errors.New("is missing")
	case utf8.RuneCountInString(text) > maxText:
		return fmt.Errorf("is longer than %d characters", maxText)
	}
	return nil
}

// Changes answers a poll.
type Changes struct {
	Changed         bool         `json:"changed"`
	Status          Status       `json:"status,omitempty"`
	Confidence      *market.Rate `json:"confidence,omitempty"`
	ConfidenceDelta *market.Rate `json:"confidenceDelta,omitempty"`
	Updates         []Update     `json:"updatedNodes,omitempty"`
	Signals         []Signal     `json:"newSignals,omitempty"`
	Proposal        []Move       `json:"proposedNodes,omitempty"`
}

// ChangesSince is what has happened to the thesis after a time.
func (t *Thesis) ChangesSince(since market.Time) Changes {
	revisions := slices.DeleteFunc(slices.Clone(t.Revisions), func(r Revision) bool { return r.Time <= since })
	signals := t.signalsSince(since)
	if len(revisions)+len(signals) == 0 {
		return Changes{}
	}
	confidence := t.Tree.Confidence()
	c := Changes{Changed: true, Status: t.Status(), Confidence: &confidence, ConfidenceDelta: new(market.Rate), Signals: signals, Proposal: t.Proposal}
	if len(revisions) > 0 {
		*c.ConfidenceDelta = confidence - revisions[0].Before
	}
	for _, r := range revisions {
		c.Updates = append(c.Updates, r.Updates...)
	}
	return c
}

func (t *Thesis) signalsSince(since market.Time) []Signal {
	return slices.DeleteFunc(slices.Clone(t.Signals), func(s Signal) bool { return s.Time <= since })
}
