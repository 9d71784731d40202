package kalshi_test

import (
	"fmt"

	"github.com/sf-engine/sf/feeds/kalshi"
	"github.com/sf-engine/sf/market"
)

func ExampleDecoder() {
	d := kalshi.NewDecoder(nil)
	d.Watch(0, &market.Market{ID: "KXRAIN"})
	d.Decode(0, []byte(`{"type":"orderbook_snapshot","sid":1,"seq":1,"msg":{"market_ticker":"KXRAIN"}}`))

	// A bid for NO at 56 cents is an offer of YES at 44.
	tick := d.Decode(0, []byte(`{"type":"orderbook_delta","sid":1,"seq":2,
		"msg":{"market_ticker":"KXRAIN","price_dollars":"0.5600","delta_fp":"12.50","side":"no"}}`))[0]
	fmt.Println(tick.Side, tick.Price, tick.Size)

	fmt.Println(d.Decode(0, []byte(`{"type":"ok","sid":1,"seq":4}`))[0].Detail.Reason)
	// Output:
	// ask 44 12.5
	// Kalshi's message 4 came after 2, so some were lost
}
