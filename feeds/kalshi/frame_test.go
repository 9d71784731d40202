package kalshi

import (
	"fmt"
	"testing"

	"github.com/valyala/fastjson"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/feeds/internal/feedtest"
	"github.com/sf-engine/sf/market"
)

func FuzzFrameAgreesWithFastjson(f *testing.F) {
	for _, seed := range []string{snapshotOf(3, "A"), deltaOf(3, deltaBody+`,"ts_ms":1798848000107`), wire("error", 1, 3, "A", `"code":25`)} {
		for _, spelling := range feedtest.Respellings(seed) {
			f.Add([]byte(spelling))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		d, original := synced(), string(data)
		d.Decode(0, data)
		var got frame
		d.cursor.Reset(data)
		got.read(&d.cursor)
		if string(data) != original {
			t.Fatal("the frame was modified")
		}
		if v := feedtest.Reference(t, data, d.cursor.End()); v != nil {
			if want := referenceFrame(v); fmt.Sprint(got) != fmt.Sprint(want) {
				t.Fatalf("\n got %+v\nwant %+v", got, want)
			}
		}
	})
}

func referenceFrame(v *fastjson.Value) frame {
	get := feedtest.Member
	msg := get(v, "msg")
	f := frame{
		kind: get(v, "type").GetStringBytes(), sid: feedtest.Int(get(v, "sid")), seq: feedtest.Int(get(v, "seq")),
		ticker: get(msg, "market_ticker").GetStringBytes(), marketID: get(msg, "market_id").GetStringBytes(),
		price: feedtest.Decimal(get(msg, "price_dollars")), change: feedtest.Decimal(get(msg, "delta_fp")),
		side: get(msg, "side").GetStringBytes(), stamp: feedtest.Int(get(msg, "ts_ms")),
	}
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
