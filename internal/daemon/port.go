package daemon

import (
	"cmp"
	"net"
	"strconv"

	"github.com/sf-engine/sf/internal/fault"
)

// Port is a TCP port that a daemon has been asked to open.
type Port struct {
	Serves, Flag string
	// Address is HOST:PORT. Without a host it is on loopback.
	Address string
	// LoopbackOnly refuses other interfaces, since the traffic is not encrypted.
	LoopbackOnly bool
}

// ServeTCP offers an API on a port until the daemon closes.
func (d *Daemon) ServeTCP(p Port, api API) error {
	if d.Remote() {
		return fault.New(fault.Usage, "%s would have no effect: the daemon is already running, and opens its ports only when it starts", p.Flag).
			WithHint("Stop it first, or leave %s out.", p.Flag)
	}
	address, err := p.resolve()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fault.New(fault.Failed, "%s cannot be served: %w", p.Serves, err).WithHint("Give %s another address.", p.Flag)
	}
	d.app.Log.Info("serving "+p.Serves, "address", listener.Addr().String())
	d.serve(listener, api(d.ending, d.app))
	return nil
}

func (p Port) resolve() (string, error) {
	host, port, err := net.SplitHostPort(p.Address)
	if err != nil {
		host, port = "", p.Address
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", fault.New(fault.Usage, "%s: %.60q has no port number", p.Flag, p.Address).WithHint("Give PORT or HOST:PORT, such as 127.0.0.1:8787.")
	}
	if host = cmp.Or(host, "127.0.0.1"); p.LoopbackOnly && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return "", fault.New(fault.Usage, "%s is served on loopback only, and %.60q is not that", p.Serves, host).WithHint("Reach it through an SSH tunnel or a TLS proxy.")
	}
	return net.JoinHostPort(host, port), nil
}
