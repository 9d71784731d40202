package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/internal/policy"
	"github.com/sf-engine/sf/internal/text"
)

// command declares one command whose result is an Out.
type command[Out any] struct {
	use      string // the usage line, from the command's own name on
	short    string
	long     string // what the summary leaves out
	examples []example
	args     cobra.PositionalArgs // none if nil
	flags    func(*pflag.FlagSet)

	// access is its class. Where flags change that, accessNow says to what.
	access    policy.Access
	accessNow func(policy.Access) policy.Access
	undo      string // how its effect is reversed
	// stays is set if it runs until it is stopped, and ungoverned if it only serves
	// other commands, to each of which the policy applies.
	stays, ungoverned bool

	// run returns the one result. A command that streams has stream instead, or as
	// well if streaming says when.
	run       func(ctx context.Context, args []string) (Out, error)
	stream    func(ctx context.Context, args []string, emit func(Out) error) error
	streaming func() bool
	// print writes a result for people.
	print func(w io.Writer, result Out)
}

// example is a command line, from "sf" on, and what it is for.
type example struct{ line, purpose string }

func define[Out any](in *invocation, c command[Out]) *cobra.Command {
	cmd := &cobra.Command{Use: c.use, Short: c.short, Args: c.args}
	if c.long != "" {
		cmd.Long = c.short + ".\n\n" + c.long
	}
	if c.args == nil {
		cmd.Args = cobra.NoArgs
	}
	if c.flags != nil {
		c.flags(cmd.Flags())
	}
	var lines []string
	for _, e := range c.examples {
		lines = append(lines, "  # "+e.purpose+"\n  "+e.line)
	}
	cmd.Example = strings.Join(lines, "\n")
	d := &declaration{
		cmd: cmd, details: c.long, examples: c.examples, access: c.access, accessNow: c.accessNow, undo: c.undo,
		stays: c.stays, ungoverned: c.ungoverned, streams: c.stream != nil, result: reflect.TypeFor[Out](),
	}
	in.declared = append(in.declared, d)
	cmd.ValidArgsFunction = in.completer(d)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := in.govern(cmd.Context(), d, func() error { return cmp.Or(c.execute(cmd.Context(), in, args), in.disconnect()) })
		if err != nil {
			return commandError{err}
		}
		return nil
	}
	return cmd
}

func (c *command[Out]) execute(ctx context.Context, in *invocation, args []string) error {
	emit := func(result Out) error {
		if in.json {
			return in.printJSON(result)
		}
		c.print(in.stdout, result)
		return nil
	}
	if c.run == nil || c.streaming != nil && c.streaming() {
		return c.stream(ctx, args, emit)
	}
	result, err := c.run(ctx, args)
	// The lock is not held, nor the store left unwritten, while the result is printed.
	if err = cmp.Or(err, in.disconnect()); err != nil {
		return err
	}
	if in.traceFile != "" {
		in.subject = subjectOf(result)
	}
	return emit(result)
}

// subjectOf is the id in a result, or failing that its market's.
func subjectOf[Out any](result Out) string {
	var named struct{ ID, MarketID string }
	if text, err := json.Marshal(result); err == nil {
		_ = json.Unmarshal(text, &named) // a result that is not an object has neither
	}
	return cmp.Or(named.ID, named.MarketID)
}

// group is a command that only holds others.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
}

// printJSON writes one document on one line.
func (in *invocation) printJSON(document any) error {
	encoder := json.NewEncoder(text.JSON(in.stdout))
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

// note tells people something that is not part of the result.
func (in *invocation) note(format string, args ...any) {
	fmt.Fprintln(in.stderr, text.CleanLines(fmt.Sprintf(format, args...)))
}
