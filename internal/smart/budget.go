package smart

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"time"

	"github.com/sashabaranov/go-openai"
	"github.com/shopspring/decimal"

	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/market"
)

// Ledger keeps each day's spending, across processes and restarts.
type Ledger interface {
	ReserveSpending(ctx context.Context, day string, amount, limit market.Cash) (bool, error)
	SettleSpending(ctx context.Context, day string, difference market.Cash) error
}

type reservation struct {
	day    string
	amount market.Cash
}

// bytesPerToken is on the low side, so that a reservation is on the high side.
const bytesPerToken = 2

// reserve sets aside what a request would cost with the longest reply.
func (c *Client) reserve(ctx context.Context, request *openai.ChatCompletionRequest) (reservation, error) {
	text, err := json.Marshal(request)
	if err != nil {
		return reservation{}, err
	}
	r := reservation{time.Now().UTC().Format(time.DateOnly), c.priceOf(int64(len(text)/bytesPerToken + maxReplyTokens))}
	reserved, err := c.ledger.ReserveSpending(ctx, r.day, r.amount, c.model.Budget)
	if err == nil && !reserved {
		err = fault.New(fault.Refused, "today's model budget of %s has no room for a call that may cost %s", c.model.Budget.Money(), r.amount.Money()).
			WithHint("It starts afresh at 00:00 UTC. To change it, set smartBudgetUsd in config.json.")
	}
	return r, err
}

func (c *Client) priceOf(tokens int64) market.Cash {
	return market.Cash(market.MulDiv(int64(c.model.TokenPrice), tokens, 1_000_000, market.Up))
}

// cost is what the endpoint says that a call cost, or else the price of the tokens that
// it counted. Where it says nothing believable, the whole reservation is taken as spent.
func (c *Client) cost(call *exchange, reserved market.Cash) market.Cash {
	var reply struct {
		Usage struct {
			Dollars json.Number `json:"cost"`
			Tokens  int32       `json:"total_tokens"`
		} `json:"usage"`
	}
	if call.free {
		return 0
	} else if json.Unmarshal(call.body, &reply) != nil {
		return reserved
	}
	if stated, ok := statedCost(reply.Usage.Dollars); ok {
		return stated
	} else if reply.Usage.Tokens > 0 {
		return c.priceOf(int64(reply.Usage.Tokens))
	}
	return reserved
}

// statedCost rounds up, since endpoints give more decimals than Cash has.
func statedCost(dollars json.Number) (market.Cash, bool) {
	const maxExponent = 30 // arithmetic on a larger one could take for ever
	d, err := decimal.NewFromString(dollars.String())
	if err != nil || d.IsNegative() || d.Exponent() < -maxExponent || d.Exponent() > maxExponent {
		return 0, false
	}
	cost, err := market.ParseCash(d.RoundCeil(6).String())
	return cost, err == nil
}

func neverSent(err error) bool {
	failed, ok := errors.AsType[*net.OpError](err)
	return ok && failed.Op == "dial"
}
