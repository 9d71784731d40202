package market

// FillStatus is how far a trade has settled. It only moves forward.
type FillStatus uint8

// The statuses. A venue that settles at once reports only Confirmed.
const (
	Matched   FillStatus = iota // counts toward risk, but cannot be sold yet
	Delivered                   // can be sold, and can still fail
	Confirmed                   // final
	Failed                      // final: it never happened
)

var fillStatusNames = []string{"matched", "delivered", "confirmed", "failed"}

func (s FillStatus) String() string { return fillStatusNames[s] }

// Final reports whether the status can no longer change.
func (s FillStatus) Final() bool { return s >= Confirmed }

// MarshalText writes the status's name.
func (s FillStatus) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads it.
func (s *FillStatus) UnmarshalText(text []byte) error { return ParseName(s, fillStatusNames, text) }

// Fill is one order's part in one trade. TradeID and VenueOrderID together name it.
type Fill struct {
	TradeID      string `json:"tradeId"`
	VenueOrderID string `json:"venueOrderId"`
	MarketID     string `json:"marketId"`
	Time         Time   `json:"time"`
	Direction
	Price Price `json:"yesPrice"` // rounded, if the trade took several levels
	Size  Size  `json:"size"`
	// Value is exactly what was paid or received for Outcome(), before Fee.
	Value  Cash       `json:"value"`
	Fee    Cash       `json:"fee"`
	Taker  bool       `json:"taker"`
	Status FillStatus `json:"status"`
}

// Mirror restates a purchase of one outcome as a sale of the other, and back.
// On a netted market they are the same trade.
func (f *Fill) Mirror() {
	f.Sell = !f.Sell
	f.Value = Payout.Times(f.Size, Down) - f.Value
}
