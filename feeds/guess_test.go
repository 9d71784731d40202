package feeds

import (
	"strings"
	"testing"
)

// Every text of up to nine of these bytes covers each length and each place of a point.
func TestGuessedNumbersAgreeWithParseDecimal(t *testing.T) {
	g := new(Guess)
	var try func(text string)
	try = func(text string) {
		for name, read := range map[string]func(Spot) (Decimal, Spot){"Price": g.Price, "Signed": g.Signed} {
			got, at := read(g.Reset([]byte(text + `"`)))
			want := ParseDecimal([]byte(text))
			if right := g.Right(g.Past(at, `"`)); right && got != want {
				t.Fatalf("%s(%q) = %d, want %d", name, text, got, want)
			} else if !right && name == "Signed" && want > Unreadable && len(text) <= word && !strings.HasPrefix(strings.TrimPrefix(text, "-"), ".") {
				t.Fatalf("%q was not guessed", text)
			}
		}
		if len(text) < 9 && strings.Count(text, "-")+strings.Count(text, ".") < 3 {
			for _, next := range []string{"0", "123456789"[len(text) : len(text)+1], ".", "-"} {
				try(text + next)
			}
		}
	}
	try("")
}

func TestAnIDEndsAtAnyQuoteOrBackslash(t *testing.T) {
	g := new(Guess)
	for _, usual := range []uint8{32, 36, 40, 48, 66, 76, 80} {
		for length := range int(usual) + 10 {
			for _, stop := range []string{`"`, `\`} {
				text := strings.Repeat("a", length) + stop + strings.Repeat("7", 100) + `"`
				if id, _ := g.ID(g.Reset([]byte(text)), usual); len(id) != length {
					t.Fatalf("usually %d: read %d bytes of %s", usual, len(id), text)
				}
			}
		}
	}
}

func TestASerialEndsAtAnyQuoteBackslashOrControl(t *testing.T) {
	g := new(Guess)
	for length := range 90 {
		for _, stop := range []string{`"`, `\`, "\x1f"} {
			for more := range 90 {
				text := strings.Repeat("7", length) + stop + strings.Repeat("7", more) + `"`
				if id, _ := g.Serial(g.Reset([]byte(text))); len(id) != length {
					t.Fatalf("read %d bytes of %q", len(id), text)
				}
			}
		}
	}
}

func TestAPriceWithAnyOddByteIsNotMisread(t *testing.T) {
	g := new(Guess)
	for _, usual := range []string{"0.42", "0.425"} {
		for place := range len(usual) {
			for b := range 256 {
				text := []byte(usual + `"`)
				text[place] = byte(b)
				got, at := g.Price(g.Reset(text))
				if want := ParseDecimal(text[:len(usual)]); g.Right(g.Past(at, `"`)) && got != want {
					t.Fatalf("%q read as %d, want %d", text, got, want)
				}
			}
		}
	}
}
