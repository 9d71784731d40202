package feeds

import (
	"bytes"
	"errors"

	"github.com/valyala/fastjson"
)

var (
	errSyntax   = errors.New("it is not valid JSON")
	errTooDeep  = errors.New("it is nested too deeply")
	errTooLarge = errors.New("it is too large")
)

// Cursor reads one JSON frame from front to back without building a tree. An
// object is read by asking for its keys in their usual order:
//
//	for ok := c.Object(); ok; ok = c.More() {
//		if c.Key(`"price":`) {
//			price = c.Decimal()
//		}
//		if c.Key(`"size":`) {
//			size = c.Decimal()
//		}
//	}
//
// The usual order takes one pass, in which each key costs a word-sized compare
// or two. Any other order takes more passes, and unknown members are skipped.
//
// A value of the wrong type is skipped, and its reader says so. Broken JSON
// ends every loop and is reported by Err. The frame is never modified.
type Cursor struct {
	data    []byte
	pos     int
	pass    int  // where the current pass over an object's keys began
	escaped bool // the frame has a backslash, so its strings need care
	copied  bool // data is spare, and may be rewritten
	err     error

	spare     []byte
	unescaper fastjson.Parser
}

// Reset starts on a new frame.
func (c *Cursor) Reset(frame []byte) {
	c.data, c.pos, c.copied, c.err = frame, 0, false, nil
	c.escaped = bytes.IndexByte(frame, '\\') >= 0
	if len(frame) > MaxFrame {
		c.fail(errTooLarge)
	}
}

// Err says why the frame is unreadable so far, if it is.
func (c *Cursor) Err() error { return c.err }

// End is Err, once the frame's one value has been read and nothing may follow.
func (c *Cursor) End() error {
	if c.pos < len(c.data) || c.afterComma() {
		c.fail(errSyntax)
	}
	return c.err
}

// Offset is the number of bytes read, which include the comma after a value.
func (c *Cursor) Offset() int { return c.pos }

// Peek skips white space and returns the next byte, or zero at the end.
func (c *Cursor) Peek() byte {
	for ; c.pos < len(c.data); c.pos++ {
		if b := c.data[c.pos]; !isSpace(b) {
			return b
		}
	}
	return 0
}

// Object enters an object and reports whether it has members to read.
func (c *Cursor) Object() bool {
	if !c.enter('{', '}') {
		return false
	}
	c.pass = c.pos
	return true
}

// Key steps to a member's value if its key is next. The key is given as JSON
// spells it, with quotes and colon; it must be a constant for the comparison
// to be compiled in place.
func (c *Cursor) Key(key string) bool {
	end := c.pos + len(key)
	if end > len(c.data) || string(c.data[c.pos:end]) != key {
		return false
	}
	c.pos = end
	return true
}

// More ends a pass over an object's keys and reports whether members remain.
func (c *Cursor) More() bool {
	if c.pos == c.pass && c.respellKey() {
		c.pass = c.pos
		return true
	}
	c.pass = c.pos
	return !c.leave('}')
}

// Array enters an array and reports whether it has elements to read.
func (c *Cursor) Array() bool { return c.enter('[', ']') }

// Next reports whether an array has another element.
func (c *Cursor) Next() bool { return !c.leave(']') }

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

func (c *Cursor) enter(opener, closer byte) bool {
	if c.Peek() != opener {
		c.Skip()
		return false
	}
	c.pos++
	return c.Peek() == '"' || !c.leave(closer)
}

// leave steps out of an object or array if it ends here, or the frame does.
func (c *Cursor) leave(closer byte) bool {
	switch {
	case c.pos < len(c.data) && c.data[c.pos] != closer:
		return false
	case c.pos == len(c.data) || c.afterComma():
		c.fail(errSyntax)
	default:
		c.separate(c.pos + 1)
	}
	return true
}

// separate moves from the end of a value to the next key, element or closer.
func (c *Cursor) separate(end int) {
	c.pos = min(end, len(c.data))
	switch c.Peek() {
	case ',':
		c.pos++
		c.Peek()
	case '}', ']':
	default:
		if c.pos < len(c.data) {
			c.fail(errSyntax)
		}
	}
}

func (c *Cursor) afterComma() bool {
	for i := c.pos - 1; i >= 0; i-- {
		if b := c.data[i]; !isSpace(b) {
			return b == ','
		}
	}
	return false
}

// respellKey deals with a member that a whole pass did not recognise. If its
// key has an escape or a space before the colon, it is rewritten plainly for
// another pass. Otherwise the member is unknown, and is skipped.
func (c *Cursor) respellKey() bool {
	start := c.pos
	name := c.anyKey()
	plain := c.pos - len(name) - len(`"":`)
	if c.err != nil || plain == start || bytes.ContainsAny(name, `"\`) {
		c.Skip()
		return false
	}
	c.own()
	copy(c.data[plain+1:], name)
	c.data[plain], c.data[c.pos-2] = '"', '"'
	c.pos = plain
	return true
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

func (c *Cursor) fail(err error) {
	if c.err == nil {
		c.err = err
	}
	c.pos = len(c.data)
}

func isSpace(b byte) bool { return b <= ' ' && (b == ' ' || b == '\n' || b == '\t' || b == '\r') }
