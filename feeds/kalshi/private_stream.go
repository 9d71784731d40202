package kalshi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/market"
)

// subscribeLimit is how long the private channels may go unacknowledged.
const subscribeLimit = 10 * time.Second

var privateChannels = []string{"fill", "user_orders"}

// PrivateConfig describes the stream of the primary subaccount's fills and
// orders. Every field but Dial is required, and the functions are called one at a time.
type PrivateConfig struct {
	URL  string
	Dial feeds.Dial
	// Auth signs each handshake.
	Auth func(method, path string) (http.Header, error)
	// Ours converts a time by Kalshi's clock.
	Ours     func(time.Time) market.Time
	OnReport func(*market.Report)
	// OnState says that both channels are subscribed, or why they are not. Kalshi
	// replays nothing, so whatever happened in between must be read by REST.
	OnState func(up bool, reason string)
}

// StreamPrivate keeps the stream up until ctx ends. Its messages are not
// numbered, so a connection on which one may have been lost is replaced.
func StreamPrivate(ctx context.Context, cfg PrivateConfig) {
	s := &privateStream{cfg: cfg}
	s.socket = feeds.NewSocket(feeds.SocketConfig{
		URL:     cfg.URL,
		Dial:    cfg.Dial,
		Header:  func() (http.Header, error) { return cfg.Auth(http.MethodGet, signedPath) },
		OnOpen:  s.subscribe,
		OnFrame: s.read,
		OnBeat:  s.checkSubscribed,
		Beat:    time.Second,
		OnClose: func(reason error) { cfg.OnState(false, reason.Error()) },
	})
	s.socket.Run(ctx)
}

type privateStream struct {
	cfg     PrivateConfig
	socket  *feeds.Socket
	opened  time.Time
	awaited []string // channels not yet acknowledged
}

func (s *privateStream) subscribe() {
	s.opened, s.awaited = time.Now(), slices.Clone(privateChannels)
	message, _ := json.Marshal(command{ID: 1, Cmd: "subscribe", Params: params{Channels: privateChannels}}) // strings and numbers cannot fail
	s.socket.Send(message)
}

func (s *privateStream) checkSubscribed() {
	if len(s.awaited) > 0 && time.Since(s.opened) > subscribeLimit {
		s.socket.Drop(errors.New("the subscription to fills and orders was not acknowledged"))
	}
}

func (s *privateStream) read(frame []byte) (useful bool) {
	if err := s.decode(frame); err != nil {
		s.socket.Drop(err)
	}
	return len(s.awaited) == 0
}

func (s *privateStream) decode(frame []byte) error {
	var envelope struct {
		Type string          `json:"type"`
		Msg  json.RawMessage `json:"msg"`
	}
	if json.Unmarshal(frame, &envelope) != nil || envelope.Type == "" {
		return errors.New("a private message is not JSON with a type")
	}
	switch envelope.Type {
	case "fill":
		return withMessage(envelope.Msg, s.fill)
	case "user_order":
		return withMessage(envelope.Msg, s.order)
	case "subscribed":
		return withMessage(envelope.Msg, s.acknowledged)
	case "error":
		return withMessage(envelope.Msg, s.failed)
	case "unsubscribed":
		return errors.New("the venue ended the subscription")
	}
	return nil
}

func withMessage[M any](text []byte, use func(*M) error) error {
	var message M
	if err := json.Unmarshal(text, &message); err != nil {
		return fmt.Errorf("a private message cannot be read: %.200q", err.Error())
	}
	return use(&message)
}

func (s *privateStream) fill(f *Fill) error {
	if f.Subaccount != 0 {
		return nil
	}
	return s.pass(f.Report(s.cfg.Ours))
}

func (s *privateStream) order(o *Order) error {
	if o.Subaccount != 0 {
		return nil
	}
	return s.pass(o.Report())
}

func (s *privateStream) pass(r market.Report, err error) error {
	if err == nil {
		s.cfg.OnReport(&r)
	}
	return err
}

// notice is the body of a frame about the subscriptions themselves.
type notice struct {
	Channel string `json:"channel"`
	Code    int    `json:"code"`
	Text    string `json:"msg"`
}

func (s *privateStream) acknowledged(n *notice) error {
	if at := slices.Index(s.awaited, n.Channel); at >= 0 {
		if s.awaited = slices.Delete(s.awaited, at, at+1); len(s.awaited) == 0 {
			s.cfg.OnState(true, "")
		}
	}
	return nil
}

// failed ends the connection whatever the code. Our one command is the
// subscription, so an error either refuses it or, as 10 and 25 do, ends it.
func (s *privateStream) failed(n *notice) error {
	return fmt.Errorf("the venue sent error %d, %.100q", n.Code, n.Text)
}
