package polymarket

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sf-engine/sf/market"
)

// UserOrder is an order of the account, as the user channel and REST both give it.
type UserOrder struct {
	ID       string `json:"id"`
	Event    string `json:"type"` // on the user channel only
	Status   string `json:"status"`
	Market   string `json:"market"`
	Asset    string `json:"asset_id"`
	Side     string `json:"side"`
	Price    Amount `json:"price"`
	Original Amount `json:"original_size"`
	Matched  Amount `json:"size_matched"`
	Type     string `json:"order_type"`
	Owner    string `json:"owner"` // an API key
	Funder   string `json:"maker_address"`
}

// Report says what is certain of the order. Unless it has plainly ended it is
// open, which keeps its risk reserved.
func (o *UserOrder) Report(m *market.Market) (market.Report, error) {
	request, err := o.request(m)
	if err != nil {
		return market.Report{}, fmt.Errorf("order %.66q: %w", o.ID, err)
	}
	r := market.Report{
		Kind: market.ReportOpen, MarketID: m.ID, Matched: o.Matched.Size(),
		Order: market.Order{VenueID: strings.ToLower(o.ID), Request: request},
	}
	// A fully matched order can end a fraction of a share short. One that is
	// shorter than that may only have been matched in part.
	filled := request.TimeInForce != market.GTC || request.Size-r.Matched < market.Contract
	if o.cancelled() || o.matched() && filled {
		r.Kind, r.Reason = o.ending()
	}
	return r, nil
}

// UnlistedReport is Report for an order that was missing from the list of open
// ones. If its status neither ends it nor says that it works, as with UNMATCHED,
// it is no evidence either way, and ok is false.
func (o *UserOrder) UnlistedReport(m *market.Market) (r market.Report, ok bool, err error) {
	if r, err = o.Report(m); o.matched() {
		r.Kind, r.Reason = o.ending()
	}
	status := bareStatus(o.Status)
	return r, r.Kind != market.ReportOpen || status == "LIVE" || status == "DELAYED", err
}

func (o *UserOrder) matched() bool { return bareStatus(o.Status) == "MATCHED" }

// cancelled allows for a reason after the status.
func (o *UserOrder) cancelled() bool {
	status := bareStatus(o.Status)
	return o.Event == "CANCELLATION" || strings.HasPrefix(status, "CANCEL") || strings.HasPrefix(status, "INVALID")
}

func (o *UserOrder) ending() (kind market.ReportKind, reason string) {
	if bareStatus(o.Status) == "CANCELED_MARKET_RESOLVED" {
		reason = "the market was resolved"
	}
	if !o.Matched.Given {
		return market.ReportGone, reason
	}
	return market.ReportDone, reason
}

func (o *UserOrder) request(m *market.Market) (r market.Request, err error) {
	if o.ID == "" || !o.Price.isPrice() || !o.Original.isSize() || o.Matched.Size() > market.MaxSize {
		return r, errors.New("it has no valid id, price or size")
	}
	if r.Direction, err = userDirection(m, o.Asset, o.Side); err != nil {
		return r, err
	}
	price := nearestPrice(o.Price.Cents())
	r.Price, r.Size = r.Outcome().Price(price), o.Original.Size()
	switch o.Type {
	case "FAK":
		r.TimeInForce = market.IOC
	case "FOK":
		r.TimeInForce = market.FOK
	}
	if r.TimeInForce != market.GTC && !r.Sell {
		// The size of such a purchase is its budget.
		r.Size = min(market.Size(market.MulDiv(o.Original.Millionths, int64(market.Payout), int64(price), market.Down)), market.MaxSize)
	}
	return r, nil
}
