package kalshi

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/gorilla/websocket"

	"github.com/sf-engine/sf/internal/sim/wire"
)

var manners = wire.Manners{SlowCode: websocket.ClosePolicyViolation, SlowReason: "slow reader", PingAfter: 10 * time.Second}

const (
	bookChannel      = "orderbook_delta"
	tradeChannel     = "trade"
	lifecycleChannel = "market_lifecycle_v2"
	groupChannel     = "order_group_updates"
	fillChannel      = "fill"
	orderChannel     = "user_orders"
	positionChannel  = "market_positions"
)

type channelTraits struct{ sequenced, filtered bool }

var channels = map[string]channelTraits{
	bookChannel: {true, true}, tradeChannel: {true, true}, lifecycleChannel: {true, false}, groupChannel: {true, false},
	fillChannel: {false, true}, orderChannel: {false, true}, positionChannel: {false, true},
}

var socketErrors = map[int]string{
	1: "Unable to process message", 2: "Params required", 3: "Channels required", 4: "Subscription IDs required",
	5: "Unknown command", 7: "Unknown subscription ID", 8: "Unknown channel name", 10: "Channel error",
	12: "Exactly one subscription ID is required", 13: "Unsupported action", 14: "Market Ticker required",
	15: "Action required", 25: "Subscription buffer overflow",
}

type frame struct {
	Type string `json:"type"`
	ID   int64  `json:"id,omitempty"`
	SID  int64  `json:"sid,omitempty"`
	Seq  int64  `json:"seq,omitempty"`
	Sent int64  `json:"sending_ts_ms"`
	Msg  any    `json:"msg,omitempty"`
}

type errorJSON struct {
	Code int    `json:"code"`
	Msg  string `json:"msg"`
}

type channelJSON struct {
	Channel string `json:"channel"`
	SID     int64  `json:"sid"`
}

type params struct {
	Channels  []string `json:"channels"`
	Ticker    string   `json:"market_ticker"`
	Tickers   []string `json:"market_tickers"`
	YesPriced bool     `json:"use_yes_price"`
	SkipAck   bool     `json:"skip_ticker_ack"`
	SID       int64    `json:"sid"`
	SIDs      []int64  `json:"sids"`
	Action    string   `json:"action"`
}

// session is one connection.
type session struct {
	venue         *Venue
	socket        *wire.Socket
	subscriptions []*subscription
	lastSID       int64
}

func (v *Venue) begin(socket *wire.Socket) wire.Session {
	s := &session{venue: v, socket: socket}
	v.sessions[s] = true
	return s
}

func (s *session) End() { delete(s.venue.sessions, s) }

func (s *session) send(f frame) {
	f.Sent = s.venue.FeedTime().UnixMilli()
	s.socket.Send(append(wire.JSON(f), '\n'))
}

func (s *session) fail(id int64, code int) {
	s.send(frame{Type: "error", ID: id, Msg: errorJSON{code, socketErrors[code]}})
}

func (s *session) Receive(text []byte) {
	var command struct {
		ID     int64   `json:"id"`
		Name   string  `json:"cmd"`
		Params *params `json:"params"`
	}
	err := json.Unmarshal(text, &command)
	run := map[string]func(int64, params){
		"subscribe": s.subscribe, "update_subscription": s.update, "unsubscribe": s.unsubscribe,
	}[command.Name]
	switch {
	case err != nil:
		s.fail(command.ID, 1)
	case command.Name == "list_subscriptions":
		s.send(frame{Type: "ok", ID: command.ID, Msg: wire.Map(s.subscriptions, (*subscription).name)})
	case run == nil:
		s.fail(command.ID, 5)
	case command.Params == nil:
		s.fail(command.ID, 2)
	default:
		p := *command.Params
		if p.Ticker != "" {
			p.Tickers = append(p.Tickers, p.Ticker)
		}
		run(command.ID, p)
	}
}

func (s *session) find(match func(*subscription) bool) *subscription {
	if at := slices.IndexFunc(s.subscriptions, match); at >= 0 {
		return s.subscriptions[at]
	}
	return nil
}

func (s *session) on(channel string) *subscription {
	return s.find(func(sub *subscription) bool { return sub.channel == channel })
}

func (s *session) numbered(sid int64) *subscription {
	return s.find(func(sub *subscription) bool { return sub.sid == sid })
}

func (s *session) subscribe(id int64, p params) {
	if len(p.Channels) == 0 {
		s.fail(id, 3)
	}
	for _, channel := range p.Channels {
		traits, served := channels[channel]
		switch sub := s.on(channel); {
		case !served:
			s.fail(id, 8)
		case channel == bookChannel && len(p.Tickers) == 0:
			s.fail(id, 14)
		case sub != nil:
			added := sub.add(p.Tickers)
			sub.acknowledge(id, p)
			sub.sendSnapshots(0, added)
		default:
			s.lastSID++
			sub = &subscription{
				session: s, channel: channel, sid: s.lastSID, yesPriced: p.YesPriced,
				everything: !traits.filtered || len(p.Tickers) == 0, tickers: map[string]bool{},
			}
			s.subscriptions = append(s.subscriptions, sub)
			s.send(frame{Type: "subscribed", ID: id, Msg: sub.name()})
			sub.sendSnapshots(0, sub.add(p.Tickers))
		}
	}
}

func (s *session) update(id int64, p params) {
	if p.SID != 0 {
		p.SIDs = append(p.SIDs, p.SID)
	}
	if len(p.SIDs) != 1 {
		s.fail(id, 12)
		return
	}
	switch sub := s.numbered(p.SIDs[0]); {
	case sub == nil:
		s.fail(id, 7)
	case p.Action == "":
		s.fail(id, 15)
	case len(p.Tickers) == 0:
		s.fail(id, 14)
	case p.Action == "add_markets":
		added := sub.add(p.Tickers)
		sub.acknowledge(id, p)
		sub.sendSnapshots(0, added)
	case p.Action == "delete_markets":
		for _, ticker := range p.Tickers {
			delete(sub.tickers, ticker)
		}
		sub.acknowledge(id, p)
	case p.Action == "get_snapshot" && sub.channel == bookChannel:
		sub.sendSnapshots(id, p.Tickers)
	default:
		s.fail(id, 13)
	}
}

func (s *session) unsubscribe(id int64, p params) {
	if len(p.SIDs) == 0 {
		s.fail(id, 4)
	}
	for _, sid := range p.SIDs {
		if sub := s.numbered(sid); sub != nil {
			sub.end(id)
		} else {
			s.fail(id, 7)
		}
	}
}

// subscription is one channel on one connection. Its sequence spans all its markets and its replies.
type subscription struct {
	session               *session
	channel               string
	sid, seq              int64
	tickers               map[string]bool
	everything, yesPriced bool
}

func (s *subscription) name() channelJSON { return channelJSON{s.channel, s.sid} }

func (s *subscription) send(kind string, msg any) { s.reply(0, kind, msg) }

func (s *subscription) reply(id int64, kind string, msg any) {
	if channels[s.channel].sequenced {
		s.seq++
	}
	s.session.send(frame{Type: kind, ID: id, SID: s.sid, Seq: s.seq, Msg: msg})
}

func (s *subscription) add(tickers []string) (added []string) {
	for _, ticker := range tickers {
		if !s.tickers[ticker] {
			s.tickers[ticker] = true
			added = append(added, ticker)
		}
	}
	return added
}

func (s *subscription) acknowledge(id int64, p params) {
	if p.SkipAck {
		s.reply(id, "ok", nil)
		return
	}
	s.reply(id, "ok", struct {
		Tickers []string `json:"market_tickers"`
	}{append([]string{}, slices.Sorted(maps.Keys(s.tickers))...)})
}

func (s *subscription) sendSnapshots(id int64, tickers []string) {
	if s.channel == bookChannel {
		for _, ticker := range tickers {
			s.sendSnapshot(id, s.session.venue.orBlank(ticker))
		}
	}
}

func (s *subscription) end(id int64) {
	s.reply(id, "unsubscribed", nil)
	s.session.subscriptions = slices.DeleteFunc(s.session.subscriptions, func(sub *subscription) bool { return sub == s })
}

func (v *Venue) subscriptions(channel string) (found []*subscription) {
	for s := range v.sessions {
		if sub := s.on(channel); sub != nil {
			found = append(found, sub)
		}
	}
	return found
}

func (v *Venue) listeners(channel, ticker string) []*subscription {
	return slices.DeleteFunc(v.subscriptions(channel), func(s *subscription) bool { return !s.everything && !s.tickers[ticker] })
}

func (v *Venue) broadcast(channel, ticker, kind string, msg any) {
	for _, s := range v.listeners(channel, ticker) {
		s.send(kind, msg)
	}
}
