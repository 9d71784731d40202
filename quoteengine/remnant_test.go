package quoteengine_test

import (
	"testing"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/quoteengine"
)

func TestPartFilledOrderUnderTheMinimumKeepsItsPlace(t *testing.T) {
	const cent, lot = market.Cent, market.Contract
	m := &market.Market{Grid: market.UniformGrid(cent), Fees: market.TakerFees(0), MinSize: 5 * lot}
	b := book.New()
	if err := b.Replace([2][]market.Level{{{Price: 40 * cent, Size: 100 * lot}}, {{Price: 44 * cent, Size: 100 * lot}}}); err != nil {
		t.Fatal(err)
	}
	settings := quoteengine.Defaults()
	settings.Size, settings.MaxLong, settings.Skew = 10*lot, 10*lot, 0

	var ladder quoteengine.Ladder
	ladder.Want(&settings, &quoteengine.Inputs{Market: m, Book: b, Position: 6 * lot})
	bid := &quoteengine.Resting{Price: 41 * cent, Size: 4 * lot, Aim: (41 * cent).Cents()}
	missing := ladder.Diff(&settings, m, [2][]*quoteengine.Resting{{bid}})
	if bid.Verdict != quoteengine.Keep || missing[market.Bid][0] {
		t.Errorf("verdict %v and missing %v; want the 4 that fit the limit kept, and nothing placed", bid.Verdict, missing[market.Bid][0])
	}
}
