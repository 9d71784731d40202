package exchange

// Statement is a venue's record of the account, in YES terms.
type Statement struct {
	Orders     []OrderRecord
	Positions  map[string]Num // YES less NO, by market id
	Cash, Fees Num
	SelfTrades int // times that one order of the account met another
}

// OrderRecord is one order, resting or finished.
type OrderRecord struct {
	ID, Market          string
	Side                Side
	Price, Size, Filled Num
	Live, Complete      bool
}
