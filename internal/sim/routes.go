package sim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"

	"github.com/sf-engine/sf/internal/sim/wire"
)

const maxControlBody = 1 << 20

func (s *Server) mountControl(mux *http.ServeMux) {
	mux.Handle("POST /sim/book", command(s.SetBook))
	mux.Handle("POST /sim/trade", command(s.Trade))
	mux.Handle("POST /sim/market", command(s.SetMarket))
	mux.Handle("POST /sim/fault", command(s.Fault))
	mux.Handle("GET /sim/book", query(func(r *http.Request) (Book, error) { return s.Book(r.FormValue("market")) }))
	mux.Handle("GET /sim/account", query(func(*http.Request) (Account, error) { return s.Account(), nil }))
	mux.Handle("GET /sim/requests", query(func(r *http.Request) (Traffic, error) {
		since, err := strconv.ParseInt(cmp.Or(r.FormValue("since"), "0"), 10, 64)
		if err != nil {
			return Traffic{}, fmt.Errorf("since %q is not the seq of a request", r.FormValue("since"))
		}
		return s.Requests(since), nil
	}))
}

// command serves a control method. Unknown fields are refused, since a misspelt one would be a test
// that silently does something else.
func command[T any](run func(T) error) http.Handler {
	return query(func(r *http.Request) (json.RawMessage, error) {
		var input T
		decoder := json.NewDecoder(http.MaxBytesReader(nil, r.Body, maxControlBody))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&input); err != nil {
			return nil, fmt.Errorf("the body is not the JSON that %s takes: %w", r.URL.Path, err)
		}
		return json.RawMessage(`{"ok":true}`), run(input)
	})
}

func query[T any](answer func(*http.Request) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		result, err := answer(r)
		reply := wire.OK(result)
		if err != nil {
			reply = wire.Reply{Status: http.StatusBadRequest, Body: struct {
				Error string `json:"error"`
			}{err.Error()}}
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(reply.Status)
		_, _ = w.Write(append(wire.JSON(reply.Body), '\n')) // a client that has gone needs no reply
	})
}
