package feeds

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// Each reader tries the venues' own spelling first, which takes a third of the
// time, and otherwise reads the value with full care.

// String reads a string, which is valid until the next Reset. A value of any
// other type reads as nil.
func (c *Cursor) String() []byte {
	if data, start := c.data, c.pos+1; start < len(data) && data[start-1] == '"' && !c.escaped {
		end := start + bytes.IndexByte(data[start:], '"')
		if next := following(data, end+1); next > 0 && end >= start {
			c.pos = next
			return data[start:end]
		}
	}
	if c.Peek() != '"' {
		c.Skip()
		return nil
	}
	text, end := c.quoted()
	c.separate(end)
	return text
}

// Null passes over a null, if that is next.
func (c *Cursor) Null() bool {
	if c.Peek() != 'n' {
		return false
	}
	c.Skip()
	return true
}

// Int reads a whole number that is not negative, with or without quotes. Any
// other value reads as -1.
func (c *Cursor) Int() int64 {
	if c.Peek() == '"' {
		text := c.String()
		if value, n := digits(text); n == len(text) {
			return value
		}
		return -1
	}
	value, n := digits(c.data[c.pos:])
	if end := c.pos + n; value >= 0 && end < len(c.data) && c.data[end] != '.' && c.data[end]|0x20 != 'e' {
		c.separate(end)
		return value
	}
	c.Skip()
	return -1
}

// Decimal reads a number that is written as a string.
func (c *Cursor) Decimal() Decimal {
	const reach = len(`"-12345678"`)
	data, i := c.data, c.pos
	if i+reach > len(data) || data[i] != '"' {
		return c.anyDecimal()
	}
	var negative int // a delta's sign is a coin toss, so it must not be a branch
	if data[i+1] == '-' {
		negative = 1
	}
	i += 1 + negative
	word := binary.LittleEndian.Uint64(data[i:])

	// All eight bytes are classified at once, and the point is squeezed out.
	// Lengths are in bits.
	digits := word ^ '0'*eachByte
	others := (digits + (0x80-10)*eachByte | digits) & (0x80 * eachByte)
	whole := uint(bits.TrailingZeros64(others)) &^ 7
	length, kept := whole, whole
	if byte(word>>(whole&63)) == '.' {
		length = uint(bits.TrailingZeros64(others&(others-1))) &^ 7
		kept = length - 8
		before := uint64(1)<<(whole&63) - 1
		digits = digits&before | digits>>8&^before
	}
	i += int(length / 8)
	next := following(data, i+1)
	if whole == 0 || data[i] != '"' || next == 0 {
		return c.anyDecimal()
	}
	c.pos = next
	return Decimal(eightDigits(digits<<(-kept&63))) * unitOfPlace[(kept-whole)/8&7] * Decimal(1-2*negative)
}

const eachByte = 0x0101010101010101

var unitOfPlace = [8]Decimal{1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1}

// eightDigits is the number whose digits are a word's bytes, lowest byte first.
// It joins them in pairs, then fours, then all eight.
func eightDigits(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

func (c *Cursor) anyDecimal() Decimal {
	if c.Null() {
		return Missing
	}
	if text := c.String(); text != nil {
		return ParseDecimal(text)
	}
	return Unreadable
}

// digits reads the digits that text starts with. Their value is -1 if there
// are none, or too many.
func digits(text []byte) (value int64, n int) {
	const most = 18
	for ; n < len(text) && text[n]-'0' <= 9; n++ {
		value = value*10 + int64(text[n]-'0')
	}
	if n == 0 || n > most {
		return -1, n
	}
	return value, n
}
