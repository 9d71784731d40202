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
// The usual order takes one pass, in which each key costs one
// comparison. Any other order takes more passes, and unknown members are skipped.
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
	if c.Key(`{"`) {
		c.pos--
	} else if !c.enter('{', '}') {
		return false
	}
	c.pass = c.pos
	return true
}

// Key steps to a member's value if its key is next. The key is given as JSON
// spells it, with quotes and colon.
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
	if data, i := c.data, c.pos; i < len(data) && data[i] == '}' && data[i-1] == '"' {
		if next := following(data, i+1); next > 0 {
			c.pos = next
			return false
		}
	}
	if c.pos == c.pass {
		c.unexpectedMember()
	}
	c.pass = c.pos
	return !c.leave('}')
}

// Array enters an array and reports whether it has elements to read.
func (c *Cursor) Array() bool { return c.enter('[', ']') }

// FlatArray returns the array that starts here, for a Guess to try. One with a
// bracket inside it is cut short, and any other value gives nil.
func (c *Cursor) FlatArray() []byte {
	if c.Peek() != '[' {
		return nil
	}
	rest := c.data[c.pos:]
	return rest[:bytes.IndexByte(rest, ']')+1]
}

// Pass moves past a value that a Guess has read.
func (c *Cursor) Pass(value []byte) { c.separate(c.pos + len(value)) }

// Next reports whether an array has another element.
func (c *Cursor) Next() bool { return c.pos < len(c.data) && c.data[c.pos] != ']' || !c.leave(']') }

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
	if next := following(c.data, end); next > 0 {
		c.pos = next
		return
	}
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

// following is separate for the spellings that the venues use, and zero for any
// other. It is small enough to be compiled into each reader of values.
func following(data []byte, end int) int {
	const bracketToBrace = '}' ^ ']'
	if end+2 < len(data) && data[end] == ',' {
		if end++; data[end] == ' ' {
			end++
		}
		if data[end] > ' ' {
			return end
		}
	} else if end < len(data) && data[end]|bracketToBrace == '}' {
		return end
	}
	return 0
}

func (c *Cursor) afterComma() bool {
	for i := c.pos - 1; i >= 0; i-- {
		if b := c.data[i]; !isSpace(b) {
			return b == ','
		}
	}
	return false
}

func (c *Cursor) fail(err error) {
	if c.err == nil {
		c.err = err
	}
	c.pos = len(c.data)
}

func isSpace(b byte) bool { return b <= ' ' && (b == ' ' || b == '\n' || b == '\t' || b == '\r') }
