package smart

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/internal/thesis"
)

const searching = `A trader has a claim about the world. Give up to four searches for prediction markets on which it bears.
A search finds only the markets whose titles have all of its words, so use one or two plain words in each.`

const drafting = `Turn a trader's claim into a tree of three to six assumptions, each with up to four under it. Ids are n1, n2, and under n1, n1.1.
importance, above 0 and at most 1, is a node's weight among its siblings. If the claim cannot survive a node's failure, set its killBelow to the probability under which it has failed; otherwise 0.
Then choose, from markets alone, those on which the claim really bears. Give each the YES price, from 1 to 99, that follows from the tree, and the node on which that most depends.`

// Past these bounds, searches and markets are left out.
const (
	maxSearches      = 4
	marketsPerSearch = 10
)

type brief struct {
	Claim   string          `json:"claim"`
	Markets []feeds.Listing `json:"markets,omitempty"`
}

type searches struct {
	Searches []string `json:"searches"`
}

type draft struct {
	Nodes []struct {
		ID          string  `json:"id"`
		Label       string  `json:"label"`
		Probability float64 `json:"probability"`
		Importance  float64 `json:"importance"`
		KillBelow   float64 `json:"killBelow"`
	} `json:"nodes"`
	Edges []struct {
		MarketID string `json:"marketId"`
		NodeID   string `json:"relatedNodeId"`
		Price    int    `json:"thesisPrice"`
	} `json:"edges"`
}

// Search finds up to limit open markets that match all the words.
type Search func(ctx context.Context, words string, limit int) ([]feeds.Listing, error)

// Draft has the model make a thesis of a claim, on markets that search has found. It
// returns a file that imports as a draft.
func (c *Client) Draft(ctx context.Context, claim string, search Search) ([]byte, error) {
	markets, err := c.findMarkets(ctx, claim, search)
	if err != nil {
		return nil, err
	}
	reply, err := ask[draft](ctx, c, "draft", drafting, brief{claim, markets})
	if err != nil {
		return nil, err
	}
	file := thesis.File{Claim: claim, Status: thesis.Draft}
	for _, n := range reply.Nodes {
		file.Tree.Nodes = append(file.Tree.Nodes, thesis.FileNode{ID: n.ID, Label: n.Label, Probability: &n.Probability, Importance: &n.Importance, KillBelow: n.KillBelow})
	}
	for _, e := range reply.Edges {
		if !listed(markets, e.MarketID) {
			return nil, Rejected(fmt.Errorf("%.70q is not one of the markets that were found", e.MarketID))
		} else if e.Price < 1 || e.Price > 99 {
			return nil, Rejected(fmt.Errorf("%d is not a price from 1 to 99", e.Price))
		}
		file.Edges = append(file.Edges, thesis.FileEdge{Market: e.MarketID, NodeID: e.NodeID, Price: fmt.Append(nil, e.Price)})
	}
	text, err := json.Marshal(file)
	if err != nil {
		return nil, err
	}
	if _, err := thesis.Parse(text); err != nil {
		return nil, Rejected(err)
	}
	return text, nil
}

// findMarkets keeps those with two sides, since a link needs a mid.
func (c *Client) findMarkets(ctx context.Context, claim string, search Search) (markets []feeds.Listing, err error) {
	reply, err := ask[searches](ctx, c, "searches", searching, brief{Claim: claim})
	if err != nil {
		return nil, err
	}
	for _, words := range reply.Searches[:min(len(reply.Searches), maxSearches)] {
		found, err := search(ctx, fmt.Sprintf("%.60s", words), marketsPerSearch)
		if err != nil {
			return nil, err
		}
		for _, l := range found {
			if l.Bid != nil && l.Ask != nil && !listed(markets, l.ID) {
				markets = append(markets, l)
			}
		}
	}
	return markets, nil
}

func listed(markets []feeds.Listing, id string) bool {
	return slices.ContainsFunc(markets, func(l feeds.Listing) bool { return l.ID == id })
}
