// Package polymarket reads Polymarket's markets: their terms over REST, and
// their books, trades and resolutions over WebSocket. A market's two tokens
// show the same orders from opposite sides, and become one book priced in YES.
package polymarket

import "github.com/sf-engine/sf/market"

// Venue is Polymarket's name in markets, captures and commands.
const Venue market.Venue = "polymarket"
