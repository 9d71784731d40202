package polymarket

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/sf-engine/sf/market"
)

// UserSubscription is the first frame on the user channel, for every market. It
// holds the API secret, so it must reach no log and no capture.
func UserSubscription(apiKey, secret, passphrase string) []byte {
	type auth struct {
		Key        string `json:"apiKey"`
		Secret     string `json:"secret"`
		Passphrase string `json:"passphrase"`
	}
	frame, _ := json.Marshal(struct { // strings cannot fail
		Type string `json:"type"`
		Auth auth   `json:"auth"`
	}{"user", auth{apiKey, secret, passphrase}})
	return frame
}

// UserEvent is one message of the user channel. Exactly one field is set.
type UserEvent struct {
	Order *UserOrder
	Trade *UserTrade
}

// DecodeUserFrame reads a frame of the user channel, other than PONG, and skips
// the kinds of event that it does not know. After an error a fill may have been
// missed. Errors quote nothing, since these frames carry the API key.
func DecodeUserFrame(frame []byte) ([]UserEvent, error) {
	messages := []json.RawMessage{frame}
	if bytes.HasPrefix(bytes.TrimSpace(frame), []byte("[")) {
		if messages = nil; json.Unmarshal(frame, &messages) != nil {
			return nil, errUserFrame
		}
	}
	var events []UserEvent
	for _, message := range messages {
		var head struct {
			Kind string `json:"event_type"`
		}
		var event UserEvent
		err := json.Unmarshal(message, &head)
		switch {
		case err != nil:
		case head.Kind == "order":
			err = json.Unmarshal(message, &event.Order)
		case head.Kind == "trade":
			err = json.Unmarshal(message, &event.Trade)
		default:
			continue
		}
		if err != nil {
			return nil, errUserFrame
		}
		events = append(events, event)
	}
	return events, nil
}

var errUserFrame = errors.New("the venue sent a private message that cannot be read")

// Amount is a decimal in the account's records, which may be a JSON number or
// a string. It is rounded to millionths, since prices there can be quotients.
type Amount struct {
	Millionths int64
	Given      bool // false for "", null and a missing field
}

// UnmarshalJSON refuses what is negative or too large to be meant.
func (a *Amount) UnmarshalJSON(data []byte) error {
	const maxDigits, maxWhole = 60, 1e12
	text := string(bytes.Trim(data, `"`))
	if *a = (Amount{}); text == "" || text == "null" {
		return nil
	}
	d, err := decimal.NewFromString(text[:min(len(text), maxDigits)])
	if err != nil || len(text) > maxDigits || market.Abs(int64(d.Exponent())) > maxDigits || d.IsNegative() || d.GreaterThan(decimal.NewFromInt(maxWhole)) {
		return fmt.Errorf("%.20q is not an amount", text)
	}
	*a = Amount{Millionths: d.Shift(6).Round(0).IntPart(), Given: true}
	return nil
}

// Size is the amount as shares.
func (a Amount) Size() market.Size { return market.Size(a.Millionths) }

// Cents is the amount as the price of one share.
func (a Amount) Cents() market.Cents { return market.Cents(a.Millionths) }

func (a Amount) isSize() bool  { return a.Size() > 0 && a.Size() <= market.MaxSize }
func (a Amount) isPrice() bool { return nearestPrice(a.Cents()).Tradable() }

func nearestPrice(c market.Cents) market.Price {
	return (c + market.Price(1).Cents()/2).Price(market.Down)
}

// bareStatus drops the prefix that some replies have.
func bareStatus(status string) string {
	return strings.TrimPrefix(strings.TrimPrefix(strings.ToUpper(status), "ORDER_STATUS_"), "TRADE_STATUS_")
}

// OutcomeOf says which of a market's two tokens an asset is.
func OutcomeOf(m *market.Market, asset string) (market.Outcome, error) {
	for outcome, token := range m.Tokens {
		if token == asset && asset != "" {
			return market.Outcome(outcome), nil
		}
	}
	return 0, fmt.Errorf("token %.80q is not one of the two that %s trades", asset, m.ID)
}

func userDirection(m *market.Market, asset, side string) (market.Direction, error) {
	outcome, err := OutcomeOf(m, asset)
	switch {
	case strings.EqualFold(side, "BUY"):
		return market.Buying(outcome), err
	case strings.EqualFold(side, "SELL"):
		return market.Selling(outcome), err
	}
	return market.Direction{}, fmt.Errorf("%.20q is not a side", side)
}
