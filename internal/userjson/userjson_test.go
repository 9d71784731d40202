package userjson

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/sf-engine/sf/market"
)

type sample struct {
	On     bool                   `json:"on"`
	Count  *int                   `json:"count"`
	Limits map[string]json.Number `json:"limits"`
	Nodes  []struct {
		Label string       `json:"label"`
		Price market.Price `json:"price"`
	} `json:"nodes"`
}

func TestMistakesAreNamedWithTheirLines(t *testing.T) {
	for text, want := range map[string]string{
		"{\"on\":true,\n\"on\":false}":          "line 2: on is given twice",
		`{"on":true,"ON":false}`:                "ON is given twice",
		`{"limits":{"a":1,"a":2}}`:              "limits.a is given twice",
		"{\n\"on\":\"false\"}":                  "line 2: on must be true or false",
		"{\"limits\":{\n\"a\":1,\n\"b\":true}}": "line 3: limits.b must be a number",
		`{"count":1.5}`:                         "count must be a whole number",
		`{"count":99999999999999999999}`:        "count is out of range",
		`{"nodes":[{},{"label":1}]}`:            "nodes[1].label must be text",
		`{"nodes":[{"price":1.234}]}`:           "nodes[0].price cannot be used: 1.234 has more than 2 decimals",
		"{\"nodes\":[{\"label\":\"caf\xe9\"}]}": "line 1: invalid UTF-8",
		"{\n\"on\":true,\n}":                    "invalid character",
		`{"on":tru`:                             "unexpected EOF",
		`[]`:                                    "it must be a JSON object",
	} {
		if got := fmt.Sprint(Decode([]byte(text), new(sample))); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestKeysAreReadInAnyCaseAndOthersPassedOver(t *testing.T) {
	var got sample
	if err := Decode([]byte(`{"ON":true,"mine":[1],"count":null}`), &got); err != nil || !got.On || got.Count != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}
