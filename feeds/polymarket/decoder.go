package polymarket

import (
	"bytes"
	"unicode/utf8"

	"github.com/valyala/fastjson"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

// Decoder is the feeds.Decoder of Polymarket's market channel. The channel has
// no sequence numbers, so one decoder can read several connections' frames.
type Decoder struct {
	roster     feeds.Roster
	guess      *feeds.Guess
	cursor     feeds.Cursor
	message    message
	tokens     feeds.Index[token]
	conditions map[string]*book
	byKey      map[market.Key]*book
	parser     fastjson.Parser
	adopt      feeds.Adopt
}

// book is a watched market.
type book struct {
	feeds.Stream
	condition string
	tick      market.Price
	prints    prints
}

// token is one of a book's two assets. Its book is nil if it is not watched.
type token struct {
	*book
	outcome market.Outcome
}

// NewDecoder returns a decoder that watches nothing. adopt may be nil.
func NewDecoder(adopt feeds.Adopt) *Decoder {
	return &Decoder{adopt: adopt, guess: new(feeds.Guess), conditions: map[string]*book{}, byKey: map[market.Key]*book{}}
}

// Watch implements feeds.Decoder.
func (d *Decoder) Watch(key market.Key, m *market.Market) { d.watch(key, m, m.ID) }

func (d *Decoder) watch(key market.Key, m *market.Market, condition string) {
	b := d.byKey[key]
	if b == nil || b.ID != m.ID {
		d.unwatch(key)
		if other := d.conditions[condition]; other != nil {
			d.unwatch(other.Key)
		}
		b = &book{condition: condition}
		d.roster.Add(&b.Stream, key, m)
		d.byKey[key], d.conditions[condition] = b, b
		for outcome, asset := range m.Tokens {
			if asset != "" {
				d.tokens.Set(asset, token{b, market.Outcome(outcome)})
			}
		}
	}
	if len(m.Grid) > 0 {
		b.tick = m.Grid[0].Step
	}
}

func (d *Decoder) unwatch(key market.Key) {
	if b := d.byKey[key]; b != nil {
		d.roster.Remove(&b.Stream)
		delete(d.byKey, key)
		delete(d.conditions, b.condition)
		for _, asset := range b.Tokens {
			d.tokens.Delete(asset)
		}
	}
}

// Sent implements feeds.Decoder. No command changes how frames are read.
func (d *Decoder) Sent([]byte) {}

// Stats implements feeds.Decoder.
func (d *Decoder) Stats() feeds.DecoderStats { return d.roster.Stats }

// Roster implements feeds.Decoder.
func (d *Decoder) Roster() *feeds.Roster { return &d.roster }

// Decode implements feeds.Decoder.
func (d *Decoder) Decode(_ market.Time, frame []byte) []market.Tick {
	d.roster.Begin()
	if d.message.guessPriceChange(d.guess, frame) {
		d.priceChange(&d.message)
		return d.roster.Ticks
	}
	c := &d.cursor
	c.Reset(frame)
	switch c.Peek() {
	case '{':
		if d.message.read(c, d.guess); c.End() == nil {
			d.dispatch(frame)
		}
	case '[':
		for ok := c.Array(); ok; ok = c.Next() {
			start := c.Offset()
			if d.message.read(c, d.guess); c.Err() == nil {
				d.dispatch(bytes.TrimRight(frame[start:c.Offset()], ", \t\r\n"))
			}
		}
	default:
		if isRemark(frame) {
			return nil
		}
		c.Skip()
	}
	if err := c.End(); err != nil {
		d.roster.Reject(nil, err.Error())
	}
	return d.roster.Ticks
}

// isRemark tells bare text, such as PONG, from the remains of a message.
func isRemark(frame []byte) bool { return utf8.Valid(frame) && !bytes.ContainsAny(frame, "{}[]\x00") }

// dispatch acts on the message just read, whose JSON is data.
func (d *Decoder) dispatch(data []byte) {
	m := &d.message
	switch string(m.kind) {
	case "price_change":
		d.priceChange(m)
	case "book":
		d.snapshot(m)
	case "last_trade_price", "tick_size_change", "market_resolved":
		d.other(m, data)
	case "":
		if m.hasChanges || m.hasSide != [2]bool{} {
			d.reject(m, "it has no event type")
		}
	}
}

// reject spoils the book that m is about, or every book if it names none.
func (d *Decoder) reject(m *message, why string) {
	b := d.tokens.Find(m.asset).book
	if b == nil {
		b = d.conditions[string(m.condition)]
	}
	switch {
	case b != nil:
		d.roster.Reject(&b.Stream, why)
	case len(m.asset)+len(m.condition) == 0:
		d.roster.Reject(nil, why)
	}
}

// stranger deals with an asset that is not in the index. It may be the second
// token of a market that was adopted with only one.
func (d *Decoder) stranger(m *message, asset []byte) token {
	if len(asset) == 0 {
		d.reject(m, "it names no asset")
		return token{}
	}
	b := d.conditions[string(m.condition)]
	if b == nil || b.Tokens[market.No] != "" {
		return token{}
	}
	b.Tokens[market.No] = string(asset)
	d.tokens.Set(b.Tokens[market.No], token{b, market.No})
	return token{b, market.No}
}

func (d *Decoder) find(m *message, asset []byte) token {
	if t := d.tokens.Find(asset); t.book != nil {
		return t
	}
	return d.stranger(m, asset)
}
