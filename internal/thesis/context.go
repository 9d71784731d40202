package thesis

import (
	"fmt"
	"strings"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/edge"
	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/market"
)

// Context is a thesis beside its markets as they are now.
type Context struct {
	ID         string      `json:"thesisId"`
	Claim      string      `json:"thesis"`
	Status     Status      `json:"status"`
	Confidence market.Rate `json:"confidence"`
	Tree       Tree        `json:"causalTree"`
	Broken     []string    `json:"brokenKillConditions,omitempty"`
	Edges      []Edge      `json:"edges"`
	Notes
	TrackRecord TrackRecord `json:"trackRecord"`
	// Proposal is what accepting would do.
	Proposal *WhatIf `json:"proposal,omitempty"`
}

// Edge is a linked market's edge against the thesis's price.
type Edge struct {
	engine.MarketRef
	edge.Edge
	// These two hide those of edge.Edge, to be null while the book is not live.
	Direction  *market.Outcome `json:"direction"`
	Executable *market.Cents   `json:"executableEdge"`

	NodeID string `json:"relatedNodeId"`
	Gap    string `json:"edgeType,omitempty"`
	Anchor Anchor `json:"linked"`
	// InForce is set if this is the market's fair price. Reason says why it is not, or
	// why there is no edge.
	InForce   bool     `json:"inForce"`
	Reason    string   `json:"reason,omitempty"`
	Conflicts []string `json:"conflictsWith,omitempty"`
}

// Context reads the thesis's markets from an engine that knows them.
func (t *Thesis) Context(e *engine.Engine, claims Claims) Context {
	c := Context{
		ID: t.ID, Claim: t.Claim, Status: t.Status(), Confidence: t.Tree.Confidence(), Tree: t.Tree, Broken: t.Tree.Broken(),
		Edges: []Edge{}, Notes: t.Notes, TrackRecord: t.trackRecord(e),
	}
	c.Suggestions, c.Signals = append([]Suggestion{}, t.Suggestions...), append([]Signal{}, t.Signals...)
	for _, l := range t.Links {
		c.Edges = append(c.Edges, t.edge(e, l, claims))
	}
	if len(t.Proposal) > 0 {
		c.Proposal, _ = t.WhatIf(e, t.Proposal) // its moves were checked when they were proposed
	}
	return c
}

func (t *Thesis) edge(e *engine.Engine, l Link, claims Claims) Edge {
	key, _ := e.Key(l.MarketID)
	v := Edge{MarketRef: engine.RefTo(e.Market(l.MarketID)), NodeID: l.NodeID, Gap: l.Gap, Anchor: l.Anchor, Conflicts: claims.Rivals(t, l.MarketID)}
	if current, ok := e.EdgeAt(key, t.Price(l)); ok {
		v.Edge, v.Direction, v.Executable = current, &current.Direction, &current.Executable
	}
	fair, priced := e.Fair(l.MarketID)
	v.Fair, v.InForce = t.Price(l).Cents(), priced && fair.ThesisID == t.ID
	switch state, why := e.Book(key).State(); {
	case t.Status() != Active:
		v.Reason = "the thesis's status is " + string(t.Status())
	case len(v.Conflicts) > 0:
		v.Reason = "conflict: it is also priced by thesis " + strings.Join(v.Conflicts, ", ")
	case priced && !v.InForce:
		v.Reason = fmt.Sprintf("your own fair price of %sc wins", fair.Price)
	case state != book.Live:
		v.Reason = fmt.Sprintf("its book is %s: %s", state, why)
	}
	return v
}

// Mid is a known market's mid, or nil unless its book is live and has two sides.
func Mid(e *engine.Engine, marketID string) *market.Cents {
	key, _ := e.Key(marketID)
	if mid, ok := e.Book(key).Mid(); ok && e.Book(key).Live() {
		return &mid
	}
	return nil
}

// WhatIf is what some moves would do.
type WhatIf struct {
	OldConfidence market.Rate  `json:"oldConfidence"`
	NewConfidence market.Rate  `json:"newConfidence"`
	Updates       []Update     `json:"updatedNodes"`
	Broken        []string     `json:"brokenKillConditions,omitempty"`
	Edges         []EdgeChange `json:"edges"`
}

// EdgeChange is what they would do to one market. Both edges are for the side that
// the thesis now favours, so the new one is negative if the thesis would change sides.
type EdgeChange struct {
	engine.MarketRef
	OldEdge  *market.Cents `json:"oldEdge"`
	NewEdge  *market.Cents `json:"newEdge"`
	OldPrice market.Price  `json:"oldThesisPrice"`
	NewPrice market.Price  `json:"newThesisPrice"`
}

// WhatIf changes nothing.
func (t *Thesis) WhatIf(e *engine.Engine, moves []Move) (*WhatIf, error) {
	next, updates, err := t.Suppose(moves)
	if err != nil {
		return nil, err
	}
	w := &WhatIf{t.Tree.Confidence(), next.Tree.Confidence(), updates, next.Tree.Broken(), []EdgeChange{}}
	for _, l := range t.Links {
		c := EdgeChange{MarketRef: engine.RefTo(e.Market(l.MarketID)), OldPrice: t.Price(l), NewPrice: next.Price(l)}
		if mid := Mid(e, l.MarketID); mid != nil {
			c.OldEdge, c.NewEdge = new(toward(c.OldPrice, *mid, c.OldPrice.Cents())), new(toward(c.OldPrice, *mid, c.NewPrice.Cents()))
		}
		if len(w.Broken) > 0 {
			c.NewEdge = nil // the price would be withdrawn
		}
		w.Edges = append(w.Edges, c)
	}
	return w, nil
}

// toward is how far it is from one price to another, in the direction of a view.
func toward(view market.Price, from, to market.Cents) market.Cents {
	if view.Cents() < from {
		return from - to
	}
	return to - from
}
