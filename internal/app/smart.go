package app

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/smart"
	"github.com/sf-engine/sf/internal/thesis"
	"github.com/sf-engine/sf/market"
)

const (
	// evaluationPeriod is how often active theses are looked over for news.
	evaluationPeriod = 15 * time.Minute
	// notableSwing is the change in confidence that is worth an event.
	notableSwing = market.Whole / 20
	// parallelQuestions bounds the soft conditions being judged. Others wait.
	parallelQuestions = 4
)

// StartSmart is Start for intents, with a model to judge soft conditions and evaluate theses.
func (a *App) StartSmart(ctx context.Context) error {
	cfg, err := a.Config.Reread()
	if err != nil {
		return err
	}
	settings, err := cfg.Model()
	if err != nil {
		return err
	}
	return a.start(ctx, Intents, smart.New(settings, a.Store))
}

// consult puts a model to work until dismissModel. Both are called while switching.
func (a *App) consult(model *smart.Client) {
	ctx, cancel := context.WithCancel(a.life)
	a.services.endModel = cancel
	a.Runner.Do(func(now market.Time, e *engine.Engine) { e.SetJudging(now, true) })
	a.running.Go(func() { a.answerQuestions(ctx, model) })
	a.running.Go(func() { a.keepEvaluating(ctx, model) })
}

func (a *App) dismissModel() {
	if end := a.services.endModel; end != nil {
		end()
		a.Runner.Do(func(now market.Time, e *engine.Engine) { e.SetJudging(now, false) })
	}
}

func (a *App) answerQuestions(ctx context.Context, model *smart.Client) {
	var judges errgroup.Group
	judges.SetLimit(parallelQuestions)
	for ctx.Err() == nil && a.Runner.Await(ctx, (*engine.Engine).HasQuestions) == nil {
		for _, q := range View(a, (*engine.Engine).TakeQuestions) {
			judges.Go(func() error {
				yes, reason := a.judge(ctx, model, q)
				a.Runner.Do(func(now market.Time, e *engine.Engine) { e.OnAnswer(now, q, yes, reason) })
				return nil
			})
		}
	}
	_ = judges.Wait() // a failure is an answer
}

func (a *App) judge(ctx context.Context, model *smart.Client, q engine.Question) (yes bool, reason string) {
	ctx, cancel := context.WithTimeout(ctx, q.Asked.Add(engine.AnswerWait).Sub(a.Runner.Clock.Now()))
	defer cancel()
	theses, err := a.Store.Theses(ctx)
	if err != nil {
		return false, err.Error()
	}
	var signals []thesis.Signal
	for _, t := range theses {
		if t.Standing != thesis.Archived {
			signals = append(signals, t.Signals...)
		}
	}
	book := View(a, func(e *engine.Engine) engine.BookView {
		const depth = 3
		key, _ := e.Key(q.MarketID)
		return e.BookView(key, depth)
	})
	return model.Judge(ctx, &smart.Case{Time: q.Asked, Condition: q.Condition, Market: book, Signals: thesis.LatestSignals(signals)})
}

func (a *App) keepEvaluating(ctx context.Context, model *smart.Client) {
	ticker := time.NewTicker(evaluationPeriod)
	defer ticker.Stop()
	for ctx.Err() == nil {
		theses, err := a.Store.Theses(ctx)
		if err != nil && ctx.Err() == nil {
			a.Log.Warn("no thesis was evaluated", "error", err)
		}
		for _, t := range theses {
			if t.Status() != thesis.Active {
				continue
			}
			if err := a.evaluateNews(ctx, model, t.ID); err != nil && ctx.Err() == nil {
				a.Log.Warn("a thesis was not evaluated", "thesis", t.ID, "error", err)
			}
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
}

func (a *App) evaluateNews(ctx context.Context, model *smart.Client, id string) error {
	evidence, err := a.Evidence(ctx, id)
	if err != nil || !evidence.HasNews() {
		return err
	}
	finding, err := model.Evaluate(ctx, &evidence)
	if err != nil {
		return err
	}
	return a.RecordFinding(ctx, &finding)
}

// Evidence is what a model is shown of a thesis.
func (a *App) Evidence(ctx context.Context, prefix string) (thesis.Evidence, error) {
	a.thesesMu.Lock() // so that every earlier signal has been stored
	now := a.Runner.Clock.Now()
	a.thesesMu.Unlock()
	c, err := a.ThesisContext(ctx, prefix)
	if err == nil && c.Status == thesis.Archived {
		err = fault.New(fault.Usage, "thesis %s is archived", c.ID).WithHint("Fork it to work on it again.")
	}
	return c.Evidence(now), err
}

// RecordFinding stores what a model made of a thesis, and tells of a large change.
func (a *App) RecordFinding(ctx context.Context, f *thesis.Finding) error {
	var outlook market.Rate
	var status thesis.Status
	t, err := a.EditThesis(ctx, f.ThesisID, func(now market.Time, t *thesis.Thesis) error {
		outlook, status = t.Outlook(), t.Status()
		if err := t.Record(now, f); err != nil {
			return smart.Rejected(err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	news := fmt.Sprintf("thesis %s: confidence would go from %s to %s if accepted: %s", t.ID, outlook, t.Outlook(), f.Summary)
	if t.Status() != status {
		news = fmt.Sprintf("thesis %s is flagged, and its prices are withdrawn: %s", t.ID, f.Summary)
	} else if market.Abs(t.Outlook()-outlook) < notableSwing {
		return nil
	}
	return a.Step(func(now market.Time, e *engine.Engine) error {
		e.Announce(now, engine.ThesisMoved, news)
		return nil
	})
}
