package kalshi

import (
	"cmp"
	"fmt"
	"time"

	"github.com/sf-engine/sf/market"
)

// Order is one of the account's orders, as the private stream and REST give it.
type Order struct {
	ID         string       `json:"order_id"`
	ClientID   string       `json:"client_order_id"`
	Ticker     string       `json:"ticker"`
	Status     string       `json:"status"`
	Side       *market.Side `json:"book_side"`
	Price      string       `json:"yes_price_dollars"`
	Initial    market.Size  `json:"initial_count_fp"`
	Filled     *market.Size `json:"fill_count_fp"`
	Remaining  *market.Size `json:"remaining_count_fp"`
	Reason     string       `json:"last_update_reason"`
	Subaccount int          `json:"subaccount_number"`
}

// orderEndings words the reasons for which Kalshi itself removes an order.
var orderEndings = map[string]string{
	"PostOnlyCrossCancel":    "it would have crossed the book",
	"ReduceOnlyCancel":       "there was no position left to reduce",
	"SettlementBoundsCancel": "its price is outside the market's settlement bounds",
	"SelfTradeCancel":        "it would have traded with another order of this account",
	"ExpiryCancel":           "it expired",
	"CloseCancel":            "the market closed",
	"HaltCancel":             "trading was paused",
}

// Report restates the order. One of a status that we do not know counts as
// open, so that its risk stays reserved.
func (o *Order) Report() (market.Report, error) {
	price, err := market.ParseDollars(o.Price)
	if err != nil || price < 0 || price > market.Payout || o.ID == "" || o.Ticker == "" || o.Status == "" || o.Side == nil ||
		!validCount(o.Filled) || !validCount(o.Remaining) || !validCount(&o.Initial) {
		return market.Report{}, fmt.Errorf("order %.40q has no valid market, status, side, price or size", o.ID)
	}
	r := market.Report{Kind: market.ReportOpen, MarketID: o.Ticker, Matched: *o.Filled, Order: market.Order{
		Identity: o.ClientID, VenueID: o.ID,
		Request: market.Request{Direction: market.Direction{Side: *o.Side}, Price: price, Size: *o.Filled + *o.Remaining},
	}}
	if o.Status == "canceled" || o.Status == "executed" {
		r.Kind, r.Reason, r.Order.Size = market.ReportDone, orderEndings[o.Reason], max(o.Initial, *o.Filled)
	}
	return r, nil
}

// Fill is one of the account's fills. The stream and REST name some of its
// fields differently, so those are here twice.
type Fill struct {
	TradeID          string       `json:"trade_id"`
	FillID           string       `json:"fill_id"`
	OrderID          string       `json:"order_id"`
	ClientID         string       `json:"client_order_id"`
	MarketTicker     string       `json:"market_ticker"`
	Ticker           string       `json:"ticker"`
	Side             *market.Side `json:"book_side"`
	Price            string       `json:"yes_price_dollars"`
	Count            *market.Size `json:"count_fp"`
	Fee              *market.Cash `json:"fee_cost"`
	Taker            bool         `json:"is_taker"`
	Millis           int64        `json:"ts_ms"`
	Created          time.Time    `json:"created_time"`
	Subaccount       int          `json:"subaccount"`
	SubaccountNumber int          `json:"subaccount_number"`
}

// Report restates the fill as a purchase, which is how Kalshi sees every trade.
// ours converts a time by Kalshi's clock.
func (f *Fill) Report(ours func(time.Time) market.Time) (market.Report, error) {
	trade, ticker, at := cmp.Or(f.TradeID, f.FillID), cmp.Or(f.MarketTicker, f.Ticker), f.Created
	if f.Millis != 0 {
		at = time.UnixMilli(f.Millis)
	}
	price, err := market.ParseDollars(f.Price)
	if err != nil || !price.Tradable() || trade == "" || f.OrderID == "" || ticker == "" || f.Side == nil ||
		!validCount(f.Count) || *f.Count == 0 || f.Fee == nil || at.Unix() <= 0 {
		return market.Report{}, fmt.Errorf("fill %.40q has no valid order, market, side, price, size, fee or time", trade)
	}
	bought := market.Direction{Side: *f.Side}
	return market.Report{
		Kind: market.ReportFill, MarketID: ticker, Order: market.Order{Identity: f.ClientID, VenueID: f.OrderID},
		Fill: market.Fill{
			TradeID: trade, VenueOrderID: f.OrderID, MarketID: ticker, Time: ours(at), Direction: bought,
			Price: price, Size: *f.Count, Value: bought.Value(price, *f.Count), Fee: *f.Fee, Taker: f.Taker, Status: market.Confirmed,
		},
	}, nil
}

func validCount(size *market.Size) bool { return size != nil && *size >= 0 && *size <= market.MaxSize }
