package kalshi

import (
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

const (
	// signedPath is what the handshake signs, whichever host serves it.
	signedPath           = "/trade-api/ws/v2"
	marketsPerConnection = 500_000 // Kalshi's limit for a subscription
	tickersPerCommand    = 500
	channelRetry         = 5 * time.Second
)

// Feed streams Kalshi's books, trades and life cycle over one connection.
type Feed struct{ *feeds.Pool }

// NewFeed returns a feed that signs each handshake with auth: Kalshi wants a
// key even for public data.
func NewFeed(cfg feeds.Config, auth func(method, path string) (http.Header, error)) *Feed {
	return &Feed{feeds.NewPool(cfg, feeds.Venue{
		Name:                 Venue,
		MarketsPerConnection: marketsPerConnection,
		NewProtocol:          newProtocol,
		Header:               func() (http.Header, error) { return auth(http.MethodGet, signedPath) },
	})}
}

// protocol keeps one connection's subscriptions in line with what is watched.
type protocol struct {
	*Decoder
	books, trades, lifecycle channel
	lastID                   int64
	outbox                   [][]byte
}

// channel is the state of our subscription to one.
type channel struct {
	name    string
	request int64 // the id of the subscribe command; zero if there is no subscription
	retry   market.Time
}

func newProtocol() feeds.Protocol {
	p := &protocol{Decoder: NewDecoder(nil)}
	p.ended = p.lose
	return p
}

func (p *protocol) Unwatch(key market.Key) { p.unwatch(key) }

func (p *protocol) Open() {
	p.books, p.trades, p.lifecycle = channel{name: bookChannel}, channel{name: tradeChannel}, channel{name: lifecycleChannel}
	p.subscriptions, p.lastID = nil, 0
}

// Ready waits for the books' sid, without which no market can be dropped or refreshed.
func (p *protocol) Ready() bool { return p.books.request == 0 || p.sid(&p.books) != 0 }

func (p *protocol) lose(name string, request int64) {
	for _, c := range []*channel{&p.books, &p.trades, &p.lifecycle} {
		if c.request == 0 || c.name != name && c.request != request {
			continue
		}
		if c.request = 0; c == &p.books {
			p.roster.Unsubscribed()
		}
	}
}

func (p *protocol) sid(c *channel) int64 {
	for _, sub := range p.subscriptions {
		if sub.channel == c.name {
			return sub.sid
		}
	}
	return 0
}

func (p *protocol) Commands(now market.Time, due feeds.Requests) [][]byte {
	p.outbox = nil
	p.update(&p.books, "delete_markets", due.Drop)
	p.add(&p.books, due.Add)
	p.update(&p.books, "get_snapshot", due.Refresh)

	watched := p.roster.Streams()
	if p.trades.request != 0 {
		p.update(&p.trades, "delete_markets", due.Drop)
		p.add(&p.trades, due.Add)
	} else if len(watched) > 0 && p.trades.mayRetry(now) {
		p.add(&p.trades, watched)
	}
	if p.lifecycle.request == 0 && p.lifecycle.mayRetry(now) {
		p.subscribe(&p.lifecycle, params{}) // it takes no filter
	}
	return p.outbox
}

func (c *channel) mayRetry(now market.Time) bool {
	if now < c.retry {
		return false
	}
	c.retry = now.Add(channelRetry)
	return true
}

// add puts markets on a channel. Until its sid is known, subscribing again does that.
func (p *protocol) add(c *channel, streams []*feeds.Stream) {
	if p.sid(c) != 0 {
		p.update(c, "add_markets", streams)
		return
	}
	for chunk := range slices.Chunk(streams, tickersPerCommand) {
		p.subscribe(c, params{Tickers: tickers(chunk), UseYesPrice: c == &p.books, SkipTickerAck: true})
	}
}

func (p *protocol) subscribe(c *channel, with params) {
	with.Channels = []string{c.name}
	if p.send("subscribe", with); c.request == 0 {
		c.request = p.lastID
	}
}

func (p *protocol) update(c *channel, action string, streams []*feeds.Stream) {
	for chunk := range slices.Chunk(streams, tickersPerCommand) {
		if sid := p.sid(c); sid != 0 {
			p.send("update_subscription", params{SID: sid, Action: action, Tickers: tickers(chunk)})
		}
	}
}

func (p *protocol) send(cmd string, with params) {
	p.lastID++
	data, _ := json.Marshal(command{ID: p.lastID, Cmd: cmd, Params: with}) // strings and numbers cannot fail
	p.Sent(data)
	p.outbox = append(p.outbox, data)
}

func tickers(streams []*feeds.Stream) []string {
	names := make([]string, len(streams))
	for i, s := range streams {
		names[i] = s.ID
	}
	return names
}
