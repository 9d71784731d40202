package market

// Level is the total size resting at one price.
type Level struct {
	Price Price `json:"price"`
	Size  Size  `json:"size"`
}

// TickKind says what a Tick reports, and so which of its fields are set.
type TickKind uint8

// The kinds of tick.
const (
	// TickDelta adds the signed Size to the level at Side and Price.
	TickDelta TickKind = iota
	// TickLevel sets the level at Side and Price to Size. Best is the venue's
	// own top of book after the change.
	TickLevel
	// TickSnapshot replaces the book with Detail.Levels.
	TickSnapshot
	// TickTrade reports Size traded at Price; Side is the taker's. It never
	// changes the book: every trade has its own book tick.
	TickTrade
	// TickInvalid makes the book unusable, for Detail.Reason, until the next
	// snapshot. The feed that sends it also asks the venue for that snapshot.
	TickInvalid
	// TickLagging says that the feed is complete but late, for Detail.Reason.
	// The book is kept up and not traded on until TickCaughtUp.
	TickLagging
	// TickCaughtUp ends TickLagging.
	TickCaughtUp
	// TickAudit carries, in Detail.Levels, the book as the venue's REST API
	// shows it, to be compared with a book that has been silent.
	TickAudit
	// TickStatus sets Detail.Status. With Settled, Price is what YES paid.
	TickStatus
	// TickGrid sets Detail.Grid.
	TickGrid
	// TickCloseTime sets Detail.CloseTime.
	TickCloseTime
	// TickFeesChanged makes the fees unknown until the terms are fetched again.
	TickFeesChanged
)

// Unstated stands in Tick.Best for a price that the venue left out.
const Unstated Price = -1

// Tick is one thing that a feed learned about one market. A feed reuses the
// memory behind its ticks, so they are valid only until it decodes again.
type Tick struct {
	Kind   TickKind
	Side   Side
	Market Key
	Price  Price
	Size   Size
	// Best is indexed by Side. An empty side reads 0 for bids, Payout for asks.
	Best   [2]Price
	Detail *Detail
}

// Detail holds what the rarer ticks carry, which keeps the common ones small.
type Detail struct {
	Levels    [2][]Level // by Side, in any order
	Reason    string
	Status    Status
	Grid      Grid // the receiver may keep it
	CloseTime Time
}
