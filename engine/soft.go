package engine

import (
	"time"

	"github.com/sf-engine/sf/market"
)

// A soft intent has a condition in words as well as its trigger. The core cannot
// judge that, so it raises a question, and waits.
const (
	// AnswerWait is how long a question stays open. No answer by then counts as a no.
	AnswerWait = time.Minute
	// yesLife is how long a yes lasts. The next question waits for as long, so that a
	// flickering price cannot ask without end.
	yesLife = 30 * time.Second
	// noCooldown is how long anything else keeps an intent from asking again.
	noCooldown = 5 * time.Minute
	// maxQuestions bounds those waiting for TakeQuestions. Other intents wait their turn.
	maxQuestions = 16
)

// Question asks whether a soft intent's condition holds.
type Question struct {
	Intent    market.ID
	MarketID  string
	Condition string
	Asked     market.Time
}

type judging struct {
	on        bool
	questions []Question
}

// verdict is where a soft intent's latest question stands. It is not stored: after a
// restart the intent asks again.
type verdict struct {
	asked     market.Time
	open, yes bool
	until     market.Time // when the question, the yes or the cool-down ends
	reason    string
}

// SetJudging says whether questions will be answered. While they will not, no soft
// intent fires.
func (e *Engine) SetJudging(now market.Time, on bool) {
	e.begin(now)
	defer e.finish()
	e.judging = judging{on: on}
	for _, it := range e.intentLog {
		if it.Soft != "" && it.End == "" {
			it.verdict = nil
			e.wake(&it.task)
		}
	}
}

// HasQuestions reports whether TakeQuestions would return any.
func (e *Engine) HasQuestions() bool { return len(e.judging.questions) > 0 }

// TakeQuestions returns those raised since the last call. Each is for OnAnswer.
func (e *Engine) TakeQuestions() []Question {
	questions := e.judging.questions
	e.judging.questions = nil
	return questions
}

// OnAnswer gives the answer to a question. One that comes too late is ignored.
func (e *Engine) OnAnswer(now market.Time, q Question, yes bool, reason string) {
	e.begin(now)
	defer e.finish()
	it := e.intents[q.Intent]
	if it == nil || it.End != "" || it.verdict == nil {
		return
	}
	if v := it.verdict; v.open && v.asked == q.Asked && e.now < v.until {
		it.answer(yes, reason)
		e.wake(&it.task)
	}
}

func (it *intent) answer(yes bool, reason string) {
	life := noCooldown
	if yes {
		life = yesLife
	}
	*it.verdict = verdict{asked: it.verdict.asked, yes: yes, until: it.stake.e.now.Add(life), reason: reason}
	it.note(Step{Kind: StepAnswered, Note: reason})
}

// awaitYes is why a soft intent whose trigger is met may not fire, or "". A yes counts
// only if the trigger has held without a break since it was asked for.
func (it *intent) awaitYes() string {
	e, v := it.stake.e, it.verdict
	if !e.judging.on {
		return it.stuck("its soft condition cannot be judged: the runtime was started without --smart")
	}
	if v != nil && v.open && e.now >= v.until {
		it.answer(false, "no answer came in time")
	}
	if v == nil || e.now >= v.until {
		return it.ask()
	}
	if v.yes && it.metSince <= v.asked {
		return ""
	}
	e.wakeBy(&it.task, v.until)
	switch {
	case v.open:
		return judgingNow
	case v.yes:
		return "its trigger lapsed after it had asked; it asks again at " + v.until.String()
	}
	return it.stuck("its soft condition was not confirmed (" + v.reason + "); it asks again at " + v.until.String())
}

const judgingNow = "its trigger is met, and its soft condition is being judged"

func (it *intent) ask() string {
	e := it.stake.e
	if len(e.judging.questions) >= maxQuestions {
		e.wakeIn(&it.task, time.Second)
		return "it is waiting for its turn to have its soft condition judged"
	}
	it.verdict = &verdict{asked: e.now, open: true, until: e.now.Add(AnswerWait)}
	e.judging.questions = append(e.judging.questions, Question{Intent: it.ID, MarketID: it.MarketID, Condition: it.Soft, Asked: e.now})
	it.note(Step{Kind: StepAsked, Note: it.Soft})
	e.wakeBy(&it.task, it.verdict.until)
	return judgingNow
}
