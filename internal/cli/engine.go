package cli

import (
	"context"
	"os"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/daemon"
	"github.com/sf-engine/sf/internal/ops"
)

// call runs an operation on the home's engine: the daemon's, or one opened here
// until the command ends.
func call[In, Out any](ctx context.Context, in *invocation, op ops.Op[In, Out], input In) (out Out, err error) {
	if in.client != nil && in.client.Passive() && op.Effect != ops.Reads {
		if err := in.disconnect(); err != nil {
			return out, err
		}
	}
	if in.client == nil {
		if in.client, err = in.connect(ctx, op.Effect); err != nil {
			return out, err
		}
	}
	return daemon.Call(ctx, in.client, op, input)
}

func (in *invocation) connect(ctx context.Context, effect ops.Effect) (*daemon.Client, error) {
	cfg, broken := in.config()
	switch {
	case broken == nil && in.policy.ReadOnly() && effect == ops.Reads:
		return daemon.Observe(ctx, cfg, false)
	case broken == nil:
		return daemon.Connect(ctx, cfg)
	}
	// Settings that have been broken since a daemon started must not keep it from being stopped.
	if home, err := config.Locate(in.getenv); err == nil && effect != ops.Risks {
		if client, running := daemon.Dial(ctx, home); running {
			return client, nil
		}
	}
	return nil, broken
}

func (in *invocation) disconnect() error {
	client := in.client
	if in.client = nil; client == nil {
		return nil
	}
	return client.Close()
}

// follow is for a command that goes on reading. Without a daemon it streams into
// an engine of its own, so that it does not hold the home's lock.
func (in *invocation) follow(ctx context.Context) error {
	cfg, err := in.config()
	if err != nil {
		return err
	}
	in.client, err = daemon.Observe(ctx, cfg, true)
	return err
}

// storedFairs is the user's current fair prices. It creates no home.
func (in *invocation) storedFairs(ctx context.Context) (fairs []engine.Fair, err error) {
	cfg, err := in.config()
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(app.StorePath(cfg.Home)); os.IsNotExist(err) {
		return nil, nil
	}
	views, err := call(ctx, in, ops.FairList, ops.Nothing{})
	if err != nil {
		return nil, err
	}
	for _, v := range views {
		if !v.Lapsed {
			fairs = append(fairs, engine.Fair{MarketID: v.MarketID, Price: v.Price, Set: v.Set, Expires: v.Expires})
		}
	}
	return fairs, in.disconnect()
}
