package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/sf-engine/sf/book"
	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/internal/app"
	"github.com/sf-engine/sf/internal/status"
)

// collector copies what it needs under the engine's lock, and formats it after.
// No label names a market or an order, so the number of series is fixed.
type collector struct{ app *app.App }

// Describe is silent, since which series exist depends on the accounts in use.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	p, s := page{out: out}, c.app.Status(app.Quoting)
	c.daemon(p, &s)
	for _, feed := range s.Feeds {
		writeFeed(p.with("venue", string(feed.Venue)), &feed)
	}
	for _, account := range s.Accounts {
		writeAccount(p.with("venue", string(account.Venue)), &account)
	}
	for _, mode := range []engine.Mode{engine.Live, engine.Paper} {
		l := app.View(c.app, func(e *engine.Engine) ledger { return ledger{e.Risk(mode), e.Activity(mode), e.Orders(mode)} })
		l.write(p.with("mode", mode.String()))
		writeQuotes(p.with("mode", mode.String()), s.Quotes, mode)
		if mode == engine.Live {
			writeLimits(p, &l.risk.Limits)
		}
	}
}

func (c collector) daemon(p page, s *status.Status) {
	for service, on := range map[app.Service]bool{app.Quoting: s.Quoting, app.Intents: s.Runtime} {
		p.with("service", string(service)).flag("sf_service_up", "Whether the service is on.", on)
	}
	p.gauge("sf_problems", "Things that keep the engine from trading, as /healthz lists them.", float64(len(s.Problems())))
	p.counter("sf_ticks_total", "Frames that said something of a market.", s.Ticks)
	toEdge, toOrder := c.app.Runner.Histograms()
	p.histogram("sf_tick_to_edge_seconds", "From a frame having been read until book, edge, triggers and quotes are current. Bursts are sampled.", toEdge)
	p.histogram("sf_tick_to_order_seconds", "From a frame having been read until the orders and cancels that it caused are written.", toOrder)
	for state, count := range app.View(c.app, (*engine.Engine).BookCounts) {
		p.with("state", book.State(state).String()).gauge("sf_books", "Streamed books. Only a live one is traded on.", float64(count))
	}
	p.gauge("sf_intents", "Intents that have not ended. They are armed while the runtime is up.", float64(s.IntentCount))
	p.flag("sf_store_failing", "Whether the store cannot be written, which blocks new risk.", s.StoreFault != "")
	p.counter("sf_store_failures_total", "Commits that failed.", c.app.StoreFailures())
}

func writeFeed(p page, f *feeds.Health) {
	p.gauge("sf_feed_markets", "Markets that the feed streams.", float64(f.Markets))
	p.flag("sf_feed_up", "Whether every connection that the feed needs is up.", f.Connected)
	p.gauge("sf_feed_lag_seconds", "Age of the newest message, beyond the best seen.", f.Lag.Seconds())
	p.counter("sf_feed_frames_total", "Frames read.", f.Frames)
	p.counter("sf_feed_gaps_total", "Times that the feed was found to have missed something.", f.Gaps)
	p.counter("sf_feed_bad_frames_total", "Frames that could not be decoded.", f.BadFrames)
	p.counter("sf_feed_resyncs_total", "Fresh snapshots asked for.", f.Resyncs)
	p.counter("sf_feed_reconnects_total", "Connections replaced.", f.Reconnects)
}

func writeAccount(p page, a *engine.AccountView) {
	p.flag("sf_account_ready", "Whether the live account can take new orders.", a.Ready)
	p.dollars("sf_cash_dollars", "Cash in the live account.", a.Cash)
	p.gauge("sf_rate_tokens", "What is left of the rate budget for orders, in the venue's tokens.", float64(a.Tokens))
}

func writeLimits(p page, l *engine.Limits) {
	const name, help = "sf_limit_dollars", "A risk limit."
	p.with("limit", "maxExposureUsd").dollars(name, help, l.MaxExposure)
	p.with("limit", "maxDailyLossUsd").dollars(name, help, l.MaxDailyLoss)
	p.with("limit", "maxDrawdownUsd").dollars(name, help, l.MaxDrawdown)
}

func writeQuotes(p page, quotes []engine.QuoteView, mode engine.Mode) {
	counts := map[engine.QuoteStatus]int{}
	for i := range quotes {
		if engine.ModeOf(quotes[i].Paper) == mode {
			counts[quotes[i].Status]++
		}
	}
	for _, s := range []engine.QuoteStatus{engine.QuoteActive, engine.QuotePaused, engine.QuoteHalted} {
		p.with("status", string(s)).gauge("sf_quotes", "Quotes.", float64(counts[s]))
	}
}

// ledger is one mode's risk and orders.
type ledger struct {
	risk     engine.RiskView
	activity []engine.Activity
	working  []engine.OrderView
}

func (l *ledger) write(p page) {
	p.flag("sf_halted", "Whether trading is halted.", l.risk.Halted)
	p.dollars("sf_exposure_dollars", "The most that positions and working orders can lose.", l.risk.Exposure)
	p.dollars("sf_day_pnl_dollars", "Realised plus marked profit since 00:00 UTC.", l.risk.DayProfit)
	p.dollars("sf_drawdown_dollars", "Distance below the best total profit so far.", l.risk.Drawdown)
	p.gauge("sf_positions", "Markets held or being bought.", float64(l.risk.Positions))
	counts := map[engine.OrderStatus]int{}
	for i := range l.working {
		counts[l.working[i].Status]++
	}
	for _, s := range []engine.OrderStatus{engine.StatusPending, engine.StatusUnknown, engine.StatusResting, engine.StatusCancelling} {
		p.with("status", string(s)).gauge("sf_working_orders", "Orders that can still fill.", float64(counts[s]))
	}
	for _, a := range l.activity {
		writeActivity(p.with("venue", string(a.Venue)), &a)
	}
}

func writeActivity(p page, a *engine.Activity) {
	p.counter("sf_orders_sent_total", "Orders sent.", a.Sent)
	for outcome, count := range map[engine.OrderStatus]int64{engine.StatusFilled: a.Filled, engine.StatusCancelled: a.Cancelled, engine.StatusRejected: a.Rejected} {
		p.with("outcome", string(outcome)).counter("sf_orders_ended_total", "Orders that have ended. A cancelled one may have filled in part.", count)
	}
	p.counter("sf_orders_unanswered_total", "Orders whose outcome became unknown, and had to be looked up.", a.Unknown)
	p.counter("sf_fills_total", "Fills.", a.Fills)
}
