package kalshi

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/gateway/wire"
	"github.com/sf-engine/sf/internal/sim"
	"github.com/sf-engine/sf/market"
)

// advance moves the venue's clock and lets the gateway see that it has.
func (r *rig) advance(d time.Duration) {
	r.venue.Advance(d)
	r.ok(r.clock.Measure(r.t.Context(), r.url(statusRoute)))
}

func TestExtendKeepsAnOrderWithoutEnlargingOrRevivingIt(t *testing.T) {
	r := start(t)
	o := r.rest(hoops, quote(10))
	equal(t, strings.Contains(r.sent(o.Identity)[0], `"post_only":true,"cancel_order_on_pause":true`), true)
	r.hitBids(hoops, "4")
	r.advance(40 * time.Second)
	equal(t, r.do(engine.Extend, hoops, o).Kind, market.ReportExtended)
	r.advance(40 * time.Second)
	resting := r.venue.Account().Resting()
	equal(t, len(resting), 1)
	equal(t, resting[0].Size+" "+resting[0].Filled, "10 4")

	r.advance(lease)
	r.submit(engine.Extend, hoops, o)
	r.until("the refused amendment", func() bool {
		requests := r.venue.Requests(0).Requests
		return requests[len(requests)-1].Status == http.StatusNotFound
	})
	equal(t, len(r.venue.Account().Resting()), 0)

	r.answer("/amend", http.StatusBadRequest, `{"error":{"code":"AMEND_ORDER_NO_OP"}}`)
	equal(t, r.do(engine.Extend, hoops, o).Kind, market.ReportExtended)
}

func TestAnOrderCutDownByHandIsNotExtended(t *testing.T) {
	r := start(t)
	o := r.rest(fed, quote(10))
	_, failed := r.tendGroup(t.Context(), new(fuse), http.MethodPost, r.url(ordersRoute+"/"+o.VenueID+"/decrease"), []byte(`{"reduce_to":"2.00"}`))
	equal(t, failed, nil)
	r.take(func(u market.Report) bool { return u.Order.Size == 2*market.Contract })
	r.submit(engine.Extend, fed, o)
	equal(t, r.do(engine.Extend, fed, r.rest(fed, quote(10))).Kind, market.ReportExtended)
	equal(t, len(r.sent(o.VenueID+"/amend")), 0)
	equal(t, r.do(engine.Cancel, fed, o).Kind, market.ReportGone)
}

func TestFuse(t *testing.T) {
	r := start(t)
	r.rest(hoops, quote(1))
	r.rest(hoops, quote(6))
	r.rest(hoops, quote(50))
	equal(t, strings.Join(r.sent("/create"), ""), `POST /portfolio/order_groups/create {"contracts_limit_fp":"100.00","exchange_index":3}`)
	raises := r.sent("/limit")
	equal(t, len(raises) == 1 && strings.HasSuffix(raises[0], `?exchange_index=3 {"contracts_limit_fp":"1000.00"}`), true)

	f := r.fuses.on(hoops.Shard)
	_, failed := r.tendGroup(t.Context(), f, http.MethodPut, r.groupURL(f, "/trigger"), []byte("{}"))
	equal(t, failed, nil)
	for _, reachesVenue := range []int{1, 0} {
		refused := r.place(hoops, quote(1))
		equal(t, refused.Refusal == market.RefusedMissed && refused.Reason == trippedReason, true)
		equal(t, refused.Wait > 0 && refused.Wait <= fuseCoolDown, true)
		equal(t, len(r.sent(identityPrefix+r.last.String())), reachesVenue)
	}
	r.advance(2 * time.Second) // refills the write bucket
	r.rest(fed, quote(1))
	manual := r.rest(hoops, bid(1))

	f.mu.Lock()
	f.tripped = f.tripped.Add(-fuseCoolDown)
	f.mu.Unlock()
	r.rest(hoops, quote(1))

	r.stop()
	left := r.venue.Account().Resting()
	equal(t, len(left) == 1 && left[0].ID == manual.VenueID, true)
}

func TestADeletedGroupIsReplaced(t *testing.T) {
	r := start(t)
	r.rest(fed, quote(1))
	r.deleteGroups(t.Context())
	equal(t, r.place(fed, quote(1)).Refusal, market.RefusedMissed)
	r.rest(fed, quote(1))
	equal(t, len(r.sent("/create")), 2)
}

func TestAGroupThatFailsHoldsBackOnlyQuotes(t *testing.T) {
	r := start(t)
	proceed := make(chan struct{})
	r.script("/create", func(w http.ResponseWriter, _ *http.Request) {
		select {
		case <-proceed:
		case <-t.Context().Done():
		}
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	waiting := market.Order{ID: 99, Request: quote(1)}
	r.submit(engine.Prepare, fed, waiting)
	r.rest(fed, bid(1))
	close(proceed)
	refused := r.reply(waiting)
	equal(t, refused.Kind == market.ReportRefused && refused.Refusal == market.RefusedMissed, true)
}

func TestAQuoteOnAPausedShardHoldsBackOnlyItsMarket(t *testing.T) {
	r := start(t)
	r.answer("POST "+ordersRoute, http.StatusConflict, `{"error":{"code":"trading_is_paused"}}`)
	refused := r.place(hoops, quote(1))
	equal(t, refused.Refusal == market.RefusedMissed && refused.Wait == pauseWait, true)
}

func TestStockIsFreshAndSingleUse(t *testing.T) {
	r := idle(t, sim.Options{})
	synctest.Test(t, func(t *testing.T) {
		s := &stock{notary: &notary{key: r.cfg.Key, clock: new(wire.Clock)}, method: http.MethodPost, target: r.url(ordersRoute), size: createsInStock}
		drain := func() int {
			distinct := map[string]bool{}
			for head := s.take(); head != nil; head = s.take() {
				distinct[string(head)] = true
			}
			return len(distinct)
		}
		equal(t, s.refill(), nil)
		time.Sleep(headRenewal + restockEvery)
		equal(t, s.refill(), nil)
		time.Sleep(headRenewal)
		equal(t, drain(), createsInStock)

		equal(t, s.refill(), nil)
		time.Sleep(headLife + time.Second)
		equal(t, drain(), 0)
	})
}

func TestCancelsAreStockedOnceAnOrderCanRest(t *testing.T) {
	r := start(t)
	stocked := func() (heads, size int) {
		r.cancels.mu.Lock()
		defer r.cancels.mu.Unlock()
		return len(r.cancels.heads), r.cancels.size
	}
	r.prepared(fed, limit(market.Buying(market.Yes), market.IOC, 10, 1))
	_, size := stocked()
	equal(t, size, 1)
	r.prepared(fed, bid(1))
	r.until("a full stock", func() bool { heads, _ := stocked(); return heads == cancelsInStock })
}
