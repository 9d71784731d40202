package polymarket

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/sf-engine/sf/internal/gateway/wire"
	"github.com/sf-engine/sf/market"
)

const maxOrderBatch = 15

// placement is a signed order, and a wire.Batch of those that queued behind it.
type placement struct {
	g         *Gateway
	key       *apiKey
	order     market.Order
	body      []byte
	followers []*placement
}

// placed is the venue's answer to one order. Its "success" is left out because
// it is true for refusals too.
type placed struct {
	Error  string `json:"errorMsg"`
	ID     string `json:"orderID"`
	Status string `json:"status"`
}

func (p *placement) name() market.Order {
	return market.Order{ID: p.order.ID, Identity: p.order.Identity, VenueID: p.order.VenueID}
}

func (p *placement) AppendReady(buf []byte) ([]byte, bool) {
	return p.key.placeOne.stamp(buf, p.body), true
}

func (p *placement) Append(buf []byte) ([]byte, error) {
	if len(p.followers) == 0 {
		return p.key.placeOne.stamp(buf, p.body), nil
	}
	list := append([]byte{'['}, p.body...)
	for _, next := range p.followers {
		list = append(append(list, ','), next.body...)
	}
	return p.key.placeMany.stamp(buf, append(list, ']')), nil
}

func (p *placement) Absorb(call wire.Call) bool {
	next, ok := call.(*placement)
	if !ok || next.key != p.key || 1+len(p.followers) == maxOrderBatch {
		return false
	}
	p.followers = append(p.followers, next)
	return true
}

func (p *placement) Done(result wire.Result) {
	p.g.noteTier(result.Header)
	batch := append([]*placement{p}, p.followers...)
	answers := readAnswers(result.Body, len(batch))
	for i, member := range batch {
		var report market.Report
		if result.Err != nil || result.Status != http.StatusOK {
			report = judgeFailure(result)
		} else {
			report = member.judge(member.answerAmong(answers, i, len(batch)))
		}
		report.Order = member.name()
		p.g.cfg.Host.Report(&report)
	}
}

// readAnswers returns none if the reply cannot be read, which leaves every
// order unknown.
func readAnswers(body []byte, orders int) (answers []placed) {
	if orders == 1 {
		body = slices.Concat([]byte("["), body, []byte("]"))
	}
	if json.Unmarshal(body, &answers) != nil {
		return nil
	}
	return answers
}

// answerAmong goes by id. A refusal has none, so it is found by its place, but
// only if every order has been answered.
func (p *placement) answerAmong(answers []placed, place, orders int) placed {
	if at := slices.IndexFunc(answers, func(a placed) bool { return strings.EqualFold(a.ID, p.order.VenueID) }); at >= 0 {
		return answers[at]
	}
	if len(answers) == orders && answers[place].ID == "" {
		return answers[place]
	}
	return placed{}
}

// judge reports only what is certain. In particular "matched" does not say how
// much traded, nor whether the rest is on the book.
func (p *placement) judge(answer placed) market.Report {
	status := strings.ToLower(answer.Status)
	accepted := status == "live" || status == "matched" || status == "delayed"
	switch kind := orderType(p.order.Request); {
	case answer.Error != "" && !accepted:
		return judgeText(answer.Error, answer.ID == "")
	case answer.Error != "":
		return unknown("the venue both took the order and said: " + excerpt(answer.Error))
	case answer.ID == "" || !accepted && status != "unmatched":
		return unknown("the venue's reply neither accepts nor refuses the order")
	case status == "matched" && kind == "FOK":
		return market.Report{Kind: market.ReportDone, Matched: p.order.Size}
	case status == "matched" && kind == "FAK":
		return market.Report{Kind: market.ReportGone}
	}
	return market.Report{Kind: market.ReportOpen}
}
