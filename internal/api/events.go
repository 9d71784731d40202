package api

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/policy"
	"github.com/sf-engine/sf/market"
)

const (
	// A subscriber reads the store and the books at its own pace, so a slow one delays
	// nothing: it sees fewer states of a book, and every event.
	lookPeriod = 100 * time.Millisecond
	eventBatch = 500
	bookDepth  = 10
	maxMarkets = 200
	// writeLimit is when a subscriber that has stopped reading is cut off.
	writeLimit = 10 * time.Second
)

// tick is a line of the stream that has no cursor: the latest state of a book or an edge.
type tick struct {
	Kind string           `json:"kind"`
	Time market.Time      `json:"time"`
	Book *engine.BookView `json:"book,omitempty"`
	Edge *engine.EdgeView `json:"edge,omitempty"`
}

type subscription struct {
	app     *app.App
	events  bool
	cursor  int64
	markets []followed
}

type followed struct {
	key   market.Key
	book  engine.BookView
	edges []engine.EdgeView
}

func subscribe(ctx context.Context, a *app.App, p policy.Policy, query url.Values) (s *subscription, err error) {
	refusal := func(topic policy.Class) string {
		return p.Refusal(policy.Access{Level: policy.None, Topics: []policy.Class{topic}})
	}
	s = &subscription{app: a, events: refusal(policy.UserData) == ""}
	names := query["market"]
	switch {
	case len(names) > 0 && refusal(policy.MarketData) != "":
		return nil, fault.New(fault.Refused, "refused by policy: %s", refusal(policy.MarketData))
	case !s.events && (len(names) == 0 || query.Has("cursor")):
		return nil, fault.New(fault.Refused, "refused by policy: %s", refusal(policy.UserData))
	case len(names) > maxMarkets:
		return nil, fault.New(fault.Usage, "a stream follows at most %d markets", maxMarkets)
	case !query.Has("cursor"):
		s.cursor, err = a.Store.LatestCursor(ctx)
	default:
		if s.cursor, err = strconv.ParseInt(query.Get("cursor"), 10, 64); err != nil {
			err = fault.New(fault.Usage, "the cursor is not a number").WithHint("Give the cursor of the last event that you read, or 0 for all.")
		}
	}
	for i := 0; i < len(names) && err == nil; i++ {
		err = s.follow(ctx, names[i])
	}
	if err != nil {
		s.close()
	}
	return s, err
}

func (s *subscription) follow(ctx context.Context, name string) error {
	match, err := s.app.Find(ctx, name)
	if err == nil {
		s.app.Runner.Do(func(now market.Time, e *engine.Engine) {
			key, _ := e.Key(match.Market.ID)
			e.Pin(now, key, true)
			s.markets = append(s.markets, followed{key: key})
		})
	}
	return err
}

func (s *subscription) close() {
	s.app.Runner.Do(func(now market.Time, e *engine.Engine) {
		for _, m := range s.markets {
			e.Pin(now, m.key, false)
		}
	})
}

// serve writes NDJSON until ctx ends or the subscriber goes.
func (s *subscription) serve(ctx context.Context, w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	connection, out := http.NewResponseController(w), json.NewEncoder(w)
	ticker := time.NewTicker(lookPeriod)
	defer ticker.Stop()
	for {
		if connection.SetWriteDeadline(time.Now().Add(writeLimit)) != nil || s.writeNews(ctx, out) != nil || connection.Flush() != nil {
			return
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

func (s *subscription) writeNews(ctx context.Context, out *json.Encoder) error {
	if s.events {
		events, err := s.app.Store.Events(ctx, s.cursor, eventBatch)
		if err != nil {
			return err
		}
		for _, event := range events {
			if s.cursor = event.Cursor; out.Encode(event) != nil {
				return context.Canceled
			}
		}
	}
	for _, ticks := range app.Describe(s.app, s.markets, func(e *engine.Engine, m *followed) []tick { return m.look(e) }) {
		for _, t := range ticks {
			if err := out.Encode(t); err != nil {
				return err
			}
		}
	}
	return nil
}

// look returns what has changed since the last.
func (m *followed) look(e *engine.Engine) (ticks []tick) {
	if book := e.BookView(m.key, bookDepth); !reflect.DeepEqual(book, m.book) {
		m.book, ticks = book, append(ticks, tick{Kind: "book", Time: e.Now(), Book: &book})
	}
	edges := e.EdgesOf(m.key)
	for _, edge := range edges {
		if !slices.ContainsFunc(m.edges, func(old engine.EdgeView) bool { return reflect.DeepEqual(old, edge) }) {
			ticks = append(ticks, tick{Kind: "edge", Time: e.Now(), Edge: &edge})
		}
	}
	m.edges = edges
	return ticks
}
