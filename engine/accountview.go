package engine

import "github.com/sf-engine/sf/market"

// Trade is a direction in the words that a trader uses.
type Trade struct {
	Action string         `json:"action"` // "buy" or "sell"
	Side   market.Outcome `json:"side"`
}

// TradeOf restates d.
func TradeOf(d market.Direction) Trade { return Trade{Action: d.Verb(), Side: d.Outcome()} }

// OrderStatus is an order's state in the words that a trader uses.
type OrderStatus string

// The statuses.
const (
	StatusPending    OrderStatus = "pending" // on its way, or its fills are
	StatusUnknown    OrderStatus = "unknown"
	StatusResting    OrderStatus = "resting"
	StatusCancelling OrderStatus = "cancelling"
	StatusFilled     OrderStatus = "filled"
	StatusCancelled  OrderStatus = "cancelled" // perhaps after filling in part
	StatusRejected   OrderStatus = "rejected"
)

// OrderView is an order, with prices in the terms of its own outcome.
type OrderView struct {
	ID      market.ID `json:"id"`
	VenueID string    `json:"venueOrderId,omitempty"`
	MarketRef
	Trade
	Paper       bool               `json:"paper"`
	Price       market.Price       `json:"price"`
	Size        market.Size        `json:"size"`
	Filled      market.Size        `json:"filled"`
	Average     *market.Cents      `json:"averagePrice"`
	Fees        market.Cash        `json:"fees"`
	TimeInForce market.TimeInForce `json:"tif"`
	PostOnly    bool               `json:"postOnly"`
	Status      OrderStatus        `json:"status"`
	Reason      string             `json:"reason,omitempty"`
	Rule        string             `json:"rule,omitempty"` // of the risk gate, if that rejected it
	Source      Source             `json:"source"`
	Owner       market.ID          `json:"owner,omitempty"`
	Created     market.Time        `json:"createdAt"`
}

// Ended reports whether the order can trade no more, and its fills are all known.
func (v *OrderView) Ended() bool {
	return v.Status == StatusFilled || v.Status == StatusCancelled || v.Status == StatusRejected
}

func (o *Order) status() OrderStatus {
	switch {
	case o.State == Unknown:
		return StatusUnknown
	case o.State == Closing || o.State == Open && o.CancelWanted:
		return StatusCancelling
	case o.State == Open && o.awaited() == 0:
		return StatusResting
	case !o.Booked():
		return StatusPending
	case o.Refused:
		return StatusRejected
	case o.Size-o.Filled <= dust:
		return StatusFilled
	default:
		return StatusCancelled
	}
}

// DescribeOrder is the view of an order's record.
func (e *Engine) DescribeOrder(o *Order) OrderView {
	v := OrderView{
		ID: o.ID, VenueID: o.VenueID, MarketRef: e.refTo(o.Place), Trade: TradeOf(o.Direction), Paper: o.Mode == Paper,
		Price: o.Outcome().Price(o.Price), Size: o.Size, Filled: o.Filled, Average: average(o.Paid, o.Filled), Fees: o.Fees,
		TimeInForce: o.TimeInForce, PostOnly: o.PostOnly, Status: o.status(), Reason: o.Reason, Rule: o.Rule,
		Source: o.Source, Owner: o.Owner, Created: o.Created,
	}
	if v.Status == StatusFilled {
		v.Reason = ""
	}
	return v
}

func (e *Engine) refTo(p Place) MarketRef {
	if m := e.byID[p.MarketID]; m != nil {
		return RefTo(m.terms)
	}
	return RefTo(&market.Market{ID: p.MarketID, Venue: p.Venue})
}

func average(value market.Cash, size market.Size) *market.Cents {
	if size <= 0 {
		return nil
	}
	return new(value.Per(size, market.Down))
}

// Order describes an order that is working or has lately ended.
func (e *Engine) Order(id market.ID) (OrderView, bool) {
	if o := e.orders.byID[id]; o != nil {
		return e.DescribeOrder(&o.Order), true
	}
	return OrderView{}, false
}

// Orders describes a mode's orders that can still fill, or whose fills are awaited.
func (e *Engine) Orders(mode Mode) []OrderView {
	views := []OrderView{}
	for s := range e.desks[mode].eachStake {
		for _, o := range s.orders {
			views = append(views, e.DescribeOrder(&o.Order))
		}
	}
	return views
}

// FillView is a fill, with its price in the terms of its own outcome.
type FillView struct {
	TradeID string      `json:"tradeId"`
	OrderID market.ID   `json:"orderId"`
	Time    market.Time `json:"time"`
	MarketRef
	Trade
	Paper  bool              `json:"paper"`
	Price  market.Cents      `json:"price"`
	Size   market.Size       `json:"size"`
	Value  market.Cash       `json:"value"`
	Fee    market.Cash       `json:"fee"`
	Taker  bool              `json:"taker"`
	Status market.FillStatus `json:"status"`
	Source Source            `json:"source"`
	Owner  market.ID         `json:"owner,omitempty"`
}

// DescribeFill is the view of a fill's record.
func (e *Engine) DescribeFill(f *Fill) FillView {
	price := f.Outcome().Price(f.Price).Cents()
	if f.Size > 0 && market.Abs(price.Times(f.Size, market.Down)-f.Value) > 1 {
		price = f.Value.Per(f.Size, market.Down)
	}
	return FillView{
		TradeID: f.TradeID, OrderID: f.OrderID, Time: f.Time, Trade: TradeOf(f.Direction), Paper: f.Mode == Paper,
		MarketRef: e.refTo(Place{Venue: f.Venue, MarketID: f.MarketID}),
		Price:     price, Size: f.Size, Value: f.Value, Fee: f.Fee, Taker: f.Taker, Status: f.Status,
		Source: f.Source, Owner: f.Owner,
	}
}

// PositionView is an account's ledger in one market.
type PositionView struct {
	MarketRef
	Paper bool `json:"paper"`
	// Position is Yes less No.
	Position market.Size `json:"position"`
	Yes      market.Size `json:"yes"`
	No       market.Size `json:"no"`
	// Average is the cost of a contract of the larger holding, in its own terms.
	Average  *market.Cents `json:"averagePrice"`
	Cost     market.Cash   `json:"cost"`
	Mark     *market.Cents `json:"mark"` // a YES price
	Exposure market.Cash   `json:"exposure"`
	Profit
	// Difference is set while the venue lastingly disagrees, which blocks new risk.
	Difference string `json:"difference,omitempty"`
}

// Closed reports whether nothing is held, by the ledger or by the venue.
func (v PositionView) Closed() bool { return v.Yes == 0 && v.No == 0 && v.Difference == "" }

// Positions describes a mode's ledger in every market in which it has held
// anything, closed positions included.
func (e *Engine) Positions(mode Mode) []PositionView {
	views := []PositionView{}
	for s := range e.desks[mode].eachStake {
		if s.Ledger != (Ledger{}) || s.difference.lasting {
			views = append(views, s.view())
		}
	}
	return views
}

func (s *stake) view() PositionView {
	larger := market.Yes
	if s.Net() < 0 {
		larger = market.No
	}
	v := PositionView{
		MarketRef: RefTo(s.m.terms), Paper: s.Mode == Paper, Position: s.Net(), Yes: s.Held[market.Yes], No: s.Held[market.No],
		Average: average(s.Cost[larger], s.Held[larger]), Cost: s.Invested(), Exposure: s.tally.exposure, Profit: s.Ledger.profit(s.Mark),
	}
	if s.Mark != 0 {
		v.Mark = new(s.Mark)
	}
	if s.difference.lasting {
		v.Difference = s.describeDifference()
	}
	return v
}
