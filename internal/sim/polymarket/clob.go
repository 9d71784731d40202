package polymarket

import (
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/fault"
	"github.com/sf-engine/sf/internal/sim/wire"
)

func millis(t time.Time) string { return strconv.FormatInt(t.UnixMilli(), 10) }

type levelJSON struct {
	Price string `json:"price"`
	Size  string `json:"size"`
}

type assetHead struct {
	Market string `json:"market"`
	Asset  string `json:"asset_id"`
}

func (t token) head() assetHead { return assetHead{t.ID, t.id()} }

// bookCore is the part of a book that REST and the opening snapshot lay out alike.
type bookCore struct {
	assetHead
	Timestamp string      `json:"timestamp"`
	Hash      string      `json:"hash"`
	Bids      []levelJSON `json:"bids"`
	Asks      []levelJSON `json:"asks"`
}

// bookJSON is a REST book. With its hash and version empty it is also the preimage of that hash.
type bookJSON struct {
	bookCore
	MinSize string `json:"min_order_size"`
	Tick    string `json:"tick_size"`
	NegRisk bool   `json:"neg_risk"`
	Last    string `json:"last_trade_price"`
	Version string `json:"version,omitempty"`
}

// ladder renders a side of the token's own book, with the best level last.
func (t token) ladder(side exchange.Side) []levelJSON {
	levels := t.Levels(t.side(side))
	slices.Reverse(levels)
	return wire.Map(levels, func(l exchange.Level) levelJSON { return levelJSON{t.price(l.Price).String(), l.Size.String()} })
}

func (t token) book() bookJSON {
	book := bookJSON{
		bookCore: bookCore{t.head(), millis(t.changed), "", t.ladder(exchange.Bid), t.ladder(exchange.Ask)},
		MinSize:  minOrderSize.String(), Tick: t.tick().String(), NegRisk: t.negRisk, Last: t.lastPrint,
	}
	sum := sha1.Sum(wire.JSON(book))
	book.Hash = hex.EncodeToString(sum[:])
	if t.v2 {
		book.Version = t.version()
	}
	return book
}

// traded finds a token that still has a book.
func (v *Venue) traded(asset string) (token, bool) {
	t, listed := v.tokens[asset]
	return t, listed && !t.Over()
}

func (v *Venue) getBook(r *wire.Request) wire.Reply {
	t, ok := v.traded(r.Query.Get("token_id"))
	if !ok {
		return refuse(http.StatusNotFound, "No orderbook exists for the requested token id")
	}
	return wire.OK(t.book())
}

func (v *Venue) listBooks(r *wire.Request) wire.Reply {
	var wanted []struct {
		Token string `json:"token_id"`
	}
	if json.Unmarshal(r.Payload, &wanted) != nil || len(wanted) > 500 {
		return refuse(http.StatusBadRequest, "Invalid payload")
	}
	books := []bookJSON{}
	for _, w := range wanted {
		if t, ok := v.traded(w.Token); ok {
			books = append(books, t.book())
		}
	}
	return wire.OK(books)
}

func (v *Venue) getParameters(r *wire.Request) wire.Reply {
	m := v.byCondition[r.PathValue("condition")]
	if m == nil {
		return refuse(http.StatusNotFound, "market not found")
	}
	type outcome struct {
		Token string `json:"t"`
		Label string `json:"o"`
	}
	type fees struct {
		Rate      json.Number `json:"r"`
		Exponent  int         `json:"e"`
		TakerOnly bool        `json:"to"`
	}
	var schedule *fees
	if m.feeRate > 0 {
		schedule = &fees{m.feeRate.Number(), 1, true}
	}
	return wire.OK(struct {
		Tokens    []outcome   `json:"t"`
		Condition string      `json:"c"`
		MinSize   json.Number `json:"mos"`
		Tick      json.Number `json:"mts"`
		Accepting bool        `json:"ao,omitempty"`
		NegRisk   bool        `json:"nr,omitempty"`
		Fees      *fees       `json:"fd,omitempty"`
	}{
		wire.Map(m.both(), func(t token) outcome { return outcome{t.id(), t.label()} }),
		m.ID, minOrderSize.Number(), m.tick().Number(), m.Status == exchange.Open, m.negRisk, schedule,
	})
}

func (v *Venue) aboutToken(answer func(token) wire.Reply) wire.Handler {
	return func(r *wire.Request) wire.Reply {
		t, listed := v.tokens[cmp.Or(r.PathValue("token"), r.Query.Get("token_id"))]
		if !listed {
			return refuse(http.StatusNotFound, "market not found")
		}
		return answer(t)
	}
}

func getCondition(t token) wire.Reply {
	return wire.OK(struct {
		Condition string `json:"condition_id"`
		Yes       string `json:"primary_token_id"`
		No        string `json:"secondary_token_id"`
	}{t.ID, t.assets[0], t.assets[1]})
}

func getTick(t token) wire.Reply {
	return wire.OK(struct {
		Tick json.Number `json:"minimum_tick_size"`
	}{t.tick().Number()})
}

func getNegRisk(t token) wire.Reply {
	return wire.OK(struct {
		NegRisk bool `json:"neg_risk"`
	}{t.negRisk})
}

func getVersion(*wire.Request) wire.Reply { return wire.OK(json.RawMessage(`{"version":2}`)) }

func (v *Venue) getGeoblock(*wire.Request) wire.Reply {
	if v.Faults.Active(fault.Geoblock) {
		return wire.OK(json.RawMessage(`{"blocked":true,"ip":"127.0.0.1","country":"US","region":"NY"}`))
	}
	return wire.OK(json.RawMessage(`{"blocked":false,"ip":"127.0.0.1","country":"IE","region":"L"}`))
}
