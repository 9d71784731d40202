package wire

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// venue is the far end of a pool's connections. It answers only when told to.
type venue struct {
	*Pool
	t    *testing.T
	stop context.CancelFunc

	mu       sync.Mutex
	refusing bool
	conns    []net.Conn
	seen     []string // paths, in order of arrival
	holders  map[string]net.Conn
	results  map[string]Result
}

const emptyReply = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"

func withVenue(t *testing.T, test func(t *testing.T, v *venue)) {
	synctest.Test(t, func(t *testing.T) {
		v := &venue{t: t, holders: map[string]net.Conn{}, results: map[string]Result{}}
		v.Pool = NewPool(Config{Probe: at("probe"), Clock: new(Clock), Dial: v.accept})
		var ctx context.Context
		ctx, v.stop = context.WithCancel(t.Context())
		go v.Run(ctx)
		synctest.Wait()
		test(t, v)
	})
}

func at(name string) *url.URL { return &url.URL{Scheme: "http", Host: "127.0.0.1", Path: "/" + name} }

func (v *venue) locked(do func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	do()
}

func (v *venue) accept(context.Context, string, string) (net.Conn, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.refusing {
		return nil, errors.New("connection refused")
	}
	near, far := net.Pipe()
	v.conns = append(v.conns, far)
	go func() {
		for requests := bufio.NewReader(far); ; {
			request, err := http.ReadRequest(requests)
			if err != nil {
				return
			}
			name := request.URL.Path[1:]
			v.locked(func() { v.seen, v.holders[name] = append(v.seen, name), far })
			if name == "probe" {
				_, _ = io.WriteString(far, emptyReply)
			}
		}
	}()
	return near, nil
}

func (v *venue) call(name string) *Fixed {
	return &Fixed{Request: AppendRequest(nil, Head(http.MethodPost, at(name), nil)), OnDone: func(r Result) {
		v.locked(func() {
			if _, twice := v.results[name]; twice {
				v.t.Errorf("%s was answered twice", name)
			}
			v.results[name] = r
		})
	}}
}

func (v *venue) send(lane Lane, names ...string) {
	for _, name := range names {
		v.Submit(lane, v.call(name)).Flush()
		synctest.Wait()
	}
}

func (v *venue) answer(name, reply string) {
	var holder net.Conn
	v.locked(func() { holder = v.holders[name] })
	_, _ = io.WriteString(holder, reply)
	synctest.Wait()
}

func (v *venue) hangUp() {
	v.locked(func() {
		for _, c := range v.conns {
			c.Close()
		}
	})
	synctest.Wait()
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (v *venue) saw(want string) {
	v.t.Helper()
	v.mu.Lock()
	defer v.mu.Unlock()
	if got := strings.Join(v.seen, " "); got != want {
		v.t.Fatalf("the venue saw %q, want %q", got, want)
	}
}

func (v *venue) ended(name, want string) {
	v.t.Helper()
	v.mu.Lock()
	defer v.mu.Unlock()
	r, done := v.results[name]
	got := fmt.Sprint(r.Status, " ", string(r.Body))
	switch {
	case !done:
		got = "pending"
	case r.NotSent:
		got = "not sent: " + r.Err.Error()
	case r.Err != nil:
		got = "unknown: " + r.Err.Error()
	}
	if !strings.HasPrefix(got, want) {
		v.t.Fatalf("%s ended as %q, want %q", name, got, want)
	}
}

func TestCancelsHaveAConnectionAndGoFirst(t *testing.T) {
	withVenue(t, func(_ *testing.T, v *venue) {
		v.send(Orders, "a", "b", "c", "d", "e")
		v.send(Upkeep, "renewal")
		v.send(Orders, "f", "g")
		v.send(Cancels, "x", "y")
		v.saw("a b c d e x")
		for _, name := range []string{"a", "b", "c", "d", "e"} {
			v.answer(name, emptyReply)
		}
		v.saw("a b c d e x y f g renewal")
	})
}

func TestLateRequestsAreDropped(t *testing.T) {
	withVenue(t, func(_ *testing.T, v *venue) {
		v.send(Orders, "a", "b", "c", "d", "e", "queued")
		claimed := v.Submit(Cancels, v.call("claimed"))
		pass(maxWait + 2*queueCheck)
		claimed.Flush()
		v.answer("a", emptyReply)
		v.ended("queued", "not sent")
		v.ended("claimed", "not sent")
		v.saw("a b c d e")
	})
}

func TestOutcomes(t *testing.T) {
	const lost = "unknown: the connection to the venue was lost"
	for name, c := range map[string]struct{ reply, want string }{
		"chunked":  {"HTTP/1.1 201 Created\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n", "201 ok"},
		"interim":  {"HTTP/1.1 100 Continue\r\n\r\n" + emptyReply, "200"},
		"redirect": {"HTTP/1.1 307 Moved\r\nLocation: /elsewhere\r\nContent-Length: 0\r\n\r\n", "307"},
		"closing":  {"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 0\r\n\r\n", "200"},
		"doubled":  {emptyReply + emptyReply, "200"},
		"garbage":  {"hello\r\n\r\n", lost},
		"endless":  {"HTTP/1.1 200 OK\r\n\r\n" + strings.Repeat("x", 2*maxReply), lost},
		"stalled":  {"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nok", "unknown: the venue did not answer"},
	} {
		t.Run(name, func(t *testing.T) {
			withVenue(t, func(t *testing.T, v *venue) {
				v.send(Orders, "a")
				v.answer("a", c.reply)
				pass(replyLimit + time.Second)
				v.ended("a", c.want)
				v.send(Orders, "b")
				v.ended("b", "pending")
				v.answer("b", emptyReply)
				v.ended("b", "200")
				v.saw("a b")
				if v.Idle() != Connections {
					t.Errorf("%d connections are left", v.Idle())
				}
			})
		})
	}
}

func TestALostConnectionTellsWrittenFromUnwritten(t *testing.T) {
	withVenue(t, func(_ *testing.T, v *venue) {
		v.send(Orders, "written")
		claimed := v.Submit(Orders, v.call("claimed"))
		v.hangUp()
		claimed.Flush()
		pass(time.Second)
		v.ended("written", "unknown")
		v.ended("claimed", "not sent")
		v.saw("written")
	})
}

func TestIdleConnectionsAreExercisedAndReplaced(t *testing.T) {
	withVenue(t, func(t *testing.T, v *venue) {
		pass(maxIdle + Connections*sweepPeriod)
		v.saw(strings.Join(slices.Repeat([]string{"probe"}, Connections), " "))
		if v.hangUp(); v.Idle() != Connections {
			t.Fatalf("%d connections are ready after the venue closed them all", v.Idle())
		}
		v.send(Orders, "a")
		v.answer("a", emptyReply)
		v.ended("a", "200")
	})
}

func TestEveryCallIsAnsweredWithNoVenue(t *testing.T) {
	withVenue(t, func(_ *testing.T, v *venue) {
		v.locked(func() { v.refusing = true })
		v.hangUp()
		for i := range maxQueued + 1 {
			v.Submit(Orders, v.call(fmt.Sprint(i))).Flush()
		}
		v.ended(fmt.Sprint(maxQueued), "not sent: too many")
		pass(2 * maxWait)
		v.ended("0", "not sent: cannot connect to 127.0.0.1: connection refused")
		v.send(Orders, "queued")
		v.stop()
		synctest.Wait()
		v.send(Orders, "after")
		v.ended("queued", "not sent: the gateway has stopped")
		v.ended("after", "not sent: the gateway has stopped")
	})
}

func TestTLSIsVerified(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }))
	defer server.Close()
	target, _ := url.Parse(server.URL + "/echo")
	echo := func(roots *x509.CertPool) Result {
		pool, results := NewPool(Config{Probe: target, Clock: new(Clock), TLS: &tls.Config{RootCAs: roots}}), make(chan Result, 1)
		go pool.Run(t.Context())
		request := AppendRequest(nil, Head(http.MethodPost, target, nil), []byte("[1,"), []byte("2]"))
		pool.Submit(Orders, &Fixed{Request: request, OnDone: func(r Result) { results <- r }}).Flush()
		return <-results
	}
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	if r := echo(roots); string(r.Body) != "[1,2]" {
		t.Errorf("a trusted venue gave %+v", r)
	}
	if r := echo(x509.NewCertPool()); !r.NotSent {
		t.Errorf("an untrusted venue gave %+v", r)
	}
}

func TestPlainHTTPIsForLoopbackOnly(t *testing.T) {
	if _, err := route(&url.URL{Scheme: "http", Host: "venue.invalid"}); err == nil {
		t.Error("an order could leave the machine unencrypted")
	}
}

func TestTunnel(t *testing.T) {
	for status, wantOpen := range map[int]bool{http.StatusOK: true, http.StatusProxyAuthRequired: false} {
		near, far := net.Pipe()
		go func() {
			defer far.Close()
			r, err := http.ReadRequest(bufio.NewReader(far))
			if err != nil || r.Method != http.MethodConnect || r.Host != "127.0.0.1:443" || r.Header.Get("Proxy-Authorization") != "Basic dTpw" {
				t.Errorf("the proxy got %+v, %v", r, err)
			}
			fmt.Fprintf(far, "HTTP/1.1 %d So\r\n\r\n", status)
		}()
		if err := tunnel(near, &url.URL{User: url.UserPassword("u", "p")}, "127.0.0.1:443"); (err == nil) != wantOpen {
			t.Errorf("status %d gave %v", status, err)
		}
	}
}
