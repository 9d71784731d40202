package sim

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"strings"
	"sync"

	"github.com/sf-engine/sf/internal/sim/wire"
)

// logLength is how many requests are remembered; older ones are forgotten.
const logLength = 10_000

// Request is one request to a venue, WebSocket handshakes included.
type Request struct {
	Seq        int64  `json:"seq"` // from 1, in order of arrival
	Venue      string `json:"venue"`
	Method     string `json:"method"`
	Path       string `json:"path"`
	Status     int    `json:"status"` // 0 while unanswered, and for good if the reply was dropped
	Connection int64  `json:"connection"`
}

// Traffic is what clients have asked of the venues.
type Traffic struct {
	Requests    []Request      `json:"requests"`
	RateLimited map[string]int `json:"rateLimited"` // 429s since the start, by venue
	Sockets     map[string]int `json:"sockets"`     // open WebSockets, by venue
}

// Requests returns the remembered requests whose Seq is above since.
func (s *Server) Requests(since int64) Traffic {
	report := Traffic{Requests: []Request{}, RateLimited: map[string]int{}, Sockets: map[string]int{}}
	s.world.Do(func() {
		for _, v := range s.venues() {
			report.Sockets[v.name] = v.host.Sockets()
		}
	})
	t := s.traffic
	t.mu.Lock()
	defer t.mu.Unlock()
	report.RateLimited[Kalshi], report.RateLimited[Polymarket] = t.rateLimited[Kalshi], t.rateLimited[Polymarket]
	for _, r := range t.log {
		if r.Seq > since {
			report.Requests = append(report.Requests, *r)
		}
	}
	return report
}

// traffic follows HTTP connections and logs their requests.
type traffic struct {
	mu                  sync.Mutex
	connections         map[net.Conn]*connection
	log                 []*Request
	rateLimited         map[string]int
	lastSeq, lastConnID int64
}

func newTraffic() *traffic {
	return &traffic{connections: map[net.Conn]*connection{}, rateLimited: map[string]int{}}
}

type connection struct {
	id    int64
	venue string // of its last request; empty before the first, and "sim" for the control routes
	busy  bool
}

type connectionKey struct{}

func (t *traffic) accept(ctx context.Context, conn net.Conn) context.Context {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lastConnID++
	t.connections[conn] = &connection{id: t.lastConnID}
	return context.WithValue(ctx, connectionKey{}, t.connections[conn])
}

func (t *traffic) track(conn net.Conn, state http.ConnState) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if state == http.StateClosed || state == http.StateHijacked {
		delete(t.connections, conn)
	} else {
		t.connections[conn].busy = state == http.StateActive
	}
}

// closeIdle closes the waiting connections that belong to a venue, or to none so far.
func (t *traffic) closeIdle(venue string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for conn, c := range t.connections {
		if !c.busy && (c.venue == venue || c.venue == "") {
			_ = conn.Close() // the client may have got there first
		}
	}
}

func venueOf(path string) string {
	switch {
	case strings.HasPrefix(path, "/sim/"):
		return "sim"
	case strings.HasPrefix(path, "/trade-api/"):
		return Kalshi
	}
	return Polymarket
}

func (t *traffic) record(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(&recorder{w, t, t.arrive(r)}, r)
	})
}

func (t *traffic) arrive(r *http.Request) *Request {
	t.mu.Lock()
	defer t.mu.Unlock()
	c, _ := r.Context().Value(connectionKey{}).(*connection)
	c.venue = venueOf(r.URL.Path)
	entry := &Request{Venue: c.venue, Method: r.Method, Path: r.URL.Path, Connection: c.id}
	if c.venue != "sim" {
		t.lastSeq++
		entry.Seq = t.lastSeq
		t.log = wire.Keep(t.log, entry, logLength)
	}
	return entry
}

// recorder notes a reply's status before the client can see it.
type recorder struct {
	http.ResponseWriter
	traffic *traffic
	entry   *Request
}

func (r *recorder) note(status int) {
	r.traffic.mu.Lock()
	defer r.traffic.mu.Unlock()
	r.entry.Status = status
	if status == http.StatusTooManyRequests {
		r.traffic.rateLimited[r.entry.Venue]++
	}
}

func (r *recorder) WriteHeader(status int) {
	r.note(status)
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	r.note(http.StatusSwitchingProtocols)
	return http.NewResponseController(r.ResponseWriter).Hijack()
}
