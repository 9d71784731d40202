package polymarket_test

import (
	"fmt"

	"github.com/sf-engine/sf/feeds/polymarket"
	"github.com/sf-engine/sf/market"
)

func ExampleDecoder() {
	d := polymarket.NewDecoder(nil)
	d.Watch(0, &market.Market{ID: "0xc0", Tokens: [2]string{"11", "22"}})
	d.Decode(0, []byte(`[{"market":"0xc0","asset_id":"11","bids":[],"asks":[],"event_type":"book"}]`))

	// One order shows on both tokens, and gives one tick.
	for _, tick := range d.Decode(0, []byte(`{"market":"0xc0", "event_type":"price_change", "price_changes":[
		{"asset_id":"22", "price":"0.56", "size":"12.5", "side":"BUY"},
		{"asset_id":"11", "price":"0.44", "size":"12.5", "side":"SELL"}]}`)) {
		fmt.Println(tick.Side, tick.Price, tick.Size)
	}
	// Output: ask 44 12.5
}
