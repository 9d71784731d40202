package capture

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/sf-engine/sf/internal/fault"
)

const (
	flushInterval = time.Second
	flushSize     = 1 << 20   // this much is written without waiting for the interval
	maxBacklog    = 256 << 20 // beyond it the recording ends, with an error
)

// Writer records a capture. It is safe for concurrent use, and only Close
// waits for the disk. The first record that cannot be kept ends the recording,
// so that a capture never has a hole in it.
type Writer struct {
	name  string
	wake  chan struct{}
	done  chan struct{}
	limit int

	mu      sync.Mutex
	backlog []byte
	closed  bool
	err     error
}

// stream is a compressor, or the lack of one.
type stream interface {
	io.WriteCloser
	Flush() error
}

type plain struct{ io.Writer }

func (plain) Flush() error { return nil }
func (plain) Close() error { return nil }

// Create starts a capture at path, compressed if that ends in .gz or .zst. It
// never replaces a file.
func Create(path string) (*Writer, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return nil, fault.New(fault.Failed, "%s already exists", path).WithHint("Choose another name, or remove the file first.")
	}
	if err != nil {
		return nil, fault.New(fault.Failed, "cannot create the capture: %w", err).WithHint("Choose a path in a directory that exists and that you can write to.")
	}
	var out stream = plain{file}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".gz":
		out = gzip.NewWriter(file)
	case ".zst":
		if out, err = zstd.NewWriter(file, zstd.WithEncoderConcurrency(1)); err != nil {
			return nil, errors.Join(err, file.Close())
		}
	}
	return newWriter(path, out, func() error { return cmp.Or(file.Sync(), file.Close()) }), nil
}

func newWriter(name string, out stream, finish func() error) *Writer {
	w := &Writer{name: name, wake: make(chan struct{}, 1), done: make(chan struct{}), limit: maxBacklog}
	w.backlog = fmt.Appendf(nil, `{"t":%d,"format":%d}`+"\n", time.Now().UnixNano(), format)
	go func() {
		defer close(w.done)
		err := cmp.Or(w.drain(out), out.Close(), finish())
		w.mu.Lock()
		defer w.mu.Unlock()
		w.fail(err)
	}()
	return w
}

// Write copies a record to the queue for the disk. After an error, every
// later Write and Close returns it too.
func (w *Writer) Write(record Record) error {
	line, err := encode(record)
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.closed:
		return cmp.Or(w.err, fs.ErrClosed)
	case len(w.backlog)+len(line) > w.limit:
		err = fmt.Errorf("the disk has fallen %d MiB behind", w.limit>>20)
	}
	if w.fail(err); w.err != nil {
		return w.err
	}
	w.backlog = append(w.backlog, line...)
	if len(w.backlog) >= flushSize {
		w.hurry()
	}
	return nil
}

// Close writes out every record that Write accepted, and syncs the file.
func (w *Writer) Close() error {
	w.mu.Lock()
	w.closed = true
	w.mu.Unlock()
	w.hurry()
	<-w.done
	return w.err
}

func (w *Writer) hurry() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// fail keeps the first error. The caller holds mu.
func (w *Writer) fail(err error) {
	if err != nil && w.err == nil {
		w.err = fault.New(fault.Failed, "the recording in %s ends early: %w", w.name, err).
			WithHint("What reached the file can be replayed. Check the disk's free space and speed.")
	}
}

// drain moves the backlog to out until Close, swapping two buffers so that the
// lock is never held across a write.
func (w *Writer) drain(out stream) error {
	ticker := time.NewTicker(flushInterval)
	defer ticker.Stop()
	var batch []byte
	for {
		w.mu.Lock()
		batch, w.backlog = w.backlog, batch[:0]
		closed := w.closed
		w.mu.Unlock()
		if len(batch) > 0 {
			if _, err := out.Write(batch); err != nil {
				return err
			}
			if err := out.Flush(); err != nil {
				return err
			}
		}
		if closed {
			return nil
		}
		select {
		case <-ticker.C:
		case <-w.wake:
		}
	}
}

func encode(record Record) ([]byte, error) {
	venue, badVenue := json.Marshal(record.Venue)
	value, badValue := storedValue(record)
	if err := cmp.Or(badVenue, badValue); err != nil {
		return nil, err
	}
	line := fmt.Appendf(nil, `{"t":%d,"venue":%s,"%s":%s}`+"\n", int64(record.Time), venue, kindKeys[record.Kind], value)
	if len(line) > MaxLine {
		return nil, fmt.Errorf("a message is longer than the limit of %d MiB", MaxLine>>20)
	}
	return line, nil
}

// storedValue keeps a message byte for byte, but for its line breaks, which in
// valid JSON are only spacing. Anything else, a malformed frame included,
// becomes a string and so cannot damage its line.
func storedValue(record Record) ([]byte, error) {
	if record.Kind == Terms {
		return json.Marshal(record.Market)
	}
	if message := bytes.TrimSpace(record.Data); isBracketed(message) && json.Valid(message) {
		return bytes.ReplaceAll(message, []byte{'\n'}, []byte{' '}), nil
	}
	return json.Marshal(string(record.Data))
}
