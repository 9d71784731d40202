package cli

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/manifest"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/policy"
)

func (in *invocation) mcpCommand() *cobra.Command {
	return define(in, command[ops.Nothing]{
		use: "mcp", short: "Serve the commands as MCP tools on standard input and output",
		long:   "Only read-only tools are offered, unless --allow names more.",
		access: diagnoses, stays: true, ungoverned: true,
		examples: []example{{"sf mcp", "Let an agent look, but not trade"}, {"sf mcp --allow write", "Let it keep watchlists and alerts too"}},
		stream: func(ctx context.Context, _ []string, _ func(ops.Nothing) error) error {
			p, err := in.policyAllowing(policy.WithReads(strings.Join(in.allow, ",")))
			if err != nil {
				return err
			}
			err = newMCPServer(in.newProxy(p, nil)).Run(ctx, &mcp.IOTransport{Reader: io.NopCloser(in.stdin), Writer: unclosed{in.stdout}})
			if ctx.Err() != nil || err == nil {
				return nil //nolint:nilerr // an interrupt is one way that a server ends
			}
			return fault.New(fault.Failed, "the MCP session has ended: %w", err).WithHint("Each line of standard input must be one JSON-RPC message.")
		},
	})
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

func newMCPServer(commands *proxy) *mcp.Server {
	instructions := strings.Join(slices.Concat(generalRules, agentRules), "\n")
	server := mcp.NewServer(&mcp.Implementation{Name: "sf", Version: thisBuild().Version}, &mcp.ServerOptions{Instructions: instructions})
	for _, entry := range commands.Commands() {
		server.AddTool(toolFor(&entry), func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			output, notes, exitStatus := commands.Call(ctx, entry.Name, request.Params.Arguments)
			result := &mcp.CallToolResult{IsError: exitStatus != 0, Content: []mcp.Content{&mcp.TextContent{Text: string(output)}}}
			if notes != "" {
				result.Content = append(result.Content, &mcp.TextContent{Text: notes})
			}
			return result, nil
		})
	}
	return server
}

func toolFor(e *manifest.Entry) *mcp.Tool {
	return &mcp.Tool{
		Name: strings.Join(e.Words(), "_"), Description: strings.TrimSpace(e.Description + ". " + e.Details), InputSchema: e.InputSchema(),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: e.ReadOnly, DestructiveHint: new(e.SideEffectLevel == policy.Trade)},
	}
}
