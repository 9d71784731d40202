package doctor

import (
	"context"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/sf-engine/sf/internal/store"
)

const (
	tradingID = "trading"

	integrityWait = time.Minute
	// The logs alone can take 120 MB, and a store that cannot be written stops trading.
	scarceDisk, fullDisk = 500 << 20, 50 << 20
)

func (o *Overview) localChecks(ctx context.Context, deep bool) []Check {
	return []Check{
		o.checkConfig().named("config"),
		checkPrivate(o.Home, 0o700).named("home"),
		o.checkDisk().named("disk"),
		o.checkStore().named("store"),
		o.checkIntegrity(ctx, deep).named("store.integrity"),
		o.checkTrading().named(tradingID),
		o.checkHalt().named("halt"),
		o.checkDaemon().named("daemon"),
	}
}

func (o *Overview) checkConfig() Check {
	switch {
	case o.Config.Problem != nil:
		return faulted(Fail, o.Config.Problem)
	case !o.Config.Exists:
		return found(OK, "there is no %s, so the environment and the defaults apply", o.Config.Path)
	}
	return found(OK, "%s", o.Config.Path)
}

// checkPrivate wants a file or directory to have the given mode, or a stricter one.
func checkPrivate(path string, mode os.FileMode) Check {
	info, err := os.Stat(path)
	switch {
	case os.IsNotExist(err):
		return found(Skipped, "%s does not exist", path)
	case err != nil:
		return found(Fail, "%s", err).mend("Make it readable, or use another path.")
	case info.Mode().Perm()&0o077 != 0:
		return found(Warn, "%s is open to other users (mode %04o)", path, info.Mode().Perm()).mend("Run: chmod %o '%s'", mode, strings.ReplaceAll(path, "'", `'\''`))
	}
	return found(OK, "%s is its owner's alone", path)
}

func (o *Overview) checkDisk() Check {
	var disk syscall.Statfs_t
	if err := syscall.Statfs(o.Home, &disk); err != nil {
		return found(Skipped, "%s: %s", o.Home, err)
	}
	return judgeDisk(disk.Bavail * uint64(disk.Bsize))
}

func judgeDisk(free uint64) Check {
	c := found(OK, "%s free", humanize.IBytes(free))
	switch {
	case free < fullDisk:
		c.Status = Fail
	case free < scarceDisk:
		c.Status = Warn
	default:
		return c
	}
	return c.mend("Free some space: no new risk is taken while the store cannot be written.")
}

func (o *Overview) checkStore() Check {
	switch {
	case !o.Store.Exists:
		return found(Skipped, "there is no store yet")
	case o.Store.Problem != nil:
		return faulted(Fail, o.Store.Problem)
	}
	return found(OK, "%s opens", o.Store.Path)
}

func (o *Overview) checkIntegrity(ctx context.Context, deep bool) Check {
	switch {
	case o.checkStore().Status != OK:
		return found(Skipped, "needs a store that opens")
	case !deep:
		return found(Skipped, needsDeep)
	}
	ctx, cancel := context.WithTimeout(ctx, integrityWait)
	defer cancel()
	_, err := store.Inspect(ctx, o.Store.Path, true)
	switch {
	case err == nil:
		return found(OK, "every page and index is sound")
	case ctx.Err() != nil:
		return found(Skipped, "it was not finished within %s", integrityWait)
	}
	return faulted(Fail, explained(err))
}

func (o *Overview) checkTrading() Check {
	switch {
	case o.TradingEnabled == nil:
		return found(Skipped, needsSettings)
	case !*o.TradingEnabled:
		return found(Warn, "live trading is not enabled; paper trading works").mend("Run `sf setup --enable-trading` to allow real money.")
	}
	return found(OK, "live trading is enabled")
}

func (o *Overview) checkHalt() Check {
	switch {
	case o.Halted:
		return found(Fail, "trading is halted: %s", o.HaltReason).mend("See `sf risk`, and then run `sf resume` to trade again.")
	case o.Store.Problem != nil:
		return found(Skipped, "needs a store that opens")
	}
	return found(OK, "trading is not halted")
}

func (o *Overview) checkDaemon() Check {
	switch d := &o.Daemon; {
	case !d.Running:
		return found(Skipped, "not running, so no quote or intent is worked on")
	case !d.Answering:
		return found(Fail, "%s", d.Summary()).mend("`sf halt` cancels orders without it. Then end that process.")
	case len(d.Problems) > 0:
		return found(Warn, "pid %d: %s", *d.PID, strings.Join(d.Problems, "; ")).mend("See `sf quoteengine status`, and %s.", o.Log.Path)
	default:
		return found(OK, "%s", d.Summary())
	}
}
