// Package text puts values and venues' words on a terminal.
package text

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Clean makes text from a venue or a file safe to print on one line: nothing in
// it can move the cursor, set a colour or reorder what follows.
func Clean(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case commands(r):
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

// commands reports whether a terminal may obey r rather than show it.
func commands(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// JSON escapes the control codes that JSON allows as they are, so that a document
// means the same and is safe to print. Each write must hold whole characters.
func JSON(out io.Writer) io.Writer { return jsonWriter{out} }

type jsonWriter struct{ out io.Writer }

func (w jsonWriter) Write(document []byte) (int, error) {
	var safe []byte
	rest := document
	for at := 0; at < len(rest); at++ {
		if rest[at] <= '~' {
			continue
		}
		if r, size := utf8.DecodeRune(rest[at:]); commands(r) {
			safe, rest, at = fmt.Appendf(append(safe, rest[:at]...), `\u%04x`, r), rest[at+size:], -1
		}
	}
	if safe != nil {
		rest = append(safe, rest...)
	}
	if _, err := w.out.Write(rest); err != nil {
		return 0, err
	}
	return len(document), nil
}

// CleanLines is Clean for text that may have several lines.
func CleanLines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Clean(line)
	}
	return strings.Join(lines, "\n")
}

// Cell makes text safe in a CSV file: a spreadsheet does not run it as a formula.
func Cell(s string) string {
	s = strings.TrimSpace(Clean(s))
	if strings.IndexAny(s, "=+-@") == 0 {
		return "'" + s
	}
	return s
}
