package cli

import (
	"slices"

	"github.com/spf13/cobra"
)

// sections lists every command.
func (in *invocation) sections() []section {
	return []section{
		{"Market data", slices.Concat(in.marketCommands(), []*cobra.Command{in.fairCommands(), in.pairCommands(), in.edgesCommand()})},
		{"Quotes", []*cobra.Command{in.quoteCommands(), in.quoteEngineCommands()}},
		{"Tools", in.toolCommands()},
	}
}
