package kalshi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

const catalogSizeStep = market.Contract / 100

type restMarket struct {
	Ticker         string       `json:"ticker"`
	Event          string       `json:"event_ticker"`
	Shard          *int         `json:"exchange_index"`
	Status         string       `json:"status"`
	Subtitle       string       `json:"yes_sub_title"`
	RulesPrimary   string       `json:"rules_primary"`
	RulesSecondary string       `json:"rules_secondary"`
	CloseTime      market.Time  `json:"close_time"`
	ExpectedExpiry market.Time  `json:"expected_expiration_time"`
	PriceRanges    []PriceRange `json:"price_ranges"`
	Notional       string       `json:"notional_value_dollars"`
	Bid            string       `json:"yes_bid_dollars"`
	Ask            string       `json:"yes_ask_dollars"`
	Volume         string       `json:"volume_fp"`
	Result         string       `json:"result"`
	Settlement     string       `json:"settlement_value_dollars"`
}

type restEvent struct {
	Ticker        string       `json:"event_ticker"`
	Series        string       `json:"series_ticker"`
	Shard         int          `json:"exchange_index"`
	Title         string       `json:"title"`
	Subtitle      string       `json:"sub_title"`
	FeeType       string       `json:"fee_type_override"`
	FeeMultiplier json.Number  `json:"fee_multiplier_override"`
	Markets       []restMarket `json:"markets"`
}

// terms is everything but the fees.
func (r *restMarket) terms(event *restEvent) (*market.Market, error) {
	grid, err := ParseGrid(r.PriceRanges)
	if err != nil {
		return nil, err
	}
	if payout, _ := market.ParseDollars(cmp.Or(r.Notional, "1")); payout != market.Payout {
		return nil, fmt.Errorf("its contracts pay %.20q dollars, and only $1 contracts are supported", r.Notional)
	}
	m := &market.Market{
		ID:             r.Ticker,
		Venue:          Venue,
		Name:           r.Ticker,
		Title:          r.title(event),
		Rules:          strings.TrimSpace(r.RulesPrimary + "\n\n" + r.RulesSecondary),
		Event:          r.Event,
		CloseTime:      r.CloseTime,
		ExpectedExpiry: r.ExpectedExpiry,
		ClosesOnTime:   true,
		Grid:           grid,
		MinSize:        catalogSizeStep,
		SizeStep:       catalogSizeStep,
		Netted:         true,
		Shard:          *cmp.Or(r.Shard, &event.Shard),
	}
	m.Status, m.Settlement = r.state()
	return m, nil
}

// title joins the event's question and the market's answer to it; a market's
// own title is deprecated.
func (r *restMarket) title(event *restEvent) string {
	if event.Title == "" || strings.Contains(r.Subtitle, event.Title) {
		return r.Subtitle
	}
	return strings.TrimSuffix(event.Title+" - "+r.Subtitle, " - ")
}

// state counts a result only once it is final: until then it can be disputed
// and amended. A status that we do not know does not trade.
func (r *restMarket) state() (market.Status, *market.Price) {
	switch r.Status {
	case "active":
		return market.Open, nil
	case "closed", "determined", "disputed", "amended":
		return market.Closed, nil
	case "finalized":
		paid, err := market.ParseDollars(cmp.Or(r.Settlement, map[string]string{"yes": "1", "no": "0"}[r.Result]))
		if err != nil || paid < 0 || paid > market.Payout {
			return market.Closed, nil
		}
		return market.Settled, &paid
	}
	return market.Paused, nil
}

func (r *restMarket) listing(event *restEvent) feeds.Listing {
	var volume market.Size
	_ = volume.UnmarshalJSON([]byte(r.Volume)) // an unreadable volume ranks last
	return feeds.Listing{
		ID:        r.Ticker,
		Venue:     Venue,
		Name:      r.Ticker,
		Title:     r.title(event),
		Bid:       feeds.ListedPrice(r.Bid),
		Ask:       feeds.ListedPrice(r.Ask),
		Volume:    volume,
		CloseTime: r.CloseTime,
	}
}
