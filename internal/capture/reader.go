package capture

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	"github.com/sf-engine/sf/internal/fault"
)

// Reader reads a capture. Only Progress may be called from another goroutine.
type Reader struct {
	name   string
	source *source
	close  func() error
	read   atomic.Int64
	total  int64

	block     block
	unread    []byte // of block
	joined    []byte // a line that spans blocks
	line      []byte
	parser    parser
	record    Record
	truncated bool
	err       error
}

// Open reads the capture at path, or on standard input if path is "-".
func Open(path string) (*Reader, error) {
	if path == "-" {
		return newReader("standard input", os.Stdin, func() error { return nil }), nil
	}
	file, err := os.Open(path)
	if err != nil {
		code := fault.Failed
		if errors.Is(err, fs.ErrNotExist) {
			code = fault.NotFound
		}
		return nil, fault.New(code, "cannot read the capture: %w", err).WithHint("Check the path. `sf record` makes captures.")
	}
	return newReader(path, file, file.Close), nil
}

func newReader(name string, file *os.File, closeFile func() error) *Reader {
	r := &Reader{name: name, source: startSource(file)}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		r.total = info.Size()
	}
	r.close = sync.OnceValue(func() error {
		close(r.source.stop)
		return closeFile()
	})
	return r
}

// Next returns the next record, which is valid until the next call; only its
// Market may be kept. At the end it returns io.EOF. Any error is final.
func (r *Reader) Next() (*Record, error) {
	for r.err == nil {
		var found bool
		if found, r.err = r.advance(); found {
			return &r.record, nil
		}
	}
	return nil, r.err
}

// Verify checks that the current record's line is valid JSON. Next does not
// look inside a frame, since its decoder is about to: call Verify when that
// decoder fails, to tell a damaged capture from a venue's odd message.
func (r *Reader) Verify() error {
	if json.Valid(r.record.Data) {
		return nil
	}
	// What was taken for the frame may have been bare text, or damage.
	var full parser
	var again Record
	if _, err := full.parseFully(r.line, &again); err != nil {
		return r.badLine(err)
	}
	if !bytes.Equal(again.Data, r.record.Data) {
		return r.badLine(errors.New("it has keys after its frame, unlike the lines before it"))
	}
	return nil
}

// Progress is how many of the file's bytes have been read, and how many it
// has. The total is zero for a pipe.
func (r *Reader) Progress() (read, total int64) { return r.read.Load(), r.total }

// Truncated reports, once Next has returned io.EOF, whether the capture was
// cut off within a line or within its compressed stream.
func (r *Reader) Truncated() bool { return r.truncated }

// Close releases the file.
func (r *Reader) Close() error {
	r.err = fs.ErrClosed
	return r.close()
}

// advance reads one line, which need not hold a record.
func (r *Reader) advance() (found bool, err error) {
	r.record.Line++
	line, whole, err := r.nextLine()
	if err != nil {
		return false, err
	}
	r.line = bytes.TrimSpace(line)
	switch {
	case len(r.line) == 0:
		return false, nil
	case whole:
		found, err = r.parser.parse(r.line, &r.record)
	case r.truncated && !json.Valid(r.line) || isCutShort(r.line):
		r.truncated = true
		return false, io.EOF
	default:
		found, err = r.parser.parseFully(r.line, &r.record)
	}
	if err != nil {
		return false, r.badLine(err)
	}
	return found, nil
}

// nextLine returns a line that is whole if a newline ended it.
func (r *Reader) nextLine() (line []byte, whole bool, err error) {
	r.joined = r.joined[:0]
	for {
		line, r.unread, whole = bytes.Cut(r.unread, []byte{'\n'})
		if whole && len(r.joined) == 0 {
			return line, true, nil
		}
		if len(r.joined)+len(line) > MaxLine {
			return nil, false, r.badLine(fmt.Errorf("it is longer than the limit of %d MiB", MaxLine>>20))
		}
		r.joined = append(r.joined, line...)
		if whole {
			return r.joined, true, nil
		}
		if r.block.err != nil {
			return r.joined, false, r.ending()
		}
		if r.block.text != nil {
			r.source.empty <- r.block.text
		}
		r.block = <-r.source.full
		r.unread = r.block.text
		r.read.Store(r.block.offset)
	}
}

// ending is nil while the text's last, unterminated line is still to be read.
func (r *Reader) ending() error {
	if errors.Is(r.block.err, io.ErrUnexpectedEOF) {
		r.truncated = true
	} else if !errors.Is(r.block.err, io.EOF) {
		return fault.New(fault.Failed, "%s cannot be read from line %d on: %w", r.name, r.record.Line, r.block.err).
			WithHint("Check that it is a capture file, and that it was copied whole.")
	}
	if len(r.joined) == 0 {
		return io.EOF
	}
	return nil
}

func (r *Reader) badLine(cause error) error {
	failure := fault.New(fault.Failed, "%s, line %d: %w", r.name, r.record.Line, cause)
	if errors.Is(cause, errNewerFormat) {
		return failure.WithHint("Read it with the version of sf that recorded it, or a later one.")
	}
	return failure.WithHint(`Mend or remove that line. Each line of a capture is like {"t":UNIX_NANOSECONDS,"venue":"kalshi","frame":{...}}.`)
}
