package thesis

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sf-engine/sf/internal/userjson"
	"github.com/sf-engine/sf/market"
)

// File is the part of a Context that is not derived, as someone wrote it.
type File struct {
	ID     string `json:"thesisId"`
	Claim  string `json:"thesis"`
	Status Status `json:"status"`
	Tree   struct {
		RootClaim string     `json:"rootClaim"`
		Nodes     []FileNode `json:"nodes"`
	} `json:"causalTree"`
	Edges []FileEdge `json:"edges"`
	Notes
}

// FileNode is a Node as written. A parent needs no probability.
type FileNode struct {
	ID          string   `json:"id"`
	Label       string   `json:"label"`
	Probability *float64 `json:"probability"`
	Importance  *float64 `json:"importance"`
	KillBelow   float64  `json:"killBelow"`
}

// FileEdge is a Link as written. Market is any name for it.
type FileEdge struct {
	Market string          `json:"marketId"`
	NodeID string          `json:"relatedNodeId"`
	Price  json.RawMessage `json:"thesisPrice"`
	// Mid stands in where the market has none.
	Mid    market.Cents `json:"marketPrice"`
	Anchor *Anchor      `json:"linked"`
	Gap    string       `json:"edgeType"`
}

// Found is the market that an edge names.
type Found struct {
	ID string
	// Outcome is the one that was named, to which the edge's price belongs.
	Outcome market.Outcome
	Mid     market.Cents // zero if there is none
}

var thesisID = regexp.MustCompile(`^\w[\w-]{0,63}$`)

// Parse reads a file, and checks all that can be checked without its markets.
func Parse(text []byte) (*File, error) {
	var f File
	if err := userjson.Decode(text, &f); err != nil {
		return nil, err
	}
	if key := misspeltKill.FindSubmatch(bytes.ReplaceAll(text, []byte(`"killBelow"`), []byte(`""`))); key != nil {
		return nil, fmt.Errorf("%s is not a field; a kill condition is killBelow", key[1])
	}
	_, err := f.unlinked()
	return &f, err
}

// Unknown fields are ignored, since other tools add their own. A kill condition must not be.
var misspeltKill = regexp.MustCompile(`[{,]\s*("(?i:kill)[\w -]*")\s*:`)

// Build makes the thesis, given the market of each edge.
func (f *File) Build(markets []Found) (*Thesis, error) {
	t, err := f.unlinked()
	if err != nil {
		return nil, err
	}
	for i, e := range f.Edges {
		if j := slices.Index(t.MarketIDs(), markets[i].ID); j >= 0 {
			return nil, fmt.Errorf("edges[%d].marketId: edges[%d] already prices that market", i, j)
		}
		anchor, err := e.anchor(markets[i], t.Tree.Node(e.NodeID).Probability)
		if err != nil {
			return nil, fmt.Errorf("edges[%d].%w", i, err)
		}
		t.Links = append(t.Links, Link{MarketID: markets[i].ID, NodeID: e.NodeID, Anchor: anchor, Gap: e.Gap})
	}
	return t, nil
}

// anchor keeps an exported anchor while it still gives the stated price. A price
// that has been edited links the market afresh.
func (e *FileEdge) anchor(m Found, p market.Rate) (Anchor, error) {
	stated := strings.Trim(string(e.Price), `"`)
	if a := e.Anchor; a != nil && a.valid() && m.Outcome == market.Yes && a.priceAt(p).String() == stated {
		return *a, nil
	}
	price, err := market.ParsePrice(stated)
	a := Anchor{Mid: cmp.Or(m.Mid, m.Outcome.Cents(e.Mid)), Price: m.Outcome.Price(price), Probability: p}
	switch {
	case err != nil:
		return a, fmt.Errorf("thesisPrice: %w", err)
	case p == 0:
		return a, fmt.Errorf("relatedNodeId: %s has a probability of 0, from which no price can be scaled", e.NodeID)
	case !a.valid():
		return a, errors.New("marketPrice is needed, above 0 and below 100, because the market has no mid now")
	}
	return a, nil
}

func (f *File) unlinked() (*Thesis, error) {
	t := &Thesis{ID: f.ID, Claim: cmp.Or(f.Claim, f.Tree.RootClaim), Standing: cmp.Or(f.Status, Active), Notes: f.Notes}
	t.Tree.RootClaim, t.Signals = cmp.Or(f.Tree.RootClaim, f.Claim), nil
	if err := cmp.Or(CheckText(t.Claim), CheckText(t.Tree.RootClaim)); err != nil {
		return nil, fmt.Errorf("thesis %w", err)
	}
	switch {
	case f.ID != "" && !thesisID.MatchString(f.ID):
		return nil, errors.New("thesisId can only have letters, digits and dashes, up to 64 of them")
	case !slices.Contains([]Status{Active, Draft, Flagged, Archived}, t.Standing):
		return nil, fmt.Errorf("status %.20q is not active, draft, flagged or archived", f.Status)
	case len(f.Tree.Nodes) == 0 || len(f.Tree.Nodes) > maxNodes:
		return nil, fmt.Errorf("causalTree.nodes must have from 1 to %d nodes", maxNodes)
	case len(f.Edges) > maxLinks:
		return nil, fmt.Errorf("edges has more than %d markets", maxLinks)
	}
	for i := range f.Tree.Nodes {
		node, err := f.node(i)
		if err != nil {
			return nil, fmt.Errorf("causalTree.nodes[%d].%w", i, err)
		}
		t.Tree.Nodes = append(t.Tree.Nodes, node)
	}
	t.Tree.derive("")
	if t.Standing == Flagged {
		// With nothing broken to hold its prices back, it must not start to trade unasked.
		if t.Standing = Draft; len(t.Tree.Broken()) > 0 {
			t.Standing = Active
		}
	}
	for i, s := range f.Signals {
		if err := t.AddSignal(s); err != nil {
			return nil, fmt.Errorf("signals[%d]: %w", i, err)
		}
	}
	return t, f.checkEdges(&t.Tree)
}

func (f *File) checkEdges(tree *Tree) error {
	for i, e := range f.Edges {
		switch {
		case e.Market == "":
			return fmt.Errorf("edges[%d].marketId is missing", i)
		case len(e.Price) == 0 || string(e.Price) == "null":
			return fmt.Errorf("edges[%d].thesisPrice is missing", i)
		case tree.Node(e.NodeID) == nil:
			return fmt.Errorf("edges[%d].relatedNodeId: there is no node %.40q", i, e.NodeID)
		}
	}
	return nil
}

// node's errors begin with the field's name.
func (f *File) node(i int) (Node, error) {
	written, all := f.Tree.Nodes[i], f.Tree.Nodes
	n := Node{ID: written.ID, Label: written.Label}
	has := func(nodes []FileNode, id string) bool {
		return slices.ContainsFunc(nodes, func(other FileNode) bool { return other.ID == id })
	}
	if slices.ContainsFunc(all, func(other FileNode) bool { return parentOf(other.ID) == n.ID }) {
		written.Probability = cmp.Or(written.Probability, new(0.0))
	}
	switch parent := parentOf(n.ID); {
	case !nodeID.MatchString(n.ID):
		return n, fmt.Errorf("id: %.40q is not an id like n1 or n1.2", n.ID)
	case has(all[:i], n.ID):
		return n, fmt.Errorf("id: %s is used twice", n.ID)
	case parent != "" && !has(all, parent):
		return n, fmt.Errorf("id: %s has no parent %s", n.ID, parent)
	}
	if err := CheckText(n.Label); err != nil {
		return n, fmt.Errorf("label %w", err)
	}
	err := cmp.Or(
		readRate(&n.Probability, "probability", written.Probability),
		readRate(&n.Importance, "importance", written.Importance),
		readRate(&n.KillBelow, "killBelow", &written.KillBelow))
	if err == nil && n.Importance == 0 {
		err = errors.New("importance must be above 0")
	}
	return n, err
}

func readRate(rate *market.Rate, field string, written *float64) (err error) {
	if written == nil {
		return fmt.Errorf("%s is missing", field)
	}
	if *rate, err = Probability(*written); err != nil {
		return fmt.Errorf("%s: %w", field, err)
	}
	return nil
}
