package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/internal/capture"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/policy"
	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/market"
)

// recording is what a record command saved.
type recording struct {
	File     string             `json:"file"`
	Frames   int64              `json:"frames"`
	Duration market.Duration    `json:"duration"`
	Markets  []engine.MarketRef `json:"markets"`
}

func (in *invocation) recordCommand() *cobra.Command {
	var path string
	var duration market.Duration
	return define(in, command[recording]{
		use:    "record MARKET... --out FILE",
		access: writesFile.About(policy.MarketData), stays: true, undo: "Delete the file.",
		short: "Save markets' raw frames for replay",
		long: `The capture also holds the markets' terms and our subscribe commands. It is NDJSON,
compressed if FILE ends in .zst or .gz. An existing file is never replaced.`,
		examples: []example{
			{"sf record MARKET --out game.ndjson.zst", "record until ctrl+c"},
			{"sf record MARKET --out hour.ndjson.gz --duration 1h", "record for an hour"},
		},
		args: cobra.MinimumNArgs(1),
		flags: func(flags *pflag.FlagSet) {
			flags.StringVar(&path, "out", "", "the `file` to create")
			runForFlag(flags, &duration)
		},
		run: func(ctx context.Context, args []string) (recording, error) {
			return in.record(ctx, args, path, duration)
		},
		print: func(w io.Writer, r recording) {
			fmt.Fprintf(w, "Saved %s of %s over %s to %s.\n",
				counted(r.Frames, "frame"), counted(int64(len(r.Markets)), "market"), r.Duration, text.Clean(r.File))
		},
	})
}

func (in *invocation) record(ctx context.Context, names []string, path string, duration market.Duration) (recording, error) {
	if path == "" || path == "-" {
		return recording{}, fault.New(fault.Usage, "--out must name a file").WithHint("Add --out capture.ndjson.zst.")
	}
	l, err := in.lookToStream(ctx, names, 0)
	if err != nil {
		return recording{}, err
	}
	writer, err := capture.Create(path)
	if err != nil {
		return recording{}, err
	}
	r := in.newRecorder(l, writer)
	err = r.run(ctx, duration)
	if err = cmp.Or(writer.Close(), err); err != nil {
		return recording{}, err
	}
	if r.frames.Load() == 0 && r.trouble != "" {
		return recording{}, fault.New(fault.Unreachable, "%s holds no frames: %s", path, r.trouble).
			WithHint("Check the connection, remove the file and record again.")
	}
	saved := recording{File: path, Frames: r.frames.Load(), Duration: market.Duration(time.Since(r.began).Round(time.Millisecond))}
	for _, m := range l.markets {
		saved.Markets = append(saved.Markets, engine.RefTo(m))
	}
	return saved, nil
}

type recorder struct {
	*lookout
	writer   *capture.Writer
	progress *progress
	began    time.Time
	saved    map[string]savedTerms // by market
	trouble  string                // the latest reason that a book was unusable
	frames   atomic.Int64
	failure  atomic.Pointer[error]
}

// savedTerms are those that can change without a frame to say so.
type savedTerms struct {
	fees   market.Fees
	status market.Status
	closes market.Time
}

func (in *invocation) newRecorder(l *lookout, writer *capture.Writer) *recorder {
	return &recorder{lookout: l, writer: writer, progress: in.newProgress(), saved: map[string]savedTerms{}, began: time.Now()}
}

func (r *recorder) run(ctx context.Context, duration market.Duration) error {
	defer r.progress.clear()
	for _, m := range r.markets {
		r.saveTerms(m)
	}
	return r.stream(ctx, streamPlan{duration: duration, tap: r.tap, poll: r.poll})
}

func (r *recorder) tap(venue market.Venue) feeds.Tap {
	return func(received market.Time, sent bool, frame []byte) {
		kind := capture.Sent
		if !sent {
			kind = capture.Frame
			r.frames.Add(1)
		}
		r.write(capture.Record{Time: received, Venue: venue, Kind: kind, Data: frame})
	}
}

func (r *recorder) write(record capture.Record) {
	if err := r.writer.Write(record); err != nil {
		r.failure.Store(&err)
	}
}

func (r *recorder) saveTerms(m *market.Market) {
	terms := savedTerms{m.Fees, m.Status, m.CloseTime}
	if last, ok := r.saved[m.ID]; !ok || terms != last {
		r.saved[m.ID] = terms
		r.write(capture.Record{Time: r.runner.Clock.Now(), Venue: m.Venue, Kind: capture.Terms, Market: m})
	}
}

func (r *recorder) poll(events []engine.Event) error {
	r.runner.Read(func(e *engine.Engine) {
		for _, m := range e.Markets {
			r.saveTerms(m)
		}
	})
	for _, event := range events {
		if r.progress.note(event.Name + ": " + event.Text); event.Kind == engine.BookUnusable {
			r.trouble = event.Text
		}
	}
	r.progress.show(func() string {
		return fmt.Sprintf("Recording: %s in %s", counted(r.frames.Load(), "frame"), time.Since(r.began).Truncate(time.Second))
	})
	if failure := r.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}
