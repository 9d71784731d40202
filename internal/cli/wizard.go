package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"

	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/signer"
)

const passphrasePrompt = "Passphrase of the Polymarket key: "

// interviewer asks questions until one fails.
type interviewer struct {
	ctx context.Context
	in  *invocation
	err error
}

func (i *interviewer) agree(question string) (yes bool) {
	if i.err == nil {
		yes, i.err = i.in.agree(i.ctx, question)
	}
	return yes
}

// ask offers the current value, which an empty answer keeps.
func (i *interviewer) ask(question, current string) (answer string) {
	if current != "" {
		question = fmt.Sprintf("%s [%s]", question, current)
	}
	if i.err == nil {
		answer, i.err = i.in.ask(i.ctx, "  "+question+": ")
	}
	return cmp.Or(answer, current)
}

// askPath asks again until it is given a file that exists.
func (i *interviewer) askPath(cfg *config.Config, current string) string {
	for {
		typed := i.ask("Path of the private key file", current)
		path, _ := cfg.TypedPath(typed) // one that cannot be expanded does not exist
		if _, err := os.Stat(path); err == nil || typed == "" || i.err != nil {
			return typed
		}
		i.in.note("  There is no such file. Give the path of the key, not the key itself.")
	}
}

// interview is setup's wizard.
func (in *invocation) interview(ctx context.Context, cfg *config.Config, c *setupChoices) error {
	i := &interviewer{ctx: ctx, in: in}
	in.note("Keys stay in files of yours; only their paths go into %s.", cfg.Path())
	if i.agree("Set up Kalshi?") {
		in.note("  Create an API key at kalshi.com, under Account & security, and save its private key file.")
		c.KalshiKeyID = i.ask("Key id", cfg.KalshiKeyID)
		c.KalshiPrivateKeyPath = i.askPath(cfg, cfg.KalshiPrivateKeyPath)
		c.KalshiEnvironment = i.ask("Environment, prod or demo", cfg.KalshiEnvironment)
	}
	if i.agree("Set up Polymarket?") {
		in.note("  Export your wallet's private key to a file. The funder is the address on your Polymarket profile.")
		c.PolymarketPrivateKeyPath = i.askPath(cfg, cfg.PolymarketPrivateKeyPath)
		c.PolymarketWalletAddress = i.ask("Funder address", cfg.PolymarketWalletAddress)
		const depositWallet = 3
		current := strconv.Itoa(*cmp.Or(cfg.PolymarketSignatureType, new(depositWallet)))
		kind, err := strconv.Atoi(i.ask("Signature type: 3 deposit wallet (accounts since May 2026), 2 browser wallet, 1 e-mail login, 0 the key itself", current))
		if err != nil {
			return fault.New(fault.Usage, "the signature type is 0, 1, 2 or 3; nothing was saved")
		}
		c.PolymarketSignatureType = &kind
		c.encrypt = i.agree("  Keep an encrypted copy of the key, and use that?")
	}
	c.enable = !cfg.TradingEnabled && i.agree("Enable trading with real money?")
	c.check = c.changesKeys()
	return i.err
}

func (in *invocation) askNewPassphrase(ctx context.Context) (signer.Secret, error) {
	if !isTerminal(in.stdin) {
		return signer.Secret{}, fault.New(fault.Usage, "there is no terminal on which to ask for a passphrase").WithHint("Set %s.", config.PassphraseVariable)
	}
	for {
		first, err := in.askSecret(ctx, "New passphrase: ")
		if err != nil {
			return first, err
		} else if first.Reveal() == "" {
			return first, fault.New(fault.Usage, "the passphrase is empty; nothing was saved")
		}
		if second, err := in.askSecret(ctx, "The same again: "); err != nil || first.Reveal() == second.Reveal() {
			return first, err
		}
		in.note("They differ.")
	}
}
