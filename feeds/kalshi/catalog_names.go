package kalshi

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

var catalogTickerForm = regexp.MustCompile(`^[\pL\pN][^\s\pC/?#]*$`)

const catalogMaxTicker = 200

// Likely reports whether text is written as only a Kalshi market would be.
func Likely(text string) bool {
	ticker, ok := catalogTicker(text)
	return ok && (strings.Contains(text, "/") || strings.HasPrefix(ticker, "KX") || text == ticker && text != strings.ToLower(text))
}

// Matches reports, without asking the venue, whether text names m.
func Matches(m *market.Market, text string) (market.Outcome, bool) {
	ticker, ok := catalogTicker(text)
	return market.Yes, ok && strings.EqualFold(ticker, m.ID)
}

// catalogTicker is the ticker in text: of a market, an event or a series.
func catalogTicker(text string) (string, bool) {
	if page, ok := feeds.ParsePage(text, "kalshi.com", "kalshi.co"); ok {
		text = catalogPageTicker(page)
	}
	return strings.ToUpper(text), len(text) <= catalogMaxTicker && catalogTickerForm.MatchString(text)
}

// catalogPageTicker reads /markets/SERIES/TITLE/EVENT, which may stop early
// and may select one market in its query.
func catalogPageTicker(page feeds.Page) string {
	const seriesPage = 3
	ticker := page.Segments[len(page.Segments)-1]
	if len(page.Segments) == seriesPage && page.Segments[0] == "markets" {
		ticker = page.Segments[1]
	}
	if strings.HasPrefix(strings.ToUpper(page.Fragment), strings.ToUpper(ticker)+"-") {
		ticker = page.Fragment
	}
	query := page.Query()
	return cmp.Or(query.Get("op_market_ticker"), query.Get("marketTicker"), ticker)
}
