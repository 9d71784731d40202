// Package cli is the sf command: flags in, text or JSON out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/daemon"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/text"
)

// invocation is one run of the command, with all that it may touch.
type invocation struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	getenv         func(string) string
	json           bool
	args           []string
	loaded         *config.Config
	client         *daemon.Client
	declared       []*declaration
	subject        string // the id of what the command made or changed
	governance
}

// Main runs the process's command line and returns its exit status. A signal asks the
// command to finish, and a second interrupt ends the process. A hang-up never does:
// closing a terminal can send two, and quotes must still be cancelled.
func Main() int {
	// Neither is released on return, or a first signal could still replace the exit status.
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(interrupted, stop)
	ctx, _ := signal.NotifyContext(interrupted, syscall.SIGHUP)
	in := &invocation{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, getenv: os.Getenv}
	return in.run(ctx, os.Args[1:])
}

func (in *invocation) run(ctx context.Context, args []string) int {
	root := in.root()
	in.args = args
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	failure, ran := errors.AsType[commandError](err)
	if !ran {
		// The line could not be parsed, so --json may not have been reached.
		in.json = in.json || slices.Contains(args, "--json")
		failure.error = fault.New(fault.Usage, "%w", err).WithHint("see `%s --help`", cmd.CommandPath())
	}
	return in.fail(fault.From(failure.error))
}

// commandError marks a failure of a command itself, as against one of parsing.
type commandError struct{ error }

func (in *invocation) fail(failure *fault.Error) int {
	if in.json && in.printJSON(fault.Document{Error: failure}) == nil {
		return failure.Code.ExitStatus()
	}
	fmt.Fprintln(in.stderr, "sf:", text.CleanLines(failure.Message))
	if failure.Hint != "" {
		fmt.Fprintln(in.stderr, "hint:", text.CleanLines(failure.Hint))
	}
	return failure.Code.ExitStatus()
}

// config reads the settings on first need, so that help and version work without them.
func (in *invocation) config() (*config.Config, error) {
	if in.loaded != nil {
		return in.loaded, nil
	}
	var err error
	in.loaded, err = config.Load(in.getenv)
	return in.loaded, err
}

// isTerminal reports whether a standard stream is a terminal.
func isTerminal[Stream comparable](stream Stream) bool {
	file, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (in *invocation) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "sf",
		Short: "Market data and execution for Kalshi and Polymarket",
		Long: `Market data and execution for Kalshi and Polymarket.

Prices are cents (42, 42.5c or $0.42), sizes are contracts and money is dollars.
MARKET is a Kalshi ticker, a Polymarket slug, condition id or token id, or a page URL.`,
		Example: `  sf quoteengine start --demo    # watch it make markets on the built-in simulator
  sf scan fed rates              # find a market
  sf book MARKET                 # see its ladder`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(in.stdin)
	root.SetOut(in.stdout)
	root.SetErr(in.stderr)
	root.PersistentFlags().BoolVar(&in.json, "json", false, "print JSON (NDJSON for a stream)")
	in.addTo(root.PersistentFlags())
	root.CompletionOptions.DisableDefaultCmd = true
	root.SetUsageTemplate(bareSwitches(examplesFirst(root.UsageTemplate())))
	for _, s := range in.sections() {
		root.AddGroup(&cobra.Group{ID: s.title, Title: s.title + ":"})
		for _, cmd := range s.commands {
			cmd.GroupID = s.title
			root.AddCommand(cmd)
		}
	}
	return root
}

// examplesFirst moves the examples of cobra's usage template to its top.
func examplesFirst(template string) string {
	const examples = "{{if .HasExample}}\n\nExamples:\n{{.Example}}{{end}}"
	return "{{if .HasExample}}Examples:\n{{.Example}}\n\n{{end}}" + strings.Replace(template, examples, "", 1)
}

// bareSwitches keeps a usage template from adding [=true|false] to every switch.
func bareSwitches(template string) string {
	return strings.ReplaceAll(template, ".FlagUsages |", ".FlagUsages | bareSwitches |")
}

func init() {
	const values = "[=true|false]"
	cobra.AddTemplateFunc("bareSwitches", strings.NewReplacer(values, strings.Repeat(" ", len(values))).Replace)
}

// section is a heading of the help, with its commands.
type section struct {
	title    string
	commands []*cobra.Command
}
