package feedtest

import (
	"encoding/json"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/valyala/fastjson"

	"github.com/sf-engine/sf/feeds"
)

var (
	plainDecimal = regexp.MustCompile(`^-?(\d{1,12}(\.\d*)?|\.\d+)$`)
	plainInt     = regexp.MustCompile(`^\d{1,18}$`)
)

// Reference parses a frame with fastjson, given the cursor's verdict on it. It
// fails the test if they disagree on whether it is JSON. It returns nil if
// there is nothing more to compare: parsers may differ on JSON that is nearly
// valid, has a key twice, or is nested too deeply.
func Reference(t *testing.T, frame []byte, verdict error) *fastjson.Value {
	v, err := fastjson.ParseBytes(frame)
	if err != nil && verdict == nil {
		t.Fatalf("the cursor accepted what fastjson refuses: %v", err)
	}
	if err != nil || !json.Valid(frame) || !unambiguous(v, feeds.MaxDepth) {
		return nil
	}
	if verdict != nil {
		t.Fatalf("the cursor refused valid JSON: %v", verdict)
	}
	return v
}

func unambiguous(v *fastjson.Value, depth int) bool {
	ok, seen := depth > 0, map[string]bool{}
	for _, element := range v.GetArray() {
		ok = ok && unambiguous(element, depth-1)
	}
	v.GetObject().Visit(func(key []byte, member *fastjson.Value) {
		ok = ok && !seen[string(key)] && unambiguous(member, depth-1)
		seen[string(key)] = true
	})
	return ok
}

// Is reports whether v is present and of the given type.
func Is(v *fastjson.Value, kind fastjson.Type) bool { return v != nil && v.Type() == kind }

// Member is v's value for key, if v is an object that has one.
func Member(v *fastjson.Value, key string) *fastjson.Value {
	if !Is(v, fastjson.TypeObject) {
		return nil
	}
	return v.Get(key)
}

// Decimal is what Cursor.Decimal must make of v, by way of shopspring/decimal.
func Decimal(v *fastjson.Value) feeds.Decimal {
	text := string(v.GetStringBytes())
	if v == nil || Is(v, fastjson.TypeNull) || Is(v, fastjson.TypeString) && text == "" {
		return feeds.Missing
	}
	if !plainDecimal.MatchString(text) {
		return feeds.Unreadable
	}
	if d := must(decimal.NewFromString(text)).Shift(6); d.IsInteger() {
		return feeds.Decimal(d.IntPart())
	}
	return feeds.Unreadable
}

// Int is what Cursor.Int must make of v, or zero if v is absent.
func Int(v *fastjson.Value) int64 {
	if v == nil {
		return 0
	}
	text := v.String()
	if strings.HasPrefix(text, `"`) {
		text = string(v.GetStringBytes())
	}
	if !plainInt.MatchString(text) {
		return -1
	}
	return must(strconv.ParseInt(text, 10, 64))
}

// Respellings returns a compact frame as other encoders might write it.
func Respellings(frame string) []string {
	var tree any
	reader := json.NewDecoder(strings.NewReader(frame))
	reader.UseNumber()
	if err := reader.Decode(&tree); err != nil {
		panic(err)
	}
	return []string{
		frame,
		frame + "\n",
		strings.ReplaceAll(frame, ",", ", "),
		strings.NewReplacer(",", " ,\r\n", ":", "\t: ", "{", " { ", "[", " [ ", "}", " } ", "]", " ] ").Replace(frame),
		strings.NewReplacer("e", `\u0065`, `"0.`, `"\u0030.`).Replace(frame),
		strings.ReplaceAll(frame, `{"`, `{"new":{"price":[1.5e3,null,true,{}],"a\"b":"}\\"},"price\":":"1","`),
		string(must(json.Marshal(tree))), // with its keys sorted
	}
}

// Mutations yields a frame with each byte in turn dropped, doubled or replaced.
func Mutations(frame string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i := range len(frame) {
			for _, with := range []string{"", frame[i:i+1] + frame[i:i+1], `"`, `\`, "9", "99999999999999", ".", "-", " ", ",", "]"} {
				if !yield([]byte(frame[:i] + with + frame[i+1:])) {
					return
				}
			}
		}
	}
}
