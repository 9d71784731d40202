// Package config finds the home directory and reads the settings, from
// config.json and from the environment, which beats it.
package config

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/signer"
)

// Kalshi's two exchanges, which share neither keys nor markets.
const (
	Prod = "prod"
	Demo = "demo"
)

const maxSignatureType = 3

// PassphraseVariable is where Config.KeystorePassphrase comes from.
const PassphraseVariable = "POLYMARKET_KEYSTORE_PASSPHRASE"

// keyMaterial matches a private key, in PEM, base64 or hex.
var keyMaterial = regexp.MustCompile(`-----BEGIN|^["']?(MII|MC4C)[\w+/]{40}|^["']?(0[xX])?[[:xdigit:]]{64}["']?$`)

// Config is the settings in force.
type Config struct {
	// File is config.json with the environment and the defaults applied, and
	// its paths made absolute.
	File
	Home string
	// VenueURL is the one server that stands for both venues, if there is one.
	VenueURL string
	// KeystorePassphrase opens an encrypted wallet key. It is never stored.
	KeystorePassphrase signer.Secret

	getenv func(string) string
}

// Load reads the settings, and creates nothing. It sees the environment only
// through getenv.
func Load(getenv func(string) string) (*Config, error) {
	c, err := Locate(getenv)
	if err != nil {
		return nil, err
	}
	file, _, err := readFile(c.Path())
	if err != nil {
		return nil, err
	}
	return c.with(file)
}

// LoadAccounts is Load for an emergency. A mistake in any other setting is passed
// over, and they all take their defaults.
func LoadAccounts(getenv func(string) string) (*Config, error) {
	c, err := Locate(getenv)
	if err != nil {
		return nil, err
	}
	file, text, err := readFile(c.Path())
	if err != nil {
		if file = (File{}); json.Unmarshal(text, &file.Accounts) != nil {
			return nil, err
		}
	}
	return c.with(file)
}

// Locate finds the home and reads nothing: the result has no settings, keys or
// endpoints. It is enough to reach a daemon when the settings are broken.
func Locate(getenv func(string) string) (c *Config, err error) {
	c = &Config{getenv: getenv}
	c.Home, err = c.absolute(cmp.Or(c.env("SF_HOME"), "~/.sf"), "")
	return c, err
}

// Reread loads the settings again, as they now are.
func (c *Config) Reread() (*Config, error) { return Load(c.getenv) }

// Path is where config.json is, or would be.
func (c *Config) Path() string { return filepath.Join(c.Home, "config.json") }

// EnsureHome creates the home directory, for its owner alone.
func (c *Config) EnsureHome() error {
	if err := os.MkdirAll(c.Home, 0o700); err != nil {
		return fault.New(fault.NotSetUp, "cannot create the home directory: %w", err).
			WithHint("Set SF_HOME to a directory that you can write to.")
	}
	// One that was made by hand is closed too, unless it is plainly shared with other things.
	if info, err := os.Stat(c.Home); err == nil && info.Mode()&0o077 != 0 && info.Mode()&os.ModeSticky == 0 && c.Home != c.env("HOME") {
		_ = os.Chmod(c.Home, 0o700) // if it is not ours, each file in it is still private
	}
	return nil
}

// with returns the settings that file and c's environment add up to.
func (c *Config) with(file File) (*Config, error) {
	next := &Config{File: file, Home: c.Home, VenueURL: c.env("SF_VENUE_URL"), getenv: c.getenv}
	next.KalshiKeyID = cmp.Or(c.env("KALSHI_API_KEY_ID"), file.KalshiKeyID)
	next.PolymarketWalletAddress = cmp.Or(c.env("POLYMARKET_WALLET_ADDRESS"), file.PolymarketWalletAddress)
	next.KeystorePassphrase = signer.NewSecret(cmp.Or(c.KeystorePassphrase.Reveal(), c.getenv(PassphraseVariable)))
	if keyMaterial.MatchString(next.PolymarketWalletAddress) {
		return nil, fault.New(fault.NotSetUp, "the Polymarket wallet address is a private key, not an address").
			WithHint("Give the address on your profile: 0x and 40 hex digits. The key belongs in a file.")
	}
	var faults [5]error
	next.KalshiEnvironment, faults[0] = c.kalshiEnvironment(file.KalshiEnvironment)
	next.KalshiPrivateKeyPath, faults[1] = c.keyPath("KALSHI_PRIVATE_KEY_PATH", "kalshiPrivateKeyPath", file.KalshiPrivateKeyPath)
	next.PolymarketPrivateKeyPath, faults[2] = c.keyPath("POLYMARKET_PRIVATE_KEY_PATH", "polymarketPrivateKeyPath", file.PolymarketPrivateKeyPath)
	next.PolymarketSignatureType, faults[3] = c.signatureType(file.PolymarketSignatureType)
	next.Endpoints, faults[4] = resolveEndpoints(file.Endpoints, next.KalshiEnvironment, next.VenueURL)
	if err := cmp.Or(faults[:]...); err != nil {
		return nil, err
	}
	return next, nil
}

// env trims the carriage return that a script saved on Windows leaves behind.
func (c *Config) env(name string) string { return strings.TrimSpace(c.getenv(name)) }

// setting is the value in force, and where the user would go to change it.
func (c *Config) setting(variable, key, inFile string) (value, source string) {
	if value := c.env(variable); value != "" {
		return value, variable
	}
	return strings.TrimSpace(inFile), key + " in " + c.Path()
}

func (c *Config) kalshiEnvironment(inFile string) (string, error) {
	value, source := c.setting("KALSHI_ENVIRONMENT", "kalshiEnvironment", inFile)
	if name := cmp.Or(strings.ToLower(value), Prod); name == Prod || name == Demo {
		return name, nil
	}
	return "", fault.New(fault.NotSetUp, "%s is %.20q", source, value).WithHint("Set it to %s or %s.", Prod, Demo)
}

func (c *Config) signatureType(inFile *int) (*int, error) {
	var spelled string
	if inFile != nil {
		spelled = strconv.Itoa(*inFile)
	}
	value, source := c.setting("POLYMARKET_SIGNATURE_TYPE", "polymarketSignatureType", spelled)
	if value == "" {
		return nil, nil
	}
	kind, err := strconv.Atoi(value)
	if err != nil || kind < 0 || kind > maxSignatureType {
		return nil, fault.New(fault.NotSetUp, "%s is %.10q", source, value).WithHint("Set it to 0, 1, 2 or 3.")
	}
	return &kind, nil
}

// TypedPath makes the path of a key, as a user has typed it, absolute.
func (c *Config) TypedPath(path string) (string, error) {
	if path = strings.Trim(path, ` "'`); path == "" || keyMaterial.MatchString(path) {
		return path, nil // which Try refuses without printing it
	}
	return c.absolute(path, "")
}

// keyPath takes a relative path in the file from the home directory, so that
// it means the same wherever sf is run. It refuses a key in place of its path,
// because paths are printed.
func (c *Config) keyPath(variable, key, inFile string) (string, error) {
	path, source := c.setting(variable, key, inFile)
	switch {
	case path == "":
		return "", nil
	case keyMaterial.MatchString(path):
		return "", fault.New(fault.NotSetUp, "%s holds a private key, not the path of a file", source).
			WithHint("Save the key in a file that only you can read, and give that file's path.")
	case source == variable:
		return c.absolute(path, "")
	}
	return c.absolute(path, c.Home)
}

// absolute expands a leading ~, and takes a relative path from dir, or from
// the working directory if dir is empty.
func (c *Config) absolute(path, dir string) (string, error) {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		userHome := cmp.Or(c.env("HOME"), c.env("USERPROFILE"))
		if userHome == "" {
			return "", fault.New(fault.NotSetUp, "cannot find %s because HOME is not set", path).
				WithHint("Set HOME, or set SF_HOME and write paths without ~.")
		}
		path = filepath.Join(userHome, rest)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return filepath.Abs(path)
}
