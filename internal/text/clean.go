// Package text puts values and venues' words on a terminal.
package text

import (
	"strings"
	"unicode"
)

// Clean makes text from a venue or a file safe to print on one line: nothing in
// it can move the cursor, set a colour or reorder what follows.
func Clean(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, s)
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
