package market

// TimeInForce says what becomes of the part of an order that does not fill at once.
type TimeInForce uint8

// The kinds of order.
const (
	GTC TimeInForce = iota // it rests
	IOC                    // it is cancelled
	FOK                    // the whole order is
)

var timeInForceNames = []string{"gtc", "ioc", "fok"}

func (t TimeInForce) String() string { return timeInForceNames[t] }

// MarshalText writes "gtc", "ioc" or "fok".
func (t TimeInForce) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads them.
func (t *TimeInForce) UnmarshalText(text []byte) error { return ParseName(t, timeInForceNames, text) }

// Direction is which way a trade goes, in the book's terms.
type Direction struct {
	Side Side `json:"bookSide"`
	// Sell is set when what is held is given up: an ask then sells YES and a bid
	// sells NO. Otherwise a bid buys YES and an ask buys NO.
	Sell bool `json:"sell"`
}

// Buying is the direction that buys an outcome.
func Buying(o Outcome) Direction { return Direction{Side: o.BuySide()} }

// Selling is the direction that sells a holding of an outcome.
func Selling(o Outcome) Direction { return Direction{Side: o.BuySide().Opposite(), Sell: true} }

// Outcome is the contract that is bought or sold.
func (d Direction) Outcome() Outcome {
	if d.Sell {
		return d.Side.Buys().Opposite()
	}
	return d.Side.Buys()
}

// Verb is "buy" or "sell".
func (d Direction) Verb() string {
	if d.Sell {
		return "sell"
	}
	return "buy"
}

// Value is the cash that changes hands for size contracts at the YES price p,
// before fees and rounded against us.
func (d Direction) Value(p Price, size Size) Cash {
	return d.Outcome().Price(p).Times(size, Rounding(!d.Sell))
}

// Request is the terms of a limit order. Two that are equal are interchangeable.
type Request struct {
	Direction
	TimeInForce TimeInForce `json:"tif"`
	PostOnly    bool        `json:"postOnly"`
	// Guarded orders are removed by the venue if we stop tending them.
	Guarded bool  `json:"guarded"`
	Price   Price `json:"yesPrice"`
	Size    Size  `json:"size"`
	// Expires, if set, has the venue take a resting order off by itself.
	Expires Time `json:"expiresAt,omitempty"`
}

// Order is a request with its names.
type Order struct {
	ID ID `json:"id"`
	// Identity is what the venue can know the order by before it has answered:
	// a client order id, or the order's hash.
	Identity string `json:"identity"`
	VenueID  string `json:"venueOrderId"`
	Request
}
