package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/sf-engine/sf/internal/backtest"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/policy"
	"github.com/sf-engine/sf/internal/replay"
)

func (in *invocation) backtestCommand() *cobra.Command {
	f := newBacktestFlags()
	return define(in, command[*backtest.Report]{
		use:   "backtest FILE --market MARKET",
		short: "Run a quote or intents over a capture",
		long: `It uses the core and the fill model of paper trading, with the default risk limits, and
needs no network and no key. It starts with no position at the market's first live book,
and --until and --expire count from there.`,
		examples: []example{
			{"sf backtest game.ndjson.zst --market MARKET --spread 4 --html report.html", "test a quote, and keep a page of charts"},
			{"sf backtest game.ndjson.zst --market MARKET --sweep spread=1,2,4 --sweep size=5,20", "compare six settings in one pass"},
			{`sf backtest game.ndjson.zst --market MARKET --fee-rate 0.07 --intent "buy 50 --trigger below:28" --intent "sell 50 --trigger trail:5 --after 1"`, "buy a dip, and leave by a trailing stop"},
		},
		access: readsCapture,
		accessNow: func(declared policy.Access) policy.Access {
			if f.page != "" {
				declared.Level = policy.Write
			}
			return declared
		},
		args:  cobra.ExactArgs(1),
		flags: f.addTo,
		run: func(ctx context.Context, args []string) (*backtest.Report, error) {
			return in.backtest(ctx, args[0], f)
		},
		print: func(w io.Writer, r *backtest.Report) { r.Print(w) },
	})
}

func (in *invocation) backtest(ctx context.Context, path string, f *backtestFlags) (*backtest.Report, error) {
	plan, err := f.result()
	if err != nil {
		return nil, err
	}
	if err := checkPagePath(f.page); err != nil {
		return nil, err
	}
	player, err := replay.Open(path, replay.Options{FeeRate: f.feeRate})
	if err != nil {
		return nil, err
	}
	defer player.Close()
	test := backtest.New(player, plan)
	if err := in.playCapture(ctx, player, test.Apply); err != nil {
		return nil, err
	}
	report, err := test.Finish()
	if err != nil {
		return nil, err
	}
	if in.json && report.BeforeTakerFees {
		in.note("The capture does not give the taker fees, so pnl is before them; give them with --fee-rate.")
	}
	if f.page == "" {
		return report, nil
	}
	return report, in.savePage(f.page, report)
}

// playCapture hands apply every step of a capture, and shows how far it has got.
func (in *invocation) playCapture(ctx context.Context, player *replay.Player, apply func(*replay.Step) error) error {
	progress := in.newProgress()
	defer progress.clear()
	played := func() string { return counted(player.Stats().Frames, "frame") }
	return player.Play(apply, func() error {
		if ctx.Err() != nil {
			return fault.New(fault.Failed, "interrupted after %s", played())
		}
		progress.show(func() string {
			if read, total := player.Progress(); total > 0 {
				return fmt.Sprintf("Replaying: %s, %d%%", played(), 100*read/total)
			}
			return "Replaying: " + played()
		})
		return nil
	})
}

// checkPagePath lets a report replace only another page, and so never a capture
// under any of its names.
func checkPagePath(path string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil // there is nothing to lose, and writing reports what is wrong
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, int64(len(backtest.PageStart))))
	if err == nil && !bytes.EqualFold(start, []byte(backtest.PageStart)) {
		return fault.New(fault.Usage, "--html would overwrite %s, which is not an HTML page", path).WithHint("Name another file, such as report.html.")
	}
	return err
}

func (in *invocation) savePage(path string, report *backtest.Report) error {
	var page bytes.Buffer
	if err := report.WritePage(&page); err != nil {
		return err
	}
	if err := os.WriteFile(path, page.Bytes(), 0o644); err != nil {
		return fault.New(fault.Failed, "the report cannot be written: %w", err).WithHint("Give --html a file in a folder that you can write to.")
	}
	in.note("Wrote %s.", path)
	return nil
}
