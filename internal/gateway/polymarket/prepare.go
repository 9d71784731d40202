package polymarket

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/sf-engine/sf/engine"
	feed "github.com/sf-engine/sf/feeds/polymarket"
	"github.com/sf-engine/sf/internal/gateway"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/signer"
)

const (
	orderPath  = "/order"
	ordersPath = "/orders"

	// A GTD order must arrive dated 180 s ahead. The core may hold a prepared
	// order for half as long again as its life, and the rest is for the journey.
	shortestGTD = 180*time.Second + preparedLife*3/2 + 5*time.Second
	// gtdLead is how long before its date the venue removes such an order.
	gtdLead = time.Minute
)

var (
	errFOKBuy = errors.New("a fill-or-kill buy on Polymarket spends a budget, and can buy more contracts than were asked for; " +
		"use an immediate-or-cancel order")
	errPostOnly = errors.New("a post-only order must be able to rest; make it good until cancelled")
)

// orderBody is the body of POST /order.
type orderBody struct {
	Order struct {
		Salt          uint64               `json:"salt,omitempty"`
		Maker         string               `json:"maker"`
		Signer        string               `json:"signer,omitempty"`
		Token         string               `json:"tokenId"`
		MakerAmount   uint64               `json:"makerAmount,string"`
		TakerAmount   uint64               `json:"takerAmount,string"`
		Side          string               `json:"side"`
		SignatureType signer.SignatureType `json:"signatureType"`
		Timestamp     int64                `json:"timestamp,string"`
		Expiration    int64                `json:"expiration,string"`
		Metadata      common.Hash          `json:"metadata"`
		Builder       common.Hash          `json:"builder"`
		Signature     hexutil.Bytes        `json:"signature,omitempty"`
	} `json:"order"`
	Owner     string `json:"owner,omitempty"`
	Type      string `json:"orderType"`
	PostOnly  bool   `json:"postOnly"`
	DeferExec bool   `json:"deferExec"`
}

// Describe shows the request that would place r, with no salt, signature or API key.
func (g *Gateway) Describe(m *market.Market, r market.Request) (gateway.Request, error) {
	order, err := g.draft(m, r)
	if err != nil {
		return gateway.Request{}, err
	}
	if err := g.standing.Load().forbids(r); err != nil {
		return gateway.Request{}, err
	}
	body, err := json.Marshal(g.body(order, r))
	return gateway.Request{Method: http.MethodPost, URL: g.url(orderPath).String(), Body: string(body)}, err
}

// draft restates a request in the terms of the token that it trades.
func (g *Gateway) draft(m *market.Market, r market.Request) (*signer.Order, error) {
	outcome := r.Outcome()
	token := m.Tokens[outcome]
	switch {
	case token == "":
		return nil, fmt.Errorf("%s has no tokens to trade yet; try again later", m.Name)
	case r.TimeInForce == market.FOK && !r.Sell:
		return nil, errFOKBuy
	case r.TimeInForce != market.GTC && r.PostOnly:
		return nil, errPostOnly
	}
	if err := m.Grid.Check(r.Price, outcome); err != nil {
		return nil, err
	}
	if err := m.CheckSize(r.Size); err != nil {
		return nil, err
	}
	amounts, err := signer.ShareAmounts(r.Sell, outcome.Price(r.Price), m.Grid[0].Step, r.Size)
	return &signer.Order{
		Exchange: signer.ExchangeFor(feed.IsProtocolV2(token), m.NegRisk), TokenID: token, Sell: r.Sell, Amounts: amounts, Time: g.clock.Now(),
	}, err
}

func (g *Gateway) body(order *signer.Order, r market.Request) *orderBody {
	body := &orderBody{Type: orderType(r), PostOnly: r.PostOnly}
	o, wallet := &body.Order, g.cfg.Wallet
	o.Salt, o.Token, o.MakerAmount, o.TakerAmount, o.Timestamp = order.Salt, order.TokenID, order.Maker, order.Taker, order.Time.UnixMilli()
	o.Maker, o.SignatureType, o.Side = wallet.Funder.Hex(), wallet.Type, "BUY"
	if order.Sell {
		o.Side = "SELL"
	}
	if wallet.Key != nil {
		o.Signer = wallet.OrderSigner().Hex()
	}
	if body.Type == "GTD" {
		o.Expiration = max(order.Time.Add(shortestGTD).Unix(), g.clock.Theirs(r.Expires).Add(gtdLead).Unix())
	}
	return body
}

// orderType never asks for a FAK purchase, which is a budget and can overfill.
// An immediate one rests instead until the core cancels it, and expires by
// itself if we die first.
func orderType(r market.Request) string {
	switch {
	case r.TimeInForce == market.GTC && r.Expires != 0:
		return "GTD"
	case r.TimeInForce == market.GTC:
		return "GTC"
	case r.TimeInForce == market.FOK:
		return "FOK"
	case r.Sell:
		return "FAK"
	}
	return "GTD"
}

// prepare signs and serialises an order, on the shelf's goroutine.
func (g *Gateway) prepare(ctx context.Context, a *engine.Action) (*placement, market.Report) {
	refuse := func(class market.Refusal, err error) (*placement, market.Report) {
		return nil, gateway.Refuse(a.Order.ID, class, err.Error())
	}
	keys, err := g.signIn(ctx)
	if err != nil {
		return refuse(market.RefusedBusy, explain(err))
	}
	if g.standing.Load() == nil {
		_ = g.checkStanding(ctx, keys) // the standing keeps the failure
	}
	if err := g.standing.Load().forbids(a.Order.Request); err != nil {
		return refuse(market.RefusedInvalid, err)
	}
	p, err := g.sign(a.Market, a.Order, keys[roleOf(a.Order.Guarded)])
	if err != nil {
		return refuse(market.RefusedInvalid, err)
	}
	return p, market.Report{Kind: market.ReportSigned, Order: p.name()}
}

func (g *Gateway) sign(m *market.Market, o market.Order, key *apiKey) (*placement, error) {
	order, err := g.draft(m, o.Request)
	if err != nil {
		return nil, err
	}
	order.Salt = signer.NewSalt()
	hash, signature, err := g.cfg.Wallet.SignOrder(order)
	if err != nil {
		return nil, err
	}
	body := g.body(order, o.Request)
	body.Owner, body.Order.Signature = key.Key.Reveal(), signature
	o.Identity, o.VenueID = hash.Hex(), hash.Hex()
	serialised, err := json.Marshal(body)
	return &placement{g: g, key: key, order: o, body: serialised}, err
}
