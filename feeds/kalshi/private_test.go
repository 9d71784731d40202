package kalshi

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sf-engine/sf/feeds/internal/feedtest"
	"github.com/sf-engine/sf/market"
)

const (
	privateFill = `{"type":"fill","sid":1,"msg":{"trade_id":"t","order_id":"o","client_order_id":"c","market_ticker":"A","is_taker":true,
		"book_side":"ask","side":"yes","yes_price_dollars":"0.3301","count_fp":"0.03","fee_cost":"0.000497","ts_ms":1800000000123,"subaccount":0}}`
	privateOrder = `{"type":"user_order","sid":2,"msg":{"order_id":"o","client_order_id":"c","ticker":"A","status":"resting","book_side":"bid",
		"yes_price_dollars":"0.4000","initial_count_fp":"10.00","fill_count_fp":"1.00","remaining_count_fp":"4.00","created_ts_ms":null,"subaccount_number":0}}`
)

// account is a private stream, the venue behind it, and what it has told.
type account struct {
	*feedtest.Server
	t       *testing.T
	mu      sync.Mutex
	states  []string
	reports []market.Report
}

func withAccount(t *testing.T, test func(t *testing.T, a *account)) {
	synctest.Test(t, func(t *testing.T) {
		a := &account{Server: feedtest.NewServer(t), t: t}
		feed := a.Config(nil)
		feedtest.Run(t, func(ctx context.Context) {
			StreamPrivate(ctx, PrivateConfig{
				URL: feed.URL, Dial: feed.Dial, Ours: market.At,
				Auth:     func(string, string) (http.Header, error) { return http.Header{}, nil },
				OnReport: func(r *market.Report) { a.locked(func() { a.reports = append(a.reports, *r) }) },
				OnState:  func(up bool, why string) { a.locked(func() { a.states = append(a.states, fmt.Sprint(up, " ", why)) }) },
			})
		})
		test(t, a)
	})
}

func (a *account) locked(do func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	do()
}

func (a *account) acknowledge(channels ...string) {
	for sid, channel := range channels {
		a.Last().Send(`{"type":"subscribed","id":1,"msg":{"channel":%q,"sid":%d}}`, channel, sid+1)
	}
}

func (a *account) told(want ...string) {
	a.t.Helper()
	a.mu.Lock()
	defer a.mu.Unlock()
	if !slices.EqualFunc(a.states, want, strings.HasPrefix) {
		a.t.Fatalf("the stream said %q, want %q", a.states, want)
	}
}

func TestPrivateStreamIsUpOnceBothChannelsAre(t *testing.T) {
	withAccount(t, func(_ *testing.T, a *account) {
		a.acknowledge("fill")
		a.told()
		feedtest.Pass(subscribeLimit + 2*time.Second)
		a.acknowledge("user_orders", "fill")
		a.told("false the subscription to fills and orders was not acknowledged", "true")
	})
}

func TestPrivateStreamReportsThePrimarySubaccount(t *testing.T) {
	withAccount(t, func(t *testing.T, a *account) {
		a.acknowledge(privateChannels...)
		for _, frame := range []string{
			privateFill, privateOrder, strings.Replace(privateOrder, `"resting"`, `"canceled","last_update_reason":"ExpiryCancel"`, 1),
			strings.Replace(privateFill, ":0}", ":7}", 1), strings.Replace(privateOrder, ":0}", ":7}", 1), `{"type":"novelty","msg":[1]}`,
		} {
			a.Last().Send("%s", frame)
		}
		a.told("true")
		sized := func(size market.Size) market.Order {
			return market.Order{Identity: "c", VenueID: "o", Price: 4000, Size: size}
		}
		want := []market.Report{
			{Kind: market.ReportFill, MarketID: "A", Order: market.Order{Identity: "c", VenueID: "o"}, Fill: market.Fill{
				TradeID: "t", VenueOrderID: "o", MarketID: "A", Time: 1_800_000_000_123e6, Direction: market.Buying(market.No),
				Price: 3301, Size: 30_000, Value: 20_097, Fee: 497, Taker: true, Status: market.Confirmed,
			}},
			{Kind: market.ReportOpen, MarketID: "A", Order: sized(5e6), Matched: 1e6},
			{Kind: market.ReportDone, MarketID: "A", Order: sized(10e6), Matched: 1e6, Reason: "it expired"},
		}
		if !slices.Equal(a.reports, want) {
			t.Errorf("got  %+v\nwant %+v", a.reports, want)
		}
	})
}

func TestPrivateStreamReconnectsWhenAMessageMayBeLost(t *testing.T) {
	for _, frame := range []string{
		`{"type":"error","sid":1,"msg":{"code":10,"msg":"channel failed"}}`,
		`{"type":"error","sid":1,"msg":{"code":25,"msg":"overflow"}}`,
		`{"type":"unsubscribed","sid":2}`,
		privateFill[:40],
		`{"type":"fill"}`,
		strings.Replace(privateFill, `"fee_cost"`, `"fee"`, 1),
		strings.Replace(privateFill, `"ask"`, `"up"`, 1),
		strings.Replace(privateFill, `"0.03"`, `"-0.03"`, 1),
		strings.Replace(privateOrder, `"1.00"`, `null`, 1),
	} {
		withAccount(t, func(t *testing.T, a *account) {
			a.acknowledge(privateChannels...)
			a.Last().Send("%s", frame)
			feedtest.Pass(time.Second)
			a.acknowledge(privateChannels...)
			a.told("true", "false", "true")
			if len(a.reports) > 0 {
				t.Errorf("%s was reported", frame)
			}
		})
	}
}
