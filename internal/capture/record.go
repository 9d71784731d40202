// Package capture reads and writes recordings of venue traffic. A capture is
// NDJSON, plain, gzip or zstd, with t in Unix nanoseconds:
//
//	{"t":1,"format":1}                        optional; sf's own files begin so
//	{"t":2,"venue":"kalshi","market":{...}}   a market's terms
//	{"t":3,"venue":"kalshi","sent":{...}}     a command that we sent
//	{"t":4,"venue":"kalshi","frame":{...}}    a frame that the venue sent
//
// A message that is not a JSON object or array, such as PONG, is stored as a
// JSON string.
package capture

import "github.com/sf-engine/sf/market"

const (
	format = 1

	// MaxLine is the longest line, in bytes, that is read or written. It holds
	// the longest message that a venue may send.
	MaxLine = 65 << 20
)

// Kind says what a Record holds.
type Kind uint8

// The kinds of record.
const (
	Frame Kind = iota // Data came from the venue
	Sent              // Data went to the venue
	Terms             // Market is set
)

// kindKeys is the key under which each kind is stored.
var kindKeys = [...]string{Frame: "frame", Sent: "sent", Terms: "market"}

// Record is one line of a capture.
type Record struct {
	Line   int // from 1; a Writer ignores it
	Time   market.Time
	Venue  market.Venue
	Kind   Kind
	Data   []byte // the message as it was on the wire: bare text is not quoted
	Market *market.Market
}
