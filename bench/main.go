// Bench measures the engine's latency beside two baselines.
//
//	go run ./bench [--json] [--quick] [--capture FILE]...
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"

	"github.com/sf-engine/sf/internal/benchmark"
)

func main() {
	var options benchmark.Options
	asJSON := flag.Bool("json", false, "print one JSON document")
	flag.BoolVar(&options.Quick, "quick", false, "run briefly, to check correctness; the times mean little")
	flag.Func("capture", "measure on the frames in `FILE` instead of generated traffic; can be repeated", func(path string) error {
		options.Captures = append(options.Captures, path)
		return nil
	})
	if flag.Parse(); flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "bench: unexpected %q; put --capture before each file\n", flag.Arg(0))
		os.Exit(2)
	}
	if err := run(options, *asJSON); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(options benchmark.Options, asJSON bool) error {
	report, err := benchmark.Run(context.Background(), options)
	if err != nil {
		return err
	}
	if asJSON {
		return json.NewEncoder(os.Stdout).Encode(report)
	}
	return report.Print(os.Stdout)
}
