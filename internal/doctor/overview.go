// Package doctor finds out what state a home is in, and what to do about it. It
// creates nothing, and goes on where a part is broken or does not answer.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/daemon"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/store"
	"github.com/sf-engine/sf/internal/venues"
	"github.com/sf-engine/sf/market"
)

// daemonWait is how long a daemon gets before it is taken to be hung.
const daemonWait = 2 * time.Second

// Overview is what can be known of a home without the network.
type Overview struct {
	Home   string `json:"home"`
	Config File   `json:"config"`
	Store  File   `json:"store"`
	Log    File   `json:"log"`
	// TradingEnabled is nil if the settings cannot be read.
	TradingEnabled *bool   `json:"tradingEnabled"`
	Halted         bool    `json:"halted"`
	HaltReason     string  `json:"haltReason,omitempty"`
	Venues         []Venue `json:"venues"`
	Daemon         Daemon  `json:"daemon"`

	reach *venues.Venues // nil if the settings cannot be read
}

// File is one of the home's files.
type File struct {
	Path    string       `json:"path"`
	Exists  bool         `json:"exists"`
	Problem *fault.Error `json:"problem,omitempty"`
}

func fileAt(path string) File {
	_, err := os.Stat(path)
	return File{Path: path, Exists: !os.IsNotExist(err)}
}

// KeyState says whether a venue's key can sign.
type KeyState string

// The states.
const (
	KeyUnknown  KeyState = "unknown" // the settings cannot be read
	KeyMissing  KeyState = "missing"
	KeyLocked   KeyState = "locked" // it needs a passphrase
	KeyUnusable KeyState = "unusable"
	KeyUsable   KeyState = "usable" // whether the venue accepts it is not known
)

// Venue is how one venue is set up.
type Venue struct {
	Venue    market.Venue `json:"venue"`
	Endpoint string       `json:"endpoint,omitempty"`
	Key      KeyState     `json:"key"`
	KeyPath  string       `json:"keyPath,omitempty"`
	Problem  *fault.Error `json:"problem,omitempty"`
}

// Daemon is the home's daemon. One that is Running may be hung, and not Answering.
type Daemon struct {
	Running   bool        `json:"running"`
	Answering bool        `json:"answering"`
	PID       *int        `json:"pid"`
	Started   market.Time `json:"startedAt"`
	Quoting   bool        `json:"quoting"`
	Runtime   bool        `json:"runtime"`
	Quotes    int         `json:"quotes"`
	Intents   int         `json:"intents"`
	Problems  []string    `json:"problems"`
}

// Look surveys the home that the environment names. It fails only if there is no
// telling where that is.
func Look(ctx context.Context, getenv func(string) string) (*Overview, error) {
	home, err := config.Locate(getenv)
	if err != nil {
		return nil, err
	}
	o := &Overview{Home: home.Home, Config: fileAt(home.Path()), Store: fileAt(app.StorePath(home.Home)), Log: fileAt(daemon.LogPath(home))}
	var looking sync.WaitGroup
	looking.Go(func() { o.readSettings(home) })
	looking.Go(func() { o.readHalt(ctx) })
	looking.Go(func() { o.Daemon = askDaemon(ctx, home) })
	looking.Wait()
	return o, nil
}

func (o *Overview) readSettings(home *config.Config) {
	cfg, err := home.Reread()
	if err == nil {
		o.reach, o.TradingEnabled = venues.New(cfg, nil), &cfg.TradingEnabled
		_, err = app.ConfiguredLimits(cfg)
	}
	o.Config.Problem = explained(err)
	for _, name := range venues.Names() {
		o.Venues = append(o.Venues, o.describe(name))
	}
}

func (o *Overview) describe(name market.Venue) Venue {
	if o.reach == nil {
		return Venue{Venue: name, Key: KeyUnknown}
	}
	v := Venue{Venue: name, Endpoint: o.reach.Endpoint(name), KeyPath: o.reach.KeyPath(name), Key: KeyUsable}
	switch v.Problem = explained(o.reach.CheckAccount(name)); {
	case v.Problem == nil:
	case o.reach.AccountName(name) == "":
		v.Key = KeyMissing
	case o.reach.Locked(name):
		v.Key = KeyLocked
	default:
		v.Key = KeyUnusable
	}
	return v
}

func (o *Overview) readHalt(ctx context.Context) {
	if o.Store.Exists {
		risk, err := store.Inspect(ctx, o.Store.Path, false)
		o.Store.Problem = explained(err)
		for _, state := range risk {
			if state.Mode == engine.Live {
				o.HaltReason = state.Halt
			}
		}
	}
	if app.HaltStored(o.Home) {
		o.HaltReason = cmp.Or(o.HaltReason, app.HaltReason)
	}
	o.Halted = o.HaltReason != ""
}

func askDaemon(ctx context.Context, home *config.Config) Daemon {
	ctx, cancel := context.WithTimeout(ctx, daemonWait)
	defer cancel()
	d := Daemon{Problems: []string{}}
	client, running := daemon.Dial(ctx, home)
	if !running {
		return d
	}
	defer client.Close()
	d.Running, d.PID = true, new(client.PID())
	if s, err := daemon.Call(ctx, client, ops.Status, app.Quoting); err == nil {
		d.Answering, d.Started, d.Quoting, d.Runtime = true, s.Started, s.Quoting, s.Runtime
		d.Quotes, d.Intents, d.Problems = len(s.Quotes), s.IntentCount, append(d.Problems, s.Problems()...)
	}
	return d
}

// Summary is the daemon's state in a few words.
func (d *Daemon) Summary() string {
	switch {
	case !d.Running:
		return "not running"
	case !d.Answering:
		return fmt.Sprintf("pid %d is not answering", *d.PID)
	}
	onOff := map[bool]string{true: "on", false: "off"}
	return fmt.Sprintf("pid %d, up %s; %s %s (quotes: %d), %s %s (intents: %d)", *d.PID, time.Since(d.Started.Std()).Round(time.Second),
		app.Quoting, onOff[d.Quoting], d.Quotes, app.Intents, onOff[d.Runtime], d.Intents)
}

func explained(err error) *fault.Error {
	if err == nil {
		return nil
	}
	return fault.From(err)
}
