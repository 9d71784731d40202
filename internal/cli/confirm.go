package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/sf-engine/sf/internal/daemon"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/venues"
	"github.com/sf-engine/sf/signer"
)

func yesFlag(flags *pflag.FlagSet, yes *bool) {
	flags.BoolVarP(yes, "yes", "y", false, "do not ask before risking real money")
}

func paperFlag(flags *pflag.FlagSet, paper *bool) {
	flags.BoolVar(paper, "paper", false, "use the paper ledger: simulated fills, no real money")
}

// confirm shows what is about to be risked, and gets the user's consent to it.
func (in *invocation) confirm(ctx context.Context, yes bool, format string, args ...any) error {
	in.note(format, args...)
	if yes || in.getenv("SF_AUTO_CONFIRM") == "1" {
		return nil
	}
	if !isTerminal(in.stdin) {
		return fault.New(fault.Refused, "this risks real money, and there is no terminal on which to ask").
			WithHint("Nothing was done. Add --yes, or set SF_AUTO_CONFIRM=1.")
	}
	// Other commands must not wait for the home while a person thinks.
	if err := in.disconnect(); err != nil {
		return err
	}
	agreed, err := in.agree(ctx, "Go ahead?")
	if err == nil && !agreed {
		return fault.New(fault.Refused, "not confirmed; nothing was done")
	}
	return err
}

func (in *invocation) agree(ctx context.Context, question string) (bool, error) {
	answer, err := in.ask(ctx, question+" [y/N] ")
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes"), err
}

// ask reads one line. The end of the input is an empty one.
func (in *invocation) ask(ctx context.Context, prompt string) (string, error) {
	return in.prompt(ctx, prompt, func() string {
		line, _ := bufio.NewReader(in.stdin).ReadString('\n') // a terminal gives one line a read
		return strings.TrimSpace(line)
	})
}

// askSecret reads one line from the terminal without showing it.
func (in *invocation) askSecret(ctx context.Context, prompt string) (signer.Secret, error) {
	terminal := int(in.stdin.(*os.File).Fd())
	if state, err := term.GetState(terminal); err == nil {
		defer term.Restore(terminal, state) //nolint:errcheck // for an interrupted read; nothing more can be done
	}
	defer fmt.Fprintln(in.stderr)
	answer, err := in.prompt(ctx, prompt, func() string {
		line, _ := term.ReadPassword(terminal)
		return string(line)
	})
	return signer.NewSecret(answer), err
}

func (in *invocation) prompt(ctx context.Context, prompt string, read func() string) (string, error) {
	fmt.Fprint(in.stderr, prompt)
	answer := make(chan string, 1)
	go func() { answer <- read() }()
	select {
	case line := <-answer:
		return line, nil
	case <-ctx.Done():
		return "", fault.New(fault.Failed, "interrupted; nothing was done")
	}
}

// unlockUnless asks for the passphrase of an encrypted wallet key, if the command
// is not on paper and this process will be the one that signs.
func (in *invocation) unlockUnless(ctx context.Context, paper bool) error {
	cfg, err := in.config()
	if err != nil || paper || !isTerminal(in.stdin) || !venues.NeedsPassphrase(cfg) {
		return nil //nolint:nilerr // broken settings are reported where they are needed
	}
	if _, running := daemon.Dial(ctx, cfg); running {
		return nil
	}
	if err := in.disconnect(); err != nil {
		return err
	}
	cfg.KeystorePassphrase, err = in.askSecret(ctx, passphrasePrompt)
	return err
}
