package feeds

import "bytes"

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
	for ; n < len(text) && text[n]-'0' <= 9; n++ {
		value = value*10 + int64(text[n]-'0')
	}
	if n == 0 || n > maxIntDigits {
		return -1, n
	}
	return value, n
}
