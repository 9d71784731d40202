package benchmark

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/market"
)

// stream is a venue's market-data feed for one client. A write that fails is not
// reported: the client's silence is.
type stream struct {
	dialect
	flows  []*flow
	byName map[string]*flow

	sending  sync.Mutex
	conn     *websocket.Conn
	socket   *socket
	channels []string // Kalshi's, by sid less one
}

func newStream(venue market.Venue) *stream {
	t := &traffic{venue: venue, random: rand.New(rand.NewPCG(1, 2)), live: true}
	return &stream{dialect: t.dialect(), byName: map[string]*flow{}}
}

func (s *stream) list(f *flow) { s.flows, s.byName[wireName(&f.Market)] = append(s.flows, f), f }

// subscription is a command to either venue.
type subscription struct {
	ID     int    `json:"id"`
	Cmd    string `json:"cmd"`
	Params struct {
		Channels []string `json:"channels"`
		SID      int      `json:"sid"`
		Tickers  []string `json:"market_tickers"`
	} `json:"params"`
	Assets []string `json:"assets_ids"`
}

const bookChannel = "orderbook_delta"

func (s *stream) serve(w http.ResponseWriter, r *http.Request, under *socket) {
	s.sending.Lock()
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	s.conn, s.socket, s.channels = conn, under, nil
	s.sending.Unlock()
	for err == nil {
		var command []byte
		if _, command, err = conn.ReadMessage(); err == nil {
			s.answer(command)
		}
	}
}

func (s *stream) answer(command []byte) {
	s.sending.Lock()
	defer s.sending.Unlock()
	var c subscription
	if json.Unmarshal(command, &c) != nil {
		s.send("PONG")
	}
	for _, name := range c.Params.Channels {
		if !slices.Contains(s.channels, name) {
			s.channels = append(s.channels, name)
			s.send(fmt.Sprintf(`{"id":%d,"type":"subscribed","msg":{"channel":%q,"sid":%d}}`, c.ID, name, len(s.channels)))
		}
	}
	if c.Params.SID == 1 || slices.Contains(c.Params.Channels, bookChannel) {
		c.Assets = c.Params.Tickers
	}
	for _, name := range c.Assets {
		if f := s.byName[name]; f != nil {
			s.send(s.snapshot(f))
		}
	}
}

func (s *stream) send(frame string) {
	if s.conn != nil {
		_ = s.conn.WriteMessage(websocket.TextMessage, []byte(frame))
	}
}

// setAsk changes a level, and returns the time just before that was written.
func (s *stream) setAsk(f *flow, p market.Price, size market.Size) time.Time {
	s.sending.Lock()
	defer s.sending.Unlock()
	s.send(s.change(f, f.set(market.Ask, p, size)))
	return s.socket.lastWrite()
}

// resizeBehindBest sends a change that triggers nothing, to a random one of the
// resting books.
func (s *stream) resizeBehindBest() {
	s.sending.Lock()
	defer s.sending.Unlock()
	random := s.flows[0].random
	f, side := s.flows[random.IntN(len(s.flows))], market.Side(random.IntN(2))
	behind := market.Price(1+random.IntN(10)) * market.Cent
	p := [...]market.Price{market.Bid: restingBid - behind, market.Ask: restingAsk + behind}[side]
	s.send(s.change(f, f.set(side, p, f.size())))
}

// flood sends at least n changes to random markets at once.
func (s *stream) flood(n int) (sent int, err error) {
	s.sending.Lock()
	defer s.sending.Unlock()
	err = s.socket.gather(func() {
		for sent < n {
			f := s.flows[s.flows[0].random.IntN(len(s.flows))]
			f.step(func(c book.Change) {
				s.send(s.change(f, c))
				sent++
			})
		}
	})
	return sent, err
}

func (s *stream) hangUp() {
	s.sending.Lock()
	defer s.sending.Unlock()
	if s.conn != nil {
		s.conn.Close()
	}
}
