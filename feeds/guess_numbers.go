package feeds

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// A loop over digits mispredicts its end for nearly every size, and that costs
// more than the rest of the number. So most of these read all of a word's digits
// at once. Digits beyond what they take are left in the way of the next literal.

// digits turns a word into the values of its digits, and counts those that lead it.
func (g *Guess) digits(at Spot) (values uint64, n Spot) {
	values = g.word(at) ^ each*'0'
	return values, firstByte(nonDigits(values))
}

// nonDigits sets the high bit of the first byte whose value is over 9, and none before it.
func nonDigits(values uint64) uint64 { return (values + each*(0x7f-9) | values) & highBits }

// join makes one number of eight digits, the lowest byte leading.
func join(values uint64) int64 {
	values = values * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	values = values * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(values * (10_000<<32 + 1) >> 32)
}

// whole is the value of the first n digits.
func whole(values uint64, n Spot) int64 { return join(values << (64 - 8*n)) }

// millionths is the value of the first n digits, up to six, as a fraction.
func millionths(values uint64, n Spot) Decimal {
	return Decimal(join(values & (1<<(8*n&63) - 1) << (8 * (word - maxPlaces))))
}

// Int reads a whole number of up to 16 digits. It is for counters, whose length
// seldom changes, so its loop is predicted and what follows need not wait for it.
func (g *Guess) Int(start Spot) (n int64, end Spot) {
	for end = start; g.text[end]-'0' <= 9; end++ {
		n = 10*n + int64(g.text[end]-'0')
	}
	if end-start-1 >= 2*word {
		g.wrong = true
	}
	return n, end
}

// Digits is Int for a number whose value is not wanted.
func (g *Guess) Digits(start Spot) (end Spot) {
	for end = start; ; end += word {
		if stops := nonDigits(g.word(end) ^ each*'0'); stops != 0 {
			end += firstByte(stops)
			break
		}
	}
	if end-start-1 >= 2*word {
		g.wrong = true
	}
	return end
}

// Fixed reads a number of exactly n digits, up to eight. With a constant n, what
// follows need not wait for it.
func (g *Guess) Fixed(at, n Spot) (int64, Spot) {
	values := (g.word(at) ^ each*'0') << (64 - 8*n)
	if nonDigits(values) != 0 {
		g.wrong = true
	}
	return join(values), at + n
}

// Millis reads a Unix time in milliseconds, which has 13 digits.
func (g *Guess) Millis(at Spot) (int64, Spot) {
	const rest = 13 - word
	high, low := g.word(at)^each*'0', (g.word(at+word)^each*'0')<<(64-8*rest)
	if nonDigits(high)|nonDigits(low) != 0 {
		g.wrong = true
	}
	return join(high)*1e5 + join(low), at + word + rest
}

// Price reads a decimal such as 0.42, of up to four places, or a single digit.
// A market's prices mostly have one length, so here a branch beats counting digits.
func (g *Guess) Price(at Spot) (Decimal, Spot) {
	const (
		zeros = '0' | '.'<<8 | '0'<<16 | '0'<<24 | '0'<<32 | '0'<<40
		quote = '"' ^ '0'
	)
	w := g.word(at) ^ zeros
	// This is zero in a byte that is a digit, and in the first two if they are "0.".
	odd := (w+0x06_0606_0000|w)&0xf0_f0f0_0000 | w&0xffff
	cents := Decimal(uint8(w>>16))*1e5 + Decimal(uint8(w>>24))*1e4
	switch {
	case uint32(odd) == 0 && uint8(w>>32) == quote:
		return cents, at + 4
	case odd == 0 && uint8(w>>40) == quote:
		return cents + Decimal(uint8(w>>32))*1e3, at + 5
	}
	if !g.Has(at, "0.") {
		units := g.text[at] - '0'
		if units > 9 {
			g.wrong = true
		}
		return Decimal(units) * million, at + 1
	}
	const four = each & math.MaxUint32
	values := binary.LittleEndian.Uint32(g.text[int(at)+2:]) ^ four*'0'
	flags := (values + four*(0x7f-9) | values) & (four * 0x80)
	values &= (flags&-flags)>>7 - 1
	values = values * (10<<8 + 1) >> 8 & 0x00ff00ff
	return Decimal(values*(100<<16+1)>>16) * perPrice, at + 2 + Spot(bits.TrailingZeros32(flags)/8)
}

// Decimal reads a decimal with no sign and up to eight digits before its point. It
// finds the end first, so that what follows need not wait for the value.
func (g *Guess) Decimal(at Spot) (Decimal, Spot) {
	w := g.word(at)
	ends := ^(w + aboveQuote) & highBits
	if ends|uint64(bit(g.text[int(at)+word] == '"')) == 0 {
		return g.longDecimal(at)
	}
	values := w ^ each*'0'
	length, point := firstByte(ends), firstByte(nonDigits(values))
	hasPoint := Spot(bit(g.text[at+point] == '.'))
	fraction := ^uint64(0) << (8 * point)
	values = (values&^fraction | values>>8&fraction) << ((64 - 8*(length-hasPoint)) & 63)
	places := length - hasPoint - point
	if point == 0 || places > maxPlaces*hasPoint || nonDigits(values) != 0 {
		g.wrong = true
		return 0, at
	}
	return Decimal(join(values)) * unitOfPlace[places], at + length
}

// remembered is a decimal, and the text that began with it.
type remembered struct {
	text   [12]byte
	value  Decimal
	length Spot // less than the text's, so that what ended it is there too
}

// Twice is Decimal for a number that usually comes twice in a row.
func (g *Guess) Twice(at Spot) (Decimal, Spot) {
	latest := &g.latest
	text := (*[len(latest.text)]byte)(g.text[at:])
	if *text == latest.text && latest.length != 0 {
		return latest.value, at + latest.length
	}
	value, end := g.Decimal(at)
	if !g.wrong && int(end-at) < len(text) {
		latest.text, latest.value, latest.length = *text, value, end-at
	}
	return value, end
}

func (g *Guess) longDecimal(at Spot) (Decimal, Spot) {
	units, n := g.digits(at)
	point := Spot(bit(g.text[at+n] == '.'))
	parts, places := g.digits(at + n + 1)
	if places *= point; n == 0 || places > maxPlaces {
		g.wrong = true
	}
	return Decimal(whole(units, n))*million + millionths(parts, places), at + n + point + places
}

// Hundredths reads a decimal of two places and up to eight digits before its point,
// with or without a minus.
func (g *Guess) Hundredths(at Spot) (Decimal, Spot) {
	minus := Spot(bit(g.text[at] == '-'))
	units, n := g.digits(at + minus)
	point := at + minus + n
	places := binary.LittleEndian.Uint32(g.text[point:]) ^ ('.' | '0'<<8 | '0'<<16)
	if n == 0 || (places+0x06_0600|places)&0xf0_f0ff != 0 {
		g.wrong = true
	}
	value := Decimal(whole(units, n))*million + Decimal(uint8(places>>8))*1e5 + Decimal(uint8(places>>16))*1e4
	return value * (1 - 2*Decimal(minus)), point + 3
}
