package signer

import (
	"fmt"

	"github.com/sf-engine/sf/market"
)

// Amounts is what an order gives (Maker) and gets (Taker), in millionths. The
// names are the venue's, and have nothing to do with who provides liquidity.
type Amounts struct{ Maker, Taker uint64 }

// hundredth is the step of the quantity that a trader chooses, shares or cash.
const hundredth = 10_000

// ShareAmounts is for an order of a number of shares: any sale, and a purchase
// that can rest. The price is the token's own, and size is cut to two decimals,
// which makes the cash exact.
func ShareAmounts(sell bool, price, tick market.Price, size market.Size) (Amounts, error) {
	if err := market.UniformGrid(tick).Check(price, market.Yes); err != nil {
		return Amounts{}, err
	}
	if size < hundredth || size > market.MaxSize {
		return Amounts{}, fmt.Errorf("size %s must be from 0.01 to %s shares", size, market.MaxSize)
	}
	size -= size % hundredth
	shares, cash := uint64(size), uint64(price.Times(size, market.Down))
	if sell {
		return Amounts{Maker: shares, Taker: cash}, nil
	}
	return Amounts{Maker: cash, Taker: shares}, nil
}

// BudgetAmounts is for a FAK or FOK purchase, which spends a budget, cut to
// whole cents, on however many shares it gets at price or better. The shares
// are rounded down: rounding up would put the order just under the ask.
func BudgetAmounts(price, tick market.Price, budget market.Cash) (Amounts, error) {
	if err := market.UniformGrid(tick).Check(price, market.Yes); err != nil {
		return Amounts{}, err
	}
	budget -= budget % hundredth
	shares := market.MulDiv(int64(budget), int64(market.Payout), int64(price), market.Down)
	if budget <= 0 || shares > int64(market.MaxSize) {
		return Amounts{}, fmt.Errorf("the budget must be at least a cent, and buy at most %s shares", market.MaxSize)
	}
	shares -= shares % derivedStep(tick)
	if market.MulDiv(int64(budget), int64(market.Payout), shares, market.Down) > int64(price) {
		return Amounts{}, fmt.Errorf("%s is too little to spend at %sc: rounding the shares would raise the price; spend more", budget.Money(), price)
	}
	return Amounts{Maker: uint64(budget), Taker: uint64(shares)}, nil
}

// derivedStep is the step of the amount that follows from the chosen one: it
// may have two decimals more than the tick.
func derivedStep(tick market.Price) int64 {
	step := int64(1)
	for ; tick%10 == 0; tick /= 10 {
		step *= 10
	}
	return step
}
