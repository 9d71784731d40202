package e2e

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
)

// front stands between sf and the simulator. Both hooks are optional.
type front struct {
	// intercept sees each request, and reports whether it has answered it.
	intercept func(http.ResponseWriter, *http.Request) bool
	// rewrite sees the body of each reply, and returns the one to send.
	rewrite func(path string, body []byte) []byte
}

// behind points sf at a front. Records belong to their endpoint, so call it before trading.
func (r *rig) behind(f front) {
	r.t.Helper()
	target, err := url.Parse(r.sim.Info().URL)
	r.check(err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) } // a dropped reply stays dropped
	proxy.ModifyResponse = func(reply *http.Response) error {
		if f.rewrite == nil || reply.StatusCode == http.StatusSwitchingProtocols {
			return nil
		}
		defer reply.Body.Close()
		body, err := io.ReadAll(reply.Body)
		body = f.rewrite(reply.Request.URL.Path, body)
		reply.Body = io.NopCloser(bytes.NewReader(body))
		reply.Header.Set("Content-Length", strconv.Itoa(len(body)))
		return err
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if f.intercept == nil || !f.intercept(w, request) {
			proxy.ServeHTTP(w, request)
		}
	}))
	r.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	r.env = append(r.env, "SF_VENUE_URL="+server.URL)
}
