package polymarket

import (
	"fmt"
	"testing"

	"github.com/valyala/fastjson"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/feeds/internal/feedtest"
	"github.com/sf-engine/sf/market"
)

func FuzzMessageAgreesWithFastjson(f *testing.F) {
	for _, seed := range []string{
		wire("book", "n0", bookSides+`,"tick_size":"0.001"`), changeOf(yesEntry, noEntry), "[" + tradeOf("y0", "BUY", "0.44", "0xa") + "]",
	} {
		for _, spelling := range feedtest.Respellings(seed) {
			f.Add([]byte(spelling))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		d, original := synced(), string(data)
		d.Decode(0, data)
		var got message
		d.cursor.Reset(data)
		got.read(&d.cursor)
		if string(data) != original {
			t.Fatal("the frame was modified")
		}
		if v := feedtest.Reference(t, data, d.cursor.End()); v != nil {
			if want := referenceMessage(v); fmt.Sprint(got) != fmt.Sprint(want) {
				t.Fatalf("\n got %+v\nwant %+v", got, want)
			}
		}
	})
}

func referenceMessage(v *fastjson.Value) message {
	text := func(v *fastjson.Value, key string) []byte { return feedtest.Member(v, key).GetStringBytes() }
	number := func(v *fastjson.Value, key string) feeds.Decimal { return feedtest.Decimal(feedtest.Member(v, key)) }
	changes := feedtest.Member(v, "price_changes")
	m := message{
		kind: text(v, "event_type"), condition: text(v, "market"), asset: text(v, "asset_id"), tick: number(v, "tick_size"),
		stamp: feedtest.Int(feedtest.Member(v, "timestamp")), hasChanges: feedtest.Is(changes, fastjson.TypeArray),
	}
	for _, e := range changes.GetArray() {
		m.changes = append(m.changes, change{
			asset: text(e, "asset_id"), side: text(e, "side"), price: number(e, "price"), size: number(e, "size"),
			best: [2]feeds.Decimal{number(e, "best_bid"), number(e, "best_ask")},
		})
	}
	for side, key := range []string{market.Bid: "bids", market.Ask: "asks"} {
		list := feedtest.Member(v, key)
		m.hasSide[side] = feedtest.Is(list, fastjson.TypeArray) || feedtest.Is(list, fastjson.TypeNull)
		for _, level := range list.GetArray() {
			if m.hasSide[side] {
				m.levels[side], m.hasSide[side] = feeds.AppendLevel(m.levels[side], number(level, "price"), number(level, "size"))
			}
		}
	}
	return m
}
