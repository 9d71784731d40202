// Package wire carries orders and cancels to a venue over warm HTTP/1.1
// connections. A request is serialised ahead and leaves in one write on the
// goroutine that asked for it. It is never repeated or redirected, and its
// Result says whether the venue can have seen it.
package wire

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
)

// Lane is a class of request. Within a lane requests leave in the order
// submitted, and none leaves while an earlier lane has one waiting.
type Lane uint8

// The lanes. Only Cancels may take the last idle connection.
const (
	Cancels Lane = iota
	Orders
	Upkeep // renewals and the like
	laneCount
)

// Call is one request, and whoever waits for its outcome.
type Call interface {
	// AppendReady appends the whole request to buf if that is only a matter of
	// copying. It is called under the core's lock. If it reports false, the call
	// is queued for Append.
	AppendReady(buf []byte) ([]byte, bool)
	// Append appends the whole request, signing it if need be. It is called on
	// the pool's goroutine.
	Append(buf []byte) ([]byte, error)
	// Done is called exactly once, with no lock held.
	Done(Result)
}

// Batch is a Call that can take others along when they have queued behind it.
type Batch interface {
	Call
	// Absorb reports whether it has made next a part of itself. The pool then
	// forgets next, so the batch's Done answers for both. It must be quick.
	Absorb(next Call) bool
}

// Result is a reply, or the reason that there is none.
type Result struct {
	Err error
	// NotSent is set if the venue certainly saw nothing. With any other Err, it
	// may have acted on the request.
	NotSent bool

	Status int
	Header http.Header
	Body   []byte
}

// Head serialises a request as far as the headers that do not depend on the
// body. AppendRequest completes it.
func Head(method string, target *url.URL, header http.Header) []byte {
	var head bytes.Buffer
	fmt.Fprintf(&head, "%s %s HTTP/1.1\r\nHost: %s\r\nUser-Agent: sf\r\nAccept: application/json\r\n", method, target.RequestURI(), target.Host)
	_ = header.Write(&head) // a buffer cannot fail
	return head.Bytes()
}

// AppendRequest appends a Head and a JSON body, which may be given in parts or
// be absent. It allocates only if buf is too small.
func AppendRequest(buf, head []byte, body ...[]byte) []byte {
	length := 0
	for _, part := range body {
		length += len(part)
	}
	buf = append(buf, head...)
	if length > 0 {
		buf = append(buf, "Content-Type: application/json\r\n"...)
	}
	if length > 0 || !bytes.HasPrefix(head, []byte("GET ")) {
		buf = append(buf, "Content-Length: "...)
		buf = append(strconv.AppendInt(buf, int64(length), 10), "\r\n"...)
	}
	buf = append(buf, "\r\n"...)
	for _, part := range body {
		buf = append(buf, part...)
	}
	return buf
}

// Fixed is a Call whose bytes are complete.
type Fixed struct {
	Request []byte
	OnDone  func(Result) // may be nil
}

// AppendReady appends the request.
func (f *Fixed) AppendReady(buf []byte) ([]byte, bool) { return append(buf, f.Request...), true }

// Append appends the request.
func (f *Fixed) Append(buf []byte) ([]byte, error) { return append(buf, f.Request...), nil }

// Done calls OnDone.
func (f *Fixed) Done(r Result) {
	if f.OnDone != nil {
		f.OnDone(r)
	}
}
