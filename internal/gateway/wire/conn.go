package wire

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v7"
)

const (
	maxReply    = 1 << 20 // with its headers; a longer one ends the connection
	requestRoom = 4 << 10
	firstRedial = 100 * time.Millisecond
	maxRedial   = 5 * time.Second
)

// conn is one connection, which carries one request at a time.
type conn struct {
	stream net.Conn
	socket net.Conn // under any TLS, so that closing it cannot block
	closed atomic.Pointer[error]

	// These are set under the pool's lock, and then belong to whoever claimed it.
	call    Call
	since   time.Time // when the call was submitted, or the connection fell idle
	request []byte

	writing sync.Mutex
	written time.Time // zero unless a request has begun to leave
}

// Flush writes the request. Whatever goes wrong, it is the reader that answers.
func (c *conn) Flush() {
	c.writing.Lock()
	defer c.writing.Unlock()
	now := time.Now()
	if now.Sub(c.since) > maxWait {
		c.close(errLate)
	}
	if c.closed.Load() != nil {
		return
	}
	c.written = now
	if _, err := c.stream.Write(c.request); err != nil {
		c.close(lost(err))
	}
}

func lost(err error) error { return fmt.Errorf("the connection to the venue was lost: %w", err) }

// close returns the first reason that was given.
func (c *conn) close(why error) error {
	c.closed.CompareAndSwap(nil, &why)
	c.socket.Close()
	return *c.closed.Load()
}

// takeWritten waits for a write under way, and returns when it began.
func (c *conn) takeWritten() time.Time {
	c.writing.Lock()
	defer c.writing.Unlock()
	written := c.written
	c.written = time.Time{}
	return written
}

// keep holds one connection open, replacing it whenever it ends.
func (p *Pool) keep(ctx context.Context) {
	delays := backoff.ExponentialBackOff{InitialInterval: firstRedial, MaxInterval: maxRedial, Multiplier: 2, RandomizationFactor: 0.25}
	for ctx.Err() == nil {
		began := time.Now()
		c, err := p.dial(ctx)
		p.admit(c, err)
		// A host that only accepts and then closes must not be hammered.
		if err == nil && (p.listen(ctx, c) || time.Since(began) > maxRedial) {
			delays.Reset()
			continue
		}
		select {
		case <-time.After(delays.NextBackOff()):
		case <-ctx.Done():
		}
	}
}

func (p *Pool) admit(c *conn, failure error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if failure != nil {
		p.down = fmt.Errorf("cannot connect to %s: %w", p.cfg.Probe.Host, failure)
		return
	}
	c.since = time.Now()
	p.down, p.open, p.idle = nil, append(p.open, c), append(p.idle, c)
	p.due.Flush()
}

// listen reads replies until the connection ends, and reports whether any came.
// It is parked in a read even while idle, which is how a connection that the
// venue has closed is replaced before an order needs it.
func (p *Pool) listen(ctx context.Context, c *conn) (answered bool) {
	defer context.AfterFunc(ctx, func() { c.close(errStopped) })()
	limited := &io.LimitedReader{R: c.stream}
	replies := bufio.NewReader(limited)
	for {
		limited.N = maxReply
		_, err := replies.Peek(1)
		if err != nil {
			c.close(lost(err))
		}
		written := c.takeWritten()
		if err != nil || written.IsZero() {
			p.fail(c, written, errUnasked)
			return answered
		}
		result, last, err := readReply(replies)
		if err == nil && limited.N == 0 {
			err = fmt.Errorf("a reply was longer than %d MiB", maxReply>>20)
		}
		if err != nil {
			p.fail(c, written, lost(err))
			return answered
		}
		p.cfg.Clock.Observe(result.Header, written, time.Now())
		// Bytes beyond the reply would be taken for the answer to the next request.
		if last = last || replies.Buffered() > 0; last {
			c.close(io.EOF)
		}
		p.release(c, !last).Done(result)
		if answered = true; last {
			return true
		}
	}
}

// fail ends a connection, and tells its call whether it can have left.
func (p *Pool) fail(c *conn, written time.Time, why error) {
	why = c.close(why)
	notSent := c.takeWritten().IsZero() && written.IsZero()
	if call := p.release(c, false); call != nil {
		call.Done(Result{Err: why, NotSent: notSent})
	}
}

// readReply also reports whether the venue will close the connection after it.
func readReply(replies *bufio.Reader) (result Result, last bool, err error) {
	response, err := http.ReadResponse(replies, nil)
	if err != nil {
		return Result{}, true, err
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusOK {
		return readReply(replies)
	}
	body, err := io.ReadAll(response.Body)
	return Result{Status: response.StatusCode, Header: response.Header, Body: body}, response.Close, err
}
