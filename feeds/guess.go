package feeds

import (
	"encoding/binary"
	"math/bits"
)

const (
	maxGuessed = 60_000 // bytes; longer text is left to the Cursor
	word       = 8      // bytes
	// each has a 1 in every byte of a word, so each*b repeats b.
	each = 0x0101010101010101
)

// Spot is a position in a Guess. Readers take one and return the next, which
// keeps it in a register.
type Spot uint16

// Guess reads text that is spelled exactly as a venue usually spells it, a word
// at a time, in a third of a Cursor's time. Its user lists what should come, in
// order, and asks at the end whether it all did. If not, what was read means nothing
// and the Cursor reads the text instead; so a Guess only has to be right when it
// says it is.
type Guess struct {
	length int
	// wrong is set by a guess that fails. Reading goes on regardless, so that the
	// next position never has to wait for a comparison.
	wrong  bool
	latest remembered
	// Any Spot leaves room to look ahead, so no read needs a bounds check. What
	// lies past length is stale; to read it is to miss the end. Past maxGuessed
	// are only zeros, which end every loop. It is last so that its start shares a
	// page with the rest.
	text [1<<16 + 256]byte
}

// Reset starts on new text, and returns its start.
func (g *Guess) Reset(text []byte) Spot {
	g.length = copy(g.text[:maxGuessed], text)
	g.wrong = g.length < len(text)
	return 0
}

// Right reports whether every guess held and the text is used up, but for a newline.
func (g *Guess) Right(at Spot) bool {
	return !g.wrong && (int(at) == g.length || int(at)+1 == g.length && g.text[at] == '\n')
}

// Has reports whether a literal is next. It must be a constant of at most 8 bytes.
func (g *Guess) Has(at Spot, literal string) bool {
	return string(g.text[at:][:len(literal)]) == literal
}

// Past passes over a literal that must be next. It must be a constant of at most 16
// bytes, which compiles to comparisons of two overlapping words. The second goes through
// an array because the compiler folds that, and would call a function for a substring.
func (g *Guess) Past(at Spot, literal string) Spot {
	var tail [word]byte
	text, n := g.text[at:], min(len(literal), word)
	copy(tail[:], literal[len(literal)-n:])
	if string(text[:n]) != literal[:n] ||
		n < len(literal) && binary.LittleEndian.Uint64(text[len(literal)-n:]) != binary.LittleEndian.Uint64(tail[:]) {
		g.wrong = true
	}
	return at + Spot(len(literal))
}

// Either passes over one of two literals of at most 8 bytes, and returns 0 for the
// first and 1 for the second. It has no branch on which it is.
func (g *Guess) Either(at Spot, literals *Alternatives) (int, Spot) {
	w := g.word(at)
	which := bit(w&literals[1].mask == literals[1].bytes)
	l := &literals[which]
	if w&l.mask != l.bytes {
		g.wrong = true
	}
	return int(which), at + l.length
}

// Alternatives is two literals, made ready for Either.
type Alternatives [2]struct {
	bytes, mask uint64
	length      Spot
}

// NewAlternatives takes literals of at most 8 bytes.
func NewAlternatives(first, second string) *Alternatives {
	var a Alternatives
	for i, literal := range []string{first, second} {
		var padded [word]byte
		a[i].length = Spot(copy(padded[:], literal))
		a[i].bytes, a[i].mask = binary.LittleEndian.Uint64(padded[:]), 1<<(8*a[i].length)-1
	}
	return &a
}

// Capitals reads a string as far as it has only digits, capital letters and the signs
// among them in ASCII. It is valid until the next Reset.
func (g *Guess) Capitals(start Spot) ([]byte, Spot) {
	for at := start; ; at += word {
		if stops := notCapitals(g.word(at)); stops != 0 {
			at += firstByte(stops)
			return g.text[start:at], at
		}
	}
}

func notCapitals(w uint64) uint64 {
	const aboveBracket = each * (0x7f - '[') // a backslash comes next
	return (^(w + aboveQuote) | (w + aboveBracket)) & highBits
}

// ID reads a string up to its closing quote, or to anything else that needs care. Most
// have a usual length, of 32 to 40 or 48 to 80 bytes, in digits, hyphens and small
// letters, and it checks those all at once.
func (g *Guess) ID(start Spot, usual uint8) ([]byte, Spot) {
	const small = each * 0x20 // a backslash lacks this bit
	end := start + Spot(usual)
	text := (*[4 * word]byte)(g.text[start:])
	a, b, c, d, e := wordOf(text[:]), wordOf(text[word:]), wordOf(text[2*word:]), wordOf(text[3*word:]), g.word(end-word)
	cased, plain := a&b&c&d&e, (a+aboveQuote)&(b+aboveQuote)&(c+aboveQuote)&(d+aboveQuote)&(e+aboveQuote)
	if usual > 5*word {
		tail := (*[5 * word]byte)(g.text[end-6*word:])
		a, b, c, d, e = wordOf(tail[:]), wordOf(tail[word:]), wordOf(tail[2*word:]), wordOf(tail[3*word:]), wordOf(tail[4*word:])
		cased, plain = cased&a&b&c&d&e, plain&(a+aboveQuote)&(b+aboveQuote)&(c+aboveQuote)&(d+aboveQuote)&(e+aboveQuote)
	}
	switch {
	case cased&small != small || plain&highBits != highBits:
		end = g.plainEnd(start)
	case g.text[end] != '"':
		end = g.plainEnd(end)
	}
	return g.text[start:end], end
}

// Serial is ID for a string of 72 to 80 digits, which take far less checking. It
// reads a shorter one too.
func (g *Guess) Serial(start Spot) ([]byte, Spot) {
	const (
		head  = 9 * word
		digit = each * 0x30 // a quote, a backslash and a control character each lack one of these bits
	)
	text := (*[head + word]byte)(g.text[start:])
	common := wordOf(text[:]) & wordOf(text[word:]) & wordOf(text[2*word:]) & wordOf(text[3*word:]) & wordOf(text[4*word:]) &
		wordOf(text[5*word:]) & wordOf(text[6*word:]) & wordOf(text[7*word:]) & wordOf(text[8*word:])
	if common&digit != digit {
		end := g.plainEnd(start)
		return g.text[start:end], end
	}
	length := head + firstByte(^wordOf(text[head:])&digit)
	return text[:length], start + length
}

func wordOf(text []byte) uint64 { return binary.LittleEndian.Uint64(text) }

const (
	highBits = each * 0x80
	// aboveQuote, added to a word, sets the high bit of each ASCII byte that comes after the quote.
	aboveQuote = each * (0x7f - '"')
)

func (g *Guess) plainEnd(at Spot) Spot {
	for ; ; at += word {
		w := g.word(at)
		backslashes := w ^ each*'\\' // are zero
		if stops := (^(w + aboveQuote) | (backslashes-each)&^backslashes) & highBits; stops != 0 {
			return at + firstByte(stops)
		}
	}
}

// word has the byte at a spot as its lowest.
func (g *Guess) word(at Spot) uint64 { return wordOf(g.text[at:]) }

// firstByte is the place of the lowest byte with a bit set, or 8.
func firstByte(flags uint64) Spot { return Spot(bits.TrailingZeros64(flags) / 8) }

func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}
