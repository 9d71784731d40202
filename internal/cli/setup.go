package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/daemon"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/policy"
	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/internal/venues"
	"github.com/sf-engine/sf/market"
)

// setupChoices is what setup has been told. Empty means unchanged.
type setupChoices struct {
	config.File
	signatureType                   int
	encrypt, enable, disable, check bool
	flags                           *pflag.FlagSet
}

// setupReport is the settings as they stand.
type setupReport struct {
	Config         string         `json:"config"`
	TradingEnabled bool           `json:"tradingEnabled"`
	Accounts       []market.Venue `json:"accounts"` // the venues that have keys
	// Checks is what those venues say, with --check.
	Checks []*venues.Preflight `json:"checks,omitempty"`
}

func (in *invocation) setupCommand() *cobra.Command {
	var c setupChoices
	return define(in, command[setupReport]{
		use: "setup", short: "Set up keys, check them, and enable trading",
		access: movesOrders.About(policy.Files), undo: "sf setup --disable-trading", accessNow: c.access,
		long: "With no flags, in a terminal, it asks. Only the paths of keys are saved, never the keys.",
		examples: []example{
			{"sf setup --check", "Check the keys against the venues, without trading"},
			{"sf setup --enable-trading", "Allow orders with real money"},
		},
		flags: func(flags *pflag.FlagSet) {
			c.flags, flags.SortFlags = flags, false
			flags.BoolVar(&c.check, "check", false, "check the keys against the venues")
			flags.BoolVar(&c.enable, "enable-trading", false, "allow orders with real money")
			flags.BoolVar(&c.disable, "disable-trading", false, "forbid them again")
			flags.StringVar(&c.KalshiKeyID, "kalshi-key-id", "", "the `ID` of a Kalshi API key")
			flags.StringVar(&c.KalshiPrivateKeyPath, "kalshi-key", "", "the `FILE` with its private key")
			flags.StringVar(&c.KalshiEnvironment, "kalshi-environment", "", "`prod|demo`")
			flags.StringVar(&c.PolymarketPrivateKeyPath, "polymarket-key", "", "the `FILE` with a wallet's private key, in hex or as a keystore")
			flags.StringVar(&c.PolymarketWalletAddress, "polymarket-wallet", "", "the `ADDRESS` that holds the funds")
			flags.IntVar(&c.signatureType, "polymarket-signature-type", 0, "0 the key itself, 1 e-mail login, 2 browser wallet, 3 deposit wallet")
			flags.BoolVar(&c.encrypt, "encrypt-wallet-key", false, "save an encrypted copy of the wallet key in the home, and use that")
		},
		run:   func(ctx context.Context, _ []string) (setupReport, error) { return in.setup(ctx, &c) },
		print: printSetup,
	})
}

func (in *invocation) setup(ctx context.Context, c *setupChoices) (report setupReport, err error) {
	cfg, err := in.config()
	if err != nil {
		return report, err
	}
	if c.flags.Changed("polymarket-signature-type") {
		c.PolymarketSignatureType = &c.signatureType
	}
	switch asked := c.changesKeys() || c.enable || c.disable || c.check; {
	case c.enable && c.disable:
		err = fault.New(fault.Usage, "give --enable-trading or --disable-trading, not both")
	case !asked && !isTerminal(in.stdin):
		err = fault.New(fault.Usage, "there is no terminal on which to ask for settings").WithHint("Give them as flags; see `sf setup --help`.")
	case !asked:
		err = in.interview(ctx, cfg, c)
	}
	if err == nil && (c.changesKeys() || c.enable || c.disable) {
		err = in.saveSetup(ctx, cfg, c)
	}
	if err != nil {
		return report, err
	}
	report = setupReport{Config: cfg.Path(), TradingEnabled: cfg.TradingEnabled, Accounts: venues.New(cfg, nil).Accounts()}
	if c.check {
		report.Checks, err = in.preflight(ctx, cfg, report.Accounts)
	}
	return report, err
}

// access makes a bare --check a read.
func (c *setupChoices) access(declared policy.Access) policy.Access {
	if c.check && !c.changesKeys() && !c.enable && !c.disable {
		return readsAccount.About(policy.Diagnostic)
	}
	return declared
}

func (c *setupChoices) changesKeys() bool {
	return c.encrypt || c.flags.Changed("polymarket-signature-type") ||
		cmp.Or(c.KalshiKeyID, c.KalshiPrivateKeyPath, c.KalshiEnvironment, c.PolymarketPrivateKeyPath, c.PolymarketWalletAddress) != ""
}

func (c *setupChoices) apply(file *config.File) {
	file.KalshiKeyID = cmp.Or(c.KalshiKeyID, file.KalshiKeyID)
	file.KalshiPrivateKeyPath = cmp.Or(c.KalshiPrivateKeyPath, file.KalshiPrivateKeyPath)
	file.KalshiEnvironment = cmp.Or(c.KalshiEnvironment, file.KalshiEnvironment)
	file.PolymarketPrivateKeyPath = cmp.Or(c.PolymarketPrivateKeyPath, file.PolymarketPrivateKeyPath)
	file.PolymarketWalletAddress = cmp.Or(c.PolymarketWalletAddress, file.PolymarketWalletAddress)
	file.PolymarketSignatureType = cmp.Or(c.PolymarketSignatureType, file.PolymarketSignatureType)
	file.TradingEnabled = c.enable || file.TradingEnabled && !c.disable
}

func (in *invocation) saveSetup(ctx context.Context, cfg *config.Config, c *setupChoices) error {
	if c.changesKeys() {
		if err := in.vetKeys(ctx, cfg, c); err != nil {
			return err
		}
	}
	if err := cfg.Update(c.apply); err != nil {
		return err
	}
	client, running := daemon.Dial(ctx, cfg)
	if !running {
		return nil
	}
	if in.client = client; c.changesKeys() {
		in.note("The running daemon keeps its old keys until it is restarted.")
	}
	_, err := call(ctx, in, ops.Reload, ops.Nothing{})
	return err
}

// vetKeys refuses keys that cannot be used before anything is saved.
func (in *invocation) vetKeys(ctx context.Context, cfg *config.Config, c *setupChoices) error {
	for _, path := range []*string{&c.KalshiPrivateKeyPath, &c.PolymarketPrivateKeyPath} {
		var err error
		if *path, err = cfg.TypedPath(*path); err != nil {
			return err
		}
	}
	trial, err := cfg.Try(c.apply)
	if err != nil {
		return err
	}
	if isTerminal(in.stdin) && venues.NeedsPassphrase(trial) {
		if trial.KeystorePassphrase, err = in.askSecret(ctx, passphrasePrompt); err != nil {
			return err
		}
	}
	accounts := venues.New(trial, nil)
	for _, venue := range accounts.Accounts() {
		if err := accounts.CheckAccount(venue); err != nil {
			return fmt.Errorf("nothing was saved: %w", err)
		}
	}
	if cfg.KeystorePassphrase = trial.KeystorePassphrase; c.encrypt {
		return in.encryptWalletKey(ctx, cfg, trial, c)
	}
	return nil
}

func (in *invocation) encryptWalletKey(ctx context.Context, cfg, trial *config.Config, c *setupChoices) (err error) {
	key, err := venues.LoadWalletKey(trial.PolymarketPrivateKeyPath, trial.KeystorePassphrase)
	if err != nil {
		return err
	}
	if cfg.KeystorePassphrase.Reveal() == "" {
		if cfg.KeystorePassphrase, err = in.askNewPassphrase(ctx); err != nil {
			return err
		}
	}
	keystore, err := key.Keystore(cfg.KeystorePassphrase)
	if err != nil {
		return err
	}
	// Named for its address, so that it can only ever replace a copy of the same key.
	c.PolymarketPrivateKeyPath = filepath.Join(cfg.Home, "wallet-"+key.Address().Hex()+".json")
	c.PolymarketWalletAddress = cmp.Or(trial.PolymarketWalletAddress, key.Address().Hex())
	in.note("The encrypted key is %s. Keep its passphrase safe; %s is no longer needed here.", c.PolymarketPrivateKeyPath, trial.PolymarketPrivateKeyPath)
	return cfg.WritePrivate(c.PolymarketPrivateKeyPath, keystore)
}

func (in *invocation) preflight(ctx context.Context, cfg *config.Config, accounts []market.Venue) (checks []*venues.Preflight, err error) {
	if len(accounts) == 0 {
		return nil, fault.New(fault.NotSetUp, "no venue account is set up").WithHint("Run `sf setup`.")
	}
	if err := in.unlockUnless(ctx, false); err != nil {
		return nil, err
	}
	var problems int
	for _, venue := range accounts {
		check, err := venues.New(cfg, nil).Preflight(ctx, venue)
		if err != nil {
			return nil, err
		}
		checks, problems = append(checks, check), problems+len(check.Problems)
	}
	if problems > 0 {
		var found strings.Builder
		printChecks(&found, checks)
		return nil, fault.New(fault.NotSetUp, "orders would fail:\n%s", strings.TrimSpace(found.String()))
	}
	return checks, nil
}

func printSetup(w io.Writer, r setupReport) {
	trading := "disabled; `sf setup --enable-trading` allows real money"
	if r.TradingEnabled {
		trading = "enabled"
	}
	table := text.NewTable(w)
	table.Row("settings", r.Config)
	table.Row("accounts", cmp.Or(strings.Trim(fmt.Sprint(r.Accounts), "[]"), "none"))
	table.Row("trading", trading)
	table.Flush()
	printChecks(w, r.Checks)
}

func printChecks(w io.Writer, checks []*venues.Preflight) {
	for _, check := range checks {
		fmt.Fprintf(w, "\n%s accepts the key.\n", check.Venue)
		table := text.NewTable(w)
		for _, fact := range check.Facts {
			table.Row("  "+fact.Name, fact.Value)
		}
		for _, balance := range check.Balances {
			if len(check.Balances) == 1 {
				table.Row("  cash", balance.Cash.Money())
			} else {
				table.Row(fmt.Sprintf("  cash on shard %d", balance.Shard), balance.Cash.Money())
			}
		}
		table.Row("  clock offset", check.ClockOffset.Round(100*time.Millisecond).String())
		table.Flush()
		for _, problem := range check.Problems {
			fmt.Fprintln(w, "  !", text.Clean(problem.String()))
		}
		for _, note := range check.Notes {
			fmt.Fprintln(w, "  -", text.Clean(note.String()))
		}
	}
}
