package polymarket

import (
	"encoding/json"
	"slices"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

// Polymarket publishes no limits. Beyond these, snapshots are known to go
// missing and connections to be closed.
const (
	assetsPerConnection = 200
	assetsPerCommand    = 100
)

// Feed streams Polymarket's books, trades and resolutions. It subscribes to
// both tokens of a market, on one connection, since a trade may print on only one.
type Feed struct{ *feeds.Pool }

// NewFeed returns a feed that watches nothing. It needs no key.
func NewFeed(cfg feeds.Config) *Feed {
	return &Feed{feeds.NewPool(cfg, feeds.Venue{
		Name:                 Venue,
		MarketsPerConnection: assetsPerConnection / 2,
		NewProtocol:          func() feeds.Protocol { return &protocol{Decoder: NewDecoder(nil)} },
		Ping:                 "PING",
	})}
}

// protocol spells one connection's commands. None is ever acknowledged.
type protocol struct {
	*Decoder
	greeted bool // the first command, which has a form of its own, has been sent
}

type command struct {
	Type      string   `json:"type,omitempty"`
	Operation string   `json:"operation,omitempty"`
	Assets    []string `json:"assets_ids"`
	// Extras turns on market_resolved, among others.
	Extras bool `json:"custom_feature_enabled,omitempty"`
}

func (p *protocol) Unwatch(key market.Key) { p.unwatch(key) }
func (p *protocol) Open()                  { p.greeted = false }
func (p *protocol) Ready() bool            { return true }

// Commands refreshes a book by leaving and joining again, since subscribing to
// an asset that is already held brings no snapshot.
func (p *protocol) Commands(_ market.Time, due feeds.Requests) [][]byte {
	var commands [][]byte
	send := func(c command) {
		data, _ := json.Marshal(c) // strings cannot fail
		commands = append(commands, data)
	}
	for chunk := range slices.Chunk(assets(due.Drop, due.Refresh), assetsPerCommand) {
		send(command{Operation: "unsubscribe", Assets: chunk})
	}
	for chunk := range slices.Chunk(assets(due.Add, due.Refresh), assetsPerCommand) {
		if p.greeted {
			send(command{Operation: "subscribe", Assets: chunk, Extras: true})
		} else {
			send(command{Type: "market", Assets: chunk, Extras: true})
		}
		p.greeted = true
	}
	return commands
}

func assets(lists ...[]*feeds.Stream) []string {
	var ids []string
	for _, s := range slices.Concat(lists...) {
		ids = append(ids, s.Tokens[:]...)
	}
	return slices.DeleteFunc(ids, func(id string) bool { return id == "" })
}
