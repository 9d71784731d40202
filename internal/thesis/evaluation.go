package thesis

import "github.com/sf-engine/sf/market"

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
