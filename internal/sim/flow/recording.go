package flow

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine is the longest line of a recording; a longer one is an error.
const maxLine = 64 << 20

// recording streams the frames of a capture file as events.
type recording struct {
	path   string
	file   *os.File
	unpack io.ReadCloser
	lines  *bufio.Scanner
	number int
	// yesPriced is whether the recorder had asked Kalshi for use_yes_price.
	yesPriced bool
}

func openRecording(path string) (*recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("open capture: %w", err)
	}
	unpack, err := decompress(bufio.NewReader(file))
	if err != nil {
		return nil, errors.Join(fmt.Errorf("read capture %s: %w", path, err), file.Close())
	}
	lines := bufio.NewScanner(transform.NewReader(unpack, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLine)
	return &recording{path: path, file: file, unpack: unpack, lines: lines}, nil
}

func decompress(packed *bufio.Reader) (io.ReadCloser, error) {
	magic, _ := packed.Peek(2) // a shorter file is plain text
	switch string(magic) {
	case "\x1f\x8b":
		return gzip.NewReader(packed)
	case "\x28\xb5":
		decoder, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return io.NopCloser(packed), nil
}

func (r *recording) close() {
	_, _ = r.unpack.Close(), r.file.Close() // nothing was written
}

// next returns the events of the next line and its time in nanoseconds, or io.EOF. A file that was
// cut off ends with its last whole line.
func (r *recording) next() (events []event, at int64, err error) {
	if r.lines.Scan() {
		r.number++
		events, at, err = r.decode(r.lines.Bytes())
		if syntax := new(json.SyntaxError); err == nil || !errors.As(err, &syntax) || r.number == 1 || r.lines.Scan() {
			return events, at, r.blame(err)
		}
	}
	if err := r.lines.Err(); err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, 0, r.blame(err)
	}
	return nil, 0, io.EOF
}

func (r *recording) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("capture %s, line %d: %w", r.path, r.number, err)
}

func (r *recording) decode(text []byte) (events []event, at int64, err error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, 0, nil
	}
	var line struct {
		At    int64           `json:"t"`
		Venue string          `json:"venue"`
		Frame json.RawMessage `json:"frame"`
		Sent  json.RawMessage `json:"sent"`
	}
	if err := json.Unmarshal(text, &line); err != nil {
		return nil, 0, err
	}
	switch {
	case line.Venue == "kalshi" && line.Frame != nil:
		events, err = kalshiEvents(line.Frame, r.yesPriced)
	case line.Venue == "kalshi":
		r.yesPriced = r.yesPriced || asksForYesPrices(line.Sent)
	case line.Venue == "polymarket" && line.Frame != nil:
		events, err = polymarketEvents(line.Frame)
	}
	return events, line.At, err
}
