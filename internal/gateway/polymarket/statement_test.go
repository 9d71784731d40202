package polymarket

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/must"
	"github.com/sf-engine/sf/internal/sim"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/signer"
)

// scripted answers the requests whose path has one of the given endings. A
// reply may begin with its status.
func (r *rig) scripted(replies map[string]string) {
	r.intercept(func(w http.ResponseWriter, request *http.Request) bool {
		for ending, reply := range replies {
			if strings.HasSuffix(request.URL.Path, ending) {
				status := http.StatusOK
				_, _ = fmt.Sscan(reply, &status)
				w.WriteHeader(status)
				_, _ = io.WriteString(w, reply)
				return true
			}
		}
		return false
	})
}

func TestPMRecoveryMissedEvents(t *testing.T) {
	r := newRig(t, sim.Options{PageSize: 1})
	r.use(v2Market)
	stop := r.run()
	since := market.At(time.Now())
	cancelled, hit := r.place(quote(buy(market.Yes, 30, 10))), r.place(quote(buy(market.Yes, 42, 10)))
	r.expect(r.do(engine.Cancel, cancelled), market.ReportGone)
	resting := []market.Order{r.place(quote(buy(market.Yes, 20, 10))), r.place(quote(buy(market.No, 21, 10))), r.place(buy(market.Yes, 22, 10))}
	r.place(buy(market.No, 20, 5))
	stop()
	r.trade("sell", "42", "4")
	r.sim.Advance(time.Second)
	r.trade("sell", "42", "6")
	r.settle()

	r.cfg.Host = nil // so that the market's terms must be fetched
	r.g = New(r.cfg)
	st := r.statement(market.Inquiry{Since: since, Orders: []market.Lookup{r.lookup(cancelled), r.lookup(hit), r.lookup(resting[0])}})
	var got []string
	for _, report := range st.Reports {
		got = append(got, fmt.Sprint(report.Kind, report.MarketID == r.m.ID, report.Matched+report.Fill.Size))
	}
	if want := "1 true 0|1 true 0|1 true 0|1 true 0|2 true 0|2 true 10|8 true 4|8 true 6"; strings.Join(got, "|") != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, o := range resting {
		if !slices.ContainsFunc(st.Reports, func(p market.Report) bool {
			return p.Order == market.Order{VenueID: o.VenueID, Request: notPostOnly(o)}
		}) {
			t.Errorf("%+v is missing", o)
		}
	}
	held := market.Holding{MarketID: r.m.ID, Held: [2]market.Size{10 * share}, Cost: [2]market.Cash{4_200_000}}
	if !slices.Equal(st.Holdings, []market.Holding{held}) || !slices.Equal(st.Balances, []market.Balance{{Cash: 9_995_800_000}}) || st.Terms != DefaultTerms() {
		t.Errorf("%+v", st)
	}
	if first := r.statement(market.Inquiry{Markets: []*market.Market{r.m}}); len(first.Reports) != 4 || !slices.Equal(first.Holdings, st.Holdings) {
		t.Errorf("with no start for fills: %+v", first)
	}
}

func notPostOnly(o market.Order) market.Request {
	o.PostOnly = false
	return o.Request
}

func TestOrdersOfEitherKeyCanBeCancelledAfterARestart(t *testing.T) {
	r := newRig(t, sim.Options{})
	stop := r.run()
	restored, foreign := r.place(quote(buy(market.Yes, 41, 10))), r.place(quote(buy(market.Yes, 42, 10)))
	stop()
	r.g = New(r.cfg)
	r.run()
	r.expect(r.do(engine.Cancel, restored), market.ReportGone)
	foreign = market.Order{ID: foreign.ID, VenueID: foreign.VenueID}
	r.expect(r.do(engine.Cancel, foreign), market.ReportGone)
	r.expect(r.do(engine.Cancel, foreign), market.ReportCancelFailed)
}

func TestPMRecoveryDust(t *testing.T) {
	r := newRig(t, sim.Options{})
	r.scripted(map[string]string{"/v2/positions": `{"data":[],"pagination":{"next_cursor":null}}`, "/balance-allowance/update": ""})
	r.run()
	q := market.Inquiry{Markets: []*market.Market{r.m}}
	r.statement(q)
	reads := len(r.requests("/balance-allowance"))
	if r.statement(q); len(r.requests("/balance-allowance")) != reads+1 {
		t.Error("balances that cannot have moved were read again")
	}
	r.place(buy(market.No, 60, 10))
	r.settle()
	for _, q.Since = range []market.Time{1e18, 0} {
		if st := r.statement(q); len(st.Holdings) != 1 || st.Holdings[0].Held != [2]market.Size{0, 10 * share} {
			t.Errorf("the Data API's stale zero gave %+v", st.Holdings)
		}
	}
}

func TestResolvedPositionsAreLeftOut(t *testing.T) {
	r := running(t)
	r.place(buy(market.Yes, 44, 10))
	r.settle()
	must.Get(0, r.sim.SetMarket(sim.MarketChange{Market: r.m.ID, Settle: "100"}))
	if st := r.statement(market.Inquiry{}); len(st.Holdings) != 0 {
		t.Errorf("%+v", st.Holdings)
	}
}

func TestFeeOfAMarketListedWithoutASchedule(t *testing.T) {
	r := newRig(t, sim.Options{})
	r.m.Fees = market.Fees{}
	r.run()
	if f := r.fill(r.place(buy(market.Yes, 44, 20)), market.Matched); f.Fee != 246_400 {
		t.Errorf("%+v", f)
	}
}

func TestAnEmptyLookupIsNoTrace(t *testing.T) {
	r := newRig(t, sim.Options{})
	r.scripted(map[string]string{"/order/0xa": "", "/order/0xb": "null"})
	q := market.Inquiry{Orders: []market.Lookup{r.lookup(market.Order{VenueID: "0xa"}), r.lookup(market.Order{Identity: "0xb"})}}
	if st := r.statement(q); len(st.Reports) != 0 {
		t.Errorf("%+v", st.Reports)
	}
}

func TestAnyFailureFailsTheStatement(t *testing.T) {
	for _, c := range []struct {
		path, reply string
		want        fault.Code
	}{
		{"/auth/derive-api-key", "401", fault.NotSetUp},
		{"/auth/api-key", "400", fault.NotSetUp},
		{"/data/orders", "401", fault.NotSetUp},
		{"/data/orders", "503", fault.Unreachable},
		{"/data/orders", `{"data":[],"next_cursor":"again"}`, fault.Failed},
		{"/data/orders", `{"data":[{"id":"0x1"}]}`, fault.Failed},
		{"/data/order/0xa", "500", fault.Unreachable},
		{"/data/order/0xa", `{"id":"0xa",`, fault.Failed},
		{"/data/trades", "", fault.Failed},
		{"/v2/positions", "500", fault.Unreachable},
		{"/v2/positions", `{"error":"later"}`, fault.Failed},
		{"/balance-allowance", "500", fault.Unreachable},
	} {
		t.Run(c.path+" "+c.reply, func(t *testing.T) {
			r := newRig(t, sim.Options{})
			r.scripted(map[string]string{c.path: c.reply})
			st, err := r.g.Statement(t.Context(), &market.Inquiry{Since: 1e18, Orders: []market.Lookup{r.lookup(market.Order{VenueID: "0xa"})}})
			if st != nil || err == nil || fault.From(err).Code != c.want || fault.From(err).Hint == "" {
				t.Errorf("got %+v, %v", st, err)
			}
		})
	}
}

func TestPMAuthClockSkew(t *testing.T) {
	for _, skew := range []time.Duration{30 * time.Second, -30 * time.Second} {
		t.Run(skew.String(), func(t *testing.T) {
			r := newRig(t, sim.Options{})
			r.statement(market.Inquiry{})
			r.fault("clock-skew", skew.Seconds())
			p := must.Get(r.g.Preflight(t.Context()))
			if (p.ClockOffset-skew).Abs() > 5*time.Second || len(p.Problems) != 0 || !strings.Contains(fmt.Sprint(p.Notes), "clock") {
				t.Errorf("%+v", p)
			}
			r.run()
			if f := r.fill(r.place(within(market.IOC, buy(market.Yes, 44, 10))), market.Matched); time.Since(f.Time.Std()).Abs() > 15*time.Second {
				t.Errorf("the fill is dated %s", f.Time)
			}
		})
	}
}

func TestGeoblockStopsPurchasesAndLeavesSalesToTheVenue(t *testing.T) {
	r := newRig(t, sim.Options{})
	stop := r.run()
	resting := r.place(buy(market.Yes, 41, 10))
	stop()
	r.fault("geoblock", 0)
	r.g = New(r.cfg)
	r.run()
	r.statement(market.Inquiry{})
	r.expectRefusal(r.do(engine.Prepare, r.named(buy(market.Yes, 41, 10))), market.RefusedInvalid, "region (US)")
	r.expectRefusal(r.do(engine.Send, r.prepare(sell(market.Yes, 50, 10))), market.RefusedInvalid, "restricted in your region")
	r.expect(r.do(engine.Cancel, resting), market.ReportGone)
	r.fault("clear", 0)
	r.statement(market.Inquiry{})
	r.place(buy(market.Yes, 41, 10))
}

func TestAnUnreadRegionHoldsBackOnlyPurchases(t *testing.T) {
	r := newRig(t, sim.Options{})
	r.scripted(map[string]string{"/geoblock": "403"})
	r.run()
	r.statement(market.Inquiry{})
	r.expectRefusal(r.do(engine.Prepare, r.named(buy(market.Yes, 41, 10))), market.RefusedInvalid, "whether this region may trade")
	r.prepare(sell(market.Yes, 50, 10))
}

func TestCloseOnlyAccountCanStillSell(t *testing.T) {
	r := newRig(t, sim.Options{})
	r.scripted(map[string]string{"/closed-only": `{"closed_only":true}`})
	r.run()
	r.expectRefusal(r.do(engine.Prepare, r.named(buy(market.Yes, 41, 10))), market.RefusedInvalid, "close-only")
	r.prepare(sell(market.Yes, 50, 10))
}

func TestPMAuthWrongWallet(t *testing.T) {
	r := newRig(t, sim.Options{})
	var emptyDepositWallet atomic.Bool
	r.intercept(func(w http.ResponseWriter, request *http.Request) bool {
		kind := request.URL.Query().Get("signature_type")
		empty := emptyDepositWallet.Load() && kind != "" && kind != "2"
		if empty {
			_, _ = io.WriteString(w, `{"balance":"0","allowances":{}}`)
		}
		return empty
	})
	r.run()
	r.place(buy(market.Yes, 41, 10))
	p := must.Get(r.g.Preflight(t.Context()))
	if p.Signer != r.cfg.Wallet.Key.Address().Hex() || p.Balance != 10_000*market.Dollar || !p.Allowances[2].Approved || len(p.Problems)+len(p.Notes) != 0 {
		t.Errorf("%+v", p)
	}

	wrong := r.cfg
	wrong.Wallet.Funder = common.HexToAddress("0x1")
	emptyDepositWallet.Store(true)
	problems := fmt.Sprint(must.Get(New(wrong).Preflight(t.Context())).Problems)
	for _, want := range []string{"Set the signature type to 2", "has not approved", "trading for the wallet " + p.Funder} {
		if !strings.Contains(problems, want) {
			t.Errorf("%q is not in %s", want, problems)
		}
	}

	wrong.Wallet.Key = must.Get(signer.ParseWalletKey([]byte(strings.Repeat("1", 64)), signer.Secret{}))
	if _, err := New(wrong).Preflight(t.Context()); err == nil || fault.From(err).Code != fault.NotSetUp {
		t.Errorf("with a stranger's key: %v", err)
	}
}
