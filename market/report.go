package market

import "time"

// ReportKind says what a Report tells, and so which of its fields are set.
type ReportKind uint8

// The kinds of report. They may come in any order, and more than once.
const (
	// ReportSigned answers a request to prepare Order.ID, with Order.Identity,
	// and Order.VenueID too if that is known before sending.
	ReportSigned ReportKind = iota
	// ReportOpen says that the venue holds the order, with Matched traded so far.
	ReportOpen
	// ReportDone says that the order is off the book, with Matched traded in all.
	ReportDone
	// ReportGone says that it is off the book, but not how much had traded.
	ReportGone
	// ReportRefused says that the order was certainly not placed: see Refusal,
	// Reason and Wait.
	ReportRefused
	// ReportUnknown says that the order may or may not have been placed.
	ReportUnknown
	// ReportCancelFailed says that a cancel may not have worked. It is tried
	// again, after Wait if that is set, and the order is looked up.
	ReportCancelFailed
	// ReportExtended says that a guarded order's lease has been renewed.
	ReportExtended
	// ReportFill carries Fill, and Order.Identity if the venue gave it.
	ReportFill
	// ReportUnreadable says that a record of the account in MarketID makes no sense,
	// for Reason. That market takes no new risk until a statement has none such.
	ReportUnreadable
)

// Refusal is the class of a definite refusal, which decides what happens next.
type Refusal uint8

// The classes.
const (
	// RefusedInvalid would be refused again. A few in a row pause the market.
	RefusedInvalid Refusal = iota
	// RefusedMissed lost a race with the book: a post-only order that would have
	// crossed, or an order that could not fill.
	RefusedMissed
	// RefusedFunds lacks cash, or shares that have settled.
	RefusedFunds
	// RefusedBusy was not looked at: a rate limit, a restart or no connection.
	// The account sends no new order for Wait.
	RefusedBusy
	// RefusedFatal means that no order will work, as with a retired endpoint.
	// It stops the venue until trading is resumed.
	RefusedFatal
)

// Report is one thing that a gateway learned about one order. The order is
// named by any of Order.ID, Order.Identity and Order.VenueID. A report of an
// order that may have been made elsewhere also has MarketID and Order.Request.
type Report struct {
	Kind     ReportKind
	Refusal  Refusal
	MarketID string
	Order    Order
	Matched  Size
	Reason   string
	Wait     time.Duration
	Fill     Fill
}

// Unreadable is the report of a record that makes no sense.
func Unreadable(marketID string, cause error) Report {
	return Report{Kind: ReportUnreadable, MarketID: marketID, Reason: cause.Error()}
}

// Holding is what a venue says that the account holds in one market.
type Holding struct {
	MarketID string
	Held     [2]Size // by Outcome
	Cost     [2]Cash
}

// Balance is the cash that can be spent on one shard.
type Balance struct {
	Shard int  `json:"shard"`
	Cash  Cash `json:"cash"`
}

// Inquiry is what the core needs a Statement to cover.
type Inquiry struct {
	// Since is how far back to read fills; zero on an account's first reading.
	Since Time
	// Orders must each be reported if the venue has any trace of them.
	Orders []Lookup
	// KnowsCash lets a venue whose balance is slow to read leave Statement.Balances nil.
	KnowsCash bool
	// Markets are those in which the ledger has a holding or an order.
	Markets []*Market
}

// Lookup names an order whose state is wanted.
type Lookup struct {
	Order  Order
	Market *Market
	// NotBefore is the earliest that it can have been sent.
	NotBefore Time
}

// Statement is a complete reading of an account. Its times are by our clock.
type Statement struct {
	// Began is when the reading started. AsOf is how fresh the venue says that
	// its answers are, or Began if it does not say.
	Began, AsOf Time
	// Reports has every open order, every order asked for that was found, and
	// every fill since the time asked for, oldest first.
	Reports  []Report
	Holdings []Holding
	Balances []Balance
	Terms    AccountTerms
}

// Bucket is a venue's token bucket.
type Bucket struct {
	PerSecond int64 `json:"perSecond"`
	Burst     int64 `json:"burst"`
}

// AccountTerms is how a venue lets an account trade.
type AccountTerms struct {
	// Orders is the bucket for new orders and lease renewals. Cancels draw on it
	// too unless they have their own. A zero bucket has no limit.
	Orders, Cancels       Bucket
	OrderCost, CancelCost int64
	// PreparedLife, if set, is the age at which an unsent order is signed anew.
	PreparedLife time.Duration
	// Lease, if set, is how long a guarded order lives unless it is extended.
	Lease time.Duration
	// Heartbeat, if set, is how often the venue must hear from us to keep
	// guarded orders.
	Heartbeat time.Duration
}
