package feeds

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sf-engine/sf/market"
)

// RESTLevel is a level as a REST book spells it, in dollars and contracts.
type RESTLevel struct {
	Price string `json:"price"`
	Size  string `json:"size"`
}

// ParseRESTBook reads a book into YES prices, best first. Bids are always in
// YES prices; askTerms says in whose prices the asks are.
func ParseRESTBook(bids, asks []RESTLevel, askTerms market.Outcome) (book [2][]market.Level, err error) {
	if book[market.Bid], err = restSide(market.Bid, bids, market.Yes); err != nil {
		return book, err
	}
	book[market.Ask], err = restSide(market.Ask, asks, askTerms)
	return book, err
}

func restSide(side market.Side, spelled []RESTLevel, terms market.Outcome) ([]market.Level, error) {
	levels := make([]market.Level, 0, len(spelled))
	for _, level := range spelled {
		price, badPrice := market.ParseDollars(level.Price)
		size, badSize := market.ParseSize(level.Size)
		if badPrice != nil || badSize != nil || !price.Tradable() || size < 0 {
			return nil, fmt.Errorf("%.20q contracts at %.20q is not a level", level.Size, level.Price)
		}
		if size > 0 {
			levels = append(levels, market.Level{Price: terms.Price(price), Size: size})
		}
	}
	slices.SortFunc(levels, func(a, b market.Level) int { return int(side.Sign()) * cmp.Compare(b.Price, a.Price) })
	return levels, nil
}
