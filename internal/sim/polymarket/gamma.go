package polymarket

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/wire"
)

const minOrderSize = 5 * exchange.One

type feeSchedule struct {
	Exponent   int         `json:"exponent"`
	Rate       json.Number `json:"rate"`
	TakerOnly  bool        `json:"takerOnly"`
	RebateRate json.Number `json:"rebateRate"`
}

type gammaMarket struct {
	ID               string       `json:"id"`
	Question         string       `json:"question"`
	Condition        string       `json:"conditionId"`
	Slug             string       `json:"slug"`
	EndDate          string       `json:"endDate"`
	StartDate        string       `json:"startDate"`
	Description      string       `json:"description"`
	Outcomes         string       `json:"outcomes"`
	OutcomePrices    string       `json:"outcomePrices"`
	Volume           string       `json:"volume"`
	Active           bool         `json:"active"`
	Closed           bool         `json:"closed"`
	GroupItemTitle   string       `json:"groupItemTitle"`
	EnableOrderBook  bool         `json:"enableOrderBook"`
	Tick             json.Number  `json:"orderPriceMinTickSize"`
	MinSize          json.Number  `json:"orderMinSize"`
	VolumeNum        json.Number  `json:"volumeNum"`
	Volume24h        json.Number  `json:"volume24hr"`
	TokenIDs         string       `json:"clobTokenIds,omitempty"`
	PositionIDs      []string     `json:"positionIds,omitempty"`
	Version          string       `json:"version"`
	UMAStatus        string       `json:"umaResolutionStatus,omitempty"`
	ResolutionStatus string       `json:"resolutionStatus,omitempty"`
	AcceptingOrders  bool         `json:"acceptingOrders"`
	NegRisk          bool         `json:"negRisk"`
	Events           []gammaEvent `json:"events,omitempty"`
	Last             json.Number  `json:"lastTradePrice"`
	BestBid          json.Number  `json:"bestBid"`
	BestAsk          json.Number  `json:"bestAsk"`
	FeesEnabled      bool         `json:"feesEnabled"`
	FeeSchedule      *feeSchedule `json:"feeSchedule,omitempty"`
}

type gammaEvent struct {
	ID      string        `json:"id"`
	Ticker  string        `json:"ticker"`
	Slug    string        `json:"slug"`
	Title   string        `json:"title"`
	EndDate string        `json:"endDate"`
	Active  bool          `json:"active"`
	Closed  bool          `json:"closed"`
	NegRisk bool          `json:"negRisk"`
	Markets []gammaMarket `json:"markets,omitempty"`
}

// pairText is how Gamma writes a pair: as a JSON array inside a string.
func pairText(yes, no string) string { return `["` + yes + `", "` + no + `"]` }

func (m *market) version() string {
	if m.v2 {
		return "v2"
	}
	return "v1"
}

// mark is what one YES share is worth.
func (m *market) mark() exchange.Num {
	if m.Status == exchange.Settled {
		return m.Payout
	}
	return m.Mid()
}

func (m *market) renderNested() gammaMarket {
	rendered := gammaMarket{
		ID: m.gammaID, Question: m.Title, Condition: m.ID, Slug: m.Name, GroupItemTitle: m.outcome,
		EndDate: m.Closes.Format(time.RFC3339), StartDate: m.listed.Format(time.RFC3339),
		Description: "A simulated market. It resolves to Yes if the answer to this question is yes: " + m.Title,
		Outcomes:    pairText("Yes", "No"), OutcomePrices: pairText(m.mark().String(), (exchange.One - m.mark()).String()),
		Volume: m.Volume.String(), VolumeNum: m.Volume.Number(), Volume24h: m.Volume.Number(),
		Active: true, Closed: m.Over(), EnableOrderBook: true, AcceptingOrders: m.Status == exchange.Open,
		Tick: m.tick().Number(), MinSize: minOrderSize.Number(), Version: m.version(), NegRisk: m.negRisk,
		Last: m.Last.Number(), BestBid: m.Best(exchange.Bid).Price.Number(), BestAsk: m.Best(exchange.Ask).Price.Number(),
	}
	if m.feeRate > 0 {
		rendered.FeesEnabled, rendered.FeeSchedule = true, &feeSchedule{1, m.feeRate.Number(), true, "0.25"}
	}
	resolution := &rendered.UMAStatus
	if m.v2 {
		resolution = &rendered.ResolutionStatus
		rendered.PositionIDs, *resolution = m.assets[:], "active"
	} else {
		rendered.TokenIDs = pairText(m.assets[0], m.assets[1])
	}
	if m.Status == exchange.Settled {
		*resolution = "resolved"
	}
	return rendered
}

func (m *market) render() gammaMarket {
	rendered := m.renderNested()
	rendered.Events = []gammaEvent{m.event.renderNested()}
	return rendered
}

func (e *event) closed() bool {
	return !slices.ContainsFunc(e.markets, func(m *market) bool { return !m.Over() })
}

func (e *event) renderNested() gammaEvent {
	first := e.markets[0]
	return gammaEvent{e.id, e.slug, e.slug, e.title, first.Closes.Format(time.RFC3339), true, e.closed(), first.negRisk, nil}
}

func (e *event) render() gammaEvent {
	rendered := e.renderNested()
	rendered.Markets = wire.Map(e.markets, (*market).renderNested)
	return rendered
}

// showsVersion leaves Protocol V2 markets out of a listing unless it asks for them, as Gamma does.
func showsVersion(r *wire.Request, m *market) bool { return m.v2 == (r.Query.Get("version") == "v2") }

func (v *Venue) matchingMarkets(r *wire.Request) []*market {
	return wire.Filter(v.markets, func(m *market) bool {
		return showsVersion(r, m) && m.Over() == (r.Query.Get("closed") == "true") &&
			r.Allows("id", m.gammaID) && r.Allows("slug", m.Name) && r.Allows("condition_ids", m.ID) &&
			r.Allows("clob_token_ids", m.assets[:]...) && r.Allows("position_ids", m.assets[:]...)
	})
}

func (v *Venue) matchingEvents(r *wire.Request) []*event {
	return wire.Filter(v.events, func(e *event) bool {
		return showsVersion(r, e.markets[0]) && r.Allows("closed", strconv.FormatBool(e.closed())) &&
			r.Allows("id", e.id) && r.Allows("slug", e.slug) && hasWords(e.title, r.Query.Get("title_search"))
	})
}

func window[T any](items []T, offset int64, limit int) []T {
	items = items[min(max(offset, 0), int64(len(items))):]
	return items[:min(limit, len(items))]
}

func (v *Venue) listMarkets(r *wire.Request) wire.Reply {
	return wire.OK(wire.Map(window(v.matchingMarkets(r), r.Int("offset"), v.Limit(r, 20, 100)), (*market).render))
}

func (v *Venue) listEvents(r *wire.Request) wire.Reply {
	return wire.OK(wire.Map(window(v.matchingEvents(r), r.Int("offset"), v.Limit(r, 20, 100)), (*event).render))
}

func (v *Venue) pageMarkets(r *wire.Request) wire.Reply {
	page, next := wire.Page(v.matchingMarkets(r), r.Query.Get("after_cursor"), v.Limit(r, 20, 100))
	return wire.OK(struct {
		Markets []gammaMarket `json:"markets"`
		Next    string        `json:"next_cursor,omitempty"`
	}{wire.Map(page, (*market).render), next})
}

func (v *Venue) pageEvents(r *wire.Request) wire.Reply {
	page, next := wire.Page(v.matchingEvents(r), r.Query.Get("after_cursor"), v.Limit(r, 20, 100))
	return wire.OK(struct {
		Events []gammaEvent `json:"events"`
		Next   string       `json:"next_cursor,omitempty"`
	}{wire.Map(page, (*event).render), next})
}

func (v *Venue) getMarket(r *wire.Request) wire.Reply {
	for _, m := range v.markets {
		if m.gammaID == r.PathValue("id") || m.Name == r.PathValue("slug") {
			return wire.OK(m.render())
		}
	}
	return refuse(http.StatusNotFound, "market not found")
}

func (v *Venue) getEvent(r *wire.Request) wire.Reply {
	for _, e := range v.events {
		if e.id == r.PathValue("id") || e.slug == r.PathValue("slug") {
			return wire.OK(e.render())
		}
	}
	return refuse(http.StatusNotFound, "event not found")
}

func hasWords(text, words string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(words)), func(word string) bool {
		return !strings.Contains(text, word)
	})
}

func (v *Venue) search(r *wire.Request) wire.Reply {
	if r.Query.Get("q") == "" {
		return refuse(http.StatusUnprocessableEntity, "query parameter q is required")
	}
	found := wire.Filter(v.events, func(e *event) bool {
		questions := wire.Map(e.markets, func(m *market) string { return m.Title })
		return hasWords(e.title+" "+e.slug+" "+strings.Join(questions, " "), r.Query.Get("q")) &&
			(r.Query.Get("events_status") != "active" || !e.closed())
	})
	r.Query.Set("limit", r.Query.Get("limit_per_type"))
	limit := v.Limit(r, 5, 50)
	offset := max(r.Int("page")-1, 0) * int64(limit)
	type pagination struct {
		HasMore bool `json:"hasMore"`
		Total   int  `json:"totalResults"`
	}
	return wire.OK(struct {
		Events     []gammaEvent `json:"events"`
		Pagination pagination   `json:"pagination"`
	}{wire.Map(window(found, offset, limit), (*event).render), pagination{offset < int64(len(found)-limit), len(found)}})
}
