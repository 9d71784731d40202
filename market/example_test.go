package market_test

import (
	"fmt"

	"github.com/sf-engine/sf/market"
)

func Example() {
	price, _ := market.ParsePrice("$0.37")
	size, _ := market.ParseSize("3")
	fees := market.TakerFees(70_000)
	fmt.Printf("%s at %sc cost %s and a fee of %s\n", size, price,
		price.Times(size, market.Up).Money(), fees.Taking(market.Bid, price, size).Money())

	_, err := market.ParsePrice("0.37")
	fmt.Println(err)
	// Output:
	// 3 at 37c cost $1.11 and a fee of $0.048951
	// price 0.37 is ambiguous; write 0.37c for cents or $0.37 for dollars
}
