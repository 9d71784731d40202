package benchmark

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sf-engine/sf/market"
)

// member is one member of a JSON object. It is spelled only with its object, which
// then takes one allocation: the venue must make frames faster than the daemon reads them.
type member struct {
	key    string
	quote  string // around the value
	value  string
	number int64 // if there is neither
}

func text(key, value string) member { return member{key: key, quote: `"`, value: value} }

func number(key string, n int64) member { return member{key: key, number: n} }

// nested is a member whose value is already JSON.
func nested(key, value string) member { return member{key: key, value: value} }

// list is one side of a book, worst level first.
func list(key, comma string, levels []market.Level, spell func(market.Level) string) member {
	var entries []string
	for _, l := range slices.Backward(levels) {
		entries = append(entries, spell(l))
	}
	return nested(key, "["+strings.Join(entries, comma)+"]")
}

func (m member) appendTo(out []byte) []byte {
	out = append(append(append(out, '"'), m.key...), `":`...)
	if m.quote == "" && m.value == "" {
		return strconv.AppendInt(out, m.number, 10)
	}
	return append(append(append(out, m.quote...), m.value...), m.quote...)
}

func (t *traffic) object(comma string, members ...member) string {
	if t.shuffled {
		t.random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	}
	t.scratch = append(t.scratch[:0], '{')
	for i := range members {
		if i > 0 {
			t.scratch = append(t.scratch, comma...)
		}
		t.scratch = members[i].appendTo(t.scratch)
	}
	t.scratch = append(t.scratch, '}')
	return string(t.scratch)
}
