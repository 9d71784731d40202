// Package wire is the HTTP and WebSocket plumbing that the two simulated venues share, with the
// faults that belong to the transport.
package wire

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/fault"
)

// maxMessage bounds a request body or a client's frame; a longer one is refused.
const maxMessage = 4 << 20

// Host is one venue's presence on the network.
type Host struct {
	World  *exchange.World
	Faults *fault.Set
	// PageSize, if set, caps every page below the venue's own limit.
	PageSize int

	tooMany Reply
	sockets map[*Socket]bool
	serving sync.WaitGroup
	closed  bool
}

// NewHost returns a host that answers the rate-limit fault with tooMany.
func NewHost(world *exchange.World, pageSize int, tooMany Reply) *Host {
	return &Host{
		World: world, Faults: fault.NewSet(world), PageSize: pageSize,
		tooMany: tooMany, sockets: map[*Socket]bool{},
	}
}

// Now is the time on the venue's clock.
func (h *Host) Now() time.Time { return h.World.Now().Add(h.Faults.Span(fault.ClockSkew)).UTC() }

// FeedTime is the time that market data is stamped with.
func (h *Host) FeedTime() time.Time {
	if h.Faults.Active(fault.Lag) {
		return h.Now().Add(-h.Faults.Span(fault.Lag))
	}
	return h.Now()
}

// Reveal makes a market speak shortly after a lost frame, so that the loss shows on a quiet feed too.
func (h *Host) Reveal(m *exchange.Market) { h.World.After(100*time.Millisecond, m.Touch) }

// Request is an HTTP request that has been read whole.
type Request struct {
	*http.Request
	Query   url.Values
	Payload []byte
	// ReplyHeader is sent with whatever reply follows.
	ReplyHeader http.Header
}

// Reply is a status and a body to be sent as JSON.
type Reply struct {
	Status int
	Body   any
}

// OK is a reply with status 200.
func OK(body any) Reply { return Reply{http.StatusOK, body} }

// Handler answers a request. It runs with the world to itself.
type Handler func(*Request) Reply

// Serve adapts a handler to HTTP.
func (h *Host) Serve(handle Handler) http.Handler { return route{h, handle, false} }

// ServeOrders is Serve for a route that places orders, which is where transport faults strike.
func (h *Host) ServeOrders(handle Handler) http.Handler { return route{h, handle, true} }

type route struct {
	host   *Host
	handle Handler
	orders bool
}

// outcome is a reply and what is to befall it.
type outcome struct {
	status  int
	body    []byte
	dropped bool
	held    <-chan struct{}
}

func (rt route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	payload, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxMessage))
	if err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	request := &Request{r, r.URL.Query(), payload, http.Header{"Content-Type": {"application/json"}}}
	var out outcome
	rt.host.World.Do(func() { out = rt.answer(request) })
	if out.held != nil {
		select {
		case <-out.held:
		case <-r.Context().Done():
			out.dropped = true
		}
	}
	if out.dropped {
		panic(http.ErrAbortHandler) // how net/http is told to close a connection unanswered
	}
	maps.Copy(w.Header(), request.ReplyHeader)
	w.WriteHeader(out.status)
	_, _ = w.Write(out.body) // a client that has gone needs no reply
}

func (rt route) answer(r *Request) outcome {
	faults, name := rt.host.Faults, r.Method+" "+r.URL.Path
	if faults.TakeFor(fault.DropRequest, name, rt.orders) {
		return outcome{dropped: true}
	}
	r.ReplyHeader.Set("Date", rt.host.Now().Format(http.TimeFormat))
	if faults.TakeFor(fault.RateLimit, name, true) {
		return outcome{status: rt.host.tooMany.Status, body: JSON(rt.host.tooMany.Body)}
	}
	reply := rt.handle(r)
	out := outcome{status: reply.Status, dropped: faults.TakeFor(fault.DropReply, name, rt.orders)}
	if reply.Body != nil {
		out.body = JSON(reply.Body)
	}
	if delay := faults.Span(fault.DelayReply); faults.TakeFor(fault.DelayReply, name, rt.orders) {
		out.held = rt.host.World.Wait(delay)
	}
	return out
}

// JSON encodes one of the simulator's own message types, none of which can fail to encode.
func JSON(message any) []byte {
	encoded, err := json.Marshal(message)
	if err != nil {
		panic(err)
	}
	return encoded
}
