package kalshi

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/valyala/fastjson"
)

const (
	bookChannel      = "orderbook_delta"
	tradeChannel     = "trade"
	lifecycleChannel = "market_lifecycle_v2"
)

// Errors after which a subscription is over although the socket stays open.
const (
	codeChannelFailed  = 10
	codeBufferOverflow = 25
)

// A connection has one subscription a channel. Beyond this many, the oldest
// is forgotten and its books are spoiled.
const maxSubscriptions = 1024

// subscription is one channel on one connection. Its messages are numbered
// across all its markets.
type subscription struct {
	sid       int64
	seq       int64 // the last seen, or zero
	yesPriced bool  // NO levels carry YES prices
	channel   string
}

// ending is told of a channel whose subscription is over, or of the id of a
// command that failed.
type ending func(channel string, command int64)

// command is what a client sends.
type command struct {
	ID     int64  `json:"id"`
	Cmd    string `json:"cmd"`
	Params params `json:"params"`
}

type params struct {
	Channels      []string `json:"channels,omitempty"`
	SID           int64    `json:"sid,omitempty"`
	Action        string   `json:"action,omitempty"`
	Tickers       []string `json:"market_tickers,omitempty"`
	UseYesPrice   bool     `json:"use_yes_price,omitempty"`
	SkipTickerAck bool     `json:"skip_ticker_ack,omitempty"`
}

// Sent implements feeds.Decoder. Command ids rise within a connection, so one
// that does not is the first of another.
func (d *Decoder) Sent(data []byte) {
	var c command
	if json.Unmarshal(data, &c) != nil {
		return
	}
	if c.ID != 0 {
		if c.ID <= d.lastCommand {
			d.subscriptions, d.reconnected = nil, true
		}
		d.lastCommand = c.ID
	}
	if c.Cmd == "subscribe" && slices.Contains(c.Params.Channels, bookChannel) {
		d.yesPriced = c.Params.UseYesPrice
	}
}

// subscription finds or starts the record of sid.
func (d *Decoder) subscription(sid int64) *subscription {
	for i := range d.subscriptions {
		if sub := &d.subscriptions[i]; sub.sid == sid {
			return sub
		}
	}
	return d.start(sid)
}

func (d *Decoder) start(sid int64) *subscription {
	if len(d.subscriptions) == maxSubscriptions {
		d.end(&d.subscriptions[0], "Kalshi opened more subscriptions than were asked for")
	}
	d.subscriptions = append(d.subscriptions, subscription{sid: sid, yesPriced: d.yesPriced})
	return &d.subscriptions[len(d.subscriptions)-1]
}

func (d *Decoder) end(sub *subscription, reason string) {
	over := *sub
	d.spoil(over.sid, reason)
	d.subscriptions = slices.DeleteFunc(d.subscriptions, func(s subscription) bool { return s.sid == over.sid })
	d.ended(over.channel, 0)
}

func (d *Decoder) gap(sub *subscription, seq int64) {
	d.roster.Stats.Gaps++
	d.spoil(sub.sid, fmt.Sprintf("Kalshi's message %d came after %d, so some were lost", seq, sub.seq))
}

// spoil makes every book on a subscription unusable.
func (d *Decoder) spoil(sid int64, reason string) {
	for _, s := range d.roster.Streams() {
		if s.Synced && d.books.Find([]byte(s.ID)).sid == sid {
			d.roster.Spoil(s, reason)
		}
	}
}

// subscribed starts a subscription afresh: a later connection reuses sids.
func (d *Decoder) subscribed(msg *fastjson.Value) {
	sid := msg.GetInt64("sid")
	d.spoil(sid, "Kalshi started the subscription again")
	*d.subscription(sid) = subscription{sid: sid, yesPriced: d.yesPriced, channel: string(msg.GetStringBytes("channel"))}
}

func (d *Decoder) failed(id int64, msg *fastjson.Value, sub *subscription) {
	code := msg.GetInt("code")
	d.roster.Complaint = fmt.Sprintf("Kalshi sent error %d, %.100q", code, msg.GetStringBytes("msg"))
	switch {
	case code != codeChannelFailed && code != codeBufferOverflow:
	case sub.sid != 0:
		d.end(sub, d.roster.Complaint+", and ended the subscription")
	case id == 0:
		d.roster.SpoilAll(d.roster.Complaint)
	}
	if id != 0 {
		d.ended("", id)
	}
}
