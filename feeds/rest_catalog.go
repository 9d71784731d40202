package feeds

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/sf-engine/sf/market"
)

// Listing is a market as a search shows it. Its prices come from a venue's
// cached metadata and are not for trading on.
type Listing struct {
	ID        string        `json:"marketId"`
	Venue     market.Venue  `json:"venue"`
	Name      string        `json:"name"`
	Title     string        `json:"title"`
	Bid       *market.Price `json:"bid"`
	Ask       *market.Price `json:"ask"`
	Volume    market.Size   `json:"volume"` // over the market's life
	CloseTime market.Time   `json:"closeTime"`
}

// ListedPrice reads a listing's bid or ask, in dollars. It is nil for an empty
// side, which the venues spell as 0 or 1.
func ListedPrice(dollars string) *market.Price {
	if p, err := market.ParseDollars(dollars); err == nil && p.Tradable() {
		return &p
	}
	return nil
}

// Rank puts the most traded listings first and drops repeats of a market.
func Rank(listings []Listing) []Listing {
	slices.SortFunc(listings, func(a, b Listing) int {
		return cmp.Or(cmp.Compare(b.Volume, a.Volume), cmp.Compare(a.Name, b.Name))
	})
	seen := make(map[string]bool, len(listings))
	return slices.DeleteFunc(listings, func(l Listing) bool {
		repeat := seen[l.ID]
		seen[l.ID] = true
		return repeat
	})
}

// HasWords reports whether each of the words occurs in some text, in any
// letter case.
func HasWords(words string, texts ...string) bool {
	all := strings.ToLower(strings.Join(texts, " "))
	for word := range strings.FieldsSeq(strings.ToLower(words)) {
		if !strings.Contains(all, word) {
			return false
		}
	}
	return true
}

// ChoiceError says that a name stands for a group of markets, such as an event.
type ChoiceError struct {
	Name    string
	Markets []Listing
}

func (e *ChoiceError) Error() string {
	const shown = 50
	lines := []string{fmt.Sprintf("%s is not a single market; it holds %d:", restExcerpt(e.Name), len(e.Markets))}
	for _, m := range e.Markets[:min(len(e.Markets), shown)] {
		lines = append(lines, "  "+restExcerpt(m.Name)+"  "+restExcerpt(m.Title))
	}
	if more := len(e.Markets) - shown; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more, less traded", more))
	}
	return strings.Join(lines, "\n")
}

// Page is the address of a page on a venue's web site.
type Page struct {
	*url.URL
	Segments []string // of the path; at least one
}

// ParsePage reads text, with or without its scheme, as a page within one of
// the domains. The page is never fetched.
func ParsePage(text string, domains ...string) (Page, bool) {
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	if err != nil {
		return Page{}, false
	}
	host := "." + strings.ToLower(address.Hostname())
	within := slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix(host, "."+domain) })
	segments := strings.FieldsFunc(address.Path, func(r rune) bool { return r == '/' })
	return Page{address, segments}, within && len(segments) > 0
}
