package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/sf-engine/sf/internal/doctor"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/text"
)

func (in *invocation) statusCommand() *cobra.Command {
	return define(in, command[*doctor.Overview]{
		use: "status", short: "Show settings, keys, venues and the daemon, without the network",
		access:   diagnoses,
		long:     "It creates nothing, and works with broken settings or a hung daemon. `sf doctor` goes further.",
		examples: []example{{"sf status", "See how things stand"}},
		run:      func(ctx context.Context, _ []string) (*doctor.Overview, error) { return doctor.Look(ctx, in.getenv) },
		print:    printOverview,
	})
}

func printOverview(w io.Writer, o *doctor.Overview) {
	problems := []*fault.Error{o.Config.Problem, o.Store.Problem}
	table := text.NewTable(w)
	table.Row("home", o.Home)
	table.Row("settings", describeFile(o.Config))
	table.Row("store", describeFile(o.Store))
	table.Row("log", describeFile(o.Log))
	for _, v := range o.Venues {
		table.Row(string(v.Venue), fmt.Sprintf("key %s; endpoint %s", v.Key, cmp.Or(v.Endpoint, "unknown")))
		if v.Key == doctor.KeyUnusable {
			problems = append(problems, v.Problem)
		}
	}
	table.Row("trading", describeTrading(o))
	table.Row("daemon", o.Daemon.Summary())
	table.Flush()
	for _, problem := range problems {
		if problem != nil {
			fmt.Fprintf(w, "! %s\n  %s\n", text.Clean(problem.Message), text.Clean(problem.Hint))
		}
	}
	for _, problem := range o.Daemon.Problems {
		fmt.Fprintln(w, "!", text.Clean(problem))
	}
	if o.Daemon.Running && !o.Daemon.Answering {
		fmt.Fprintln(w, "! `sf halt` cancels orders without the daemon. Then end that process.")
	}
}

func describeFile(f doctor.File) string {
	switch {
	case f.Problem != nil:
		return "cannot be used"
	case !f.Exists:
		return "none yet"
	}
	return f.Path
}

func describeTrading(o *doctor.Overview) string {
	switch {
	case o.Halted:
		return "halted: " + o.HaltReason
	case o.TradingEnabled == nil:
		return "unknown"
	case *o.TradingEnabled:
		return "enabled"
	}
	return "paper only; `sf setup --enable-trading` allows real money"
}
