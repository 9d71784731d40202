package daemon

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/venues"
)

// ErrNoAnswer is wrapped by the error of a call that a daemon may have begun, but
// did not finish.
var ErrNoAnswer = errors.New("the daemon did not answer")

// answerWait is longer than any operation takes, short of a large import.
const answerWait = 5 * time.Minute

// Client runs operations on a home's engine, wherever that is.
type Client struct {
	cfg *config.Config

	app  *app.App // if the engine is in this process
	lock *flock.Flock

	remote address
	http   *http.Client
	alive  sync.Once
	hung   error
}

// Connect reaches the home's daemon or, if there is none, opens the engine here and
// holds the lock until Close.
func Connect(ctx context.Context, cfg *config.Config) (*Client, error) {
	return open(ctx, app.Options{Config: cfg})
}

func open(ctx context.Context, options app.Options) (*Client, error) {
	lock, found, err := claim(ctx, options.Config)
	if err != nil {
		return nil, err
	}
	if lock == nil {
		return remoteClient(options.Config, found), nil
	}
	c := &Client{cfg: options.Config, lock: lock}
	if c.app, err = app.Open(ctx, options); err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return c, nil
}

// Dial reaches the home's daemon, if there is one.
func Dial(ctx context.Context, cfg *config.Config) (*Client, bool) {
	found, ok := findDaemon(ctx, cfg)
	return remoteClient(cfg, found), ok
}

// Observe is Connect for a caller that only looks. If there is no daemon, its engine
// takes no lock, and changes nothing in the store or at a venue.
func Observe(ctx context.Context, cfg *config.Config, streaming bool) (*Client, error) {
	if client, running := Dial(ctx, cfg); running {
		return client, nil
	}
	return detach(ctx, app.Options{Config: cfg, Streaming: streaming, Passive: true})
}

// Override opens an engine beside whatever holds the home, to cancel orders when
// that does not answer.
func Override(ctx context.Context, cfg *config.Config) (*Client, error) {
	return detach(ctx, app.Options{Config: cfg})
}

func detach(ctx context.Context, options app.Options) (*Client, error) {
	if err := options.Config.EnsureHome(); err != nil {
		return nil, err
	}
	options.Detached = true
	a, err := app.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	return &Client{cfg: options.Config, app: a}, nil
}

func remoteClient(cfg *config.Config, at address) *Client {
	transport := &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return at.dial(ctx) }}
	return &Client{cfg: cfg, remote: at, http: &http.Client{Transport: transport, Timeout: answerWait}}
}

// Remote reports whether the engine is in another process.
func (c *Client) Remote() bool { return c.app == nil }

// PID is that of the daemon, if the engine is in another process.
func (c *Client) PID() int { return c.remote.PID }

// Config is the settings with which the client was made.
func (c *Client) Config() *config.Config { return c.cfg }

// Passive reports whether the engine is one that only looks.
func (c *Client) Passive() bool { return c.app != nil && c.app.Passive }

// Close lets go of the engine, and of the lock.
func (c *Client) Close() error {
	if c.Remote() {
		c.http.CloseIdleConnections()
		return nil
	}
	err := c.app.Close()
	if c.lock != nil {
		err = errors.Join(err, c.lock.Unlock())
	}
	return err
}

// AwaitExit waits until the daemon has let go of the home, or has been replaced.
func (c *Client) AwaitExit(ctx context.Context) error {
	for {
		lock, found, err := claim(ctx, c.cfg)
		if lock != nil {
			return lock.Unlock()
		}
		if err != nil || found.PID != c.remote.PID {
			return err
		}
		time.Sleep(lockPoll)
	}
}

// Call runs an operation.
func Call[In, Out any](ctx context.Context, c *Client, op ops.Op[In, Out], in In) (out Out, err error) {
	if !c.Remote() {
		return op.Run(ctx, c.app, in)
	}
	if err := c.checkAlive(ctx); err != nil {
		return out, err
	}
	return post(ctx, c, op, in)
}

// aliveWait is how long a daemon gets to show that its core is running.
const aliveWait = 5 * time.Second

// checkAlive keeps a request from waiting in the socket of a daemon that has been
// suspended, to be carried out whenever that wakes.
func (c *Client) checkAlive(ctx context.Context) error {
	c.alive.Do(func() {
		ctx, cancel := context.WithTimeout(ctx, aliveWait)
		defer cancel()
		if _, err := post(ctx, c, ops.Ping, ops.Nothing{}); err != nil {
			c.hung = fault.New(fault.Failed, "the daemon (pid %d) is not answering; nothing was done", c.remote.PID).
				WithHint("`sf halt` cancels orders without it. Then end that process.")
		}
	})
	return c.hung
}

func post[In, Out any](ctx context.Context, c *Client, op ops.Op[In, Out], in In) (out Out, err error) {
	body, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://sf"+route(op.Name), bytes.NewReader(body))
	if err != nil {
		return out, err
	}
	if op.Effect == ops.Risks {
		request.Header[identityHeader] = venues.New(c.cfg, nil).Identity()
	}
	response, err := c.http.Do(request)
	if err != nil {
		return out, fmt.Errorf("%w (pid %d): %w", ErrNoAnswer, c.remote.PID, errors.Unwrap(err))
	}
	defer response.Body.Close()
	var failure fault.Document
	switch reply := json.NewDecoder(response.Body); {
	case response.StatusCode == http.StatusOK:
		err = reply.Decode(&out)
	case reply.Decode(&failure) == nil && failure.Error != nil:
		return out, failure.Error
	default:
		err = errors.New(response.Status)
	}
	if err != nil {
		return out, fmt.Errorf("%w (pid %d): %w", ErrNoAnswer, c.remote.PID, err)
	}
	return out, nil
}
