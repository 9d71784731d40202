package kalshi

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/feeds/internal/feedtest"
	"github.com/sf-engine/sf/market"
)

const (
	bookBody  = `"yes_dollars_fp":[["0.4000","12.50"],["0.4200","13.00"]],"no_dollars_fp":[["0.5600","17.00"]]`
	deltaBody = `"price_dollars":"0.5600","delta_fp":"-3.25","side":"no"`
	tradeBody = `"yes_price_dollars":"0.4400","count_fp":"2.00","taker_outcome_side":"no"`
)

func wire(kind string, sid, seq int, ticker, body string) string {
	return fmt.Sprintf(`{"type":%q,"sid":%d,"seq":%d,"msg":{"market_ticker":%q,%s}}`, kind, sid, seq, ticker, body)
}

func snapshotOf(seq int, ticker string) string {
	return wire("orderbook_snapshot", 1, seq, ticker, `"market_id":"1d",`+bookBody)
}

func deltaOf(seq int, body string) string { return wire("orderbook_delta", 1, seq, "A", body) }

func decode(d *Decoder, frame string) string { return feedtest.Describe(d.Decode(0, []byte(frame))) }

// synced has markets A and B under keys 0 and 1, and expects seq 3 on sid 1.
func synced() *Decoder {
	d := NewDecoder(nil)
	for i, ticker := range []string{"A", "B"} {
		d.Watch(market.Key(i), &market.Market{ID: ticker, Event: "EV-" + ticker})
		decode(d, snapshotOf(i+1, ticker))
	}
	return d
}

func TestMessagesInEverySpelling(t *testing.T) {
	lifecycle := func(body string) string { return wire("market_lifecycle_v2", 3, 1, "A", `"event_type":`+body) }
	const both = "0 invalid; 1 invalid"
	for _, c := range [][2]string{
		{snapshotOf(3, "A"), "0 snapshot [[{40 12.5} {42 13}] [{44 17}]]"},
		{snapshotOf(3, "UNWATCHED"), ""},
		{wire("orderbook_snapshot", 1, 3, "A", `"market_id":"1d"`), "0 snapshot [[] []]"},
		{wire("orderbook_snapshot", 1, 3, "A", `"market_id":""`), "0 invalid"},
		{wire("orderbook_snapshot", 1, 3, "A", `"no_dollars_fp":[["0.5"]]`), "0 invalid"},
		{wire("orderbook_snapshot", 1, 3, "A", `"no_dollars_fp":[["0.5","-1"]]`), "0 invalid"},
		{wire("orderbook_snapshot", 1, 3, "A", `"no_dollars_fp":7`), "0 invalid"},
		{deltaOf(3, deltaBody), "0 delta ask 44 -3.25"},
		{deltaOf(3, `"price_dollars":"0.0015","delta_fp":"7","side":"yes"`), "0 delta bid 0.15 7"},
		{deltaOf(3, `"price_dollars":"1.0000","delta_fp":"7","side":"yes"`), "0 invalid"},
		{deltaOf(3, `"price_dollars":"0.00015","delta_fp":"7","side":"yes"`), "0 invalid"},
		{deltaOf(3, `"price_dollars":"0.5","delta_fp":"900000001","side":"yes"`), "0 invalid"},
		{deltaOf(3, `"price_dollars":"0.5","side":"yes"`), "0 invalid"},
		{deltaOf(3, `"price_dollars":"0.5","delta_fp":"7","side":"both"`), "0 invalid"},
		{deltaOf(4, deltaBody), both},
		{deltaOf(2, deltaBody), both},
		{deltaOf(-3, deltaBody), both},
		{wire("orderbook_delta", 1, 3, "", deltaBody), both},
		{wire("", 1, 3, "B", deltaBody), "1 invalid"},
		{wire("novelty", 1, 3, "A", `"price_dollars":[7]`), ""},
		{wire("trade", 2, 9, "B", tradeBody), "1 trade ask 44 2"},
		{wire("trade", 2, 9, "B", `"yes_price_dollars":"0.44","count_fp":"2","taker_side":"yes"`), "1 trade bid 44 2"},
		{wire("trade", 2, 9, "B", `"count_fp":"2"`), "1 invalid"},
		{`{"type":"ok","sid":1,"msg":{},"seq":4}`, both},
		{`{"type":"ok","sid":1,"seq":3,"msg":{}}`, ""},
		{wire("error", 1, 3, "A", `"code":25`), both},
		{wire("error", 1, 3, "A", `"code":10`), both},
		{wire("error", 2, 3, "A", `"code":25`), ""},
		{wire("error", 1, 3, "A", `"code":27`), ""},
		{`{"type":"unsubscribed","sid":1,"seq":3}`, both},
		{lifecycle(`"deactivated"`), "0 paused 0"},
		{lifecycle(`"activated"`), "0 open 0"},
		{lifecycle(`"close_date_updated","close_ts":1798848000`), "0 closes 2027-01-02T00:00:00Z"},
		{lifecycle(`"price_level_structure_updated","price_ranges":[{"start":"0","end":"1","step":"0.001"}]`), "0 grid [{0 100 0.1}]"},
		{lifecycle(`"price_level_structure_updated"`), "0 invalid; 0 grid []"},
		{lifecycle(`"settled"`), "0 closed 0"},
		{lifecycle(`"metadata_updated"`), ""},
		{`{"type":"event_fee_update","sid":3,"seq":1,"msg":{"event_ticker":"EV-B"}}`, "1 fees"},
	} {
		for _, frame := range feedtest.Respellings(c[0]) {
			if got := decode(synced(), frame); got != c[1] {
				t.Errorf("%s\n got %s\nwant %s", frame, got, c[1])
			}
		}
	}
}

func TestBrokenFrameSpoilsEveryBook(t *testing.T) {
	whole := snapshotOf(3, "A")
	frames := []string{whole + "}", deltaOf(3, `"x":`+strings.Repeat("[", 99)+strings.Repeat("]", 99))}
	for n := range whole {
		frames = append(frames, whole[:n])
	}
	for _, frame := range frames {
		d := synced()
		if got := decode(d, frame); got != "0 invalid; 1 invalid" || d.Stats().BadFrames != 1 {
			t.Errorf("%s gave %q and %+v", frame, got, d.Stats())
		}
	}
}

func TestConversations(t *testing.T) {
	const subscribe = `{"id":1,"cmd":"subscribe","params":{"channels":["orderbook_delta"],"use_yes_price":true}}`
	for name, steps := range map[string][][2]string{
		"a block trade is off the book": {{wire("trade", 2, 1, "A", tradeBody+`,"is_block_trade":true`), ""}},
		"a result is paid at settlement": {
			{wire("market_lifecycle_v2", 3, 1, "A", `"event_type":"determined","result":"scalar","settlement_value":"0.3500"`), "0 closed 0"},
			{wire("market_lifecycle_v2", 3, 2, "A", `"event_type":"settled"`), "0 settled 35"},
		},
		"a later connection starts its numbers again": {
			{subscribe, ""},
			{subscribe, ""},
			{snapshotOf(1, "A"), "0 invalid; 1 invalid; 0 snapshot [[{40 12.5} {42 13}] [{56 17}]]"},
			{deltaOf(2, deltaBody), "0 delta ask 56 -3.25"},
		},
		"so does a later subscription": {
			{`{"type":"subscribed","id":1,"msg":{"channel":"orderbook_delta","sid":1}}`, "0 invalid; 1 invalid"},
			{deltaOf(1, deltaBody), ""},
		},
		"NO levels that descend are in YES prices": {
			{wire("orderbook_snapshot", 1, 3, "A", `"no_dollars_fp":[["0.6","1"],["0.56","4"]]`), "0 snapshot [[] [{60 1} {56 4}]]"},
			{deltaOf(4, deltaBody), "0 delta ask 56 -3.25"},
		},
	} {
		d := synced()
		for _, step := range steps {
			if got := decode(d, step[0]); got != step[1] || d.Stats() != (feeds.DecoderStats{}) {
				t.Errorf("%s: %s gave %q and %+v, want %q", name, step[0], got, d.Stats(), step[1])
			}
		}
	}
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	d := synced()
	// Without numbers the same frames can be read again and again.
	frames := [][]byte{
		[]byte(snapshotOf(0, "A")), []byte(deltaOf(0, deltaBody)), []byte(deltaOf(0, `"market_id":"1d",`+deltaBody)),
		[]byte(wire("trade", 2, 0, "A", tradeBody)),
	}
	round := func() {
		for _, frame := range frames {
			if ticks := d.Decode(0, frame); len(ticks) != 1 || ticks[0].Kind == market.TickInvalid {
				t.Fatal(feedtest.Describe(ticks))
			}
		}
	}
	round()
	if n := testing.AllocsPerRun(100, round); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestCaptures(t *testing.T) {
	for _, name := range []string{"kalshi-mixed-2026-07-01", "kalshi-nba-2026-03-18"} {
		t.Run(name, func(t *testing.T) {
			build, _ := debug.ReadBuildInfo()
			if strings.Contains(name, "nba") && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
				t.Skip("one goroutine reading 267 MB gives the race detector only work")
			}
			feedtest.Replay(t, name, func(adopt feeds.Adopt) feeds.Decoder { return NewDecoder(adopt) })
		})
	}
}

func BenchmarkDelta(b *testing.B) {
	var key market.Key
	var deltas [][]byte
	d := NewDecoder(func(market.Market) market.Key { key++; return key })
	for _, frame := range feedtest.Frames(b, "kalshi-nba-2026-03-18", 8<<20) {
		if ticks := d.Decode(0, frame); ticks[0].Kind == market.TickDelta {
			deltas = append(deltas, frame)
		}
	}
	for i := 0; b.Loop(); i++ {
		if i%len(deltas) == 0 {
			i, d.subscription(1).seq = 0, 0
		}
		if d.Decode(0, deltas[i])[0].Kind != market.TickDelta {
			b.Fatal("not a delta")
		}
	}
}
