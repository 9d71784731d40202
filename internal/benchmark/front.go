package benchmark

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

const feedPath = "/feed"

// front is a venue as one client sees it, over TLS on loopback. It serves the
// market's feed itself and notes when each request has been read. Only then does
// it hand the request on, so the venue's own work is in no measurement.
type front struct {
	*stream
	*port
	server *httptest.Server
	behind http.Handler

	mu      sync.Mutex
	awaited []*awaited // oldest first
}

// awaited is a request that a frame should provoke.
type awaited struct {
	method, mark string // its body contains mark
	read         chan time.Time
}

// newFront passes requests to the simulator at behind. Without one it accepts them all.
func newFront(s *stream, behind string) (*front, error) {
	f := &front{stream: s, behind: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") })}
	quiet := slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	if behind != "" {
		target, err := url.Parse(behind)
		if err != nil {
			return nil, err
		}
		proxy := httputil.NewSingleHostReverseProxy(target)
		proxy.ErrorLog, proxy.Transport = quiet, &http.Transport{MaxIdleConnsPerHost: 16}
		f.behind = proxy
	}
	f.server = httptest.NewUnstartedServer(f)
	f.port = &port{Listener: f.server.Listener}
	f.server.Listener = f.port
	f.server.Config.ErrorLog = quiet
	f.server.Config.ConnContext = func(ctx context.Context, c net.Conn) context.Context {
		return context.WithValue(ctx, socketKey{}, c.(*tls.Conn).NetConn())
	}
	f.server.StartTLS()
	return f, nil
}

func (f *front) close() {
	f.hangUp()
	f.server.CloseClientConnections()
	f.server.Close()
}

func (f *front) feedURL() string { return "wss" + strings.TrimPrefix(f.server.URL, "https") + feedPath }

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s := r.Context().Value(socketKey{}).(*socket)
	if r.URL.Path == feedPath {
		f.serve(w, r, s)
		return
	}
	body, _ := io.ReadAll(r.Body) // a request that is cut short answers no trial
	f.note(r.Method, body, *s.read.Load())
	r.Body = io.NopCloser(bytes.NewReader(body))
	f.behind.ServeHTTP(w, r)
}

func (f *front) await(method, mark string) <-chan time.Time {
	f.mu.Lock()
	defer f.mu.Unlock()
	a := &awaited{method: method, mark: mark, read: make(chan time.Time, 1)}
	f.awaited = append(f.awaited, a)
	return a.read
}

func (f *front) note(method string, body []byte, read time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.awaited = slices.DeleteFunc(f.awaited, func(a *awaited) bool {
		if a.method != method || !bytes.Contains(body, []byte(a.mark)) {
			return false
		}
		if a.read <- read; a.mark == "" {
			method = "" // a request without a mark answers one trigger, where a batch answers several
		}
		return true
	})
}

type socketKey struct{}
