package polymarket

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sf-engine/sf/market"
)

// UserTrade is a match that the account had a part in, as the user channel and
// REST both give it. It comes again at each change of status.
type UserTrade struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	Market string `json:"market"`
	Role   string `json:"trader_side"`

	// These are the taker's, whichever role the account had.
	TakerOrder string `json:"taker_order_id"`
	Asset      string `json:"asset_id"`
	Side       string `json:"side"`
	Price      Amount `json:"price"`
	Size       Amount `json:"size"`
	Funder     string `json:"maker_address"`

	Makers []MakerEntry `json:"maker_orders"`

	MatchTime    Amount `json:"match_time"`
	MatchTimeAlt Amount `json:"matchtime"`
	LastUpdate   Amount `json:"last_update"`
}

// MakerEntry is one resting order's part in a trade, in its own token's terms.
type MakerEntry struct {
	Order  string `json:"order_id"`
	Owner  string `json:"owner"` // an API key
	Funder string `json:"maker_address"`
	Asset  string `json:"asset_id"`
	Side   string `json:"side"`
	Price  Amount `json:"price"`
	Size   Amount `json:"matched_amount"`
}

// Matched is when the trade was made, by the venue's clock. It is the start of
// 1970 if the venue did not say.
func (t *UserTrade) Matched() time.Time {
	return time.UnixMicro(cmp.Or(t.MatchTime.Millionths, t.MatchTimeAlt.Millionths, t.LastUpdate.Millionths))
}

// Fills returns one fill for each order of the account in the trade, with no
// Time. ours picks the account's makers out from other people's.
func (t *UserTrade) Fills(m *market.Market, ours func(*MakerEntry) bool) ([]market.Fill, error) {
	fills, err := t.makerFills(m, ours)
	if err == nil && (strings.EqualFold(t.Role, "TAKER") || t.Role == "" && len(fills) == 0) {
		var taken market.Fill
		taken, err = t.takerFill(m)
		fills = append(fills, taken)
	}
	for i := range fills {
		err = cmp.Or(err, t.complete(&fills[i], m))
	}
	if err != nil {
		return nil, fmt.Errorf("trade %.40q: %w", t.ID, err)
	}
	return fills, nil
}

func (t *UserTrade) makerFills(m *market.Market, ours func(*MakerEntry) bool) (fills []market.Fill, err error) {
	for i := range t.Makers {
		entry := &t.Makers[i]
		if !ours(entry) {
			continue
		}
		at := slices.IndexFunc(fills, func(f market.Fill) bool { return f.VenueOrderID == entry.Order })
		if at < 0 {
			direction, err := t.makerDirection(m, entry)
			if err != nil {
				return nil, err
			}
			at, fills = len(fills), append(fills, market.Fill{VenueOrderID: entry.Order, Direction: direction})
		}
		if err := entry.addTo(&fills[at], m, m.Fees.Maker); err != nil {
			return nil, err
		}
	}
	return fills, nil
}

// makerDirection can do without the entry's side: a maker is always across the
// book from its taker.
func (t *UserTrade) makerDirection(m *market.Market, entry *MakerEntry) (market.Direction, error) {
	if entry.Side != "" {
		return userDirection(m, entry.Asset, entry.Side)
	}
	taker, err := userDirection(m, t.Asset, t.Side)
	return market.Direction{Side: taker.Side.Opposite(), Sell: taker.Sell != (entry.Asset == t.Asset)}, err
}

// takerFill totals the makers, since the trade's own price need not be their average.
func (t *UserTrade) takerFill(m *market.Market) (f market.Fill, err error) {
	f = market.Fill{VenueOrderID: t.TakerOrder, Taker: true}
	f.Direction, err = userDirection(m, t.Asset, t.Side)
	entries := t.Makers
	if len(entries) == 0 {
		entries = []MakerEntry{{Asset: t.Asset, Price: t.Price, Size: t.Size}}
	}
	for i := range entries {
		err = cmp.Or(err, entries[i].addTo(&f, m, m.Fees.Taker))
	}
	return f, err
}

// addTo adds the entry to a fill, mirroring its price if the fill is of the
// other token. The venue rounds a fee down.
func (e *MakerEntry) addTo(f *market.Fill, m *market.Market, rate market.Rate) error {
	outcome, err := OutcomeOf(m, e.Asset)
	if err != nil {
		return err
	}
	size := e.Size.Size()
	if !e.Price.isPrice() || !e.Size.isSize() || f.Size+size > market.MaxSize {
		return errors.New("it has no valid price or size")
	}
	price := f.Outcome().Cents(outcome.Cents(e.Price.Cents()))
	fee := m.Fees.Formula(rate, nearestPrice(price), size, market.Down)
	f.Size += size
	f.Value += price.Times(size, market.Rounding(!f.Sell))
	f.Fee += fee - fee%max(m.Fees.FeeUnit, 1)
	return nil
}

func (t *UserTrade) complete(f *market.Fill, m *market.Market) error {
	if t.ID == "" || f.VenueOrderID == "" || f.Size == 0 {
		return errors.New("it does not name itself and its orders")
	}
	f.TradeID, f.VenueOrderID, f.MarketID = t.ID, strings.ToLower(f.VenueOrderID), m.ID
	f.Price = f.Outcome().Price(min(max(nearestPrice(f.Value.Per(f.Size, market.Down)), 1), market.Payout-1))
	switch bareStatus(t.Status) {
	case "MINED":
		f.Status = market.Delivered
	case "CONFIRMED":
		f.Status = market.Confirmed
	case "FAILED":
		f.Status = market.Failed
	default:
		f.Status = market.Matched
	}
	return nil
}
