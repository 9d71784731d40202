package polymarket

import (
	"encoding/json"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/gateway"
	"github.com/sf-engine/sf/internal/must"
	"github.com/sf-engine/sf/internal/sim"
	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/signer"
)

func TestAllFourDirections(t *testing.T) {
	r := running(t)
	cash := 10_000 * market.Dollar
	for _, c := range []struct {
		request    market.Request
		value, fee market.Cash
		position   sim.Number
	}{
		{buy(market.Yes, 44, 20), 8_800_000, 246_400, "20"},
		{buy(market.No, 60, 30), 18_000_000, 360_000, "-10"},
		{sell(market.Yes, 40, 5), 2_000_000, 60_000, "-15"},
		{sell(market.No, 56, 7), 3_920_000, 86_240, "-8"},
	} {
		o := r.place(c.request)
		r.settle()
		f := r.fill(o, market.Confirmed)
		want := market.Fill{
			TradeID: f.TradeID, VenueOrderID: o.VenueID, MarketID: r.m.ID, Time: f.Time, Direction: o.Direction,
			Price: o.Price, Size: o.Size, Value: c.value, Fee: c.fee, Taker: true, Status: market.Confirmed,
		}
		if done := r.ending(o); f != want || done.Matched != o.Size || done.Order.Request != o.Request {
			t.Errorf("got %+v\nand %+v\nwant %+v", f, done, want)
		}
		if cash -= f.Fee + f.Value; f.Sell {
			cash += 2 * f.Value
		}
		if a := r.sim.Account(); a.Positions[r.m.ID] != c.position || must.Get(market.ParseCash(string(a.Cash[sim.Polymarket]))) != cash {
			t.Errorf("after %+v the venue shows %+v, and our fills leave $%s", o.Request, a, cash)
		}
	}
}

func TestEverySignatureTypeOnEveryExchange(t *testing.T) {
	for kind := range signer.DepositWallet + 1 {
		t.Run(kind.String(), func(t *testing.T) {
			r := newRig(t, sim.Options{})
			if r.cfg.Wallet.Type = kind; kind == signer.PlainWallet {
				r.cfg.Wallet.Funder = r.cfg.Wallet.Key.Address()
			}
			r.g = New(r.cfg)
			r.run()
			for i, slug := range []string{plainMarket, negRiskMarket, v2Market} {
				r.use(slug)
				o := r.place(buy(market.No, 50, 10))
				if got := r.sim.Account().Resting()[i]; got.ID != o.Identity || got.ID != o.VenueID || got.Side != "ask" {
					t.Errorf("%s: the venue has %+v for %+v", slug, got, o)
				}
			}
		})
	}
}

func TestImmediateBuyRestsUntilCancelledAndNeverOverfills(t *testing.T) {
	r := running(t)
	r.book(nil, levels("42", "6"))
	o := r.prepare(within(market.IOC, buy(market.Yes, 50, 10)))
	// It is sent at the very end of its life.
	r.fault("clock-skew", (preparedLife * 3 / 2).Seconds())
	must.Get(0, r.g.clock.Measure(t.Context(), r.g.url(timePath)))
	r.expect(r.do(engine.Send, o), market.ReportOpen)
	r.expect(r.do(engine.Cancel, o), market.ReportGone)
	if done := r.ending(o); done.Matched != 6*share {
		t.Errorf("%+v", done)
	}

	r.place(within(market.IOC, buy(market.Yes, 50, 10)))
	if r.sim.Advance(3 * time.Minute); len(r.sim.Account().Resting()) != 0 {
		t.Error("an immediate buy that nobody cancelled did not expire")
	}
}

func TestImmediateSells(t *testing.T) {
	r := running(t)
	r.place(buy(market.Yes, 44, 50))
	r.settle()
	r.book(levels("40", "16"), nil)
	send := func(request market.Request) market.Report { return r.do(engine.Send, r.prepare(request)) }
	r.expectRefusal(send(within(market.FOK, sell(market.Yes, 40, 20))), market.RefusedMissed, "FOK")
	r.expectRefusal(send(within(market.IOC, sell(market.Yes, 41, 20))), market.RefusedMissed, "FAK")
	if whole := send(within(market.FOK, sell(market.Yes, 40, 10))); whole.Kind != market.ReportDone || whole.Matched != 10*share {
		t.Errorf("%+v", whole)
	}
	o := r.prepare(within(market.IOC, sell(market.Yes, 40, 20)))
	r.expect(r.do(engine.Send, o), market.ReportGone)
	if done := r.ending(o); done.Matched != 6*share {
		t.Errorf("%+v", done)
	}
	r.expectRefusal(send(sell(market.No, 60, 5)), market.RefusedFunds, "not enough balance")
}

func TestDescribe(t *testing.T) {
	r := running(t)
	keyless := r.cfg
	keyless.Wallet.Key, keyless.Wallet.Type = nil, signer.SafeWallet
	for _, g := range []*Gateway{r.g, New(keyless)} {
		shown := must.Get(g.Describe(r.m, sell(market.No, 97, 10)))
		var body orderBody
		must.Get(0, json.Unmarshal([]byte(shown.Body), &body))
		if o := body.Order; shown.URL != r.cfg.CLOB+"/order" || o.Token != r.m.Tokens[market.No] || o.Side != "SELL" ||
			o.MakerAmount != 10_000_000 || o.TakerAmount != 9_700_000 || o.Signature != nil || body.Owner != "" {
			t.Errorf("%+v", shown)
		}
	}
	offGrid, tiny := buy(market.No, 50, 10), buy(market.Yes, 50, 1)
	offGrid.Price += cent / 2
	for words, request := range map[string]market.Request{
		"spends a budget": within(market.FOK, buy(market.Yes, 44, 10)), "use 49c or 50c": offGrid, "minimum": tiny,
		"able to rest": within(market.IOC, quote(sell(market.Yes, 50, 10))),
	} {
		r.expectRefusal(r.do(engine.Prepare, r.named(request)), market.RefusedInvalid, words)
		if _, err := r.g.Describe(r.m, request); !strings.Contains(fmt.Sprint(err), words) {
			t.Errorf("described with %v, want %q", err, words)
		}
	}
}

func TestDiscardedOrderCannotBeSent(t *testing.T) {
	r := running(t)
	o := r.prepare(buy(market.Yes, 41, 10))
	r.submit(engine.Discard, o)
	r.expectRefusal(r.do(engine.Send, o), market.RefusedInvalid, "never prepared")
}

func TestPMOrdersTimeout(t *testing.T) {
	r := running(t)
	lost, taken := r.prepare(buy(market.Yes, 41, 10)), r.prepare(buy(market.Yes, 44, 10))
	r.fault("drop-request", 0)
	r.expect(r.do(engine.Send, lost), market.ReportUnknown)
	r.fault("drop-reply", 0)
	r.expect(r.do(engine.Send, taken), market.ReportUnknown)
	st := r.statement(market.Inquiry{Orders: []market.Lookup{r.lookup(lost), r.lookup(taken)}})
	if len(st.Reports) != 1 || st.Reports[0].Order.ID != taken.ID || st.Reports[0].Matched != 10*share || len(r.sim.Account().Orders) != 1 {
		t.Errorf("%+v", st.Reports)
	}
}

func TestPMOrdersFalseSuccess(t *testing.T) {
	r := running(t)
	r.fault("false-success", 0)
	r.expectRefusal(r.do(engine.Send, r.prepare(buy(market.Yes, 41, 10))), market.RefusedFunds, "not enough balance")
	r.fault("empty-success", 0)
	r.expect(r.do(engine.Send, r.prepare(buy(market.Yes, 41, 10))), market.ReportUnknown)
}

func TestQueuedOrdersAndCancelsShareBatches(t *testing.T) {
	r := running(t)
	var orders []market.Order
	for i := range market.Price(30) {
		orders = append(orders, r.prepare(quote(buy(market.Yes, 20+i, 10)))) // those from 44 on would cross
	}
	orders = append(orders, r.prepare(buy(market.Yes, 10, 10)))
	// Nothing is written before it is flushed, so the connections are all taken.
	inOneStep := func(kind engine.ActionKind) {
		var flushers []gateway.Flusher
		for _, o := range orders {
			flushers = append(flushers, r.g.Submit(&engine.Action{Kind: kind, Market: r.m, Order: o}))
		}
		for _, f := range flushers {
			f.Flush()
		}
	}
	for _, step := range []struct {
		kind           engine.ActionKind
		method         string
		rested, missed market.ReportKind
	}{
		{engine.Send, "POST", market.ReportOpen, market.ReportRefused},
		{engine.Cancel, "DELETE", market.ReportGone, market.ReportCancelFailed},
	} {
		inOneStep(step.kind)
		for _, o := range orders {
			if o.Price < 44*cent {
				r.expect(r.answer(o), step.rested)
			} else {
				r.expect(r.answer(o), step.missed)
			}
		}
		if !slices.ContainsFunc(r.requests("/clob/orders"), func(q sim.Request) bool { return q.Method == step.method }) {
			t.Errorf("no %s went as a batch", step.method)
		}
	}
	if left := r.sim.Account().Resting(); len(left) != 0 {
		t.Errorf("%+v", left)
	}
}

func TestPMOrdersDelayedMatch(t *testing.T) {
	r := running(t)
	r.fault("delayed-match", 5)
	o := r.place(buy(market.Yes, 44, 10))
	if held := r.do(engine.Cancel, o); held.Kind != market.ReportCancelFailed || held.Wait == 0 {
		t.Errorf("%+v", held)
	}
	r.sim.Advance(5 * time.Second)
	if f := r.fill(o, market.Matched); f.Size != 10*share || len(r.sim.Account().Orders) != 1 {
		t.Errorf("%+v", f)
	}

	r.fault("delayed-match", 5)
	unmatched := r.place(buy(market.Yes, 44, 10))
	r.book(nil, nil)
	r.sim.Advance(5 * time.Second)
	r.expect(r.do(engine.Cancel, unmatched), market.ReportGone)
}

func TestPMVenueRestart(t *testing.T) {
	r := running(t)
	resting := r.place(buy(market.Yes, 41, 10))
	r.fault("restart", 8)
	for i, mode := range []string{"restarting", "post-only mode"} {
		refusal := r.do(engine.Send, r.prepare(buy(market.Yes, 42, 10)))
		if r.expectRefusal(refusal, market.RefusedBusy, mode); refusal.Wait == 0 || refusal.Wait > 8*time.Second {
			t.Errorf("%+v", refusal)
		}
		r.expect(r.do(engine.Cancel, resting), []market.ReportKind{market.ReportCancelFailed, market.ReportGone}[i])
		r.sim.Advance(8 * time.Second)
	}
}

func TestOrderVersionMismatchStopsTheVenue(t *testing.T) {
	r := running(t)
	r.fault("version-mismatch", 0)
	r.expectRefusal(r.do(engine.Send, r.prepare(buy(market.Yes, 41, 10))), market.RefusedFatal, "newer sf")
}

func TestPMLatencyHiddenRequests(t *testing.T) {
	r := running(t)
	o := r.prepare(buy(market.Yes, 41, 10))
	before := r.sim.Requests(0).Requests
	r.expect(r.do(engine.Send, o), market.ReportOpen)
	if after := r.sim.Requests(before[len(before)-1].Seq).Requests; len(after) != 1 || after[0].Path != "/clob/order" {
		t.Errorf("%+v", after)
	}
}

func TestSendingAllocatesNothing(t *testing.T) {
	// The kernel takes connections and requests for a listener that nobody serves,
	// so the gateway is all that runs.
	listener := must.Get(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	key := must.Get(signer.ParseWalletKey([]byte(strings.Repeat("1", 64)), signer.Secret{}))
	r := &rig{T: t, m: &market.Market{Tokens: [2]string{"1", "2"}, Grid: market.UniformGrid(cent)}}
	r.g = New(Config{CLOB: "http://" + listener.Addr().String(), Host: r, Wallet: signer.Wallet{Key: key, Type: signer.DepositWallet}})
	secret := signer.NewSecret("c2VjcmV0")
	api := r.g.equip(must.Get(signer.NewAPIKey(key.Address(), signer.Credentials{Key: secret, Secret: secret, Passphrase: secret})))
	r.g.keys.Store(&keyring{api, api})
	r.g.standing.Store(&standing{})
	go r.g.pool.Run(t.Context())
	go r.g.shelf.Run(t.Context())
	r.until("connections are warm", func() bool { return r.g.pool.Idle() == 6 })

	const runs = 4
	var sends []engine.Action
	for range runs + 1 {
		sends = append(sends, engine.Action{Kind: engine.Send, Order: r.prepare(buy(market.Yes, 41, 10))})
	}
	allocations := testing.AllocsPerRun(runs, func() {
		r.g.Submit(&sends[0]).Flush()
		sends = sends[1:]
	})
	if idle := r.g.pool.Idle(); allocations != 0 || idle != 1 {
		t.Errorf("%v allocations, and %d connections left idle", allocations, idle)
	}
}
