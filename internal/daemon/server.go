package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/ops"
)

const (
	// identityHeader names each endpoint and account that the caller means.
	identityHeader = "Sf-Identity"
	maxInput       = 16 << 20
	// replyWait is how long callers get to read their answers when the daemon ends.
	replyWait = 25 * time.Second
)

func route(op string) string { return "/internal/" + op }

// Daemon is this process's hold on a home, or its line to the daemon that has it.
type Daemon struct {
	*Client
	servers []*http.Server
	ending  context.Context // ends when the daemon begins to close
	cleanUp func()
}

// API makes the handler of the documented HTTP API, whose streams end when ending does.
type API func(ending context.Context, a *app.App) http.Handler

// Host makes this process the home's daemon, with every service off. If the home
// already has one, the result is a client of that. The API may be nil.
func Host(ctx context.Context, options app.Options, api API) (*Daemon, error) {
	options.Streaming = true
	client, err := open(ctx, options)
	if err != nil || client.Remote() {
		return &Daemon{Client: client}, err
	}
	listener, cleanUp, err := listen(options.Config)
	if err != nil {
		return nil, errors.Join(err, client.Close())
	}
	ending, end := context.WithCancel(context.Background())
	d := &Daemon{Client: client, ending: ending, cleanUp: cleanUp}
	mux := handler(client.app)
	if api != nil {
		mux.Handle("/v1/", api(ending, client.app))
	}
	d.serve(listener, mux).RegisterOnShutdown(end)
	return d, nil
}

func (d *Daemon) serve(listener net.Listener, h http.Handler) *http.Server {
	server := &http.Server{Handler: h, ReadHeaderTimeout: replyWait}
	d.servers = append(d.servers, server)
	go server.Serve(listener) //nolint:errcheck // it ends only when Close shuts it down
	return server
}

// Idle is closed once a hosted daemon's last service has been stopped.
func (d *Daemon) Idle() <-chan struct{} {
	if d.Remote() {
		return nil
	}
	return d.app.Idle()
}

// StopAll turns off every service that a hosted daemon still runs. It fails if
// that, or the stop that ended the last service, may have left an order behind.
func (d *Daemon) StopAll(ctx context.Context) error {
	if on := slices.DeleteFunc(slices.Clone(app.Services), func(s app.Service) bool { return !d.app.IsOn(s) }); len(on) > 0 {
		return d.app.Stop(ctx, on...)
	}
	return d.app.LeftBehind()
}

// Close answers the calls in progress, and lets go of the home.
func (d *Daemon) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), replyWait)
	defer cancel()
	for _, server := range d.servers {
		_ = server.Shutdown(ctx) // a caller that is too slow is cut off
	}
	if d.cleanUp != nil {
		d.cleanUp()
	}
	return d.Client.Close()
}

func handler(a *app.App) *http.ServeMux {
	mux := http.NewServeMux()
	for _, op := range ops.Table() {
		mux.HandleFunc("POST "+route(op.Name), func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			result, err := serve(a, op, w, r)
			if err != nil {
				w.WriteHeader(http.StatusUnprocessableEntity)
				result, _ = json.Marshal(fault.Document{Error: fault.From(err)}) // strings always marshal
			}
			_, _ = w.Write(result) // a caller that has gone needs no answer
		})
	}
	return mux
}

func serve(a *app.App, op ops.Entry, w http.ResponseWriter, r *http.Request) ([]byte, error) {
	ours := a.Venues.Identity()
	if op.Effect == ops.Risks && slices.ContainsFunc(r.Header.Values(identityHeader), func(name string) bool { return !slices.Contains(ours, name) }) {
		return nil, fault.New(fault.NotSetUp, "this home's daemon was started with other venue endpoints or keys than this command has").
			WithHint("Use the same settings and environment as the daemon, or restart it, or set another SF_HOME.")
	}
	input := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxInput))
	input.DisallowUnknownFields()
	return op.Serve(r.Context(), a, input)
}
