package thesis

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/proptest"
	"github.com/sf-engine/sf/market"
)

func TestMain(m *testing.M) { proptest.Main(m) }

const sample = `{"thesisId":"a","thesis":"Rates fall","causalTree":{"nodes":[
	{"id":"n1","label":"A","probability":0.8,"importance":0.5},
	{"id":"n2","label":"B","importance":0.3},
	{"id":"n2.1","label":"C","probability":0.7,"importance":0.75},
	{"id":"n2.2","label":"D","probability":0.3,"importance":0.25},
	{"id":"n3","label":"E","probability":0.9,"importance":0.2,"killBelow":0.5}]},
	"edges":[{"marketId":"K","thesisPrice":60,"relatedNodeId":"n1"},{"marketId":"P","thesisPrice":10,"relatedNodeId":"n2"}]}`

const percent = market.Whole / 100

func build(text string) (*Thesis, error) {
	f, err := Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	var found []Found
	for _, e := range f.Edges {
		found = append(found, Found{ID: e.Market, Mid: (40 * market.Cent).Cents()})
	}
	return f.Build(found)
}

func newSample(t rapid.TB) *Thesis {
	t.Helper()
	thesis, err := build(sample)
	if err != nil {
		t.Fatal(err)
	}
	return thesis
}

func state(t *Thesis) string {
	return fmt.Sprint(t.Status(), " ", t.Tree.Confidence(), " ", t.Price(t.Links[0]), " ", t.Price(t.Links[1]))
}

func TestPricesScaleWithTheirNodes(t *testing.T) {
	thesis := newSample(t)
	for _, step := range []struct {
		node string
		to   market.Rate
		want string
	}{
		{"n1", 40, "active 0.56 50 10"},
		{"n1", 0, "active 0.36 40 10"},
		{"n2.1", 30, "active 0.27 40 25"},
		{"n2", 100, "active 0.48 40 1"}, // not -10
		{"n1", 80, "active 0.88 60 1"},
		{"n3", 50, "active 0.8 60 1"},
		{"n3", 49, "flagged 0.798 60 1"},
	} {
		if err := thesis.Set(1, []Move{{NodeID: step.node, Probability: step.to * percent}}); err != nil || state(thesis) != step.want {
			t.Fatalf("%+v: got %s, %v", step, state(thesis), err)
		}
	}
}

func TestAMalformedFileNamesItsField(t *testing.T) {
	for _, c := range [][3]string{
		{`"Rates fall"`, `""`, "thesis is missing"},
		{`"thesisId":"a"`, `"thesisId":"a b"`, "thesisId"},
		{`"thesisId":"a"`, `"status":"on"`, "status"},
		{`"label":"B",`, `"label":"B"`, "line 3"},
		{`0.8`, `"high"`, "causalTree.nodes[0].probability"},
		{`"probability":0.8,`, ``, "nodes[0].probability is missing"},
		{`:60`, `:60,"thesisPrice":6`, "edges[0].thesisPrice is given twice"},
		{`0.25`, `0`, "nodes[3].importance"},
		{`"n2.2"`, `"n2.1"`, "nodes[3].id"},
		{`"n2.2"`, `"n7.1"`, "has no parent n7"},
		{`"killBelow":0.5`, `"killBelow":50`, "nodes[4].killBelow"},
		{`:60`, `:0.6`, "edges[0].thesisPrice"},
		{`:60`, `:160`, "edges[0].thesisPrice"},
		{`0.8`, `0`, "edges[0].relatedNodeId"},
		{`Id":"n2"`, `Id":"n8"`, "edges[1].relatedNodeId"},
		{`"P"`, `"K"`, "edges[1].marketId"},
	} {
		if _, err := build(strings.Replace(sample, c[0], c[1], 1)); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %v", c, err)
		}
	}
}

func TestAFlaggedThesisDoesNotEndAConflict(t *testing.T) {
	first, second := newSample(t), newSample(t)
	second.ID, second.Links = "b", second.Links[:1]
	if err := second.Set(1, []Move{{NodeID: "n3"}}); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(ClaimsOf([]*Thesis{first, second}).Prices()); got != "map[P:{a 10}]" {
		t.Errorf("got %s", got)
	}
}

func TestAFindingNeverPutsANewPriceInForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		thesis := newSample(t)
		rate := rapid.Map(rapid.Int64Range(0, int64(market.Whole)), func(n int64) market.Rate { return market.Rate(n) })
		node := rapid.SampledFrom([]string{"n1", "n2", "n2.1", "n2.2", "n3", "n9"})
		thesis.Tree.Node("n2").KillBelow = rate.Draw(t, "kill") / 2
		before := fmt.Sprint(ClaimsOf([]*Thesis{thesis}).Prices())
		for range 3 {
			f := Finding{Summary: "s"}
			for range rapid.IntRange(0, 3).Draw(t, "moves") {
				f.Moves = append(f.Moves, Move{node.Draw(t, "node"), rate.Draw(t, "to"), "r"})
			}
			whole := fmt.Sprint(*thesis)
			if err := thesis.Record(1, &f); err != nil && fmt.Sprint(*thesis) != whole {
				t.Fatalf("a rejected finding changed the thesis: %v", err)
			}
			if prices := ClaimsOf([]*Thesis{thesis}).Prices(); len(prices) > 0 && fmt.Sprint(prices) != before {
				t.Fatalf("the prices went from %s to %v", before, prices)
			}
		}
	})
}

func TestSettlementIsRealised(t *testing.T) {
	e := engine.New(engine.Config{})
	for _, id := range []string{"K", "P"} {
		e.AddMarket(1, &market.Market{ID: id, Status: market.Settled, Settlement: new(market.Payout), Grid: market.UniformGrid(market.Cent)})
	}
	c := newSample(t).Context(e, nil)
	r := c.TrackRecord
	if got := fmt.Sprint(r.HitRate, r.Settled, r.Realised, *r.Best, *r.Worst); got != "0.5 2 0 {K 60} {P -60}" {
		t.Errorf("got %s", got)
	}
	if edge := c.Edges[0]; edge.Executable != nil || edge.Direction != nil {
		t.Errorf("a closed book has an edge: %+v", edge)
	}
}
