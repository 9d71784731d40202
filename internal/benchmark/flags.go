package benchmark

import (
	"context"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/internal/fault"
)

// Command is the command line that `sf bench` and `go run ./bench` share.
type Command struct {
	Options
	chart string
	// IsClient is set in a process that Run has started, which must call Serve.
	IsClient bool
}

// Declare adds the flags.
func (c *Command) Declare(flags *pflag.FlagSet) {
	flags.BoolVar(&c.Quick, "quick", false, "run briefly, to check that it works; the times mean little")
	flags.StringVar(&c.Only, "only", "", "run only the cases with `TEXT` in their names")
	flags.StringArrayVar(&c.Captures, "capture", nil, "measure the frames in `FILE` instead of generated traffic; can be repeated")
	flags.BoolVar(&c.Load, "load", false, "measure the daemon under a flood of frames, and idle (Linux only)")
	flags.StringVar(&c.chart, "chart", "", "draw the distributions of tick to order in `FILE`, as SVG")
	flags.BoolVar(&c.IsClient, ClientFlag, false, "")
	flags.Lookup(ClientFlag).Hidden = true
}

// Run measures, and draws the chart if one is wanted.
func (c *Command) Run(ctx context.Context) (*Report, error) {
	if err := c.checkChart(); err != nil {
		return nil, err
	}
	report, err := Run(ctx, c.Options)
	if err != nil || c.chart == "" {
		return report, err
	}
	svg, err := report.Chart()
	if err != nil {
		return nil, err
	}
	return report, os.WriteFile(c.chart, svg, 0o644)
}

// checkChart refuses at once what would otherwise fail after a minute's measuring.
func (c *Command) checkChart() error {
	if c.chart == "" {
		return nil
	}
	if c.Load || len(c.Captures) > 0 || !slices.ContainsFunc(orderCases, c.wantsOrders) {
		return fault.New(fault.Usage, "the chart shows the order cases, and this run has none").WithHint("Leave out --chart, or --load, --capture and --only.")
	}
	file, err := os.OpenFile(c.chart, os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	return file.Close()
}
