package wire

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"
)

const dialLimit = 10 * time.Second

// dial connects directly, or through the http:// proxy that HTTPS_PROXY names.
// Go sets TCP_NODELAY on every connection.
func (p *Pool) dial(ctx context.Context) (*conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialLimit)
	defer cancel()
	venue := p.cfg.Probe
	proxy, err := route(venue)
	if err != nil {
		return nil, err
	}
	dial := p.cfg.Dial
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	dialled, err := dial(ctx, "tcp", address(cmp.Or(proxy, venue)))
	if err != nil {
		return nil, err
	}
	socket := newSocket(dialled)
	defer context.AfterFunc(ctx, func() { socket.Close() })()
	c := &conn{stream: socket, socket: socket, request: make([]byte, 0, requestRoom)}
	if proxy != nil {
		err = tunnel(socket, proxy, address(venue))
	}
	if err == nil && venue.Scheme == "https" {
		c.stream, err = p.secure(socket)
	}
	if err != nil {
		return nil, c.close(err)
	}
	return c, nil
}

// route returns the proxy for a venue, or nil.
func route(venue *url.URL) (*url.URL, error) {
	if host := venue.Hostname(); venue.Scheme != "https" && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return nil, errors.New("orders are sent unencrypted to this machine only; use an https:// address")
	}
	proxy, err := http.ProxyFromEnvironment(&http.Request{URL: venue})
	if err != nil || proxy != nil && proxy.Scheme != "http" {
		return nil, errors.New("orders can go through an http:// proxy only; change HTTPS_PROXY, or list the venue in NO_PROXY")
	}
	return proxy, nil
}

func address(u *url.URL) string {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port))
}

func tunnel(socket net.Conn, proxy *url.URL, target string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: target}, Host: target, Header: http.Header{}}
	if proxy.User != nil {
		password, _ := proxy.User.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(proxy.User.Username()+":"+password)))
	}
	if err := request.Write(socket); err != nil {
		return err
	}
	response, err := http.ReadResponse(bufio.NewReader(socket), request) //nolint:bodyclose // its body is the tunnel
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the proxy answered %d", response.StatusCode)
	}
	return err
}

func (p *Pool) secure(socket net.Conn) (net.Conn, error) {
	cfg := cmp.Or(p.cfg.TLS.Clone(), &tls.Config{MinVersion: tls.VersionTLS12})
	cfg.ServerName, cfg.NextProtos = p.cfg.Probe.Hostname(), []string{"http/1.1"}
	// Otherwise a young connection splits a request into several writes.
	cfg.DynamicRecordSizingDisabled = true
	stream := tls.Client(socket, cfg)
	return stream, stream.Handshake() //nolint:noctx // dial closes the socket when its context ends
}
