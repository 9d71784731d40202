package polymarket

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sf-engine/sf/market"
)

// Rules of the venue that its API does not give.
const (
	catalogSizeStep     = market.Contract / 100
	catalogMinTakerCost = market.Dollar
	catalogTakerHold    = 150 * time.Millisecond // where the taker delay is on
	catalogMaxDelay     = 3600                   // seconds; more is taken for damage
)

var errCatalogNoTokens = errors.New("it is listed but has no tokens to trade yet; try again later")

// restMarket is a market in Gamma.
type restMarket struct {
	Condition   string      `json:"conditionId"`
	Slug        string      `json:"slug"`
	Question    string      `json:"question"`
	Description string      `json:"description"`
	Events      []restEvent `json:"events"`
	Version     string      `json:"version"`

	// These three are strings that hold a JSON array.
	Outcomes      string `json:"outcomes"`
	OutcomePrices string `json:"outcomePrices"`
	TokenIDs      string `json:"clobTokenIds"`

	PositionIDs []string `json:"positionIds"`

	Closed        bool   `json:"closed"`
	Accepting     bool   `json:"acceptingOrders"`
	UMAResolution string `json:"umaResolutionStatus"`
	Resolution    string `json:"resolutionStatus"`
	EndDate       string `json:"endDate"`
	GameStart     string `json:"gameStartTime"`

	NegRisk     bool        `json:"negRisk"`
	Tick        json.Number `json:"orderPriceMinTickSize"`
	MinSize     json.Number `json:"orderMinSize"`
	Delay       int         `json:"secondsDelay"`
	FeesEnabled *bool       `json:"feesEnabled"`
	FeeSchedule restFee     `json:"feeSchedule"`

	Bid    json.Number `json:"bestBid"`
	Ask    json.Number `json:"bestAsk"`
	Volume json.Number `json:"volumeNum"`
}

type restEvent struct {
	Slug    string       `json:"slug"`
	Title   string       `json:"title"`
	Markets []restMarket `json:"markets"`
}

// restTrading is a market in the CLOB, which is ahead of Gamma wherever both speak.
type restTrading struct {
	Tick      json.Number `json:"mts"`
	MinSize   json.Number `json:"mos"`
	NegRisk   bool        `json:"nr"`
	Accepting *bool       `json:"ao"`
	TakerHold bool        `json:"itode"`
	Delay     int         `json:"sd"`
	GameStart string      `json:"gst"`
	Fee       struct {
		Rate      json.Number `json:"r"`
		Exponent  json.Number `json:"e"`
		TakerOnly bool        `json:"to"`
	} `json:"fd"`
}

type restFee struct {
	Rate      json.Number `json:"rate"`
	Exponent  json.Number `json:"exponent"`
	TakerOnly bool        `json:"takerOnly"`
}

func (r *restMarket) id() string { return strings.ToLower(r.Condition) }

func (r *restMarket) event() restEvent {
	if len(r.Events) == 0 {
		return restEvent{}
	}
	return r.Events[0]
}

func (r *restMarket) terms(trading *restTrading) (*market.Market, error) {
	m := &market.Market{
		ID:           r.id(),
		Venue:        Venue,
		Name:         cmp.Or(r.Slug, r.id()),
		Title:        r.Question,
		Rules:        r.Description,
		Event:        r.event().Slug,
		Fees:         r.fees(trading),
		SizeStep:     catalogSizeStep,
		MinTakerCost: catalogMinTakerCost,
		NegRisk:      trading.NegRisk || r.NegRisk,
	}
	copy(m.Labels[:], restList(r.Outcomes))
	m.Status, m.Settlement = r.state(trading)
	var faults [6]error
	m.Tokens, faults[0] = r.tokens()
	m.Grid, faults[1] = restGrid(cmp.Or(trading.Tick, r.Tick))
	m.MinSize, faults[2] = market.ParseSize(string(cmp.Or(trading.MinSize, r.MinSize, "0")))
	m.CloseTime, faults[3] = restTime(r.EndDate)
	m.GameStart, faults[4] = restTime(cmp.Or(trading.GameStart, r.GameStart))
	m.TakerDelay, faults[5] = restDelay(cmp.Or(trading.Delay, r.Delay), trading.TakerHold)
	return m, cmp.Or(faults[:]...)
}

// tokens goes by the version: a market may carry both kinds of id, and only
// one of them trades.
func (r *restMarket) tokens() (tokens [2]string, err error) {
	var ids []string
	switch r.Version {
	case "", "v1":
		ids = restList(r.TokenIDs)
	case "v2":
		ids = r.PositionIDs
	default:
		return tokens, fmt.Errorf("it uses protocol %.20q, which this version of sf does not know", r.Version)
	}
	switch {
	case len(ids) == 0:
		return tokens, errCatalogNoTokens
	case len(ids) != len(tokens) || ids[0] == ids[1] || !catalogTokenForm.MatchString(ids[0]) || !catalogTokenForm.MatchString(ids[1]):
		return tokens, errors.New("its token ids are not those of a market with two outcomes")
	}
	return [2]string(ids), nil
}

// state trusts outcomePrices only after resolution; before it they are quotes.
func (r *restMarket) state(trading *restTrading) (market.Status, *market.Price) {
	resolved := r.UMAResolution == "resolved" || r.Resolution == "resolved"
	if prices := restList(r.OutcomePrices); resolved && len(prices) == 2 {
		yes, badYes := market.ParseDollars(prices[market.Yes])
		no, badNo := market.ParseDollars(prices[market.No])
		final := yes == 0 || no == 0 || yes == no
		if badYes == nil && badNo == nil && yes+no == market.Payout && final {
			return market.Settled, &yes
		}
	}
	switch {
	case r.Closed || resolved:
		return market.Closed, nil
	case *cmp.Or(trading.Accepting, &r.Accepting):
		return market.Open, nil
	}
	return market.Paused, nil
}

// fees are unknown unless there is a schedule or the venue says that they are off.
func (r *restMarket) fees(trading *restTrading) market.Fees {
	switch {
	case trading.Fee.Rate != "":
		return restFee(trading.Fee).schedule()
	case r.FeesEnabled != nil && !*r.FeesEnabled:
		return restFee{Rate: "0"}.schedule()
	}
	return r.FeeSchedule.schedule()
}

func (f restFee) schedule() market.Fees {
	const feeUnit = market.Dollar / 100_000
	rate, err := market.ParseRate(string(f.Rate))
	if err != nil {
		return market.Fees{}
	}
	fees := market.Fees{Known: true, Taker: rate, Exponent: 1, FeeUnit: feeUnit}
	if rate == 0 {
		return fees
	}
	fees.Exponent, err = strconv.Atoi(strings.TrimSuffix(string(f.Exponent), ".0"))
	if err != nil || fees.Exponent < 1 || fees.Exponent > market.MaxFeeExponent {
		return market.Fees{}
	}
	if !f.TakerOnly {
		fees.Maker = rate
	}
	return fees
}

// restList reads an array of strings that is itself held in a string.
func restList(text string) []string {
	var list []string
	if json.Unmarshal([]byte(text), &list) != nil {
		return nil
	}
	return list
}

func restGrid(tick json.Number) (market.Grid, error) {
	if tick == "" {
		return nil, nil
	}
	step, err := market.ParseDollars(string(tick))
	if err != nil || !step.Tradable() {
		return nil, fmt.Errorf("%.20q is not a tick size", tick)
	}
	return market.UniformGrid(step), nil
}

func restDelay(seconds int, hold bool) (time.Duration, error) {
	switch {
	case seconds < 0 || seconds > catalogMaxDelay:
		return 0, fmt.Errorf("%d seconds is not a taker delay", seconds)
	case seconds == 0 && hold:
		return catalogTakerHold, nil
	}
	return time.Duration(seconds) * time.Second, nil
}

// restTime reads Gamma's times, of which a game's start is in PostgreSQL's form.
func restTime(text string) (market.Time, error) {
	if text == "" {
		return 0, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04:05Z07", "2006-01-02 15:04:05Z07:00", time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return market.At(t), nil
		}
	}
	return 0, fmt.Errorf("%.40q is not a time", text)
}
