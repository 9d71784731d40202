// Package sim serves Kalshi's and Polymarket's wire protocols on loopback, over a matching engine
// with a funded account on each venue, other traders, and faults on request.
//
// It imports nothing else of this module. Its numbers, encodings and signature checks are its own,
// so that one mistake cannot hide in both a client and its test.
package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/sf-engine/sf/internal/sim/exchange"
	"github.com/sf-engine/sf/internal/sim/flow"
	"github.com/sf-engine/sf/internal/sim/kalshi"
	"github.com/sf-engine/sf/internal/sim/polymarket"
)

// The venues' names.
const (
	Kalshi     = "kalshi"
	Polymarket = "polymarket"
)

const maxMarkets = 10_000

// Options configure a simulator. The zero value is a good start.
type Options struct {
	Listen    string  // a loopback address; 127.0.0.1:0 if empty
	Seed      uint64  // of the other traders' random flow
	Still     bool    // the other traders fill the books and then do nothing
	Capture   string  // a recording for the other traders to follow, whose markets replace the usual ones
	Speed     float64 // the pace of the capture; 0 means 1
	TLS       bool    // serve HTTPS under a throwaway certificate authority
	Markets   int     // per venue; 0 means the usual handful
	KeyDir    string  // where keys and the authority are written; if empty, a directory removed on Close
	KalshiKey string  // "ed25519", the default, or "rsa"
	PageSize  int     // if set, the most rows on a page of any list
	Lavish    bool    // rate limits are far above a new account's
}

func (o Options) check() error {
	switch {
	case o.Markets < 0 || o.Markets > maxMarkets:
		return fmt.Errorf("cannot list %d markets: choose up to %d", o.Markets, maxMarkets)
	case o.Speed < 0 || math.IsNaN(o.Speed):
		return fmt.Errorf("speed %v is not positive: 1 is the recording's own pace", o.Speed)
	case o.PageSize < 0:
		return fmt.Errorf("page size %d is negative: 0 keeps the venues' own", o.PageSize)
	}
	return nil
}

// Info tells a client how to reach a simulator.
type Info struct {
	URL     string            `json:"url"`
	Env     map[string]string `json:"env"`
	Markets []MarketInfo      `json:"markets"`
}

// MarketInfo names one market.
type MarketInfo struct {
	Venue string `json:"venue"`
	ID    string `json:"id"`   // ticker or condition id
	Name  string `json:"name"` // ticker or slug
	Title string `json:"title"`
}

// First is the first market of a venue, or the zero value if it has none.
func (i Info) First(venue string) MarketInfo {
	for _, m := range i.Markets {
		if m.Venue == venue {
			return m
		}
	}
	return MarketInfo{}
}

// Server is a running simulator. Its methods may be called from any goroutine.
type Server struct {
	world      exchange.World
	kalshi     *kalshi.Venue
	polymarket *polymarket.Venue
	traffic    *traffic
	http       *http.Server

	env     map[string]string
	tempDir string

	stop    context.CancelFunc
	running sync.WaitGroup
	played  chan struct{}
	playErr error
}

// Start lists the markets, fills their books and begins to serve.
func Start(options Options) (*Server, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	listener, err := listen(cmp.Or(options.Listen, "127.0.0.1:0"))
	if err != nil {
		return nil, err
	}
	s := &Server{traffic: newTraffic(), played: make(chan struct{})}
	if err := s.start(options, listener); err != nil {
		return nil, errors.Join(err, listener.Close(), os.RemoveAll(s.tempDir))
	}
	return s, nil
}

// listen refuses other addresses because the control routes ask for no credentials.
func listen(address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	if err != nil || !net.ParseIP(host).IsLoopback() {
		return nil, fmt.Errorf("cannot listen on %q: give a loopback address and port, such as 127.0.0.1:8080", address)
	}
	return new(net.ListenConfig).Listen(context.Background(), "tcp", net.JoinHostPort(host, port))
}

func (s *Server) start(options Options, listener net.Listener) (err error) {
	if options.KeyDir == "" {
		if s.tempDir, err = os.MkdirTemp("", "sf-sim-"); err != nil {
			return err
		}
		options.KeyDir = s.tempDir
	}
	keys, err := newKeyring(options)
	if err != nil {
		return err
	}
	s.kalshi = kalshi.New(&s.world, keys.kalshi, options.PageSize)
	s.polymarket = polymarket.New(&s.world, keys.wallet, options.PageSize)
	if options.Lavish {
		s.kalshi.LiftLimits()
		s.polymarket.LiftLimits()
	}
	var player *flow.Player
	if options.Capture == "" {
		s.world.Do(func() { s.listMarkets(options) })
	} else if player, err = flow.NewPlayer(&s.world, stage{s}, options.Capture); err != nil {
		return err
	}
	if listener, err = keys.secure(listener, options.TLS); err != nil {
		s.world.Stop()
		return err
	}
	s.env = keys.env
	s.serve(listener)
	s.play(player, options)
	return nil
}

func (s *Server) serve(listener net.Listener) {
	mux := http.NewServeMux()
	s.kalshi.Mount(mux)
	s.polymarket.Mount(mux)
	s.mountControl(mux)
	s.http = &http.Server{
		Handler: s.traffic.record(mux), ConnContext: s.traffic.accept, ConnState: s.traffic.track,
		ReadHeaderTimeout: time.Minute,
		// Clients that hang up halfway are routine here, and the terminal may belong to a live view.
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
	s.running.Go(func() { _ = s.http.Serve(listener) }) // ends only through Close
}

func (s *Server) play(player *flow.Player, options Options) {
	var ctx context.Context
	ctx, s.stop = context.WithCancel(context.Background())
	s.running.Go(func() {
		defer close(s.played)
		if player != nil && !options.Still {
			s.playErr = player.Play(ctx, cmp.Or(options.Speed, 1))
		}
	})
}

// Played is closed once there is no more of a capture to play. If a bad line ended it, Close says so.
func (s *Server) Played() <-chan struct{} { return s.played }

// Close drops every connection, stops the other traders and removes the temporary keys.
func (s *Server) Close() error {
	s.stop()
	s.world.Stop()
	err := s.http.Close()
	s.kalshi.Close()
	s.polymarket.Close()
	s.running.Wait()
	return errors.Join(err, s.playErr, os.RemoveAll(s.tempDir))
}

// Info returns the address, the environment that points sf at it, and the markets.
func (s *Server) Info() Info {
	info := Info{URL: s.env[urlVariable], Env: maps.Clone(s.env)}
	s.world.Do(func() {
		for _, v := range s.venues() {
			for _, m := range v.Markets() {
				info.Markets = append(info.Markets, MarketInfo{v.name, m.ID, m.Name, m.Title})
			}
		}
	})
	return info
}

// Advance moves both venues' clocks forward, and at once does all that was due on the way: expiries,
// heartbeat sweeps, settlements, refills, the end of faults, and the random flow. A capture keeps its pace.
func (s *Server) Advance(d time.Duration) { s.world.Advance(max(d, 0)) }

// Now is the simulator's time: the real time plus every Advance.
func (s *Server) Now() (now time.Time) {
	s.world.Do(func() { now = s.world.Now() })
	return now
}
