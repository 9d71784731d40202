package thesis

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/sf-engine/sf/market"
)

// Node is one assumption. A child's id extends its parent's: n1.2 is under n1.
type Node struct {
	ID          string      `json:"id"`
	Label       string      `json:"label"`
	Probability market.Rate `json:"probability"`
	Importance  market.Rate `json:"importance"`
	Depth       int         `json:"depth"`
	ChildCount  int         `json:"childCount"`
	// KillBelow makes the node a kill condition, which is broken while its probability is lower.
	KillBelow market.Rate `json:"killBelow,omitzero"`
}

// Tree is the assumptions on which a claim rests.
type Tree struct {
	RootClaim string `json:"rootClaim"`
	Nodes     []Node `json:"nodes"`
}

var nodeID = regexp.MustCompile(`^[\w-]{1,20}(\.[\w-]{1,20}){0,5}$`)

// Probability reads a number from 0 to 1.
func Probability(p float64) (market.Rate, error) {
	if !(p >= 0 && p <= 1) {
		return 0, fmt.Errorf("%v is not from 0 to 1; write 85%% as 0.85", p)
	}
	return market.Rate(math.Round(p * float64(market.Whole))), nil
}

// parentOf is "" for a top node.
func parentOf(id string) string { return id[:max(strings.LastIndexByte(id, '.'), 0)] }

// Node finds a node, or returns nil.
func (t *Tree) Node(id string) *Node {
	if i := slices.IndexFunc(t.Nodes, func(n Node) bool { return n.ID == id }); i >= 0 {
		return &t.Nodes[i]
	}
	return nil
}

// Confidence is the importance-weighted mean of the top nodes.
func (t *Tree) Confidence() market.Rate {
	mean, _ := t.meanUnder("")
	return mean
}

// meanStep is what a mean is rounded to, so that a parent set to 0.3 reads 0.3.
const meanStep = market.Whole / 10_000

func (t *Tree) meanUnder(parent string) (mean market.Rate, children int) {
	var sum, weight market.Rate
	for _, n := range t.Nodes {
		if parentOf(n.ID) == parent {
			sum, weight, children = sum+n.Probability*n.Importance, weight+n.Importance, children+1
		}
	}
	if children == 0 {
		return 0, 0
	}
	return (sum/weight + meanStep/2) / meanStep * meanStep, children
}

// derive works out everything under parent that follows from the leaves.
func (t *Tree) derive(parent string) {
	for i := range t.Nodes {
		if n := &t.Nodes[i]; parentOf(n.ID) == parent {
			t.derive(n.ID)
			mean, children := t.meanUnder(n.ID)
			if n.Depth, n.ChildCount = strings.Count(n.ID, "."), children; children > 0 {
				n.Probability = mean
			}
		}
	}
}

// set moves a node. A parent is moved through its leaves, each of which goes the
// same share of its way to 0 or to 1.
func (t *Tree) set(id string, to market.Rate) error {
	node := t.Node(id)
	switch {
	case node == nil:
		return fmt.Errorf("the thesis has no node %.40q", id)
	case to < 0 || to > market.Whole:
		return fmt.Errorf("the probability of %s must be from 0 to 1", id)
	}
	from := node.Probability
	for i := range t.Nodes {
		switch leaf := &t.Nodes[i]; {
		case !strings.HasPrefix(leaf.ID, id+"."):
		case to < from:
			leaf.Probability = leaf.Probability * to / from
		case to > from:
			leaf.Probability = market.Whole - (market.Whole-leaf.Probability)*(market.Whole-to)/(market.Whole-from)
		}
	}
	node.Probability = to
	t.derive("")
	return nil
}

// Broken lists the kill conditions that are broken.
func (t *Tree) Broken() (ids []string) {
	for _, n := range t.Nodes {
		if n.Probability < n.KillBelow {
			ids = append(ids, n.ID)
		}
	}
	return ids
}
