package ops

import (
	"context"
	"slices"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/status"
	"github.com/sf-engine/sf/market"
)

// Ping returns once the core has taken a step.
var Ping = define("ping", Reads, func(_ context.Context, a *app.App, _ Nothing) (market.Time, error) {
	return app.View(a, (*engine.Engine).Now), nil
})

// Status describes the engine; Running is about the service named.
var Status = define("status", Reads, func(_ context.Context, a *app.App, service app.Service) (status.Status, error) {
	return a.Status(service), nil
})

// Screen is what the live view draws.
var Screen = define("screen", Reads, func(_ context.Context, a *app.App, _ Nothing) (status.Screen, error) {
	return a.Screen(), nil
})

// LiveDuties lists the live quotes or intents that starting a service would
// resume. It fails if there are any and trading is not enabled.
var LiveDuties = define("service.duties", Reads, func(_ context.Context, a *app.App, service app.Service) ([]app.Duty, error) {
	duties := slices.DeleteFunc(a.Duties(service), func(d app.Duty) bool { return d.Paper })
	return duties, a.RequireTrading(len(duties) == 0)
})

// Start turns a service on in a daemon.
var Start = define("service.start", Risks, func(ctx context.Context, a *app.App, service app.Service) (status.Status, error) {
	if err := checkService(service); err != nil {
		return status.Status{}, err
	}
	if !a.Streaming {
		return status.Status{}, errDaemonStopped()
	}
	err := a.Start(ctx, service)
	return a.Status(service), err
})

func errDaemonStopped() error {
	return fault.New(fault.Failed, "the daemon has just stopped").WithHint("Run the command again.")
}

// Stop turns a service off, and verifies that it has left no order behind.
var Stop = define("service.stop", Protects, func(ctx context.Context, a *app.App, service app.Service) (status.Status, error) {
	if err := checkService(service); err != nil {
		return status.Status{}, err
	}
	err := a.Stop(context.WithoutCancel(ctx), service)
	return a.Status(service), err
})

func checkService(service app.Service) error {
	if !slices.Contains(app.Services, service) {
		return fault.New(fault.Usage, "%.40q is not one of the services %v", service, app.Services)
	}
	return nil
}
