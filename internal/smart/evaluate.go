package smart

import (
	"context"

	"github.com/sf-engine/sf/internal/thesis"
)

const evaluating = `You keep a trader's thesis about prediction markets honest. It is a tree of assumptions with probabilities.
1. Check the kill conditions first: the nodes with killBelow. If the evidence shows that one has failed, give it a probability under its killBelow.
2. Weigh newSignals and priceMoves. Update only the nodes on which they bear, each with its reason, and prefer leaves: a parent is the weighted mean of its children. With no evidence, update nothing.
3. trackRecord is how the markets have moved since this thesis took its view. If it is poor, trust the markets more. A proposal is what you suggested before, which the trader has not accepted.
4. Suggest up to three assumptions that the tree lacks. parentNodeId is "" for a top node.
5. Label each edge: consensus_gap if the market disagrees, attention_gap if it has not noticed, timing_gap if it agrees but expects it later, risk_premium if it is paid for bearing a risk.`

type evaluation struct {
	Updates []struct {
		NodeID      string  `json:"nodeId"`
		Reason      string  `json:"reason"`
		Probability float64 `json:"newProbability"`
	} `json:"updatedNodes"`
	Suggestions []struct {
		Label       string  `json:"label"`
		Description string  `json:"description"`
		ParentID    string  `json:"parentNodeId"`
		Probability float64 `json:"estimatedProbability"`
	} `json:"suggestedTreeExtensions"`
	Edges []struct {
		MarketID string `json:"marketId"`
		Type     string `json:"edgeType" enum:"consensus_gap,attention_gap,timing_gap,risk_premium"`
	} `json:"edges"`
	Summary string `json:"summary"`
}

// Evaluate has the model weigh evidence. The thesis checks the finding as it records it.
func (c *Client) Evaluate(ctx context.Context, evidence *thesis.Evidence) (thesis.Finding, error) {
	f := evidence.Finding()
	reply, err := ask[evaluation](ctx, c, "evaluation", evaluating, evidence)
	if err != nil {
		return f, err
	}
	f.Summary = reply.Summary
	for _, u := range reply.Updates {
		p, err := thesis.Probability(u.Probability)
		if err != nil {
			return f, Rejected(err)
		}
		f.Moves = append(f.Moves, thesis.Move{NodeID: u.NodeID, Probability: p, Reason: u.Reason})
	}
	for _, s := range reply.Suggestions {
		p, err := thesis.Probability(s.Probability)
		if err != nil {
			return f, Rejected(err)
		}
		f.Suggestions = append(f.Suggestions, thesis.Suggestion{Label: s.Label, Description: s.Description, ParentID: s.ParentID, Probability: p})
	}
	for _, e := range reply.Edges {
		f.Gaps[e.MarketID] = e.Type
	}
	return f, nil
}
