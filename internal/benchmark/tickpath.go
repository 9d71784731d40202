package benchmark

import (
	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/internal/runner"
	"github.com/sf-engine/sf/internal/venues"
	"github.com/sf-engine/sf/market"
)

// tickPath is what the daemon does with a frame once it is out of its WebSocket
// framing: the feed's intake, and then the core under the runner's lock, metrics
// included. Every market has a fair price and fees, so its edge and liquidity are
// kept current, and has intents armed.
type tickPath struct {
	feeds.Intake
	unused  feeds.Intake
	decoder feeds.Decoder
	runner  *runner.Runner
	first   *byte // of the traffic
}

func newTickPath(w *workload, intents int) (*tickPath, error) {
	decoder, err := venues.NewDecoder(w.venue, nil)
	if err != nil {
		return nil, err
	}
	p := &tickPath{decoder: decoder, first: &w.batches[0].data[0], runner: runner.New(engine.New(engine.Config{}), feeds.NewClock())}
	p.unused = *feeds.NewIntake(feeds.Config{Sink: p.runner.OnTicks, Clock: p.runner.Clock}, decoder)
	p.runner.Do(func(now market.Time, e *engine.Engine) {
		for i := 0; i < len(w.markets) && err == nil; i++ {
			key := e.AddMarket(now, w.markets[i])
			decoder.Watch(key, w.markets[i])
			err = e.SetFair(now, engine.Fair{MarketID: w.markets[i].ID, Price: w.fairs[key]})
		}
	})
	if err != nil {
		return nil, err
	}
	return p, p.arm(w, intents)
}

func (p *tickPath) receive(b *batch) {
	if &b.data[0] == p.first { // the venue's times go back as the traffic loops, which would read as lag
		p.Intake = p.unused
	}
	if p.OnRead(); b.name == untimed {
		p.tend()
	}
	if b.sent {
		for _, command := range b.frames {
			p.decoder.Sent(command)
		}
	}
}

func (p *tickPath) decode(frame []byte) { p.OnFrame(frame) }

// tend stands in for the daemon's timer and store goroutines.
func (p *tickPath) tend() {
	p.runner.Do(func(now market.Time, e *engine.Engine) {
		e.OnTimer(now)
		e.TakeChanges()
	})
}

func (p *tickPath) levels(key market.Key, side market.Side) (levels []market.Level) {
	p.runner.Read(func(e *engine.Engine) { levels = e.Book(key).Levels(side, 0) })
	return levels
}
