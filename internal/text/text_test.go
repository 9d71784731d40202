package text

import (
	"strings"
	"testing"

	"github.com/sf-engine/sf/market"
)

func TestTextStaysText(t *testing.T) {
	for _, c := range []struct {
		name     string
		clean    func(string) string
		in, want string
	}{
		{"any script", Clean, "Señor 東京 50¢", "Señor 東京 50¢"},
		{"line breaks", Clean, "a\tb\r\nc\u2028d", "a b  c d"},
		{"escape sequence", Clean, "\x1b[2Jgone", "\ufffd[2Jgone"},
		{"eight-bit escape", Clean, "\u009b2J", "\ufffd2J"},
		{"reordering", Clean, "yes\u202eon", "yes\ufffdon"},
		{"invalid UTF-8", Clean, "a\x9bb", "a\ufffdb"},
		{"several lines", CleanLines, "one\a\ntwo", "one\ufffd\ntwo"},
		{"plain cell", Cell, "Up 2-3%", "Up 2-3%"},
		{"formula", Cell, "=1+1", "'=1+1"},
		{"padded formula", Cell, "\t @SUM(A1)", "'@SUM(A1)"},
		{"plus", Cell, "+1", "'+1"},
		{"minus", Cell, "-1", "'-1"},
		{"empty cell", Cell, "", ""},
	} {
		if got := c.clean(c.in); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestJSONMeansTheSameWithoutControlCodes(t *testing.T) {
	var out strings.Builder
	if _, err := JSON(&out).Write([]byte("[\"é\x7f\u009b31m\u202e\"]\n")); err != nil || out.String() != `["é\u007f\u009b31m\u202e"]`+"\n" {
		t.Errorf("got %q, %v", &out, err)
	}
}

func TestCutCountsColumns(t *testing.T) {
	for in, want := range map[string]string{"short": "short", "longer": "long…", "東京都庁": "東京…", "a\nb": "a b"} {
		if got := Cut(in, 5); got != want {
			t.Errorf("Cut(%q, 5) = %q, want %q", in, got, want)
		}
	}
}

func TestUnknownIsNotZero(t *testing.T) {
	for _, got := range []string{Or[market.Price](nil), Money(nil), Time(0), Time(market.Never)} {
		if got != Unknown {
			t.Errorf("an unknown value is spelt %q", got)
		}
	}
	if size, cash := Or(new(market.Size)), Money(new(market.Cash)); size != "0" || cash != "$0.00" {
		t.Errorf("zero is spelt %q and %q", size, cash)
	}
}

func TestACellCannotBreakItsTable(t *testing.T) {
	var out strings.Builder
	table := NewTable(&out, "MARKET", "PRICE", "NOTE")
	table.Row("a\tb\nc", "42", "late")
	table.Row("a-long-name", "7", "")
	table.Flush()
	want := "MARKET       PRICE  NOTE\na b c        42     late\na-long-name  7\n"
	if out.String() != want {
		t.Errorf("got\n%swant\n%s", out.String(), want)
	}
}
