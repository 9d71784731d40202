package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/sim"
	"github.com/sf-engine/sf/internal/text"
)

func (in *invocation) simCommand() *cobra.Command {
	var options sim.Options
	var markets count
	return define(in, command[sim.Info]{
		use:    "sim",
		access: runs, stays: true, undo: "Stop the process.",
		short: "Serve both venues on loopback, with funded accounts",
		long: `It prints the environment that points sf at it, throwaway keys included, and runs
until ctrl+c. docs/simulator.md lists its control routes and faults.`,
		examples: []example{
			{"sf sim", "other traders act at random"},
			{"sf sim --still --json", "books that move only when a test moves them"},
			{"sf sim --capture game.ndjson.zst --speed 10", "other traders follow a recording"},
		},
		flags: func(flags *pflag.FlagSet) {
			flags.StringVar(&options.Listen, "listen", "127.0.0.1:0", "the loopback `address` to serve on")
			flags.Uint64Var(&options.Seed, "seed", 0, "the seed of the other traders' random flow")
			flags.BoolVar(&options.Still, "still", false, "the other traders fill the books and then do nothing")
			flags.StringVar(&options.Capture, "capture", "", "a recorded `file` for the other traders to follow")
			flags.Float64Var(&options.Speed, "speed", 1, "how many times faster than life the capture plays")
			flags.BoolVar(&options.TLS, "tls", false, "serve HTTPS under a throwaway certificate authority")
			flags.Var(counts.of(&markets), "markets", "markets on each venue")
			flags.StringVar(&options.KalshiKey, "kalshi-key", "ed25519", "the `kind` of Kalshi key: ed25519 or rsa")
		},
		stream: func(ctx context.Context, _ []string, emit func(sim.Info) error) error {
			options.Markets = int(markets)
			return in.simulate(ctx, options, emit)
		},
		print: printSimulator,
	})
}

func (in *invocation) simulate(ctx context.Context, options sim.Options, emit func(sim.Info) error) error {
	switch {
	case !(options.Speed > 0) || math.IsInf(options.Speed, 0):
		return fault.New(fault.Usage, "--speed must be a number above zero")
	case options.KalshiKey != "ed25519" && options.KalshiKey != "rsa":
		return fault.New(fault.Usage, "--kalshi-key must be ed25519 or rsa")
	}
	server, err := sim.Start(options)
	if err != nil {
		return err
	}
	if err = emit(server.Info()); err == nil {
		in.awaitSignal(ctx, server, options.Capture != "")
	}
	return cmp.Or(err, server.Close())
}

func (in *invocation) awaitSignal(ctx context.Context, server *sim.Server, playing bool) {
	if playing {
		select {
		case <-server.Played():
			in.note("The capture has ended; the books stay as it left them.")
		case <-ctx.Done():
		}
	}
	<-ctx.Done()
}

// printSimulator writes only comments and exports, so that all of it can be pasted.
func printSimulator(w io.Writer, info sim.Info) {
	fmt.Fprintf(w, "# Simulating both venues at %s until ctrl+c. In another shell:\n", info.URL)
	for _, name := range slices.Sorted(maps.Keys(info.Env)) {
		fmt.Fprintf(w, "export %s='%s'\n", name, strings.ReplaceAll(info.Env[name], "'", `'\''`))
	}
	fmt.Fprintln(w)
	table := text.NewTable(w, "# MARKET", "VENUE", "QUESTION")
	for _, m := range info.Markets {
		table.Row("# "+m.Name, m.Venue, m.Title)
	}
	table.Flush()
}
