package ops

import (
	"context"
	"fmt"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/thesis"
	"github.com/sf-engine/sf/market"
)

// ThesisImport stores the thesis in a file's text: all of it or, if any is wrong, none.
var ThesisImport = define("thesis.import", Risks, func(ctx context.Context, a *app.App, text string) (thesis.Context, error) {
	file, err := thesis.Parse([]byte(text))
	if err != nil {
		return thesis.Context{}, malformedThesis(err)
	}
	found, err := findEdges(ctx, a, file.Edges)
	if err != nil {
		return thesis.Context{}, err
	}
	t, err := file.Build(found)
	if err != nil {
		return thesis.Context{}, malformedThesis(err)
	}
	return putThesis(ctx, a, t)
})

func malformedThesis(err error) error {
	return fault.New(fault.Usage, "the thesis cannot be used: %w", err).WithHint("Nothing was stored. `sf thesis import --help` shows the format.")
}

func findEdges(ctx context.Context, a *app.App, edges []thesis.FileEdge) (found []thesis.Found, err error) {
	var ids []string
	for i, e := range edges {
		match, err := a.Find(ctx, e.Market)
		if err != nil {
			return nil, fmt.Errorf("edges[%d].marketId: %w", i, err)
		}
		found, ids = append(found, thesis.Found{ID: match.Market.ID, Outcome: match.Outcome}), append(ids, match.Market.ID)
	}
	_ = a.NeedBooks(ctx, ids...) // an edge that needs a mid and has none says so
	a.Runner.Read(func(e *engine.Engine) {
		for i, id := range ids {
			if mid := thesis.Mid(e, id); mid != nil {
				found[i].Mid = *mid
			}
		}
	})
	return found, nil
}

func putThesis(ctx context.Context, a *app.App, t *thesis.Thesis) (thesis.Context, error) {
	if err := a.PutThesis(ctx, t); err != nil {
		return thesis.Context{}, err
	}
	return a.ThesisContext(ctx, t.ID)
}

func editThesis(ctx context.Context, a *app.App, prefix string, edit func(market.Time, *thesis.Thesis) error) (thesis.Context, error) {
	t, err := a.EditThesis(ctx, prefix, edit)
	if err != nil {
		return thesis.Context{}, err
	}
	return a.ThesisContext(ctx, t.ID)
}

// ThesisGet is the context of the thesis that a prefix of its id names.
var ThesisGet = define("thesis.get", Reads, func(ctx context.Context, a *app.App, prefix string) (thesis.Context, error) {
	return a.ThesisContext(ctx, prefix)
})

// ThesisFork copies a thesis as a draft.
var ThesisFork = define("thesis.fork", Protects, func(ctx context.Context, a *app.App, prefix string) (thesis.Context, error) {
	t, _, err := a.FindThesis(ctx, prefix)
	if err != nil {
		return thesis.Context{}, err
	}
	return putThesis(ctx, a, t.Fork())
})

// ThesisMoves is new probabilities for some nodes of a thesis.
type ThesisMoves struct {
	ID    string        `json:"thesisId"`
	Moves []thesis.Move `json:"moves"`
}

// ThesisSet moves nodes, and with them prices.
var ThesisSet = define("thesis.set", Risks, func(ctx context.Context, a *app.App, m ThesisMoves) (thesis.Context, error) {
	return editThesis(ctx, a, m.ID, func(now market.Time, t *thesis.Thesis) error { return t.Set(now, m.Moves) })
})

// ThesisAccept puts a draft, or a proposal, in force.
var ThesisAccept = define("thesis.accept", Risks, func(ctx context.Context, a *app.App, prefix string) (thesis.Context, error) {
	return editThesis(ctx, a, prefix, func(now market.Time, t *thesis.Thesis) error { return t.Accept(now) })
})

// ThesisArchive withdraws a thesis's prices. That can end a conflict, and so put
// another's in force.
var ThesisArchive = define("thesis.archive", Risks, func(ctx context.Context, a *app.App, prefix string) (thesis.Context, error) {
	return editThesis(ctx, a, prefix, func(now market.Time, t *thesis.Thesis) error {
		t.Archive(now)
		return nil
	})
})

// ThesisSummary is a thesis in a list.
type ThesisSummary struct {
	ID         string        `json:"thesisId"`
	Claim      string        `json:"thesis"`
	Status     thesis.Status `json:"status"`
	Confidence market.Rate   `json:"confidence"`
	Markets    int           `json:"markets"`
	// Conflicts counts the markets that another thesis prices too.
	Conflicts int  `json:"conflicts"`
	Proposed  bool `json:"hasProposal"`
}

func summaryOf(t *thesis.Thesis, claims thesis.Claims) ThesisSummary {
	s := ThesisSummary{ID: t.ID, Claim: t.Claim, Status: t.Status(), Confidence: t.Tree.Confidence(), Markets: len(t.Links), Proposed: len(t.Proposal) > 0}
	for _, id := range t.MarketIDs() {
		if t.Standing == thesis.Active && len(claims.Rivals(t, id)) > 0 {
			s.Conflicts++
		}
	}
	return s
}

func summariesOf(all []*thesis.Thesis) []ThesisSummary {
	summaries, claims := []ThesisSummary{}, thesis.ClaimsOf(all)
	for _, t := range all {
		summaries = append(summaries, summaryOf(t, claims))
	}
	return summaries
}

// ThesisList lists the theses, and asks no venue.
var ThesisList = define("thesis.list", Reads, func(ctx context.Context, a *app.App, _ Nothing) ([]ThesisSummary, error) {
	all, err := a.Store.Theses(ctx)
	return summariesOf(all), err
})

// ThesisDelete forgets a thesis.
var ThesisDelete = define("thesis.delete", Risks, func(ctx context.Context, a *app.App, prefix string) (ThesisSummary, error) {
	t, err := a.DeleteThesis(ctx, prefix)
	if err != nil {
		return ThesisSummary{}, err
	}
	return summaryOf(t, nil), nil
})

// ThesisWhatIf says what ThesisSet would do.
var ThesisWhatIf = define("thesis.whatif", Reads, func(ctx context.Context, a *app.App, m ThesisMoves) (w *thesis.WhatIf, err error) {
	t, _, err := a.FindThesis(ctx, m.ID)
	if err != nil {
		return nil, err
	}
	_ = a.NeedBooks(ctx, t.MarketIDs()...) // without a book, the edges are null
	if a.Runner.Read(func(e *engine.Engine) { w, err = t.WhatIf(e, m.Moves) }); err != nil {
		return nil, fault.New(fault.Usage, "%w", err).WithHint("See `sf thesis get %s`.", m.ID)
	}
	return w, nil
})

// ThesisSignal is an observation about a thesis.
type ThesisSignal struct {
	ID string `json:"thesisId"`
	thesis.Signal
}

// SignalAdd stores a signal, and moves no price.
var SignalAdd = define("thesis.signal", Protects, func(ctx context.Context, a *app.App, s ThesisSignal) (ThesisSignal, error) {
	_, err := a.EditThesis(ctx, s.ID, func(now market.Time, t *thesis.Thesis) error {
		s.ID, s.Time = t.ID, now
		return t.AddSignal(s.Signal)
	})
	return s, err
})

// ThesisPoll asks what has happened to a thesis since a time.
type ThesisPoll struct {
	ID    string      `json:"thesisId"`
	Since market.Time `json:"since"`
}

// ThesisChanges answers that from the store, and asks no venue.
var ThesisChanges = define("thesis.changes", Reads, func(ctx context.Context, a *app.App, p ThesisPoll) (thesis.Changes, error) {
	t, _, err := a.FindThesis(ctx, p.ID)
	if err != nil {
		return thesis.Changes{}, err
	}
	return t.ChangesSince(p.Since), nil
})

func thesisNames(ctx context.Context, a *app.App) (names []Name) {
	all, _ := a.Store.Theses(ctx) // completion offers nothing where anything fails
	for _, t := range all {
		names = append(names, Name{t.ID, t.Claim})
	}
	return names
}
