package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2/maybe"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/userjson"
)

const (
	ownerOnly = 0o600
	maxFile   = 1 << 20 // bytes; a longer file is refused
)

// File is config.json.
type File struct {
	Accounts

	TradingEnabled bool                   `json:"tradingEnabled"`
	Risk           map[string]json.Number `json:"risk,omitempty"`     // limits by name; never nil
	BusyPoll       *bool                  `json:"busyPoll,omitempty"` // nil means true

	Smart
}

// Accounts is the part of config.json that says whose orders they are, and where.
type Accounts struct {
	KalshiKeyID          string `json:"kalshiKeyId,omitempty"`
	KalshiPrivateKeyPath string `json:"kalshiPrivateKeyPath,omitempty"`
	KalshiEnvironment    string `json:"kalshiEnvironment,omitempty"`

	PolymarketWalletAddress  string `json:"polymarketWalletAddress,omitempty"` // the funder
	PolymarketPrivateKeyPath string `json:"polymarketPrivateKeyPath,omitempty"`
	PolymarketSignatureType  *int   `json:"polymarketSignatureType,omitempty"` // nil if not given

	Endpoints Endpoints `json:"endpoints,omitzero"`
}

// object is a JSON object whose members are kept as they were written.
type object map[string]json.RawMessage

// Try returns the settings that a change to config.json would give on their own,
// whatever the environment says of keys, and saves nothing.
func (c *Config) Try(change func(*File)) (*Config, error) {
	file, _, err := readFile(c.Path())
	if err != nil {
		return nil, err
	}
	change(&file)
	bare := *c
	bare.getenv = func(name string) string {
		if name != PassphraseVariable && (strings.HasPrefix(name, "KALSHI_") || strings.HasPrefix(name, "POLYMARKET_")) {
			return ""
		}
		return c.getenv(name)
	}
	return bare.with(file)
}

// Update changes config.json, and c with it, so c must not be in use elsewhere.
// change sees the file as it is now, without the environment. The file is
// replaced in one step and keeps the keys that File lacks; a change that would
// not load is refused.
func (c *Config) Update(change func(*File)) error {
	if err := c.EnsureHome(); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(c.Home, "config.lock"), flock.SetPermissions(ownerOnly))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("locking %s: %w", c.Path(), err)
	}
	defer lock.Close()

	file, text, err := readFile(c.Path())
	if err != nil {
		return err
	}
	before, badBefore := json.Marshal(file)
	change(&file)
	after, badAfter := json.Marshal(file)
	if err := errors.Join(badBefore, badAfter); err != nil {
		return err
	}
	next, err := c.with(file)
	if err != nil {
		return err
	}
	if err := writeFile(c.Path(), patch(text, before, after)); err != nil {
		return fmt.Errorf("saving %s: %w", c.Path(), err)
	}
	*c = *next
	return nil
}

// readFile takes a missing or blank file for an empty one. It returns the text even if
// that cannot be used.
func readFile(path string) (file File, text []byte, err error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFile {
		return file, nil, fault.New(fault.NotSetUp, "%s is larger than %d MiB", path, maxFile>>20).WithHint("Move it away and run `sf setup`.")
	}
	text, err = os.ReadFile(path)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return file, nil, fault.New(fault.NotSetUp, "cannot read the settings: %w", err).
			WithHint("Make the file readable, or set SF_HOME to another directory.")
	}
	if len(bytes.TrimSpace(text)) > 0 {
		if err := userjson.Decode(text, &file); err != nil {
			return file, text, fault.New(fault.NotSetUp, "%s, %w", path, err).
				WithHint("Correct the file, or move it away and run `sf setup`.")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(file.Risk)) {
		if file.Risk[name] == "" {
			return file, text, fault.New(fault.NotSetUp, "%s: the limit %.40q is null", path, name).WithHint("Give it a number, or remove it for the default.")
		}
	}
	if file.Risk == nil {
		file.Risk = map[string]json.Number{}
	}
	return file, text, nil
}

// patch makes in stored the changes that lead from before to after.
func patch(stored, before, after json.RawMessage) object {
	kept, was, is := members(stored), members(before), members(after)
	keys := maps.Clone(was)
	maps.Copy(keys, is)
	for key := range keys {
		if bytes.Equal(was[key], is[key]) {
			continue
		}
		// Keys are read in any letter case, so each spelling of this one must go.
		var old json.RawMessage
		for spelling, value := range kept {
			if strings.EqualFold(spelling, key) {
				old = value
				delete(kept, spelling)
			}
		}
		if inner := patch(old, was[key], is[key]); len(inner) > 0 {
			kept[key], _ = json.Marshal(inner) // its members are valid JSON
		} else if is[key] != nil {
			kept[key] = is[key]
		}
	}
	return kept
}

// members is empty for anything but an object.
func members(value json.RawMessage) object {
	var found object
	if json.Unmarshal(value, &found) != nil || found == nil {
		return object{}
	}
	return found
}

func writeFile(path string, settings object) error {
	text, err := json.MarshalIndent(settings, "", "  ")
	if err != nil {
		return err
	}
	return writePrivate(path, append(text, '\n'))
}

// WritePrivate saves a file in the home in one step, for its owner alone.
func (c *Config) WritePrivate(path string, content []byte) error {
	if err := c.EnsureHome(); err != nil {
		return err
	}
	return writePrivate(path, content)
}

func writePrivate(path string, content []byte) error {
	if err := maybe.WriteFile(path, content, ownerOnly); err != nil {
		return err
	}
	return os.Chmod(path, ownerOnly) // a file that is replaced passes its mode on
}
