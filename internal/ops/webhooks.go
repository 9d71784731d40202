package ops

import (
	"context"

	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/notify"
)

// The operations on destinations. See the methods of notify.Notifier.
var (
	WebhookAdd    = define("webhooks.add", Protects, onNotifier((*notify.Notifier).Add))
	WebhookTest   = define("webhooks.test", Protects, onNotifier((*notify.Notifier).Test))
	WebhookRotate = define("webhooks.rotate", Protects, onNotifier((*notify.Notifier).Rotate))
	WebhookDelete = define("webhooks.delete", Protects, onNotifier((*notify.Notifier).Delete))
	WebhookList   = define("webhooks.list", Reads, func(ctx context.Context, a *app.App, _ Nothing) ([]notify.View, error) {
		return a.Notifier.List(ctx)
	})
)

func onNotifier[In, Out any](method func(*notify.Notifier, context.Context, In) (Out, error)) func(context.Context, *app.App, In) (Out, error) {
	return func(ctx context.Context, a *app.App, in In) (Out, error) { return method(a.Notifier, ctx, in) }
}

func webhookNames(ctx context.Context, a *app.App) (names []Name) {
	destinations, _ := a.Store.Destinations(ctx) // completion offers nothing where anything fails
	for _, d := range destinations {
		names = append(names, Name{d.ID.Short(), d.Target})
	}
	return names
}
