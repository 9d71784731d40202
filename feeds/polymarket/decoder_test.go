package polymarket

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/feeds/internal/feedtest"
	"github.com/sf-engine/sf/market"
)

const bookSides = `"bids":[{"price":"0.4","size":"12.5"},{"price":"0.42","size":"13"}],"asks":[{"price":"0.44","size":"17"}]`

// numbered is market n, whose condition is cN and whose tokens are yN and nN.
func numbered(n int) *market.Market {
	return &market.Market{
		ID: fmt.Sprint("c", n), Tokens: [2]string{fmt.Sprint("y", n), fmt.Sprint("n", n)}, Grid: market.UniformGrid(market.Cent),
	}
}

func wire(kind, asset, body string) string {
	return fmt.Sprintf(`{"market":"c%s","asset_id":%q,%s,"timestamp":"1798848000107","event_type":%q}`, asset[1:], asset, body, kind)
}

func bookOf(asset string) string { return wire("book", asset, bookSides) }

func entryOf(asset, side, price, size, bid, ask string) string {
	return fmt.Sprintf(`{"asset_id":%q,"price":%q,"size":%q,"side":%q,"hash":"00","best_bid":%q,"best_ask":%q}`, asset, price, size, side, bid, ask)
}

func changeOf(entries ...string) string {
	return `{"market":"c0","price_changes":[` + strings.Join(entries, ",") + `],"timestamp":"1798848000107","event_type":"price_change"}`
}

func tradeOf(asset, side, price, hash string) string {
	return wire("last_trade_price", asset, fmt.Sprintf(`"price":%q,"size":"1.219511","side":%q,"transaction_hash":%q`, price, side, hash))
}

var (
	yesEntry = entryOf("y0", "BUY", "0.41", "5", "0.42", "0.44")
	noEntry  = entryOf("n0", "SELL", "0.59", "5", "0.56", "0.58")
)

func decode(d *Decoder, frame string) string { return feedtest.Describe(d.Decode(0, []byte(frame))) }

// synced has markets 0 and 1.
func synced() *Decoder {
	d := NewDecoder(nil)
	for n := range 2 {
		d.Watch(market.Key(n), numbered(n))
		decode(d, bookOf(numbered(n).Tokens[market.Yes]))
	}
	return d
}

func TestMessagesInEverySpelling(t *testing.T) {
	const level, sides = "0 level bid 41 5 best [4200 4400]", "snapshot [[{40 12.5} {42 13}] [{44 17}]]"
	tickChange := func(asset string) string { return wire("tick_size_change", asset, `"new_tick_size":"0.001"`) }
	for _, c := range [][2]string{
		{bookOf("y0"), "0 " + sides},
		{bookOf("n0"), "0 snapshot [[{56 17}] [{60 12.5} {58 13}]]"},
		{bookOf("y7"), ""},
		{"[]", ""},
		{"[" + bookOf("y0") + "," + wire("book", "y1", `"bids":[],"asks":[]`) + "]", "0 " + sides + "; 1 snapshot [[] []]"},
		{wire("book", "y0", bookSides+`,"tick_size":"0.01"`), "0 " + sides},
		{wire("book", "y0", bookSides+`,"tick_size":"0.005"`), "0 grid [{0 100 0.5}]; 0 " + sides},
		{wire("book", "y0", bookSides+`,"tick_size":"0"`), "0 invalid"},
		{wire("book", "y0", `"bids":[]`), "0 invalid"},
		{wire("book", "y0", `"bids":[{"price":"0","size":"1"}],"asks":[]`), "0 invalid"},
		{wire("", "y1", bookSides), "1 invalid"},
		{changeOf(yesEntry, noEntry), level},
		{changeOf(noEntry, yesEntry), level},
		{changeOf(noEntry), level},
		{changeOf(yesEntry, entryOf("y0", "BUY", "0.41", "0", "0", "1"), yesEntry), level + "; 0 level bid 41 0 best [0 10000]; " + level},
		{changeOf(entryOf("n0", "BUY", "0.5", "1", "0.5", "")), "0 level ask 50 1 best [-1 5000]"},
		{changeOf(entryOf("y0", "BUY", "0.41", "-5", "0", "1"), noEntry), "0 invalid"},
		{changeOf(entryOf("y0", "BUY", "0.41", "0.0000001", "0", "1")), "0 invalid"},
		{changeOf(entryOf("y0", "BUY", "1", "5", "0", "1")), "0 invalid"},
		{changeOf(entryOf("y0", "HOLD", "0.41", "5", "0", "1")), "0 invalid"},
		{changeOf(entryOf("y0", "BUY", "0.41", "5", "0", "1.01")), "0 invalid"},
		{changeOf(entryOf("", "BUY", "0.41", "5", "0", "1")), "0 invalid"},
		{`{"event_type":"price_change"}`, "0 invalid; 1 invalid"},
		{tradeOf("n0", "BUY", "0.58", "0xa"), "0 trade ask 42 1.219511"},
		{tradeOf("n0", "BUY", "58", "0xa"), "0 invalid"},
		{"[" + tradeOf("y0", "SELL", "0.42", "0xa") + "," + tradeOf("n0", "BUY", "0.58", "0xa") + "]", "0 trade ask 42 1.219511"},
		{"[" + tradeOf("y0", "SELL", "0.42", "0xa") + "," + tradeOf("n0", "BUY", "0.58", "0xb") + "]", "0 trade ask 42 1.219511; 0 trade ask 42 1.219511"},
		{"[" + tickChange("y1") + "," + tickChange("n1") + "]", "1 grid [{0 100 0.1}]"},
		{`{"market":"c1","winning_asset_id":"y1","event_type":"market_resolved"}`, "1 settled 100"},
		{`{"market":"c1","winning_asset_id":"n1","event_type":"market_resolved"}`, "1 settled 0"},
		{`{"market":"c1","event_type":"market_resolved"}`, "1 closed 0"},
		{wire("novelty", "y0", `"bids":7`), ""},
	} {
		for _, frame := range feedtest.Respellings(c[0]) {
			if got := decode(synced(), frame); got != c[1] {
				t.Errorf("%s\n got %s\nwant %s", frame, got, c[1])
			}
		}
	}
}

func TestBareTextIsIgnored(t *testing.T) {
	for _, text := range []string{"PONG", "NO NEW ASSETS", "INVALID OPERATION\n"} {
		if got := decode(synced(), text); got != "" {
			t.Errorf("%s gave %s", text, got)
		}
	}
}

func TestBrokenFrameSpoilsEveryBook(t *testing.T) {
	whole := changeOf(yesEntry, noEntry)
	for n := 1; n < len(whole); n++ {
		for _, frame := range []string{whole[:n], whole[n:]} {
			d := synced()
			if got := decode(d, frame); !strings.HasSuffix(got, "0 invalid; 1 invalid") || d.Stats().BadFrames != 1 {
				t.Errorf("%s gave %q and %+v", frame, got, d.Stats())
			}
		}
	}
}

func TestTooManyLevelsAreRefused(t *testing.T) {
	levels := strings.Repeat(`{"price":"0.4","size":"1"},`, feeds.MaxLevels) + `{"price":"0.4","size":"1"}`
	for _, frame := range []string{wire("book", "y0", `"asks":[],"bids":[`+levels+`]`), changeOf(strings.Repeat(yesEntry+",", feeds.MaxLevels) + yesEntry)} {
		if got := decode(synced(), frame); got != "0 invalid" {
			t.Errorf("got %.80s", got)
		}
	}
}

func TestAdoptionMakesOneMarketOfTwoTokens(t *testing.T) {
	var adopted []market.Market
	d := NewDecoder(func(m market.Market) market.Key { adopted = append(adopted, m); return 0 })
	if got := decode(d, changeOf(yesEntry, noEntry)); got != "" {
		t.Errorf("before a snapshot: %s", got)
	}
	decode(d, "["+wire("book", "n0", bookSides+`,"tick_size":"0.001"`)+","+bookOf("y0")+"]")
	if len(adopted) != 1 || adopted[0].ID != "n0" || adopted[0].Grid[0].Step != market.Cent/10 {
		t.Errorf("adopted %+v", adopted)
	}
	if got := decode(d, changeOf(yesEntry, noEntry)); got != "0 level ask 59 5 best [5600 5800]" {
		t.Error(got)
	}
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	d := synced()
	frames := [][]byte{[]byte(bookOf("n0")), []byte(changeOf(yesEntry, noEntry)), []byte(usualChange), []byte(tradeOf("y0", "BUY", "0.44", "0xa"))}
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
	for _, name := range []string{"polymarket-btc5m-2026-05-14", "polymarket-fed-2026-07-20", "polymarket-updown-2026-06-26"} {
		t.Run(name, func(t *testing.T) {
			feedtest.Replay(t, name, func(adopt feeds.Adopt) feeds.Decoder { return NewDecoder(adopt) })
		})
	}
}

func BenchmarkPriceChange(b *testing.B) { benchmarkFrames(b, `"price_change"`, market.TickLevel) }
func BenchmarkBook(b *testing.B)        { benchmarkFrames(b, `"book"`, market.TickSnapshot) }

func benchmarkFrames(b *testing.B, eventType string, want market.TickKind) {
	var frames [][]byte
	d := NewDecoder(func(market.Market) market.Key { return 0 })
	for _, frame := range feedtest.Frames(b, "polymarket-btc5m-2026-05-14", 1<<20) {
		if d.Decode(0, frame); bytes.Contains(frame, []byte(eventType)) {
			frames = append(frames, frame)
		}
	}
	for i := 0; b.Loop(); i++ {
		if d.Decode(0, frames[i%len(frames)])[0].Kind != want {
			b.Fatal("not the kind of tick wanted")
		}
	}
}
