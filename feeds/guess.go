package feeds

import (
	"bytes"
	"encoding/binary"
)

const (
	maxGuessed = 60_000 // bytes; longer text is left to the Cursor
	// lost is where a wrong guess leads. Only zeros lie there, which match nothing.
	lost = maxGuessed + 1
	word = 8 // bytes
)

// Guess reads text that is spelled exactly as a venue usually spells it, in
// half a Cursor's time or less. Its user lists what should come, in order, and asks
// at the end whether it all did. If not, what was read means nothing and the
// Cursor reads the text instead; so a Guess only has to be right when it says it is.
type Guess struct {
	pos, length int
	strings     bool // some were read, in which an escape would go unnoticed
	// Any 16-bit position leaves room to look ahead, so no read needs a bounds
	// check. What lies past length is stale; to read it is to miss the end.
	text [1<<16 + 256]byte
}

// Reset starts on new text.
func (g *Guess) Reset(text []byte) {
	g.pos, g.length, g.strings = lost, 0, false
	if len(text) <= maxGuessed {
		g.pos, g.length = 0, copy(g.text[:], text)
	}
}

// Right reports whether every guess held and the text is used up.
func (g *Guess) Right() bool {
	return g.pos == g.length && (!g.strings || bytes.IndexByte(g.text[:uint16(g.length)], '\\') < 0)
}

// Maybe passes over a literal if it is next. It must be a constant of at most
// 16 bytes, which compiles to comparisons of two overlapping words.
func (g *Guess) Maybe(literal string) bool {
	if startsWith(g.text[uint16(g.pos):], literal) {
		g.pos += len(literal)
		return true
	}
	return false
}

// Expect is Maybe for a literal that must be next.
func (g *Guess) Expect(literal string) {
	if startsWith(g.text[uint16(g.pos):], literal) {
		g.pos += len(literal)
	} else {
		g.pos = lost
	}
}

// startsWith goes through an array for the literal's last word because the
// compiler folds that into a constant, and would call a function for a substring.
func startsWith(text []byte, literal string) bool {
	if len(literal) <= word {
		return string(text[:len(literal)]) == literal
	}
	var tail [word]byte
	copy(tail[:], literal[len(literal)-word:])
	return string(text[:word]) == literal[:word] &&
		binary.LittleEndian.Uint64(text[len(literal)-word:]) == binary.LittleEndian.Uint64(tail[:])
}

// Text reads up to a string's closing quote, and is valid until the next Reset.
// It is fastest when the string has the usual length or a little more, since
// the processor can then go on before the search for an earlier quote has ended.
func (g *Guess) Text(usual uint8) []byte {
	start := int(uint16(g.pos))
	end := start + int(usual)
	if n := bytes.IndexByte(g.text[start:end], '"'); n >= 0 {
		end = start + n
	}
	for end < g.length && g.text[uint16(end)] != '"' {
		end++
	}
	g.pos, g.strings = end, true
	return g.text[start:end]
}

// Int reads a whole number.
func (g *Guess) Int() int64 {
	start := int(uint16(g.pos))
	value, end := g.digits(0, start)
	if g.pos = end; end == start || end-start > maxIntDigits {
		g.pos = lost
	}
	return value
}

// Price reads a decimal such as 0.42.
func (g *Guess) Price() Decimal {
	start := int(uint16(g.pos))
	if string(g.text[start:start+2]) != "0." {
		return g.Decimal()
	}
	value, end := g.digits(0, start+2)
	places := end - start - 2
	if g.pos = end; uint(places) > maxPlaces {
		g.pos = lost
		return 0
	}
	return Decimal(value) * unitOfPlace[places]
}

// Decimal reads any decimal that fits.
func (g *Guess) Decimal() Decimal {
	start, sign := int(uint16(g.pos)), Decimal(1)
	if g.text[start] == '-' {
		start, sign = start+1, -1
	}
	value, point := g.digits(0, start)
	end, places := point, 0
	if g.text[uint16(point)] == '.' {
		value, end = g.digits(value, point+1)
		places = end - point - 1
	}
	if g.pos = end; point == start || point-start > wholeDigits || uint(places) > maxPlaces {
		g.pos = lost
		return 0
	}
	return sign * Decimal(value) * unitOfPlace[places]
}

// digits appends the digits at i to value, and returns where they end.
func (g *Guess) digits(value int64, i int) (int64, int) {
	for ; ; i++ {
		digit := uint64(g.text[uint16(i)]) - '0'
		if digit > 9 {
			return value, i
		}
		value = value*10 + int64(digit)
	}
}
