package thesis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sf-engine/sf/market"
)

// Evaluation is what was last made of a thesis's evidence.
type Evaluation struct {
	Summary         string      `json:"summary"`
	ConfidenceDelta market.Rate `json:"confidenceDelta"`
	Updates         []Update    `json:"updatedNodes"`
	// Time is when the evidence was gathered, and Mids the markets' mids then.
	Time market.Time             `json:"evaluatedAt,omitzero"`
	Mids map[string]market.Cents `json:"marketPrices,omitempty"`
}

// Suggestion is a node that the tree may lack.
type Suggestion struct {
	Label       string      `json:"label"`
	Description string      `json:"description"`
	ParentID    string      `json:"parentNodeId"`
	Probability market.Rate `json:"estimatedProbability"`
}

// notableMove is how far a mid must go to be news.
const notableMove = 3 * market.Cent

// maxShownSignals bounds the signals that an evaluator is shown, to the newest.
const maxShownSignals = 30

// Evidence is what an evaluator is shown.
type Evidence struct {
	Time market.Time `json:"now"`
	// Context has the signals that have been weighed before.
	Context    Context     `json:"thesis"`
	NewSignals []Signal    `json:"newSignals"`
	PriceMoves []PriceMove `json:"priceMoves"`
}

// PriceMove is a notable move of a mid since the last evaluation, or else since linking.
type PriceMove struct {
	MarketID string       `json:"marketId"`
	From     market.Cents `json:"from"`
	To       market.Cents `json:"to"`
}

// Evidence separates what is new from what the last evaluation saw.
func (c Context) Evidence(now market.Time) Evidence {
	e, last := Evidence{Time: now, Context: c}, cmp.Or(c.LastEvaluation, &Evaluation{})
	e.Context.Signals = nil
	for _, s := range LatestSignals(c.Signals) {
		if s.Time > last.Time {
			e.NewSignals = append(e.NewSignals, s)
		} else {
			e.Context.Signals = append(e.Context.Signals, s)
		}
	}
	for _, edge := range c.Edges {
		if from := cmp.Or(last.Mids[edge.MarketID], edge.Anchor.Mid); edge.Mid != nil && market.Abs(*edge.Mid-from) >= notableMove.Cents() {
			e.PriceMoves = append(e.PriceMoves, PriceMove{edge.MarketID, from, *edge.Mid})
		}
	}
	return e
}

// LatestSignals is as many of the newest as an evaluator is shown, oldest first.
func LatestSignals(signals []Signal) []Signal {
	sorted := slices.SortedStableFunc(slices.Values(signals), func(a, b Signal) int { return cmp.Compare(a.Time, b.Time) })
	return sorted[max(len(sorted)-maxShownSignals, 0):]
}

// HasNews reports whether there is anything that has not been weighed.
func (e *Evidence) HasNews() bool { return len(e.NewSignals)+len(e.PriceMoves) > 0 }

// GapTypes lists the reasons for which a market may be wrong.
var GapTypes = []string{"consensus_gap", "attention_gap", "timing_gap", "risk_premium"}

// Finding is what an evaluator made of some Evidence. None of it is trusted.
type Finding struct {
	ThesisID    string                  `json:"thesisId"`
	Time        market.Time             `json:"evidenceTime"`
	Mids        map[string]market.Cents `json:"marketPrices"`
	Summary     string                  `json:"summary"`
	Moves       []Move                  `json:"moves"`
	Suggestions []Suggestion            `json:"suggestions"`
	Gaps        map[string]string       `json:"edgeTypes"` // by market
}

// Finding is the start of one, which says what was seen.
func (e *Evidence) Finding() Finding {
	f := Finding{ThesisID: e.Context.ID, Time: e.Time, Mids: map[string]market.Cents{}, Gaps: map[string]string{}}
	for _, edge := range e.Context.Edges {
		if edge.Mid != nil {
			f.Mids[edge.MarketID] = *edge.Mid
		}
	}
	return f
}

// Record takes all of a finding or none. Its moves become the proposal, and so move no
// price; but a kill condition that they break is broken at once, which withdraws them all.
func (t *Thesis) Record(now market.Time, f *Finding) error {
	next, updates, err := t.Suppose(f.Moves)
	if err = cmp.Or(err, t.checkFinding(f)); err != nil {
		return err
	}
	t.LastEvaluation = &Evaluation{f.Summary, next.Tree.Confidence() - t.Tree.Confidence(), updates, f.Time, f.Mids}
	t.Suggestions = f.Suggestions
	for i, l := range t.Links {
		t.Links[i].Gap = cmp.Or(f.Gaps[l.MarketID], l.Gap)
	}
	t.Proposal = slices.DeleteFunc(append(without(t.Proposal, f.Moves), f.Moves...), func(m Move) bool {
		return m.Probability == t.Tree.Node(m.NodeID).Probability
	})
	return t.Set(now, t.kills(next, f.Summary))
}

// kills is the moves that lower the kill conditions broken in next, and nothing else.
func (t *Thesis) kills(next *Thesis, reason string) (moves []Move) {
	for _, id := range next.Tree.Broken() {
		if p := next.Tree.Node(id).Probability; p < t.Tree.Node(id).Probability {
			moves = append(moves, Move{id, p, reason})
		}
	}
	// Rounding must not leave a parent lowered, and so repriced, but unbroken.
	if killed, _, err := t.Suppose(moves); err != nil || len(killed.Tree.Broken()) == 0 {
		return nil
	}
	return moves
}

// Outlook is the confidence that the thesis would have if its proposal were accepted.
func (t *Thesis) Outlook() market.Rate {
	next, _, _ := t.Suppose(t.Proposal) // its moves were checked when they were proposed
	return next.Tree.Confidence()
}

func (t *Thesis) checkFinding(f *Finding) error {
	const maxSuggestions = 10
	if err := CheckText(f.Summary); err != nil {
		return fmt.Errorf("the summary %w", err)
	}
	for i, m := range f.Moves {
		if slices.ContainsFunc(f.Moves[:i], func(earlier Move) bool { return earlier.NodeID == m.NodeID }) {
			return fmt.Errorf("%.40q is updated twice", m.NodeID)
		} else if err := CheckText(m.Reason); err != nil {
			return fmt.Errorf("the reason for %.40q %w", m.NodeID, err)
		}
	}
	if len(f.Suggestions) > maxSuggestions {
		return fmt.Errorf("more than %d nodes are suggested", maxSuggestions)
	}
	for _, s := range f.Suggestions {
		if s.ParentID != "" && t.Tree.Node(s.ParentID) == nil {
			return fmt.Errorf("the thesis has no node %.40q", s.ParentID)
		} else if err := CheckText(s.Label + s.Description); err != nil {
			return fmt.Errorf("a suggested node's text %w", err)
		}
	}
	for id, gap := range f.Gaps {
		if !slices.Contains(t.MarketIDs(), id) || !slices.Contains(GapTypes, gap) {
			return fmt.Errorf("the thesis has no market %.70q, or %.20q is not a type of edge", id, gap)
		}
	}
	return nil
}
