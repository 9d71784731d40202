package smart

import (
	"context"
	"fmt"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/thesis"
	"github.com/sf-engine/sf/market"
)

const judging = `A trader wants to trade only if a condition holds. Say whether it holds now, from the signals and the market alone.
Answer yes only if they clearly show that it does, no if they show that it does not, and unknown if they are silent, out of date or in conflict. Give the reason in one sentence.`

// Case is a soft condition, and all that it is judged on.
type Case struct {
	Time      market.Time     `json:"now"`
	Condition string          `json:"condition"`
	Market    engine.BookView `json:"market"`
	Signals   []thesis.Signal `json:"signals"`
}

type judgement struct {
	Reason string `json:"reason"`
	Answer string `json:"answer" enum:"yes,no,unknown"`
}

// Judge reports whether the model clearly says that a condition holds. Any failure is a no.
func (c *Client) Judge(ctx context.Context, question *Case) (yes bool, reason string) {
	reply, err := ask[judgement](ctx, c, "judgement", judging, question)
	if err != nil {
		return false, err.Error()
	}
	return reply.Answer == "yes", fmt.Sprintf("the model said %s: %.300s", reply.Answer, reply.Reason)
}
