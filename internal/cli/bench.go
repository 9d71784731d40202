package cli

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/sf-engine/sf/internal/benchmark"
)

func (in *invocation) benchCommand() *cobra.Command {
	var bench benchmark.Command
	return define(in, command[*benchmark.Report]{
		use:    "bench",
		access: runs, stays: true, undo: "Stop the process.",
		short: "Measure this machine's latency",
		long: "It times frames and orders beside a conventional client, in about a minute. It trades with a\n" +
			"simulator of its own on loopback, and uses neither your keys nor your home.",
		examples: []example{
			{"sf bench --quick --only kalshi-delta", "check that it runs"},
		},
		flags: bench.Declare,
		run: func(ctx context.Context, _ []string) (*benchmark.Report, error) {
			return bench.Run(ctx)
		},
		streaming: func() bool { return bench.IsClient },
		stream: func(ctx context.Context, _ []string, _ func(*benchmark.Report) error) error {
			return benchmark.Serve(ctx, os.Stdin, os.Stdout)
		},
		print: func(w io.Writer, report *benchmark.Report) { report.Print(w) },
	})
}
