package feeds_test

import (
	"fmt"
	"testing"

	"github.com/valyala/fastjson"
	"pgregory.net/rapid"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/feeds/internal/feedtest"
)

func ExampleCursor() {
	var c feeds.Cursor
	var price, size feeds.Decimal
	c.Reset([]byte(`{"size":"12.5", "novelty":[{}], "price" : "0.42"}`))
	for ok := c.Object(); ok; ok = c.More() {
		if c.Key(`"price":`) {
			price = c.Decimal()
		}
		if c.Key(`"size":`) {
			size = c.Decimal()
		}
	}
	fmt.Println(price, size, c.End())
	// Output: 420000 12500000 <nil>
}

func TestNumbersAgreeWithTheReference(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, text := range rapid.SliceOfN(rapid.StringMatching(`-?[0-9]{0,13}\.?[0-9]{0,7}0{0,2}|[-0-9./:e¢]{0,9}`), 50, 50).Draw(t, "numbers") {
			frame := fmt.Sprintf(`["%s", "%[1]s", "some more text"]`, text)
			var c feeds.Cursor
			c.Reset([]byte(frame))
			c.Array()
			want := fastjson.MustParse(frame).Get("0")
			if number, whole := c.Decimal(), c.Int(); number != feedtest.Decimal(want) || whole != feedtest.Int(want) {
				t.Fatalf("%q read as %d and %d", text, number, whole)
			}
		}
	})
}

func TestIndexAgreesWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var index feeds.Index[int]
		want := map[string]int{}
		names := rapid.StringMatching(`[ab]{0,2}|KXSERIES[ab]-27JAN02-27JAN02-T[01]`) // many collide
		for step := 1; step < 100; step++ {
			if name := names.Draw(t, "changed"); step%3 == 0 {
				index.Delete(name)
				delete(want, name)
			} else {
				index.Set(name, step)
				want[name] = step
			}
			if name := names.Draw(t, "sought"); index.Find([]byte(name)) != want[name] {
				t.Fatalf("%q is not %d", name, want[name])
			}
		}
	})
}
