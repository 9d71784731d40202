package kalshi

import (
	"fmt"
	"testing"

	"github.com/valyala/fastjson"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/feeds/internal/feedtest"
	"github.com/sf-engine/sf/market"
)

// usualDeltas are spelled as on the wire, without and with the newer fields.
var usualDeltas = []string{
	deltaOf(3, `"market_id":"00000000-0000-4000-8000-000000000001",`+deltaBody+`,"ts":"2027-01-02T00:00:00.107Z"`),
	`{"type":"orderbook_delta","sid":1,"seq":3,"sending_ts_ms":1798848000108,"msg":{"market_ticker":"A","market_id":"1d",` +
		`"clock":9007,"price_dollars":"0.4200","delta_fp":"1503393.00","side":"yes","ts_ms":1798848000107}}` + "\n",
}

func FuzzFrameAgreesWithFastjson(f *testing.F) {
	for _, seed := range append([]string{snapshotOf(3, "A"), wire("error", 1, 3, "A", `"code":25`)}, usualDeltas...) {
		for _, spelling := range feedtest.Respellings(seed) {
			f.Add([]byte(spelling))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) { compareWithFastjson(t, synced(), data) })
}

func TestGuessIsRightWhenItSaysSo(t *testing.T) {
	d := synced()
	for _, usual := range usualDeltas {
		if !new(frame).guessDelta(d.guess, []byte(usual)) {
			t.Errorf("not guessed: %s", usual)
		}
		for data := range feedtest.Mutations(usual) {
			compareWithFastjson(t, d, data)
		}
	}
}

func compareWithFastjson(t *testing.T, d *Decoder, data []byte) {
	original := string(data)
	if d.Decode(0, data); string(data) != original {
		t.Fatal("the frame was modified")
	}
	var read, guessed frame
	d.cursor.Reset(data)
	read.read(&d.cursor)
	err := d.cursor.End()
	if v := feedtest.Reference(t, data, err); v != nil && fmt.Sprint(read) != fmt.Sprint(referenceFrame(v)) {
		t.Fatalf("%s\n got %+v\nwant %+v", data, read, referenceFrame(v))
	}
	if guessed.guessDelta(d.guess, data) && (err != nil || fmt.Sprint(guessed) != fmt.Sprint(read)) {
		t.Fatalf("%s\nguessed %+v\n   read %+v, %v", data, guessed, read, err)
	}
}

func referenceFrame(v *fastjson.Value) frame {
	get := feedtest.Member
	msg := get(v, "msg")
	f := frame{
		kind: get(v, "type").GetStringBytes(), sid: feedtest.Int(get(v, "sid")), seq: feedtest.Int(get(v, "seq")),
		ticker: get(msg, "market_ticker").GetStringBytes(), marketID: get(msg, "market_id").GetStringBytes(),
		price: feedtest.Decimal(get(msg, "price_dollars")), change: feedtest.Decimal(get(msg, "delta_fp")),
		stamp: feedtest.Int(get(msg, "ts_ms")),
	}
	f.outcome, f.hasOutcome = parseOutcome(get(msg, "side").GetStringBytes())
	for outcome, key := range []string{market.Yes: "yes_dollars_fp", market.No: "no_dollars_fp"} {
		list := get(msg, key)
		valid := list == nil || feedtest.Is(list, fastjson.TypeNull) || feedtest.Is(list, fastjson.TypeArray)
		for _, level := range list.GetArray() {
			if pair := append(level.GetArray(), nil, nil); valid {
				f.levels[outcome], valid = feeds.AppendLevel(f.levels[outcome], feedtest.Decimal(pair[0]), feedtest.Decimal(pair[1]))
			}
		}
		f.badLevels = f.badLevels || !valid
	}
	return f
}
