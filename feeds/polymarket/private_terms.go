package polymarket

import (
	"cmp"
	"context"
	"strings"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

// MarketIDs lists the ids that the market named in an account's record may have.
func MarketIDs(condition string) []string { return catalogSpellings(strings.ToLower(condition)) }

// BookingTerms fetches, from the CLOB alone, what it takes to book a trade in a
// token: its market's ID, Tokens and Fees. It fails with feeds.ErrNotFound.
func BookingTerms(ctx context.Context, clob *feeds.REST, asset string) (*market.Market, error) {
	type pair struct {
		Condition string `json:"condition_id"`
		Yes       string `json:"primary_token_id"`
		No        string `json:"secondary_token_id"`
	}
	tokens, err := restLookUp[pair](ctx, clob, "/markets-by-token/", asset)
	if err != nil {
		return nil, err
	}
	trading, err := restLookUp[restTrading](ctx, clob, "/clob-markets/", tokens.Condition)
	if feeds.UnlessNotFound(err) != nil {
		return nil, err
	}
	// The CLOB leaves out the schedule of a market that has no fee.
	trading.Fee.Rate = cmp.Or(trading.Fee.Rate, "0")
	return &market.Market{
		ID: strings.ToLower(tokens.Condition), Venue: Venue, Tokens: [2]string{tokens.Yes, tokens.No}, Fees: restFee(trading.Fee).schedule(),
	}, nil
}
