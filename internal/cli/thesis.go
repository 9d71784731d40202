package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/policy"
	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/internal/thesis"
)

var readsTheses = readsHome.About(policy.Research)

func (in *invocation) thesisCommands() []*cobra.Command {
	theses := group("thesis", "Price markets from a claim and the assumptions behind it",
		in.thesisImportCommand(), in.thesisCreateCommand(), in.thesisSetCommand(), in.signalCommand("sf thesis"),
		define(in, command[[]ops.ThesisSummary]{
			use: "list", short: "List theses", access: readsTheses,
			examples: []example{{"sf thesis list", "See each thesis, its confidence and its conflicts"}},
			run: func(ctx context.Context, _ []string) ([]ops.ThesisSummary, error) {
				return call(ctx, in, ops.ThesisList, ops.Nothing{})
			},
			print: printTheses,
		}),
		onThesis(in, "get", "Show a thesis's tree, edges and track record", readsTheses, "", ops.ThesisGet, printContext),
		onThesis(in, "export", "Print a thesis as the JSON that import reads", readsTheses, "", ops.ThesisGet, printExport),
		onThesis(in, "fork", "Copy a thesis as a draft, which prices nothing until it is accepted", writesHome, "sf thesis delete ID", ops.ThesisFork, printContext),
		onThesis(in, "accept", "Put a draft's prices, or those that a model has proposed, in force", movesOrders,
			"sf thesis set ID NODE=P, or sf thesis archive ID", ops.ThesisAccept, printContext),
		onThesis(in, "archive", "Withdraw a thesis's prices, and keep its record", movesOrders, "sf thesis accept ID", ops.ThesisArchive, printContext),
		onThesis(in, "delete", "Withdraw a thesis's prices, and forget it", movesOrders, "sf thesis import FILE, if it was exported", ops.ThesisDelete,
			func(w io.Writer, s ops.ThesisSummary) { fmt.Fprintf(w, "Deleted thesis %s.\n", s.ID) }))
	return []*cobra.Command{theses, in.contextCommand(), in.whatIfCommand(), in.signalCommand("sf"), in.evaluateCommand(), in.changesCommand()}
}

// onThesis declares a command that takes only a thesis's id.
func onThesis[Out any](in *invocation, verb, short string, access policy.Access, undo string, op ops.Op[string, Out], show func(io.Writer, Out)) *cobra.Command {
	return define(in, command[Out]{
		use: verb + " ID", short: short, args: cobra.ExactArgs(1), access: access, undo: undo,
		examples: []example{{"sf thesis " + verb + " ID", short}},
		run:      func(ctx context.Context, args []string) (Out, error) { return call(ctx, in, op, args[0]) },
		print:    show,
	})
}

func (in *invocation) thesisImportCommand() *cobra.Command {
	return define(in, command[thesis.Context]{
		use: "import FILE", short: "Store a thesis, and price its markets", args: cobra.ExactArgs(1),
		access: movesOrders.About(policy.Files), undo: "sf thesis archive ID",
		long: "FILE, or - for standard input, is what `sf thesis export` prints, or as little as this:\n\n" +
			`    {"thesis": "The Fed cuts in June",` + "\n" +
			`     "causalTree": {"nodes": [{"id": "n1", "label": "Inflation falls", "probability": 0.8, "importance": 1}]},` + "\n" +
			`     "edges": [{"marketId": "KXFEDCUT-JUN-CUT", "thesisPrice": 55, "relatedNodeId": "n1"}]}` + "\n\n" +
			"A node with \"killBelow\": P withdraws every price while its probability is under P.\n" +
			"A file with the thesisId of a stored thesis replaces it.",
		examples: []example{{"sf thesis import thesis.json", "Load a thesis, such as docs/examples/thesis.json"}},
		run: func(ctx context.Context, args []string) (thesis.Context, error) {
			file, err := in.readThesis(args[0])
			if err != nil {
				return thesis.Context{}, err
			}
			return call(ctx, in, ops.ThesisImport, file)
		},
		print: printContext,
	})
}

func (in *invocation) readThesis(path string) (string, error) {
	const maxBytes = 4 << 20
	source := in.stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", fault.New(fault.Failed, "%w", err).WithHint("Check the path.")
		}
		defer file.Close()
		source = file
	}
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if len(content) > maxBytes {
		return "", fault.New(fault.Usage, "%s is larger than any thesis, at over %d MB", path, maxBytes>>20).WithHint("Check the path.")
	}
	return string(content), err
}

func (in *invocation) thesisSetCommand() *cobra.Command {
	var reason string
	return define(in, command[thesis.Context]{
		use: "set ID NODE=P...", short: "Change the probability of assumptions, and with them prices", args: cobra.MinimumNArgs(2),
		access: movesOrders, undo: "sf thesis set ID NODE=P, with the earlier P",
		long:     "Setting a parent moves the nodes under it in proportion.",
		examples: []example{{"sf thesis set ID n1=0.6", "Lower an assumption"}},
		flags:    func(flags *pflag.FlagSet) { flags.StringVar(&reason, "reason", "", "why, for `sf changes` to tell") },
		run: func(ctx context.Context, args []string) (thesis.Context, error) {
			moves, err := readMoves(args[1:], text.Cut(reason, 500))
			if err != nil {
				return thesis.Context{}, err
			}
			return call(ctx, in, ops.ThesisSet, ops.ThesisMoves{ID: args[0], Moves: moves})
		},
		print: printContext,
	})
}

// readMoves reads NODE=P, of which an argument may have several between commas.
func readMoves(args []string, reason string) (moves []thesis.Move, err error) {
	for pair := range strings.SplitSeq(strings.Join(args, ","), ",") {
		node, number, _ := strings.Cut(pair, "=")
		p, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if err != nil {
			return nil, fault.New(fault.Usage, "%.40q is not NODE=P", pair).WithHint("For example: n1=0.6.")
		}
		move := thesis.Move{NodeID: strings.TrimSpace(node), Reason: reason}
		if move.Probability, err = thesis.Probability(p); err != nil {
			return nil, fault.New(fault.Usage, "%.40s: %w", node, err)
		}
		moves = append(moves, move)
	}
	return moves, nil
}

func (in *invocation) signalCommand(parent string) *cobra.Command {
	var s ops.ThesisSignal
	return define(in, command[ops.ThesisSignal]{
		use: "signal ID TEXT", short: "Store an observation that bears on a thesis", args: cobra.ExactArgs(2),
		access: writesHome, undo: "Add a signal that corrects it.",
		examples: []example{{parent + ` signal ID "Core inflation fell again" --type news`, "Note it for the next evaluation"}},
		flags: func(flags *pflag.FlagSet) {
			flags.StringVar(&s.Type, "type", "user_note", strings.Join(thesis.SignalTypes, ", "))
		},
		run: func(ctx context.Context, args []string) (ops.ThesisSignal, error) {
			s.ID, s.Text = args[0], args[1]
			return call(ctx, in, ops.SignalAdd, s)
		},
		print: func(w io.Writer, s ops.ThesisSignal) { fmt.Fprintf(w, "Stored a signal for thesis %s.\n", s.ID) },
	})
}
