package gateway

// Topic is the part of an account that a Finding concerns.
type Topic string

// The topics.
const (
	Account    Topic = "account"
	RateLimit  Topic = "rate"
	Geoblock   Topic = "geoblock"
	Wallet     Topic = "wallet"
	Cash       Topic = "cash"
	Allowances Topic = "allowances"
	Clock      Topic = "clock"
)

// Finding is something amiss with an account, found before any order.
type Finding struct {
	Topic  Topic  `json:"topic"`
	Text   string `json:"text"`
	Remedy string `json:"remedy"`
}

func (f Finding) String() string { return f.Text + " " + f.Remedy }
