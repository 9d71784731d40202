// Bench measures the engine's latency beside baselines. See docs/performance.md.
//
//	go run ./bench [--json] [--quick] [--only TEXT] [--chart FILE] [--capture FILE]... [--load]
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"

	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/internal/benchmark"
)

func main() {
	var command benchmark.Command
	command.Declare(pflag.CommandLine)
	asJSON := pflag.Bool("json", false, "print one JSON document")
	if pflag.Parse(); pflag.NArg() > 0 && !command.IsClient {
		fmt.Fprintf(os.Stderr, "bench: unexpected %q; put --capture before each file\n", pflag.Arg(0))
		os.Exit(2)
	}
	if err := run(&command, *asJSON); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(command *benchmark.Command, asJSON bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if command.IsClient {
		return benchmark.Serve(ctx, os.Stdin, os.Stdout)
	}
	report, err := command.Run(ctx)
	if err != nil {
		return err
	}
	if asJSON {
		return json.NewEncoder(os.Stdout).Encode(report)
	}
	report.Print(os.Stdout)
	return nil
}
