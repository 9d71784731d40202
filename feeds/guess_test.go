package feeds

import (
	"bytes"
	"regexp"
	"strings"
	"testing"
)

// Every text of up to nine of these bytes covers each length and each place of a point.
func TestGuessedNumbersAgreeWithParseDecimal(t *testing.T) {
	g := new(Guess)
	unsigned := regexp.MustCompile(`^\d+\.?\d*$`)
	usual := map[string]*regexp.Regexp{
		"Price": regexp.MustCompile(`^(\d|0\.\d{1,4})$`), "Decimal": unsigned, "Twice": unsigned, "Hundredths": regexp.MustCompile(`^-?\d+\.\d\d$`),
	}
	var try func(text string)
	try = func(text string) {
		for name, read := range map[string]func(Spot) (Decimal, Spot){"Price": g.Price, "Decimal": g.Decimal, "Twice": g.Twice, "Hundredths": g.Hundredths} {
			got, at := read(g.Reset([]byte(text + `"`)))
			want := ParseDecimal([]byte(text))
			if right := g.Right(g.Past(at, `"`)); right && got != want {
				t.Fatalf("%s(%q) = %d, want %d", name, text, got, want)
			} else if !right && want > Unreadable && len(text) <= word && usual[name].MatchString(text) {
				t.Fatalf("%s did not guess %q", name, text)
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

func TestADecimalIsRememberedOnlyByItsWholeText(t *testing.T) {
	g := new(Guess)
	texts := []string{"1", "12", "1.2", "1.2.3", "12345678.12", "12345678.123", "12345678.1234", "12345678.1235", ""}
	for _, first := range texts {
		for _, second := range texts {
			for _, text := range []string{first, second, second} {
				got, at := g.Twice(g.Reset([]byte(text + `", "side":"`)))
				want := ParseDecimal([]byte(text))
				if right := g.Right(g.Past(at, `", "side":"`)); right != (want > Unreadable) || right && got != want {
					t.Fatalf("after %q, %q read as %d, %v", first, text, got, right)
				}
			}
		}
	}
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

func TestCapitalsEndAtAnyOtherByte(t *testing.T) {
	g := new(Guess)
	for length := range 20 {
		for b := range byte(255) {
			text := append(bytes.Repeat([]byte("K"), length), b, '"')
			want := length + int(bit(b > '"' && b < '\\'))
			if got, _ := g.Capitals(g.Reset(text)); len(got) != want {
				t.Fatalf("read %d bytes of %q", len(got), text)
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
				if id, _ := g.Serial(g.Reset([]byte(text))); len(id) != min(length, 80) {
					t.Fatalf("read %d bytes of %q", len(id), text)
				}
			}
		}
	}
}

func TestANumberWithAnyOddByteIsNotMisread(t *testing.T) {
	g := new(Guess)
	for usual, read := range map[string]func(Spot) (Decimal, Spot){"0.42": g.Price, "0.425": g.Price, "-13.50": g.Hundredths} {
		for place := range len(usual) {
			for b := range 256 {
				text := []byte(usual + `"`)
				text[place] = byte(b)
				got, at := read(g.Reset(text))
				if want := ParseDecimal(text[:len(usual)]); g.Right(g.Past(at, `"`)) && got != want {
					t.Fatalf("%q read as %d, want %d", text, got, want)
				}
			}
		}
	}
}
