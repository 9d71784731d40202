package cli

import (
	"slices"

	"github.com/spf13/cobra"
)

// sections lists every command.
func (in *invocation) sections() []section {
	return []section{
		{"Market data", slices.Concat(in.marketCommands(), []*cobra.Command{in.fairCommands(), in.pairCommands(), in.edgesCommand()})},
		{"Orders and account", slices.Concat(in.orderCommands(), in.accountCommands(), in.riskCommands())},
		{"Intents", []*cobra.Command{in.intentCommands(), in.runtimeCommands()}},
		{"Quotes", []*cobra.Command{in.quoteCommands(), in.quoteEngineCommands(), in.backtestCommand()}},
		{"Operating", []*cobra.Command{in.statusCommand(), in.doctorCommand(), in.dashboardCommand()}},
		{"Alerts", []*cobra.Command{in.watchlistCommands(), in.alertCommands(), in.webhookCommands()}},
		{"Theses", in.thesisCommands()},
		{"Agents", in.agentCommands()},
		{"Tools", slices.Concat([]*cobra.Command{in.setupCommand(), in.completionCommand()}, in.toolCommands())},
	}
}
