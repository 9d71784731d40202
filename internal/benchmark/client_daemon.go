package benchmark

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/intents"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/runner"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/quoteengine"
)

// daemon is the engine as `sf runtime start` and `sf quoteengine start` run it,
// with its store, feeds and gateways.
type daemon struct {
	*app.App
	*job
	armed    []string    // by market: the venue's id of its quote's order
	intents  []market.ID // by market
	requests int
}

type daemonFigures struct {
	Frames, Breaks int64 // gaps, bad frames and reconnections
	Live           int   // books
	Latency        runner.Latency
}

func loadConfig(env map[string]string) (*config.Config, error) {
	return config.Load(func(name string) string { return env[name] })
}

func startDaemon(ctx context.Context, j *job) (answerer, func() error, error) {
	cfg, err := loadConfig(j.Env)
	if err == nil {
		err = cfg.Update(func(file *config.File) { file.TradingEnabled = true })
	}
	if err != nil {
		return nil, nil, err
	}
	cfg.Endpoints.KalshiWS, cfg.Endpoints.PolymarketMarketWS = j.FeedURL, j.FeedURL
	d := &daemon{job: j, armed: make([]string, len(j.Markets)), intents: make([]market.ID, len(j.Markets))}
	if d.App, err = app.Open(ctx, app.Options{Config: cfg, Streaming: true}); err != nil {
		return nil, nil, err
	}
	service := app.Intents
	if j.Cancels {
		service = app.Quoting
	}
	if err := errors.Join(d.reconcile(ctx), d.Step(d.populate), d.Start(ctx, service)); err != nil {
		return nil, nil, errors.Join(err, d.Close())
	}
	return d.answer, d.Close, nil
}

func (d *daemon) reconcile(ctx context.Context) error {
	return d.Reconcile(ctx, d.Runner.Clock.Now(), d.Markets[0].Venue)
}

func (d *daemon) populate(now market.Time, e *engine.Engine) error {
	bidOnly := quoteengine.Defaults()
	bidOnly.MaxShort = 0
	for _, m := range d.Markets {
		e.Pin(now, e.AddMarket(now, m), true)
		err := e.SetFair(now, engine.Fair{MarketID: m.ID, Price: market.Payout / 2})
		switch {
		case err != nil:
		case d.Cancels:
			_, err = e.AddQuote(now, engine.Live, m.ID, bidOnly)
		case d.Watches:
			_, err = e.AddIntent(now, engine.Live, m.ID, buyAt(market.Cent), nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func buyAt(p market.Price) intents.Spec {
	return intents.Spec{Direction: market.Buying(market.Yes), Quantity: orderSize, Trigger: intents.Trigger{Kind: intents.Below, Cents: p}}
}

func (d *daemon) answer(ctx context.Context, q request) (r reply, err error) {
	if q.Market == nil {
		return reply{Figures: d.figures()}, nil
	}
	// Polymarket tells an account's rate limits only in its replies to orders.
	if d.requests++; d.requests == len(d.Markets)+1 {
		if err := d.reconcile(ctx); err != nil {
			return r, err
		}
	}
	if d.Cancels {
		r.Mark, err = d.awaitQuote(ctx, *q.Market)
		return r, err
	}
	return reply{Mark: wireName(d.Markets[*q.Market])}, d.replaceIntent(ctx, *q.Market)
}

// figures reads all that the live view does.
func (d *daemon) figures() daemonFigures {
	screen := d.Screen()
	figures := daemonFigures{Frames: screen.Ticks, Latency: screen.Latency, Live: app.View(d.App, (*engine.Engine).BookCounts)[book.Live]}
	for _, feed := range screen.Feeds {
		figures.Breaks += feed.Gaps + feed.BadFrames + feed.Reconnects
	}
	return figures
}

// awaitRest waits until a market's book is as it was before the trigger, and its
// working orders are as wanted.
func (d *daemon) awaitRest(ctx context.Context, index int, wanted func([]engine.OrderView) bool) error {
	id := d.Markets[index].ID
	var orders []engine.OrderView
	for deadline := time.Now().Add(patience); ctx.Err() == nil && time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		var restored bool
		d.Runner.Read(func(e *engine.Engine) {
			key, _ := e.Key(id)
			restored = e.Book(key).Live() && e.Book(key).Top(market.Ask) == restingAsk
			orders = slices.DeleteFunc(e.Orders(engine.Live), func(o engine.OrderView) bool { return o.MarketID != id })
		})
		if restored && wanted(orders) {
			return nil
		}
	}
	return fmt.Errorf("%s did not come to rest; its orders are %+v", id, orders)
}

func (d *daemon) awaitQuote(ctx context.Context, index int) (string, error) {
	previous := d.armed[index]
	err := d.awaitRest(ctx, index, func(orders []engine.OrderView) bool {
		if len(orders) != 1 || orders[0].Status != engine.StatusResting || orders[0].Price != quotedBid {
			return false
		}
		d.armed[index] = orders[0].VenueID
		return d.armed[index] != previous
	})
	return d.armed[index], err
}

func (d *daemon) replaceIntent(ctx context.Context, index int) (err error) {
	if err := d.awaitRest(ctx, index, func(orders []engine.OrderView) bool { return len(orders) == 0 }); err != nil {
		return err
	}
	d.Runner.Do(func(now market.Time, e *engine.Engine) {
		if d.intents[index] != 0 {
			err = e.CancelIntent(now, d.intents[index])
		}
		if err == nil {
			d.intents[index], err = e.AddIntent(now, engine.Live, d.Markets[index].ID, buyAt(triggerAsk), nil)
		}
	})
	return err
}
