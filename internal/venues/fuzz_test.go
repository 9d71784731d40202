package venues

import (
	"net/url"
	"strings"
	"testing"

	"github.com/sf-engine/sf/feeds/kalshi"
	"github.com/sf-engine/sf/feeds/polymarket"
	"github.com/sf-engine/sf/market"
)

// Text names a market only if it holds one of that market's names, and names NO only
// by the second token.
func FuzzMarketNames(f *testing.F) {
	const condition = "0x1111111111111111111111111111111111111111111111111111111111111100"
	markets := []*market.Market{
		{Venue: kalshi.Venue, ID: "KXA-B-1.5", Name: "KXA-B-1.5"},
		{Venue: polymarket.Venue, ID: condition, Name: "will-a-win", Tokens: [2]string{"71", "82"}},
	}
	for _, seed := range []string{
		"kxa-b-1.5", " Kalshi: KXA-B-1.5", "https://kalshi.com/markets/kxa/title/kxa-b?op_market_ticker=KXA-B-1.5", "kalshi.com/markets/kxa/t/kxa-b#kxa-b-1.5",
		"polymarket:82", condition, "https://www.polymarket.com/event/a/will-a-win?tid=1", "polymarket.com/",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		polymarket.IsProtocolV2(text)
		spellings := text
		for _, part := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("/?#&=", r) }) {
			plain, _ := url.PathUnescape(part) // empty if it is not an escaped text
			spellings += " " + plain
		}
		fold := func(s string) string { return strings.ToUpper(strings.ToLower(s)) }
		holds := func(name string) bool { return name != "" && strings.Contains(fold(spellings), fold(name)) }
		for _, m := range markets {
			outcome, named := Matches(m, text)
			if named && !holds(m.Name) && !holds(strings.TrimSuffix(m.ID, "00")) && !holds(m.Tokens[outcome]) || outcome == market.No && !holds(m.Tokens[market.No]) {
				t.Fatalf("%q names %s of %s", text, outcome, m.Name)
			}
		}
	})
}
