package thesis

import "github.com/sf-engine/sf/market"

// Link ties a market's price to a node.
type Link struct {
	MarketID string `json:"marketId"`
	NodeID   string `json:"relatedNodeId"`
	Anchor   Anchor `json:"linked"`
	// Gap says why the market is thought to be wrong.
	Gap string `json:"edgeType,omitempty"`
}

// Anchor is how things stood when a market was linked. Every later price is worked
// out from it, so moving a node and moving it back restores the price exactly.
type Anchor struct {
	Mid         market.Cents `json:"marketPrice"`
	Price       market.Price `json:"thesisPrice"`
	Probability market.Rate  `json:"probability"`
}

func (a Anchor) valid() bool {
	return a.Mid > 0 && a.Mid < market.Payout.Cents() && a.Price >= 0 && a.Price <= market.Payout && a.Probability > 0 && a.Probability <= market.Whole
}

// priceAt scales the premium over the mid with the node's probability, rounding
// toward the mid. Scaling alone never takes a price outside 1 to 99 cents.
func (a Anchor) priceAt(p market.Rate) market.Price {
	premium := a.Price.Cents() - a.Mid
	scaled := market.Cents(market.MulDiv(int64(market.Abs(premium)), int64(p), int64(a.Probability), market.Down))
	price := (a.Mid + scaled).Price(market.Down)
	if premium < 0 {
		price = (a.Mid - scaled).Price(market.Up)
	}
	return min(max(price, min(a.Price, market.Cent)), max(a.Price, market.Cent.Complement()))
}

// Price is what the thesis makes of a linked market, whether or not that is in force.
func (t *Thesis) Price(l Link) market.Price {
	return l.Anchor.priceAt(t.Tree.Node(l.NodeID).Probability)
}

// MarketIDs lists the linked markets.
func (t *Thesis) MarketIDs() (ids []string) {
	for _, l := range t.Links {
		ids = append(ids, l.MarketID)
	}
	return ids
}

// Claims lists, for each market, the theses that would price it. A flagged one still
// counts, so that breaking a kill condition never puts another's price in force.
type Claims map[string][]*Thesis

// ClaimsOf gathers the claims of theses.
func ClaimsOf(theses []*Thesis) Claims {
	claims := Claims{}
	for _, t := range theses {
		for _, l := range t.Links {
			if t.Standing == Active {
				claims[l.MarketID] = append(claims[l.MarketID], t)
			}
		}
	}
	return claims
}

// Rivals lists the other theses that claim a market.
func (c Claims) Rivals(t *Thesis, marketID string) (ids []string) {
	for _, other := range c[marketID] {
		if other.ID != t.ID {
			ids = append(ids, other.ID)
		}
	}
	return ids
}

// Prices is the price of each market that has one claim, by a thesis that is not flagged.
func (c Claims) Prices() map[string]Priced {
	prices := map[string]Priced{}
	for id, theses := range c {
		for _, l := range theses[0].Links {
			if t := theses[0]; l.MarketID == id && len(theses) == 1 && t.Status() == Active {
				prices[id] = Priced{ThesisID: t.ID, Price: t.Price(l)}
			}
		}
	}
	return prices
}

// Priced is a price and its source.
type Priced struct {
	ThesisID string
	Price    market.Price
}
