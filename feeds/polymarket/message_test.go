package polymarket

import (
	"fmt"
	"strings"
	"testing"

	"github.com/valyala/fastjson"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/feeds/internal/feedtest"
	"github.com/sf-engine/sf/market"
)

// usualChange is spelled as on the wire.
var usualChange = strings.ReplaceAll(changeOf(yesEntry, noEntry, entryOf(strings.Repeat("7", 78), "BUY", "0.001", "21006065.5", "0", "1"),
	entryOf(strings.Repeat("7", 77), "SELL", "0.999", "3", "0.5", "0.9995")), ",", ", ")

func FuzzMessageAgreesWithFastjson(f *testing.F) {
	for _, seed := range []string{
		wire("book", "n0", bookSides+`,"tick_size":"0.001"`), usualChange, "[" + tradeOf("y0", "BUY", "0.44", "0xa") + "]",
	} {
		for _, spelling := range feedtest.Respellings(seed) {
			f.Add([]byte(spelling))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) { compareWithFastjson(t, synced(), data) })
}

func TestGuessIsRightWhenItSaysSo(t *testing.T) {
	d := synced()
	if !new(message).guessPriceChange(d.guess, []byte(usualChange)) {
		t.Error("the usual price change was not guessed")
	}
	if !new(message).guessLevels(d.guess, []byte(`[{"price":"0.4", "size":"1"}, {"price":"0.5","size":"2"}]`), market.Bid) {
		t.Error("the usual levels were not guessed")
	}
	for _, usual := range []string{usualChange, bookOf("y0")} {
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
	var read message
	d.cursor.Reset(data)
	read.read(&d.cursor, d.guess)
	err := d.cursor.End()
	if v := feedtest.Reference(t, data, err); v != nil && fmt.Sprint(read) != fmt.Sprint(referenceMessage(v)) {
		t.Fatalf("%s\n got %+v\nwant %+v", data, read, referenceMessage(v))
	}
	guessed := message{tick: feeds.Missing}
	if guessed.guessPriceChange(d.guess, data) && (err != nil || fmt.Sprint(guessed) != fmt.Sprint(read)) {
		t.Fatalf("%s\nguessed %+v\n   read %+v, %v", data, guessed, read, err)
	}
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
		side, hasSide := parseSide(text(e, "side"))
		m.changes = append(m.changes, change{
			asset: text(e, "asset_id"), side: side, hasSide: hasSide, price: number(e, "price"), size: number(e, "size"),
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
