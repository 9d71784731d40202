package cli

import (
	"context"
	"crypto/rand"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/internal/api"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/daemon"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/metrics"
	"github.com/sf-engine/sf/internal/policy"
	"github.com/sf-engine/sf/signer"
)

// httpOptions is how the HTTP API is offered beyond the daemon's socket.
type httpOptions struct{ address, allow string }

func (o *httpOptions) addTo(flags *pflag.FlagSet) {
	flags.StringVar(&o.address, "http", "", "serve the HTTP API on this loopback `ADDR` too, to bearers of the token")
	flags.StringVar(&o.allow, "http-allow", "", "the `CLASSES` that it may run beyond reading")
}

// socketAPI is the API on the socket, which only the home's owner can reach.
func (in *invocation) socketAPI(cfg *config.Config) daemon.API {
	return func(ending context.Context, a *app.App) http.Handler {
		return api.Handler(ending, a, in.newProxy(in.policy, cfg))
	}
}

// serveHTTP offers the API on TCP, if that has been asked for.
func (in *invocation) serveHTTP(o httpOptions, d *daemon.Daemon, cfg *config.Config) error {
	if o.address == "" {
		return nil
	}
	p, err := in.policy.Allow("--http-allow", policy.WithReads(o.allow))
	if err != nil {
		return fault.New(fault.Usage, "%w", err)
	}
	// Whoever is at the other end of a port has not been given this machine's files.
	if !strings.Contains(o.allow, string(policy.Files)) {
		p, _ = p.Deny("the HTTP API's default", string(policy.Files)) // it is a class
	}
	token, err := httpToken(cfg)
	if err != nil {
		return err
	}
	return d.ServeTCP(daemon.Port{Serves: "the HTTP API", Flag: "--http", Address: o.address, LoopbackOnly: true}, func(ending context.Context, a *app.App) http.Handler {
		return api.RequireToken(token, api.Handler(ending, a, in.newProxy(p, cfg)))
	})
}

// serveMetrics offers /metrics and /healthz, if they have been asked for.
func serveMetrics(address string, d *daemon.Daemon) error {
	if address == "" {
		return nil
	}
	return d.ServeTCP(daemon.Port{Serves: "metrics", Flag: "--metrics", Address: address}, func(_ context.Context, a *app.App) http.Handler {
		return metrics.Handler(a)
	})
}

// httpToken reads the home's token, and makes one the first time.
func httpToken(cfg *config.Config) (signer.Secret, error) {
	const shortest = 16
	path := filepath.Join(cfg.Home, "http-token")
	text, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		text = []byte(rand.Text() + "\n")
		err = cfg.WritePrivate(path, text)
	}
	token := strings.TrimSpace(string(text))
	if err == nil && len(token) < shortest {
		err = fault.New(fault.NotSetUp, "the token in %s is shorter than %d characters", path, shortest).WithHint("Delete the file, and a new one is made.")
	}
	return signer.NewSecret(token), err
}
