// Package daemon decides who runs a home's engine. One process at a time holds
// the home's lock: a daemon for as long as it lives, or a command for one
// operation. A daemon serves the others over a Unix socket.
package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/fault"
)

const (
	// lockWait is how long a command waits for others ahead of it.
	lockWait = 2 * time.Minute
	lockPoll = 5 * time.Millisecond
	// maxSocketPath is the shortest limit among the systems that we run on.
	maxSocketPath = 100
)

// runDir holds the lock and the socket. Only its owner can enter it, whatever the
// permissions of a home that already existed.
func runDir(cfg *config.Config) string { return filepath.Join(cfg.Home, "run") }

func addressFile(cfg *config.Config) string { return filepath.Join(runDir(cfg), "daemon.json") }

// address is how a daemon is reached.
type address struct {
	PID    int    `json:"pid"`
	Socket string `json:"socket"`
}

func storedAddress(cfg *config.Config) (at address, ok bool) {
	text, err := os.ReadFile(addressFile(cfg))
	ok = err == nil && json.Unmarshal(text, &at) == nil
	return at, ok
}

// findDaemon returns the address of the home's daemon, if one is listening. What a
// dead one has left behind does not answer.
func findDaemon(ctx context.Context, cfg *config.Config) (found address, ok bool) {
	if found, ok = storedAddress(cfg); !ok {
		return found, false
	}
	conn, err := found.dial(ctx)
	if err != nil {
		return found, false
	}
	conn.Close()
	return found, true
}

func (a address) dial(ctx context.Context) (net.Conn, error) {
	var dialer net.Dialer
	return dialer.DialContext(ctx, "unix", a.Socket)
}

// removeSpare removes a socket that was made outside the home, and its directory.
func (a address) removeSpare() {
	if spare, _ := filepath.Match("/tmp/sf-*/sf.sock", a.Socket); spare { // the pattern is valid
		os.Remove(a.Socket)
		os.Remove(filepath.Dir(a.Socket))
	}
}

// claim waits until it has either the home's lock or its daemon's address.
func claim(ctx context.Context, cfg *config.Config) (*flock.Flock, address, error) {
	if err := cfg.EnsureHome(); err != nil {
		return nil, address{}, err
	}
	if err := os.MkdirAll(runDir(cfg), 0o700); err != nil {
		return nil, address{}, err
	}
	lock := flock.New(filepath.Join(runDir(cfg), "lock"))
	for deadline := time.Now().Add(lockWait); time.Now().Before(deadline); {
		if held, err := lock.TryLock(); err != nil {
			return nil, address{}, fmt.Errorf("lock the home: %w", err)
		} else if held {
			return lock, address{}, nil
		}
		if found, ok := findDaemon(ctx, cfg); ok {
			return nil, found, nil
		}
		select {
		case <-time.After(lockPoll):
		case <-ctx.Done():
			return nil, address{}, context.Cause(ctx)
		}
	}
	return nil, address{}, fault.New(fault.Failed, "another sf has held %s for %s without answering", cfg.Home, lockWait).
		WithHint("Find that process and stop it. `sf halt` works meanwhile.")
}

// listen opens the socket and says where it is. The caller holds the lock.
func listen(cfg *config.Config) (listener net.Listener, cleanUp func(), err error) {
	if dead, ok := storedAddress(cfg); ok {
		dead.removeSpare()
	}
	dir := runDir(cfg)
	if len(dir)+len("/sf.sock") > maxSocketPath {
		if dir, err = os.MkdirTemp("/tmp", "sf-"); err != nil {
			return nil, nil, err
		}
	}
	at := address{PID: os.Getpid(), Socket: filepath.Join(dir, "sf.sock")}
	cleanUp = func() {
		os.Remove(addressFile(cfg))
		os.Remove(at.Socket)
		at.removeSpare()
	}
	os.Remove(at.Socket)
	if listener, err = net.Listen("unix", at.Socket); err != nil {
		return nil, nil, fmt.Errorf("open the daemon's socket: %w", err)
	}
	text, err := json.Marshal(at)
	if err = errors.Join(err, os.Chmod(at.Socket, 0o600), os.WriteFile(addressFile(cfg), text, 0o600)); err != nil {
		listener.Close()
		cleanUp()
		return nil, nil, err
	}
	return listener, cleanUp, nil
}
