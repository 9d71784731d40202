package cli

import (
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/notify"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/text"
)

func (in *invocation) webhookCommands() *cobra.Command {
	return group("webhooks", "Send alerts, fills, halts and outages to a URL or a Telegram chat",
		in.webhookAddCommand(),
		define(in, command[[]notify.View]{
			use: "list", short: "List destinations, and how delivery to each is going",
			access:   readsHome,
			examples: []example{{"sf webhooks list", "See what is pending, and the last error"}},
			run: func(ctx context.Context, _ []string) ([]notify.View, error) {
				return call(ctx, in, ops.WebhookList, ops.Nothing{})
			},
			print: printDestinations,
		}),
		define(in, command[notify.View]{
			use: "test ID", short: "Send a destination one message now", args: cobra.ExactArgs(1),
			access: writesHome, undo: "A message that has been sent cannot be recalled.",
			examples: []example{{"sf webhooks test ID", "Check that a receiver is there, and accepts our signature"}},
			run:      onArgument(in, ops.WebhookTest),
			print:    func(w io.Writer, d notify.View) { fmt.Fprintf(w, "The test reached %s.\n", text.Clean(d.Target)) },
		}),
		define(in, command[notify.Issued]{
			use: "rotate ID", short: "Give a webhook a new secret; the old one also signs for a day", args: cobra.ExactArgs(1),
			long:   "To end the old one at once, rotate twice.",
			access: writesHome, undo: "It cannot be undone; give the receiver the new secret within a day.",
			examples: []example{{"sf webhooks rotate ID", "Replace a secret without losing a message"}},
			run:      onArgument(in, ops.WebhookRotate),
			print:    printIssued,
		}),
		define(in, command[notify.View]{
			use: "delete ID", short: "Forget a destination, and whatever is pending for it", args: cobra.ExactArgs(1),
			access: writesHome, undo: "sf webhooks add URL, which makes a new secret",
			examples: []example{{"sf webhooks delete ID", "Stop sending to it"}},
			run:      onArgument(in, ops.WebhookDelete),
			print:    func(w io.Writer, d notify.View) { fmt.Fprintf(w, "Deleted %s %s.\n", d.Channel, d.ID.Short()) },
		}))
}

func (in *invocation) webhookAddCommand() *cobra.Command {
	var r notify.Request
	return define(in, command[notify.Issued]{
		use: "add [URL]", short: "Send events to a URL, signed, or to a Telegram chat", args: cobra.MaximumNArgs(1),
		access: writesHome, undo: "sf webhooks delete ID",
		long: "The daemon sends the events from now on, in order and at least once. A webhook is signed as\n" +
			"Standard Webhooks specifies, with a secret that is shown this once. For a chat, give\n" +
			"--telegram CHAT_ID in place of URL, and set " + notify.TokenVariable + " here and for the daemon.\n\n" +
			"The kinds of event are " + notify.JoinKinds(engine.EventKinds) + ".\n" +
			"The default is " + notify.JoinKinds(notify.DefaultKinds) + ".",
		examples: []example{{"sf webhooks add https://example.com/hook --events alert,fill,halt", "Store a webhook, and see its secret"}},
		flags: func(flags *pflag.FlagSet) {
			flags.StringVar(&r.Chat, "telegram", "", "send to the Telegram chat `CHAT_ID`")
			flags.StringSliceVar(&r.Events, "events", nil, "send only these `KINDS`; all and default stand for several")
		},
		run: func(ctx context.Context, args []string) (notify.Issued, error) {
			if len(args) > 0 {
				r.URL = args[0]
			}
			return call(ctx, in, ops.WebhookAdd, r)
		},
		print: printIssued,
	})
}

func printIssued(w io.Writer, issued notify.Issued) {
	printDestinations(w, []notify.View{issued.View})
	if issued.Secret != "" {
		fmt.Fprintf(w, "\nIts secret, which will not be shown again: %s\n", issued.Secret)
	}
}

func printDestinations(w io.Writer, destinations []notify.View) {
	if len(destinations) == 0 {
		fmt.Fprintln(w, "No webhooks. Add one with `sf webhooks add URL`, or `sf webhooks add --telegram CHAT_ID`.")
		return
	}
	table := text.NewTable(w, "ID", "CHANNEL", "TO", "EVENTS", "PENDING", "GIVEN UP", "LAST SUCCESS", "LAST ERROR")
	for _, d := range destinations {
		failure := text.Time(d.LastFailure)
		if d.LastError != nil {
			failure += " " + *d.LastError
		}
		table.Row(d.ID.Short(), d.Channel, d.Target, notify.NameKinds(d.Events),
			strconv.Itoa(d.Pending), strconv.Itoa(d.GivenUp), text.Time(d.LastSuccess), failure)
	}
	table.Flush()
}
