package ops

import (
	"context"

	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/status"
	"github.com/sf-engine/sf/internal/thesis"
)

// An evaluation is two operations, so that no lock is held while a model is asked.
var (
	ThesisEvidence = define("thesis.evidence", Reads, func(ctx context.Context, a *app.App, prefix string) (thesis.Evidence, error) {
		return a.Evidence(ctx, prefix)
	})
	ThesisRecord = define("thesis.record", Risks, func(ctx context.Context, a *app.App, f thesis.Finding) (thesis.Context, error) {
		if err := a.RecordFinding(ctx, &f); err != nil {
			return thesis.Context{}, err
		}
		return a.ThesisContext(ctx, f.ThesisID)
	})
)

// StartSmart is Start for the runtime, with a model.
var StartSmart = define("service.start-smart", Risks, func(ctx context.Context, a *app.App, _ app.Service) (status.Status, error) {
	if !a.Streaming {
		return status.Status{}, errDaemonStopped()
	}
	err := a.StartSmart(ctx)
	return a.Status(app.Intents), err
})
