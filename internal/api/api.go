// Package api is the daemon's documented HTTP interface: the commands, and a stream
// of events.
package api

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"io"
	"net/http"

	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/manifest"
	"github.com/sf-engine/sf/internal/policy"
	"github.com/sf-engine/sf/signer"
)

// Commands runs the commands that a policy permits.
type Commands interface {
	Commands() []manifest.Entry
	// Call returns what a command prints under --json, its notes, and its exit status.
	Call(ctx context.Context, name string, input json.RawMessage) (result []byte, notes string, exitStatus int)
	Policy() policy.Policy
}

const maxInput = 1 << 20

// statusOfExit is the HTTP status for each exit status. An unknown outcome is not a
// 5xx, which clients retry.
var statusOfExit = []int{
	http.StatusOK, http.StatusUnprocessableEntity, http.StatusBadRequest, http.StatusPreconditionFailed,
	http.StatusForbidden, http.StatusBadGateway, http.StatusConflict,
}

// Handler serves the API. Streams end when ending does.
func Handler(ending context.Context, a *app.App, commands Commands) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/commands", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, commands.Commands()) })
	mux.HandleFunc("POST /v1/commands/{name}", func(w http.ResponseWriter, r *http.Request) {
		input, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxInput))
		if err != nil {
			fail(w, fault.New(fault.Usage, "the input cannot be read: %w", err))
			return
		}
		result, _, exitStatus := commands.Call(r.Context(), r.PathValue("name"), input)
		reply(w, statusOfExit[exitStatus], json.RawMessage(result))
	})
	mux.HandleFunc("GET /v1/events", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(ending, cancel)()
		s, err := subscribe(ctx, a, commands.Policy(), r.URL.Query())
		if err != nil {
			fail(w, fault.From(err))
			return
		}
		defer s.close()
		s.serve(ctx, w)
	})
	return mux
}

func reply[Document any](w http.ResponseWriter, status int, document Document) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(document) // a caller that has gone needs no answer
}

func fail(w http.ResponseWriter, failure *fault.Error) {
	reply(w, statusOfExit[failure.Code.ExitStatus()], fault.Document{Error: failure})
}

// RequireToken lets through only the requests that bear the token.
func RequireToken(token signer.Secret, next http.Handler) http.Handler {
	want := sha256.Sum256([]byte("Bearer " + token.Reveal()))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if got := sha256.Sum256([]byte(r.Header.Get("Authorization"))); subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			reply(w, http.StatusUnauthorized, fault.Document{Error: fault.New(fault.Refused, "the bearer token is missing or wrong")})
			return
		}
		next.ServeHTTP(w, r)
	})
}
