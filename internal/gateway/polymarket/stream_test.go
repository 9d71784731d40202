package polymarket

import (
	"bytes"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/must"
	"github.com/sf-engine/sf/internal/sim"
	"github.com/sf-engine/sf/market"
)

func TestPMFillsWrongSide(t *testing.T) {
	r := running(t)
	r.book(nil, levels("59", "5"))
	o := r.place(quote(buy(market.No, 40, 10)))
	r.trade("buy", "60", "12")
	f := r.fill(o, market.Matched)
	if f.Direction != market.Buying(market.No) || f.Price != 60*cent || f.Size != 7*share || f.Value != 2_800_000 || f.Fee != 0 || f.Taker {
		t.Errorf("%+v", f)
	}
}

func TestPMFillsSharedID(t *testing.T) {
	r := running(t)
	orders := []market.Order{r.place(quote(buy(market.Yes, 42, 10))), r.place(buy(market.Yes, 41, 10))}
	r.trade("sell", "41", "20")
	r.settle()
	trades := map[string]bool{}
	for _, o := range orders {
		for _, status := range []market.FillStatus{market.Matched, market.Delivered, market.Confirmed} {
			f := r.fill(o, status)
			if trades[f.TradeID] = true; f.Size != o.Size || f.Price != o.Price || len(trades) != 1 {
				t.Errorf("%+v", f)
			}
		}
	}
	if st := r.statement(market.Inquiry{Since: 1e18}); len(st.Reports) != 2 {
		t.Errorf("%+v", st.Reports)
	}
}

func TestPMFillsGhostFill(t *testing.T) {
	r := running(t)
	r.fault("fail-trade", 0)
	o := r.place(buy(market.Yes, 44, 10))
	r.settle()
	matched := r.fill(o, market.Matched)
	if matched.Status = market.Failed; r.fill(o, market.Failed) != matched {
		t.Errorf("the failure is not of %+v", matched)
	}
}

func TestSweepCostsWhatTheVenueCharged(t *testing.T) {
	r := running(t)
	r.book(nil, levels("13", "25", "17", "3.33", "29", "7.77"))
	f := r.fill(r.place(buy(market.Yes, 30, 40)), market.Matched)
	a := r.sim.Account()
	if f.Size != 36_100_000 || f.Value != 6_069_400 || f.Fee.String() != string(a.Fees[sim.Polymarket]) {
		t.Errorf("%+v, but the venue shows %+v", f, a)
	}
}

func TestPMDeadManSwitchSparesOtherOrders(t *testing.T) {
	r := newRig(t, sim.Options{})
	beat := func(accepted int) {
		r.submit(engine.Heartbeat, market.Order{})
		r.until("the heartbeat is accepted", func() bool {
			return len(slices.DeleteFunc(r.requests("/heartbeats"), func(q sim.Request) bool { return q.Status != http.StatusOK })) == accepted
		})
	}
	stop := r.run()
	guarded, manual := r.place(quote(buy(market.Yes, 42, 10))), r.place(buy(market.Yes, 41, 10))
	beat(1)
	stop()
	r.g = New(r.cfg) // which does not know the id that the venue expects
	r.run()
	beat(2)
	beat(3)
	r.sim.Advance(15 * time.Second)
	r.ending(guarded)
	if left := r.sim.Account().Resting(); len(left) != 1 || left[0].ID != manual.VenueID || len(r.requests("/heartbeats")) != 4 {
		t.Errorf("%+v rest, after %+v", left, r.requests("/heartbeats"))
	}
}

func TestFailingHeartbeatsBringTheStreamDown(t *testing.T) {
	r := newRig(t, sim.Options{})
	var mended atomic.Bool
	r.intercept(func(w http.ResponseWriter, request *http.Request) bool {
		failing := strings.HasSuffix(request.URL.Path, "/heartbeats") && !mended.Load()
		if failing {
			w.WriteHeader(http.StatusInternalServerError)
		}
		return failing
	})
	r.run()
	r.submit(engine.Heartbeat, market.Order{})
	r.until("the stream is down", func() bool { return !r.up && strings.Contains(r.downs[0], "heartbeats are failing") })
	mended.Store(true)
	r.submit(engine.Heartbeat, market.Order{})
	r.until("the stream is up", func() bool { return r.up })
}

func TestStreamComesBackAfterADisconnection(t *testing.T) {
	r := running(t)
	r.fault("disconnect", 0)
	r.until("the stream is down, and up again", func() bool { return len(r.downs) > 0 && r.up })
	r.fill(r.place(buy(market.Yes, 44, 10)), market.Matched)
}

func TestStreamFollowsAReplacedKey(t *testing.T) {
	r := running(t)
	old := r.g.keys.Load()
	r.g.keys.Store(&keyring{old[quoting], old[ordinary]})
	r.until("the stream is replaced", func() bool { return len(r.downs) > 0 && strings.Contains(r.downs[0], "key was replaced") && r.up })
}

func TestUnreadableFrameReconnectsAndLeaksNothing(t *testing.T) {
	r := newRig(t, sim.Options{})
	var log bytes.Buffer
	r.cfg.Log = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	var sockets atomic.Int32
	r.intercept(func(w http.ResponseWriter, request *http.Request) bool {
		if request.URL.Path != "/ws/user" || sockets.Add(1) > 1 {
			return false
		}
		conn := must.Get(new(websocket.Upgrader).Upgrade(w, request, nil))
		defer conn.Close()
		// It echoes the credentials, cut short.
		for kind, frame, err := conn.ReadMessage(); err == nil; kind, frame, err = conn.ReadMessage() {
			_ = conn.WriteMessage(kind, frame[:len(frame)-1])
		}
		return true
	})
	r.run()()
	shown := log.String() + strings.Join(r.downs, "\n")
	if !strings.Contains(shown, "cannot be read") || sockets.Load() != 3 {
		t.Errorf("%d sockets, and %q", sockets.Load(), shown)
	}
	for _, key := range r.g.keys.Load() {
		if strings.Contains(shown, key.Key.Reveal()) || strings.Contains(shown, key.Secret.Reveal()) {
			t.Errorf("credentials are in %q", shown)
		}
	}
}
