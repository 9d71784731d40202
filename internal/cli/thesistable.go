package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/internal/thesis"
)

const claimWidth = 70

func printTheses(w io.Writer, theses []ops.ThesisSummary) {
	if len(theses) == 0 {
		fmt.Fprintln(w, "No theses. Add one with `sf thesis import FILE`.")
		return
	}
	table := text.NewTable(w, "ID", "STATUS", "CONFIDENCE", "MARKETS", "CONFLICTS", "THESIS")
	for _, s := range theses {
		status := string(s.Status)
		if s.Proposed {
			status += ", with a proposal"
		}
		table.Row(s.ID, status, s.Confidence.String(), strconv.Itoa(s.Markets), strconv.Itoa(s.Conflicts), text.Cut(s.Claim, claimWidth))
	}
	table.Flush()
}

func printExport(w io.Writer, c thesis.Context) {
	document, _ := json.MarshalIndent(c, "", "  ") // it has no value that can fail
	fmt.Fprintln(w, text.CleanLines(string(document)))
}

func printContext(w io.Writer, c thesis.Context) {
	fmt.Fprintf(w, "%s\nThesis %s, %s, confidence %s\n\n", text.Clean(c.Claim), c.ID, c.Status, c.Confidence)
	printTree(w, &c.Tree)
	if len(c.Edges) > 0 {
		fmt.Fprintln(w)
		printThesisEdges(w, c.Edges)
	}
	if r := c.TrackRecord; r.HitRate != nil || r.Settled > 0 {
		fmt.Fprintf(w, "\nSince they were linked: %d moved toward it and %d away, by %sc toward it on average.\n", r.MovedToward, r.MovedAway, r.Average)
		if r.Settled > 0 {
			fmt.Fprintf(w, "%d settled, and a contract in each made %sc in all, before fees.\n", r.Settled, r.Realised)
		}
	}
	if c.LastEvaluation != nil {
		fmt.Fprintln(w, "\nLast evaluation:", text.Clean(c.LastEvaluation.Summary))
	}
	for _, e := range c.Edges {
		if e.Gap != "" {
			fmt.Fprintln(w, text.Clean("Type of edge in "+e.Name+": "+e.Gap))
		}
	}
	for _, s := range c.Suggestions {
		fmt.Fprintln(w, text.Clean(fmt.Sprintf("Suggested node: %s (%s). %s", s.Label, s.Probability, s.Description)))
	}
	if c.Proposal != nil {
		fmt.Fprintf(w, "\nProposed, and not in force until `sf thesis accept %s`:\n", c.ID)
		printWhatIf(w, c.Proposal)
	} else if c.Status == thesis.Draft {
		fmt.Fprintf(w, "\nIt prices nothing until `sf thesis accept %s`.\n", c.ID)
	}
}

func printTree(w io.Writer, tree *thesis.Tree) {
	table := text.NewTable(w, "NODE", "PROBABILITY", "IMPORTANCE", "KILL BELOW", "ASSUMPTION")
	for _, n := range tree.Nodes {
		kill := text.Unknown
		if n.Probability < n.KillBelow {
			kill = n.KillBelow.String() + " BROKEN"
		} else if n.KillBelow > 0 {
			kill = n.KillBelow.String()
		}
		table.Row(n.ID, n.Probability.String(), n.Importance.String(), kill, text.Cut(n.Label, claimWidth))
	}
	table.Flush()
}

func printThesisEdges(w io.Writer, edges []thesis.Edge) {
	table := text.NewTable(w, "MARKET", "NODE", "BUY", "BID", "ASK", "THESIS", "EDGE", "NET", "LIQUIDITY")
	for _, e := range edges {
		top := e.Liquidity
		table.Row(e.Name, e.NodeID, strings.ToUpper(text.Or(e.Direction)), text.Or(top.Bid), text.Or(top.Ask), e.Fair.String(),
			text.Or(e.Edge.Edge), text.Or(e.Net), top.Score.String())
	}
	table.Flush()
	for _, e := range edges {
		if !e.InForce {
			fmt.Fprintln(w, text.Clean("! "+e.Name+" is not priced by it: "+e.Reason))
		} else if e.Reason != "" {
			fmt.Fprintln(w, text.Clean("! "+e.Name+": "+e.Reason))
		}
	}
}

func printUpdates(w io.Writer, updates []thesis.Update) {
	for _, u := range updates {
		fmt.Fprintln(w, strings.TrimSpace(fmt.Sprintf("%s %s → %s  %s", u.NodeID, u.Previous, u.New, text.Clean(u.Reason))))
	}
}

func printWhatIf(w io.Writer, result *thesis.WhatIf) {
	printUpdates(w, result.Updates)
	fmt.Fprintf(w, "Confidence %s → %s\n", result.OldConfidence, result.NewConfidence)
	if len(result.Broken) > 0 {
		fmt.Fprintf(w, "! With %s broken, every price would be withdrawn.\n", strings.Join(result.Broken, " and "))
	}
	fmt.Fprintln(w)
	table := text.NewTable(w, "MARKET", "PRICE", "NEW PRICE", "EDGE", "NEW EDGE")
	for _, e := range result.Edges {
		table.Row(e.Name, e.OldPrice.String(), e.NewPrice.String(), text.Or(e.OldEdge), text.Or(e.NewEdge))
	}
	table.Flush()
}

func printChanges(w io.Writer, c thesis.Changes) {
	if !c.Changed {
		fmt.Fprintln(w, "No change.")
		return
	}
	fmt.Fprintf(w, "Now %s, confidence %s (changed by %s).\n", c.Status, c.Confidence, c.ConfidenceDelta)
	printUpdates(w, c.Updates)
	for _, m := range c.Proposal {
		fmt.Fprintf(w, "Proposed: %s → %s  %s\n", m.NodeID, m.Probability, text.Clean(m.Reason))
	}
	for _, s := range c.Signals {
		fmt.Fprintf(w, "%s  %s: %s\n", text.Time(s.Time), s.Type, text.Clean(s.Text))
	}
}

func printSnapshot(w io.Writer, s *ops.Snapshot) {
	if s.Followed == 0 {
		fmt.Fprintln(w, "You follow no markets. They come from theses, fair prices, pairs, the watchlist and what you trade.")
		return
	}
	fmt.Fprintf(w, "You follow %s.\n", counted(int64(s.Followed), "market"))
	for _, note := range s.Notes {
		fmt.Fprintln(w, "!", text.Clean(note))
	}
	printGlances(w, "Moved since the last look", s.Movers)
	printGlances(w, "Closing within a week", s.ClosingSoon)
	if len(s.BestEdges) > 0 {
		fmt.Fprintln(w, "\nBest edges")
		printEdges(w, s.BestEdges)
	}
	printGlances(w, "Deepest books", s.Liquidity)
	if len(s.Theses) > 0 {
		fmt.Fprintln(w)
		printTheses(w, s.Theses)
	}
}

func printGlances(w io.Writer, heading string, glances []ops.Glance) {
	if len(glances) == 0 {
		return
	}
	fmt.Fprintf(w, "\n%s\n", heading)
	table := text.NewTable(w, "MARKET", "MID", "CHANGE", "SPREAD", "LIQUIDITY", "CLOSES")
	for _, g := range glances {
		table.Row(g.Name, text.Or(g.Mid), text.Or(g.Change), text.Or(g.Liquidity.Spread), g.Liquidity.Score.String(), text.Time(g.CloseTime))
	}
	table.Flush()
}
