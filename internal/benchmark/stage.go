package benchmark

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/sf-engine/sf/internal/sim"
	"github.com/sf-engine/sf/internal/venues"
	"github.com/sf-engine/sf/market"
)

// stage is a simulator, a temporary home, and the clients that have been started.
type stage struct {
	sim     *sim.Server
	env     map[string]string
	clients []*client
}

func newStage(kalshiKey string) (*stage, error) {
	home, err := os.MkdirTemp("", "sf-bench-")
	if err != nil {
		return nil, err
	}
	simulator, err := sim.Start(sim.Options{Still: true, Lavish: true, Markets: 2 * lanes, KeyDir: home, KalshiKey: kalshiKey})
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(home))
	}
	s := &stage{sim: simulator, env: simulator.Info().Env}
	s.env["SF_HOME"] = home
	return s, nil
}

// plainMarkets returns some of the simulator's, emptied so that no order fills.
func (s *stage) plainMarkets(ctx context.Context, venue market.Venue) (markets []*market.Market, err error) {
	cfg, err := loadConfig(s.env)
	if err != nil {
		return nil, err
	}
	catalog := venues.New(cfg, nil)
	listed := slices.DeleteFunc(s.sim.Info().Markets, func(m sim.MarketInfo) bool { return m.Venue != string(venue) })
	for _, m := range listed[lanes:] {
		match, err := catalog.Resolve(ctx, m.Venue+":"+m.ID)
		if err = errors.Join(err, s.sim.SetBook(sim.Book{Market: m.ID})); err != nil {
			return nil, err
		}
		markets = append(markets, match.Market)
	}
	return markets, nil
}

// start gives a client a front of its own. The simulator judges the daemon's requests.
func (s *stage) start(ctx context.Context, j job, feed *stream) (*client, error) {
	var behind string
	if j.Role == asDaemon {
		behind = s.sim.Info().URL
	}
	f, err := newFront(feed, behind)
	if err != nil {
		return nil, err
	}
	for _, flow := range feed.flows {
		j.Markets = append(j.Markets, &flow.Market)
	}
	j.Env = s.env
	c, err := startClient(ctx, j, f)
	if err == nil {
		s.clients = append(s.clients, c)
	}
	return c, err
}

func (s *stage) close() (err error) {
	for _, c := range s.clients {
		err = errors.Join(err, c.stop())
	}
	return errors.Join(err, s.sim.Close(), os.RemoveAll(s.env["SF_HOME"]))
}
