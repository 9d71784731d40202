package feeds

import (
	"bytes"

	"github.com/valyala/fastjson"
)

// Skip passes over a value.
func (c *Cursor) Skip() { c.skip(MaxDepth) }

func (c *Cursor) skip(depth int) {
	switch first := c.Peek(); {
	case first == '"':
		c.separate(c.closingQuote() + 1)
	case first != '{' && first != '[':
		c.skipScalar()
	case depth == 0:
		c.fail(errTooDeep)
	case first == '[':
		for ok := c.Array(); ok; ok = c.Next() {
			c.skip(depth - 1)
		}
	default:
		for ok := c.Object(); ok; ok = !c.leave('}') {
			c.anyKey()
			c.skip(depth - 1)
		}
	}
}

func (c *Cursor) skipScalar() {
	rest := c.data[c.pos:]
	n := bytes.IndexAny(rest, ",]} \t\r\n")
	if n < 0 {
		n = len(rest)
	}
	if fastjson.ValidateBytes(rest[:n]) != nil {
		c.fail(errSyntax)
		return
	}
	c.separate(c.pos + n)
}

// unexpectedMember deals with a member that a whole pass did not recognise. If its
// key has an escape or a space before the colon, it is rewritten plainly for
// another pass. Otherwise the member is unknown, and is skipped.
func (c *Cursor) unexpectedMember() {
	start := c.pos
	name := c.anyKey()
	plain := c.pos - len(name) - len(`"":`)
	if c.err != nil || plain == start || bytes.ContainsAny(name, `"\`) {
		c.Skip()
		return
	}
	c.own()
	copy(c.data[plain+1:], name)
	c.data[plain], c.data[c.pos-2] = '"', '"'
	c.pos = plain
}

// anyKey reads whichever key is next, and its colon.
func (c *Cursor) anyKey() []byte {
	if c.Peek() == '"' {
		name, end := c.quoted()
		if c.pos = end; c.Peek() == ':' {
			c.pos++
			return name
		}
	}
	c.fail(errSyntax)
	return nil
}

// quoted returns the text of the string that starts here, and where it ends.
func (c *Cursor) quoted() (text []byte, end int) {
	start, closing := c.pos+1, c.closingQuote()
	if c.err != nil {
		return nil, len(c.data)
	}
	text = c.data[start:closing]
	if c.escaped && bytes.IndexByte(text, '\\') >= 0 {
		// A string with both its quotes always parses, and never grows.
		value, _ := c.unescaper.ParseBytes(c.data[start-1 : closing+1])
		c.own()
		text = c.data[start : start+copy(c.data[start:closing], value.GetStringBytes())]
	}
	return text, closing + 1
}

func (c *Cursor) closingQuote() int {
	if !c.escaped {
		if n := bytes.IndexByte(c.data[c.pos+1:], '"'); n >= 0 {
			return c.pos + 1 + n
		}
	}
	for i := c.pos + 1; i < len(c.data); i++ {
		switch c.data[i] {
		case '"':
			return i
		case '\\':
			i++
		}
	}
	c.fail(errSyntax)
	return len(c.data)
}

// own moves to a copy of the frame, in which text can be rewritten in place.
func (c *Cursor) own() {
	if !c.copied {
		c.spare = append(c.spare[:0], c.data...)
		c.data, c.copied = c.spare, true
	}
}
