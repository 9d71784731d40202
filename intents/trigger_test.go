package intents

import (
	"strings"
	"testing"
	"time"

	"github.com/sf-engine/sf/market"
)

var goodTriggers = map[string]Trigger{
	"now":                            {Kind: Now},
	"NOW\r\n":                        {Kind: Now},
	"below:28":                       {Kind: Below, Cents: 2800},
	"Above:42.5c":                    {Kind: Above, Cents: 4250},
	"below:$0.42":                    {Kind: Below, Cents: 4200},
	"below:0.5c":                     {Kind: Below, Cents: 50},
	"trail:0.5":                      {Kind: Trail, Cents: 50},
	"edge:0":                         {Kind: Edge},
	"time:2027-03-01T10:00:00-05:00": {Kind: At, Time: market.At(time.Date(2027, 3, 1, 15, 0, 0, 0, time.UTC))},
}

// badTriggers has a part of each error.
var badTriggers = map[string]string{
	"":                         "is not a trigger",
	"under:28":                 "is not a trigger",
	"below":                    "is not a trigger",
	"now:28":                   "is not a trigger",
	"below:0.42":               "0.42c",
	"below:0":                  "between 0 and 100",
	"above:100":                "between 0 and 100",
	"trail:0":                  "above 0",
	"edge:-1":                  "above 0",
	"time:2027-03-01T15:00:00": "with its zone",
}

func TestParseTrigger(t *testing.T) {
	for text, want := range goodTriggers {
		if got, err := ParseTrigger(text); got != want || err != nil {
			t.Errorf("%q is %+v, %v; want %+v", text, got, err, want)
		}
	}
	for text, want := range badTriggers {
		if _, err := ParseTrigger(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v; want an error with %q", text, err, want)
		}
	}
}

// A trigger is stored as its text, so whatever is accepted must read back the same.
func FuzzParseTrigger(f *testing.F) {
	for text := range goodTriggers {
		f.Add(text)
	}
	for text := range badTriggers {
		f.Add(text)
	}
	f.Add("time:9999-12-31T23:59:59Z")
	f.Add("time:1969-01-01T00:00:00Z")
	f.Fuzz(func(t *testing.T, text string) {
		trigger, err := ParseTrigger(text)
		if err != nil {
			return
		}
		if again, err := ParseTrigger(trigger.String()); again != trigger || err != nil {
			t.Errorf("%q is %+v, but its text %q is %+v, %v", text, trigger, trigger, again, err)
		}
	})
}
