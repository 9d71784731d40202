// Package polymarket is the simulator's Polymarket: its CLOB, Gamma and Data APIs and both WebSockets
// over the shared matching engine.
package polymarket

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math/big"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/wire"
)

// Wallet is the account: the address of its key, and the address that holds its funds.
type Wallet struct{ Signer, Funder common.Address }

// Venue is a simulated Polymarket with one account.
type Venue struct {
	*wire.Host
	wallet Wallet

	markets     []*market
	byCondition map[string]*market
	tokens      map[string]token
	events      []*event
	watchers    map[*watcher]bool
	account
}

// New returns a venue with no markets.
func New(world *exchange.World, wallet Wallet, pageSize int) *Venue {
	return &Venue{
		Host: wire.NewHost(world, pageSize, errTooMany.reply()), wallet: wallet,
		byCondition: map[string]*market{}, tokens: map[string]token{}, watchers: map[*watcher]bool{}, account: newAccount(),
	}
}

// refusal is one of the venue's REST errors.
type refusal struct {
	status     int
	Text       string `json:"error"`
	Code       string `json:"code,omitempty"`
	RetryAfter int    `json:"retry_after_seconds,omitempty"`
}

var errTooMany = &refusal{status: http.StatusTooManyRequests, Text: "Too Many Requests"}

func invalid(format string, args ...any) *refusal {
	return &refusal{status: http.StatusBadRequest, Text: fmt.Sprintf(format, args...)}
}

func (e *refusal) reply() wire.Reply { return wire.Reply{Status: e.status, Body: e} }

func refuse(status int, text string) wire.Reply {
	return (&refusal{status: status, Text: text}).reply()
}

// Listing describes a market. Ids that are left empty are derived from the slug.
type Listing struct {
	Slug, Question, Outcome string
	EventSlug, EventTitle   string // the market's own, if empty
	Condition, Yes, No      string
	Tick, FeeRate           exchange.Num
	Closes                  time.Time
	NegRisk, V2             bool
}

type event struct {
	id, slug, title string
	markets         []*market
}

type market struct {
	*exchange.Market
	gammaID, outcome string
	assets           [2]string // YES, NO
	event            *event
	feeRate          exchange.Num
	negRisk, v2      bool
	listed, changed  time.Time
	lastPrint        string // in the price of whichever token traded
	top              [2]exchange.Num
	closing          *exchange.Timer
	held             [2]holding // settled shares of YES and NO
}

func (m *market) tick() exchange.Num { return m.Grid[0].Step }

// token is one outcome of a market. The book is kept in YES, and NO is its mirror.
type token struct {
	*market
	no bool
}

func (m *market) both() []token { return []token{{m, false}, {m, true}} }

func (t token) index() int {
	if t.no {
		return 1
	}
	return 0
}

func (t token) id() string    { return t.assets[t.index()] }
func (t token) label() string { return [...]string{"Yes", "No"}[t.index()] }

// price turns a YES price into the token's own, and back.
func (t token) price(p exchange.Num) exchange.Num { return t.side(exchange.Bid).Pays(p) }

// side turns a side of the YES book into the token's own, and back.
func (t token) side(s exchange.Side) exchange.Side {
	if t.no {
		return s.Opposite()
	}
	return s
}

var actions = []string{exchange.Bid: "BUY", exchange.Ask: "SELL"}

// action names what an order on a side of the YES book does with this token.
func (t token) action(s exchange.Side) string { return actions[t.side(s)] }

func (t token) best(s exchange.Side) exchange.Num { return t.price(t.Best(t.side(s)).Price) }

// List opens a market.
func (v *Venue) List(l Listing) *exchange.Market {
	condition := sha256.Sum256([]byte(l.Slug))
	m := &market{
		Market: &exchange.Market{
			ID: cmp.Or(l.Condition, "0x"+hex.EncodeToString(condition[:])), Name: l.Slug, Title: l.Question,
			Grid: exchange.Uniform(l.Tick), Status: exchange.Open, Closes: l.Closes,
		},
		gammaID: strconv.Itoa(500_001 + len(v.markets)), outcome: l.Outcome,
		assets: [2]string{cmp.Or(l.Yes, assetID(l, 0)), cmp.Or(l.No, assetID(l, 1))},
		event:  v.eventFor(l), feeRate: l.FeeRate, negRisk: l.NegRisk,
		listed: v.Now().Add(-24 * time.Hour), changed: v.Now(),
	}
	m.v2 = isPositionID(m.assets[0])
	m.Observe = func(update exchange.Update) {
		v.publish(m, update)
		v.book(m, update)
	}
	m.event.markets = append(m.event.markets, m)
	v.markets = append(v.markets, m)
	v.byCondition[m.ID] = m
	for _, t := range m.both() {
		v.tokens[t.id()] = t
	}
	return m.Market
}

// assetID makes a full-size id. A Protocol V2 one has its module in the top byte, its outcome in the
// low byte, and bits 40 to 103 clear.
func assetID(l Listing, outcome byte) string {
	id := sha256.Sum256(append([]byte(l.Slug), outcome))
	if l.V2 {
		id = sha256.Sum256([]byte(l.Slug))
		clear(id[19:])
		id[0], id[31] = 1, outcome
		if l.NegRisk {
			id[0] = 2
		}
	}
	return new(big.Int).SetBytes(id[:]).String()
}

func isPositionID(asset string) bool {
	id, ok := new(big.Int).SetString(asset, 10)
	return ok && id.Rsh(id, 40).Uint64() == 0
}

func (v *Venue) eventFor(l Listing) *event {
	slug := cmp.Or(l.EventSlug, l.Slug)
	for _, e := range v.events {
		if e.slug == slug {
			return e
		}
	}
	e := &event{id: strconv.Itoa(90_001 + len(v.events)), slug: slug, title: cmp.Or(l.EventTitle, l.Question)}
	v.events = append(v.events, e)
	return e
}

// Markets lists the markets in the order of their listing.
func (v *Venue) Markets() []*exchange.Market {
	return wire.Map(v.markets, func(m *market) *exchange.Market { return m.Market })
}

// Find returns the market with a condition id, slug or token id, or nil.
func (v *Venue) Find(name string) *exchange.Market {
	name = strings.ToLower(name)
	for _, m := range v.markets {
		if name == m.ID || name == m.Name || name == m.assets[0] || name == m.assets[1] {
			return m.Market
		}
	}
	return nil
}

// Mount adds the venue's routes to mux.
func (v *Venue) Mount(mux *http.ServeMux) {
	for pattern, handle := range map[string]wire.Handler{
		"GET /gamma/markets":                 v.listMarkets,
		"GET /gamma/markets/keyset":          v.pageMarkets,
		"GET /gamma/markets/{id}":            v.getMarket,
		"GET /gamma/markets/slug/{slug}":     v.getMarket,
		"GET /gamma/events":                  v.listEvents,
		"GET /gamma/events/keyset":           v.pageEvents,
		"GET /gamma/events/{id}":             v.getEvent,
		"GET /gamma/events/slug/{slug}":      v.getEvent,
		"GET /gamma/public-search":           v.search,
		"GET /clob/book":                     v.getBook,
		"POST /clob/books":                   v.listBooks,
		"GET /clob/clob-markets/{condition}": v.getParameters,
		"GET /clob/markets-by-token/{token}": v.aboutToken(getCondition),
		"GET /clob/tick-size":                v.aboutToken(getTick),
		"GET /clob/neg-risk":                 v.aboutToken(getNegRisk),
		"GET /clob/time":                     func(*wire.Request) wire.Reply { return wire.OK(v.Now().Unix()) },
		"GET /clob/version":                  getVersion,
		"GET /clob/ok":                       func(*wire.Request) wire.Reply { return wire.OK("OK") },
		"GET /api/geoblock":                  v.getGeoblock,
	} {
		mux.Handle(pattern, v.Serve(handle))
	}
	v.mountAccount(mux)
	mux.Handle("GET /ws/market", v.ServeSocket(manners, admitAnyone, v.beginWatcher))
}

func admitAnyone(*http.Request) *wire.Reply { return nil }
