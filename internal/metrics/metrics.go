// Package metrics serves a daemon's state to Prometheus. Everything is read from
// the engine when it is scraped, so a tick pays nothing for it.
package metrics

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/text"
)

const (
	// answerWait is how long the engine gets before it is reported as hung.
	answerWait = 5 * time.Second
	// maxReaders bounds the requests that wait on the engine. More get a 503.
	maxReaders = 8
)

// Handler serves /metrics and /healthz.
func Handler(a *app.App) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{a}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		s := a.Status(app.Quoting)
		if problems := s.Problems(); len(problems) > 0 {
			http.Error(w, text.CleanLines(strings.Join(problems, "\n")), http.StatusServiceUnavailable)
		} else {
			fmt.Fprintln(w, "ok")
		}
	})
	return http.TimeoutHandler(limited(mux), answerWait, "the engine is not answering\n")
}

func limited(next http.Handler) http.Handler {
	readers := make(chan struct{}, maxReaders)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case readers <- struct{}{}:
			defer func() { <-readers }()
			next.ServeHTTP(w, r)
		default:
			http.Error(w, "too many requests are waiting for the engine", http.StatusServiceUnavailable)
		}
	})
}
