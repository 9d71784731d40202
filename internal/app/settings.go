package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/market"
)

// settings is the part of the configuration that takes effect without a restart.
type settings struct {
	mu      sync.Mutex
	limits  engine.Limits
	trading bool
	applied bool
}

// LimitName is a limit's own spelling, given its name in any letter case.
func LimitName(typed string) (string, error) {
	i := slices.IndexFunc(engine.LimitNames, func(name string) bool { return strings.EqualFold(name, typed) })
	if i < 0 {
		return "", fmt.Errorf("%.40q is not a limit", typed)
	}
	return engine.LimitNames[i], nil
}

// Limits reads risk limits by name, over the defaults. A name that is not a limit
// is an error: a mistyped limit must not silently be no limit.
func Limits(named map[string]json.Number) (engine.Limits, error) {
	limits := engine.DefaultLimits()
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if _, err := LimitName(name); err != nil {
			return limits, err
		}
		if json.Unmarshal(fmt.Appendf(nil, "{%q:%s}", name, named[name]), &limits) != nil || limits.Check() != nil {
			return limits, fmt.Errorf("%s cannot be %.40s; a limit is not negative, and no finer than its unit", name, named[name])
		}
	}
	return limits, nil
}

// ConfiguredLimits is the limits that the settings give.
func ConfiguredLimits(cfg *config.Config) (engine.Limits, error) {
	limits, err := Limits(cfg.Risk)
	if err != nil {
		return limits, fault.New(fault.NotSetUp, "the risk limits in %s cannot be used: %w", cfg.Path(), err).
			WithHint("Correct or remove that entry. The limits are %s.", strings.Join(engine.LimitNames, ", "))
	}
	return limits, nil
}

func (a *App) applySettings(cfg *config.Config) error {
	limits, err := ConfiguredLimits(cfg)
	if err != nil {
		return err
	}
	s := &a.settings
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.applied || s.limits != limits || s.trading != cfg.TradingEnabled {
		s.applied, s.limits, s.trading = true, limits, cfg.TradingEnabled
		a.Runner.Do(func(now market.Time, e *engine.Engine) {
			e.SetLimits(now, limits)
			e.AllowLive(now, cfg.TradingEnabled)
		})
	}
	return nil
}

// ReloadSettings takes up the risk limits and the opt-in as config.json now has them.
func (a *App) ReloadSettings() error {
	cfg, err := a.Config.Reread()
	if err != nil {
		return err
	}
	return a.applySettings(cfg)
}

// RequireTrading returns an error unless the limits can be read and, if it is not
// for paper, live trading has been enabled.
func (a *App) RequireTrading(paper bool) error {
	if err := a.ReloadSettings(); err != nil || paper {
		return err
	}
	a.settings.mu.Lock()
	defer a.settings.mu.Unlock()
	if !a.settings.trading {
		return fault.New(fault.NotSetUp, "live trading is not enabled").
			WithHint("Run `sf setup --enable-trading`, or add --paper to practise.")
	}
	return nil
}

// The halt file lets a halt be stored without the lock, the store or a daemon
// that answers. It is empty, so that it can be made on a full disk.
func haltFile(home string) string { return filepath.Join(home, "halted") }

// StoreHalt makes every engine on a home halt, now or when it next starts.
func StoreHalt(home string) error {
	file, err := os.OpenFile(haltFile(home), os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// HaltStored reports whether StoreHalt has been called since the last Resume.
func HaltStored(home string) bool {
	_, err := os.Stat(haltFile(home))
	return err == nil
}

// HaltReason is the reason given for a halt that the user asked for.
const HaltReason = "`sf halt` was run"

func (a *App) obeyHaltFile() {
	a.settings.mu.Lock()
	defer a.settings.mu.Unlock()
	if !HaltStored(a.Config.Home) {
		return
	}
	a.Runner.Do(func(now market.Time, e *engine.Engine) {
		if !e.Risk(engine.Live).Halted || !e.Risk(engine.Paper).Halted {
			e.Halt(now, HaltReason)
		}
	})
}

// Resume ends a halt.
func (a *App) Resume() error {
	a.settings.mu.Lock()
	defer a.settings.mu.Unlock()
	if err := os.Remove(haltFile(a.Config.Home)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return a.Step(func(now market.Time, e *engine.Engine) error {
		e.Resume(now)
		return nil
	})
}

// keepHouse follows the files that other processes change, and prunes the store.
func (a *App) keepHouse(ctx context.Context) {
	follow, prune := time.NewTicker(time.Second), time.NewTicker(20*time.Second)
	defer follow.Stop()
	defer prune.Stop()
	var lastFault string
	for {
		var err error
		select {
		case <-follow.C:
			a.obeyHaltFile()
			err = a.ReloadSettings()
		case <-prune.C:
			if !a.Detached {
				err = a.Store.Prune(ctx, a.Runner.Clock.Now())
			}
		case <-ctx.Done():
			return
		}
		if err != nil && err.Error() != lastFault && ctx.Err() == nil {
			lastFault = err.Error()
			a.Log.Warn(lastFault)
		}
	}
}
