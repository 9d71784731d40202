package polymarket

import (
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

var (
	catalogConditionForm = regexp.MustCompile(`^0x[0-9a-f]{62}([0-9a-f]{2})?$`)
	catalogTokenForm     = regexp.MustCompile(`^[0-9]{1,78}$`)
	catalogSlugForm      = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]*$`)
)

const catalogMaxSlug = 300

// IsProtocolV2 reports whether a token id is a Protocol V2 position, whose
// orders are signed for another exchange. Such an id has bits 40 to 103 clear.
func IsProtocolV2(tokenID string) bool {
	if !catalogTokenForm.MatchString(tokenID) {
		return false
	}
	id, _ := new(big.Int).SetString(tokenID, 10)
	var word [32]byte
	if id.BitLen() > 8*len(word) {
		return false
	}
	id.FillBytes(word[:])
	return [8]byte(word[19:27]) == [8]byte{}
}

// Likely reports whether text is written as a Polymarket market would be.
func Likely(text string) bool {
	name, _, ok := catalogName(text)
	return ok && (name == text || strings.Contains(text, "/") || catalogConditionForm.MatchString(name))
}

// Matches reports, without asking the venue, whether text names m. The outcome
// is NO for the second token's id.
func Matches(m *market.Market, text string) (market.Outcome, bool) {
	name, _, ok := catalogName(text)
	if !ok {
		return market.Yes, false
	}
	if i := slices.Index(m.Tokens[:], name); i >= 0 {
		return market.Outcome(i), true
	}
	return market.Yes, strings.EqualFold(name, m.Name) || slices.Contains(catalogSpellings(name), m.ID)
}

// catalogName is the slug, condition id or token id in text. A page's is last
// in its path: /event/EVENT, /event/EVENT/MARKET, /market/MARKET, /sports/.../GAME.
func catalogName(text string) (name string, eventPage, ok bool) {
	if page, ok := feeds.ParsePage(text, "polymarket.com"); ok {
		last := len(page.Segments) - 1
		text, eventPage = page.Segments[last], last > 0 && page.Segments[last-1] == "event"
	}
	return strings.ToLower(text), eventPage, len(text) <= catalogMaxSlug && catalogSlugForm.MatchString(text)
}

// catalogSpellings lists the ways to write a condition id. Protocol V2's has
// 31 bytes, and appears both bare and with a zero byte after it.
func catalogSpellings(id string) []string {
	const bare = len("0x") + 62
	switch {
	case !catalogConditionForm.MatchString(id):
	case len(id) == bare:
		return []string{id, id + "00"}
	case id[bare:] == "00":
		return []string{id, id[:bare]}
	}
	return []string{id}
}
