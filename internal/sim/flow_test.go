package sim_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/shopspring/decimal"

	"github.com/sf-engine/sf/internal/must"
	"github.com/sf-engine/sf/internal/sim"
)

func (r *rig) ladder(market string) string {
	book := must.Get(r.Book(market))
	return fmt.Sprint(book.Bids, book.Asks)
}

func TestRandomFlowKeepsThePairLiquidAndTogether(t *testing.T) {
	r := start(t, sim.Options{Seed: 3, Markets: 1})
	mids := map[float64]bool{}
	for range 300 {
		r.Advance(time.Second)
		var mid [2]float64
		for i, market := range []string{ticker, slug} {
			book := must.Get(r.Book(market))
			bid, ask := must.Get(book.Bids[0].Price.Float64()), must.Get(book.Asks[0].Price.Float64())
			if mid[i] = (bid + ask) / 2; ask <= bid || ask-bid > 4 || bid < 30 || ask > 70 {
				t.Fatalf("%s is %v to %v", market, bid, ask)
			}
		}
		if mids[mid[0]] = true; math.Abs(mid[0]-mid[1]) > 5 {
			t.Fatalf("the pair has parted: %v", mid)
		}
	}
	if len(mids) < 4 {
		t.Errorf("the price hardly moved: %v", mids)
	}
}

const recording = `{"t":1,"venue":"kalshi","market":{"note":"metadata"}}
{"t":1,"venue":"kalshi","sent":{"cmd":"subscribe","params":{"use_yes_price":true}}}
{"t":2,"venue":"kalshi","frame":{"type":"orderbook_snapshot","msg":{"market_ticker":"A-B-C","yes_dollars_fp":[["0.4000","10.00"]],"no_dollars_fp":[["0.4200","5.00"],["0.4500","6.00"]]}}}
{"t":3,"venue":"kalshi","frame":{"type":"orderbook_delta","msg":{"market_ticker":"A-B-C","price_dollars":"0.4200","delta_fp":"2.00","side":"yes"}}}
{"t":3,"venue":"kalshi","frame":{"type":"orderbook_delta","msg":{"market_ticker":"A-B-C","price_dollars":"0.4200","delta_fp":"-5.00","side":"no"}}}
{"t":9000000000000000,"venue":"kalshi","frame":{"type":"trade","msg":{"market_ticker":"A-B-C","yes_price_dollars":"0.4200","count_fp":"5.00","taker_side":"yes"}}}
{"t":4,"venue":"polymarket","frame":"PONG"}
{"t":5,"venue":"polymarket","frame":[{"event_type":"book","market":"0xab","asset_id":"11","bids":[{"price":"0.3","size":"8"}],"asks":[],"tick_size":"0.01"}]}
{"t":6,"venue":"polymarket","frame":{"event_type":"price_change","market":"0xab","price_changes":[{"asset_id":"22","price":"0.65","size":"9","side":"BUY"}]}}
`

func save(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "capture")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func packed(pack func(io.Writer) io.WriteCloser) []byte {
	var buffer bytes.Buffer
	w := pack(&buffer)
	must.Get(io.WriteString(w, recording))
	must.Get(0, w.Close())
	return buffer.Bytes()
}

func TestCaptureIsPlayedHoweverItWasSaved(t *testing.T) {
	for name, content := range map[string][]byte{
		"plain":   []byte(recording),
		"windows": []byte("\ufeff" + strings.ReplaceAll(recording, "\n", "\r\n")),
		"cut off": []byte(recording + `{"t":7,"ven`),
		"gzip":    packed(func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) }),
		"zstd":    packed(func(w io.Writer) io.WriteCloser { return must.Get(zstd.NewWriter(w)) }),
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, sim.Options{Capture: save(t, content), Speed: 1000})
			<-r.Played()
			equal(t, r.ladder("a-b-c"), "[{42 2} {40 10}] [{45 6}]")
			equal(t, r.ladder("22"), "[{30 8}] [{35 9}]")
			trades := r.get("/trade-api/v2/markets/trades")
			equal(t, trades.get("trades.0.count_fp")+trades.get("trades.1"), "5.00")
		})
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	for want, options := range map[string]sim.Options{
		"line 7":           {Capture: save(t, []byte(strings.Replace(recording, `"PONG"}`, "", 1)))},
		"line 8: price 3 ": {Capture: save(t, []byte(strings.Replace(recording, `"0.3"`, `"3"`, 1)))},
		"no book snapshot": {Capture: save(t, nil)},
		"open capture":     {Capture: filepath.Join(t.TempDir(), "absent")},
		"loopback":         {Listen: "no port"},
		"ed25519 or rsa":   {KalshiKey: "dsa"},
		"markets":          {Markets: -1},
	} {
		if _, err := sim.Start(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
}

func TestRealCapturesEndWithTheirBooks(t *testing.T) {
	for _, name := range []string{"kalshi-mixed-2026-07-01", "polymarket-btc5m-2026-05-14", "polymarket-fed-2026-07-20", "polymarket-updown-2026-06-26"} {
		t.Run(name, func(t *testing.T) {
			path := "../../../shared/captures/" + name
			text, err := os.ReadFile(path + ".books.json")
			if errors.Is(err, fs.ErrNotExist) {
				t.Skip("the shared captures are absent")
			}
			var books map[string]struct{ Bids, Asks [][2]decimal.Decimal }
			must.Get(0, json.Unmarshal(text, &books))
			r := start(t, sim.Options{Capture: path + ".ndjson.gz", Speed: 1e9})
			<-r.Played()
			inCents := func(pairs [][2]decimal.Decimal) (levels []string) {
				for _, pair := range pairs {
					levels = append(levels, fmt.Sprintf("{%v %v}", pair[0].Shift(2), pair[1]))
				}
				return levels
			}
			checked := 0
			for id, want := range books {
				if r.get("/clob/markets-by-token/"+id).get("secondary_token_id") != id {
					equal(t, r.ladder(id), fmt.Sprint(inCents(want.Bids), inCents(want.Asks)))
					checked++
				}
			}
			equal(t, checked, len(r.info.Markets))
		})
	}
}
