package daemon

import (
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"

	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/text"
)

// LogPath is where a home's daemon keeps its log.
func LogPath(cfg *config.Config) string { return filepath.Join(cfg.Home, "logs", "sf.log") }

// NewLog returns the daemon's logger: JSON lines to a rotated file, and text to
// echo if that is not nil. Call finish at the end.
func NewLog(cfg *config.Config, echo io.Writer) (log *slog.Logger, finish func()) {
	const megabytes, backups = 20, 5
	file := &lumberjack.Logger{Filename: LogPath(cfg), MaxSize: megabytes, MaxBackups: backups}
	queues := []*lineQueue{newLineQueue(file)}
	handlers := []slog.Handler{slog.NewJSONHandler(text.JSON(queues[0]), nil)}
	if echo != nil {
		queues = append(queues, newLineQueue(echo))
		handlers = append(handlers, slog.NewTextHandler(queues[1], nil))
	}
	return slog.New(slog.NewMultiHandler(handlers...)), func() {
		for _, q := range queues {
			q.drain()
		}
		file.Close()
	}
}

// lineQueue keeps a stalled terminal or disk from stalling whoever logs. When it
// is full, lines are dropped and counted.
type lineQueue struct {
	lines   chan []byte
	dropped atomic.Int64
	done    chan struct{}
}

func newLineQueue(out io.Writer) *lineQueue {
	const capacity = 4096
	q := &lineQueue{lines: make(chan []byte, capacity), done: make(chan struct{})}
	go func() {
		defer close(q.done)
		for line := <-q.lines; line != nil; line = <-q.lines {
			if n := q.dropped.Swap(0); n > 0 {
				fmt.Fprintf(out, `{"level":"WARN","msg":"%d log lines were dropped"}`+"\n", n)
			}
			_, _ = out.Write(line) // there is nowhere left to report it
		}
	}()
	return q
}

func (q *lineQueue) Write(line []byte) (int, error) {
	select {
	case q.lines <- slices.Clone(line):
	default:
		q.dropped.Add(1)
	}
	return len(line), nil
}

func (q *lineQueue) drain() {
	patience := time.After(time.Second)
	select {
	case q.lines <- nil:
	case <-patience:
		return
	}
	select {
	case <-q.done:
	case <-patience:
	}
}
