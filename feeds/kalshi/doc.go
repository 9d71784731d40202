// Package kalshi reads Kalshi's markets: their terms over REST, and their
// books, trades and life cycle over WebSocket. Kalshi's NO side becomes the
// asks of one book priced in YES.
package kalshi

import "github.com/sf-engine/sf/market"

// Venue is Kalshi's name in markets, captures and commands.
const Venue market.Venue = "kalshi"
