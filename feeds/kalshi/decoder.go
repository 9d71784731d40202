package kalshi

import (
	"github.com/valyala/fastjson"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

// Decoder is the feeds.Decoder of Kalshi's public channels.
type Decoder struct {
	roster feeds.Roster
	guess  *feeds.Guess
	cursor feeds.Cursor
	frame  frame
	books  feeds.Index[*book]
	parser fastjson.Parser
	adopt  feeds.Adopt

	subscriptions []subscription
	yesPriced     bool   // books were asked for with use_yes_price
	lastCommand   int64  // its id
	reconnected   bool   // since the last frame
	ended         ending // tells a live feed what to subscribe to again
}

// book is a watched market.
type book struct {
	sid int64 // of the subscription that sent its snapshot; first, to share a cache line with the key
	feeds.Stream
	event  string
	result *market.Price // known at determination, final at settlement
}

// NewDecoder returns a decoder that watches nothing. adopt may be nil.
func NewDecoder(adopt feeds.Adopt) *Decoder {
	return &Decoder{adopt: adopt, guess: new(feeds.Guess), ended: func(string, int64) {}}
}

// Watch implements feeds.Decoder.
func (d *Decoder) Watch(key market.Key, m *market.Market) {
	b := d.books.Find([]byte(m.ID))
	if b == nil || b.Key != key {
		if b != nil {
			d.unwatch(b.Key)
		}
		d.unwatch(key)
		b = new(book)
		d.roster.Add(&b.Stream, key, m)
		d.books.Set(m.ID, b)
	}
	b.event = m.Event
}

func (d *Decoder) unwatch(key market.Key) {
	if s := d.roster.Stream(key); s != nil {
		d.roster.Remove(s)
		d.books.Delete(s.ID)
	}
}

// Stats implements feeds.Decoder.
func (d *Decoder) Stats() feeds.DecoderStats { return d.roster.Stats }

// Roster implements feeds.Decoder.
func (d *Decoder) Roster() *feeds.Roster { return &d.roster }

// Decode implements feeds.Decoder.
func (d *Decoder) Decode(_ market.Time, data []byte) []market.Tick {
	d.roster.Begin()
	if d.reconnected {
		d.reconnected = false
		d.roster.SpoilAll("the connection to Kalshi was replaced")
	}
	f := &d.frame
	if !f.guessDelta(d.guess, data) {
		d.cursor.Reset(data)
		f.read(&d.cursor)
		if err := d.cursor.End(); err != nil {
			d.roster.Reject(nil, err.Error())
			return d.roster.Ticks
		}
	}
	if f.sid < 0 || f.seq < 0 {
		d.roster.Reject(nil, "its sid or seq is not a number")
		return d.roster.Ticks
	}
	// Replies and errors use up numbers too, so this comes before the type.
	sub := d.subscription(f.sid)
	if f.seq != 0 {
		if f.seq != sub.seq+1 && sub.seq != 0 {
			d.gap(sub, f.seq)
		}
		sub.seq = f.seq
	}
	switch string(f.kind) {
	case "orderbook_delta":
		d.delta(f, sub)
	case "orderbook_snapshot":
		d.snapshot(f, sub)
	default:
		d.other(data, sub)
	}
	return d.roster.Ticks
}

func (d *Decoder) delta(f *frame, sub *subscription) {
	d.roster.Stamp = f.stamp
	b := d.books.Find(f.ticker)
	if b == nil {
		d.rejectNameless(f)
		return
	}
	price, priceOK := f.price.Price()
	change, changeOK := f.change.Change()
	switch {
	case !priceOK || !changeOK || !f.hasOutcome:
		d.roster.Reject(&b.Stream, "a delta has no valid price, size or side")
	case b.Synced && b.sid == f.sid:
		if !sub.yesPriced {
			price = f.outcome.Price(price)
		}
		d.roster.Change(&b.Stream, market.TickDelta, f.outcome.BuySide(), price, change)
	}
}

func (d *Decoder) snapshot(f *frame, sub *subscription) {
	no := f.levels[market.No]
	// Kalshi answers for a ticker that it does not list with a blank book.
	unlisted := f.marketID != nil && len(f.marketID)+len(f.levels[market.Yes])+len(no) == 0
	b := d.books.Find(f.ticker)
	if b == nil && d.adopt != nil && len(f.ticker) > 0 && !unlisted {
		m := feeds.Adopted(Venue, string(f.ticker))
		m.Netted = true
		d.Watch(d.adopt(m), &m)
		b = d.books.Find(f.ticker)
	}
	switch {
	case b == nil:
		d.rejectNameless(f)
	case f.badLevels:
		d.roster.Reject(&b.Stream, "a snapshot has a level without a valid price and size, or too many levels")
	case unlisted:
		d.roster.Refuse(&b.Stream, "Kalshi has no book under this ticker; it may be mistyped or expired")
	default:
		// Levels come worst first, so NO levels that descend are in YES prices.
		// Nothing else tells in a capture that lacks the subscribe command.
		if len(no) > 1 && no[0].Price > no[len(no)-1].Price {
			sub.yesPriced = true
		}
		if !sub.yesPriced {
			feeds.Complement(no)
		}
		b.sid, sub.channel = f.sid, bookChannel
		d.roster.Snapshot(&b.Stream, &f.levels)
	}
}

// rejectNameless deals with a book message for no watched market. That is
// harmless, unless it names none and so might have been for any.
func (d *Decoder) rejectNameless(f *frame) {
	if len(f.ticker) == 0 {
		d.roster.Reject(nil, "it names no market")
	}
}

func parseOutcome(text []byte) (market.Outcome, bool) {
	if string(text) == "no" {
		return market.No, true
	}
	return market.Yes, string(text) == "yes"
}
