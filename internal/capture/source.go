package capture

import (
	"bufio"
	"bytes"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	blockSize   = 512 << 10
	blocksAhead = 4         // decompression waits when it is this far ahead
	maxWindow   = 128 << 20 // as for the zstd command; a file that asks for more memory is refused
)

var (
	gzipMagic = []byte{0x1f, 0x8b}
	zstdMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}
)

// block is a stretch of a capture's text.
type block struct {
	text   []byte
	offset int64 // how much of the file had been read by its end
	err    error // why nothing follows it
}

// source decompresses on its own goroutine, into blocks that go round between
// it and the reader.
type source struct {
	full  chan block
	empty chan []byte
	stop  chan struct{}

	file   io.Reader
	offset int64
}

func startSource(file io.Reader) *source {
	s := &source{full: make(chan block, blocksAhead), empty: make(chan []byte, blocksAhead), stop: make(chan struct{}), file: file}
	for range blocksAhead {
		s.empty <- make([]byte, blockSize)
	}
	go s.run()
	return s
}

// Read counts the file's bytes as they pass.
func (s *source) Read(p []byte) (int, error) {
	n, err := s.file.Read(p)
	s.offset += int64(n)
	return n, err
}

func (s *source) run() {
	stream, err := decompress(bufio.NewReaderSize(s, 64<<10))
	if err != nil {
		s.full <- block{offset: s.offset, err: err}
		return
	}
	defer stream.Close()
	text := transform.NewReader(stream, unicode.BOMOverride(transform.Nop))
	for err == nil {
		select {
		case <-s.stop:
			return
		case buffer := <-s.empty:
			var n int
			n, err = fill(buffer[:blockSize], text)
			s.full <- block{text: buffer[:n], offset: s.offset, err: err}
		}
	}
}

// fill is io.ReadFull, but for keeping a clean end apart from a cut stream.
func fill(buffer []byte, r io.Reader) (filled int, err error) {
	for filled < len(buffer) && err == nil {
		var n int
		n, err = r.Read(buffer[filled:])
		filled += n
	}
	return filled, err
}

// decompress goes by the first bytes, since standard input has no name.
func decompress(file *bufio.Reader) (io.ReadCloser, error) {
	magic, err := file.Peek(len(zstdMagic))
	switch {
	case len(magic) == 0:
		return nil, err
	case bytes.HasPrefix(magic, gzipMagic):
		return gzip.NewReader(file)
	case bytes.Equal(magic, zstdMagic):
		decoder, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return io.NopCloser(file), nil
}
