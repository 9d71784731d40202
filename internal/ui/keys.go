package ui

import (
	"fmt"
	"slices"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/market"
)

// Verb is what a key does, by the name of the command that does the same.
type Verb string

// The verbs.
const (
	PauseQuote   Verb = "quote.pause"
	ResumeQuote  Verb = "quote.resume"
	CancelIntent Verb = "intent.cancel"
	Halt         Verb = "halt"
	Resume       Verb = "resume"
)

// Action is a Verb with its quote or intent, if it has one.
type Action struct {
	Verb Verb
	ID   market.ID
}

// request is an Action in words.
type request struct {
	Action
	question string // asked first, if there is one
	done     string
}

// controls is the state of the keys.
type controls struct {
	// selected follows a quote or an intent, not a row, so that a key never acts on
	// something that has slid under it.
	selected market.ID
	asking   *request
	message  cell // stays until the next key
}

// press takes a key, and returns what is now to be carried out, if anything.
func (s *scene) press(key string) *request {
	asked := s.asking
	s.asking, s.message = nil, cell{}
	if asked != nil {
		if key == "y" {
			return asked
		}
		s.message = cell{"Nothing was done.", faint}
		return nil
	}
	r := s.interpret(key)
	switch {
	case r != nil && s.failure != nil:
		s.message = cell{"The daemon is not answering. `sf halt` cancels orders without it.", warning}
	case r != nil && r.question != "":
		s.asking = r
	default:
		return r
	}
	return nil
}

func (s *scene) interpret(key string) *request {
	quote, intent := s.selection()
	switch {
	case key == "down" || key == "j" || key == "tab":
		s.move(1)
	case key == "up" || key == "k" || key == "shift+tab":
		s.move(-1)
	case key == "h":
		return &request{Action{Verb: Halt}, "Halt, and cancel every order of ours?", "Halted."}
	case key == "r" && s.halted():
		return &request{Action{Verb: Resume}, "End the halt?" + s.stakes(), "Trading is no longer halted."}
	case key == "r" && quote != nil:
		return &request{Action{ResumeQuote, quote.ID}, "Resume " + quote.ID.Short() + "?" + worstCase(quoteCost(quote)), "Resumed " + quote.Name + "."}
	case key == "p" && quote != nil:
		return &request{Action: Action{PauseQuote, quote.ID}, done: "Paused " + quote.Name + "."}
	case key == "c" && intent != nil:
		return &request{Action: Action{CancelIntent, intent.ID}, done: "Cancelled " + intent.ID.Short() + "."}
	case key == "p" || key == "r":
		s.message = cell{"Select a quote first, with ↑ and ↓.", faint}
	case key == "c":
		s.message = cell{"Select an intent first, with ↑ and ↓.", faint}
	}
	return nil
}

func (s *scene) selection() (quote *engine.QuoteView, intent *engine.IntentView) {
	if i := slices.IndexFunc(s.Quotes, func(q engine.QuoteView) bool { return s.isSelected(q.ID) }); i >= 0 {
		quote = &s.Quotes[i]
	}
	if i := slices.IndexFunc(s.Intents, func(it engine.IntentView) bool { return s.isSelected(it.ID) }); i >= 0 {
		intent = &s.Intents[i]
	}
	return quote, intent
}

func (c *controls) isSelected(id market.ID) bool { return id != 0 && id == c.selected }

// move goes round the quotes, the intents, and then no selection.
func (s *scene) move(step int) {
	ids := []market.ID{0}
	for i := range s.Quotes {
		ids = append(ids, s.Quotes[i].ID)
	}
	for i := range s.Intents {
		ids = append(ids, s.Intents[i].ID)
	}
	s.selected = ids[(max(slices.Index(ids, s.selected), 0)+step+len(ids))%len(ids)]
}

func (s *scene) halted() bool {
	return slices.ContainsFunc(s.Risk, func(r engine.RiskView) bool { return r.Halted })
}

// stakes says what the end of a halt would put at risk.
func (s *scene) stakes() string {
	if s.Runtime && s.IntentCount > len(s.Intents) {
		return fmt.Sprintf(" %d intents can then trade, with real money if live.", s.IntentCount)
	}
	var total market.Cash
	for i := range s.Quotes {
		if q := &s.Quotes[i]; q.Status == engine.QuoteActive {
			total += quoteCost(q)
		}
	}
	for i := range s.Intents {
		if it := &s.Intents[i]; s.Runtime && !it.Paper {
			total += it.WorstCost
		}
	}
	return worstCase(total)
}

func quoteCost(q *engine.QuoteView) market.Cash {
	if q.Paper {
		return 0
	}
	return q.Settings.WorstCost()
}

func worstCase(cost market.Cash) string {
	if cost == 0 {
		return ""
	}
	return " That could spend up to " + cost.Money() + " of real money."
}

// footer is a question, the outcome of a key, or the keys that apply.
func (s *scene) footer(width int) string {
	switch {
	case s.asking != nil:
		return apart(warning.paint(s.asking.question), " ", badge.paint(" y/N "), width)
	case s.message.words != "":
		return s.message.String()
	}
	key := func(key, does string) string { return bold.paint(key) + faint.paint(" "+does) }
	keys := []string{key("q", "quits"), key("h", "halts"), key("↑↓", "select")}
	quote, intent := s.selection()
	switch {
	case s.halted():
		keys[1] = key("r", "ends the halt")
	case quote != nil && quote.Status != engine.QuoteActive:
		keys = append(keys, key("r", "resumes "+quote.ID.Short()))
	}
	switch {
	case quote != nil && quote.Status == engine.QuoteActive:
		keys = append(keys, key("p", "pauses "+quote.ID.Short()))
	case intent != nil:
		keys = append(keys, key("c", "cancels "+intent.ID.Short()))
	}
	return withTail(keys, s.profitTrend(width/4), width)
}
