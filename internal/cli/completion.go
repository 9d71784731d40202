package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/daemon"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/text"
)

// completionScript is a script for a shell.
type completionScript struct {
	Script string `json:"script"`
}

func (in *invocation) completionCommand() *cobra.Command {
	var cmd *cobra.Command
	cmd = define(in, command[completionScript]{
		use: "completion SHELL", short: "Print a shell's completion script, which knows your markets and ids", args: cobra.ExactArgs(1), access: diagnoses,
		examples: []example{{"sf completion bash", "Print the script that ~/.bashrc should source"}},
		run: func(_ context.Context, args []string) (completionScript, error) {
			var script strings.Builder
			var err error
			switch root := cmd.Root(); args[0] {
			case "bash":
				err = root.GenBashCompletionV2(&script, true)
			case "zsh":
				err = root.GenZshCompletion(&script)
			case "fish":
				err = root.GenFishCompletion(&script, true)
			default:
				err = fault.New(fault.Usage, "%.20q is not one of the shells bash, zsh and fish", args[0])
			}
			return completionScript{script.String()}, err
		},
		print: func(w io.Writer, result completionScript) { fmt.Fprint(w, result.Script) },
	})
	return cmd
}

// completer offers the values of a command's next argument.
func (in *invocation) completer(d *declaration) cobra.CompletionFunc {
	return func(cmd *cobra.Command, typed []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		entry := d.entry()
		arguments := slices.Concat(entry.RequiredArgs, entry.OptionalArgs)
		if len(arguments) == 0 || len(typed) >= len(arguments) && !arguments[len(arguments)-1].Repeats {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		switch name := arguments[min(len(typed), len(arguments)-1)].Name; {
		case name == "FILE":
			return nil, cobra.ShellCompDirectiveDefault
		case name == "SHELL":
			return []string{"bash", "zsh", "fish"}, cobra.ShellCompDirectiveNoFileComp
		case name == "NAME" && entry.Namespace == "risk":
			return engine.LimitNames, cobra.ShellCompDirectiveNoFileComp
		case name == "MARKET" || name == "A" || name == "B":
			return in.storedNames(cmd.Context(), "market"), cobra.ShellCompDirectiveNoFileComp
		case name == "ID":
			return in.storedNames(cmd.Context(), entry.Words()[0]), cobra.ShellCompDirectiveNoFileComp
		}
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
}

// storedNames asks no venue, and offers nothing where anything fails.
func (in *invocation) storedNames(ctx context.Context, kind string) (completions []cobra.Completion) {
	p, refused := in.policyAllowing(strings.Join(in.allow, ","))
	cfg, err := in.config()
	if refused != nil || err != nil || p.Refusal(readsHome) != "" {
		return nil
	}
	if _, err := os.Stat(app.StorePath(cfg.Home)); err != nil {
		return nil
	}
	client, err := daemon.Observe(ctx, cfg, false)
	if err != nil {
		return nil
	}
	defer client.Close()
	names, _ := daemon.Call(ctx, client, ops.Names, kind)
	for _, name := range names {
		completions = append(completions, cobra.CompletionWithDesc(text.Clean(name.Name), text.Clean(name.Description)))
	}
	return completions
}
