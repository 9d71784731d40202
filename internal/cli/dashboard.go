package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/daemon"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/status"
	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/internal/ui"
	"github.com/sf-engine/sf/market"
)

const (
	// screenWait is how long a daemon gets before the view says that it is not updating.
	screenWait = 5 * time.Second
	// screenPeriod is how often a dashboard without a terminal prints.
	screenPeriod = time.Second
)

func (in *invocation) dashboardCommand() *cobra.Command {
	var duration market.Duration
	return define(in, command[status.Screen]{
		use: "dashboard", short: "Attach the live view to the running daemon",
		access: readsHome, stays: true,
		long: "Arrows select; p pauses a quote, c cancels an intent, h halts and r resumes, if the policy allows the class\n" +
			"trade. q only detaches. Piped, it prints a line a second, or with --json the whole screen.",
		examples: []example{{"sf dashboard --duration 2s", "Watch the daemon for a moment"}},
		flags: func(flags *pflag.FlagSet) {
			flags.Var(durations.of(&duration), "duration", "detach after this long")
		},
		stream: func(ctx context.Context, _ []string, emit func(status.Screen) error) error {
			return in.dashboard(ctx, duration.Std(), emit)
		},
		print: printScreen,
	})
}

func (in *invocation) dashboard(ctx context.Context, duration time.Duration, emit func(status.Screen) error) error {
	if duration < 0 {
		return fault.New(fault.Usage, "--duration cannot be negative")
	}
	if err := in.attach(ctx); err != nil {
		return err
	}
	view := in.viewOptions(in.client)
	first, err := view.Fetch(ctx)
	if err != nil {
		return err
	}
	if duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, duration)
		defer cancel()
	}
	if in.interactive() {
		return ui.Run(ctx, view)
	}
	ticker := time.NewTicker(screenPeriod)
	defer ticker.Stop()
	for err = emit(first); err == nil; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		var screen status.Screen
		if screen, err = view.Fetch(context.WithoutCancel(ctx)); err == nil {
			err = emit(screen)
		}
	}
	return err
}

// attach reaches the daemon, even if the settings have been broken since it started.
func (in *invocation) attach(ctx context.Context) error {
	cfg, err := in.config()
	if err != nil {
		if cfg, err = config.Locate(in.getenv); err != nil {
			return err
		}
	}
	client, running := daemon.Dial(ctx, cfg)
	if !running {
		return fault.New(fault.NotFound, "no daemon is running on %s", cfg.Home).
			WithHint("Run `sf quoteengine start --daemon` or `sf runtime start --daemon`. To see the view without one: `sf quoteengine start --demo`.")
	}
	in.client = client
	return nil
}

// interactive reports whether there is a person, and a terminal to draw on.
func (in *invocation) interactive() bool {
	return !in.json && isTerminal(in.stdout) && isTerminal(in.stdin)
}

func (in *invocation) viewOptions(client *daemon.Client) ui.Options {
	return ui.Options{
		Input: in.stdin, Output: in.stdout, NoColor: in.getenv("NO_COLOR") != "",
		Fetch: func(ctx context.Context) (status.Screen, error) {
			ctx, cancel := context.WithTimeout(ctx, screenWait)
			defer cancel()
			return daemon.Call(ctx, client, ops.Screen, ops.Nothing{})
		},
		Act: func(ctx context.Context, a ui.Action) error { return in.act(ctx, client, a) },
	}
}

// act runs a key as the command that it stands for, so that the policy must permit
// that command, and a trace shows it.
func (in *invocation) act(ctx context.Context, client *daemon.Client, a ui.Action) error {
	key := &invocation{stderr: io.Discard, getenv: in.getenv, loaded: client.Config(), args: strings.Split(string(a.Verb), ".")}
	key.inherited, key.traceFile = in.policy, in.traceFile
	if a.ID != 0 {
		key.subject = a.ID.String()
		key.args = append(key.args, key.subject)
	}
	declared := in.declared[slices.IndexFunc(in.declared, func(d *declaration) bool { return d.name() == string(a.Verb) })]
	return key.govern(ctx, declared, func() (err error) {
		switch a.Verb {
		case ui.PauseQuote:
			_, err = daemon.Call(ctx, client, ops.QuotePause, key.subject)
		case ui.ResumeQuote:
			_, err = daemon.Call(ctx, client, ops.QuoteResume, key.subject)
		case ui.CancelIntent:
			_, err = daemon.Call(ctx, client, ops.IntentCancel, key.subject)
		case ui.Halt:
			_, err = daemon.Call(ctx, client, ops.Halt, ops.Nothing{})
		case ui.Resume:
			_, err = daemon.Call(ctx, client, ops.Resume, ops.Nothing{})
		}
		return err
	})
}

func printScreen(w io.Writer, s status.Screen) {
	parts := []string{fmt.Sprint(s.Now.Std().Format(time.RFC3339), " ", summarise(&s.Status))}
	for _, risk := range s.Risk {
		parts = append(parts, fmt.Sprintf("%s P&L today %s", risk.Mode, risk.DayProfit.Money()))
	}
	fmt.Fprintln(w, text.Clean(strings.Join(append([]string{strings.Join(parts, ", ")}, s.Problems()...), " ! ")))
}
