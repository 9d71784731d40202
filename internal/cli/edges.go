package cli

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/policy"
)

// edgesRefresh is how often --watch looks at edges that are themselves kept on every tick.
const edgesRefresh = 250 * time.Millisecond

func (in *invocation) edgesCommand() *cobra.Command {
	var query ops.EdgeQuery
	var watch bool
	return define(in, command[[]engine.EdgeView]{
		use: "edges", short: "Rank fair prices and pairs by net edge",
		access: readsMarkets.About(policy.Research),
		long:   "Net edge is cents a contract on --size, walking the book and paying each level's taker fee.",
		examples: []example{
			{"sf edges", "See where the market disagrees with you"},
			{"sf edges --size 500 --min-edge 3", "Only edges of 3 cents or more on 500 contracts"},
		},
		flags: func(flags *pflag.FlagSet) {
			edgeSizeFlag(flags, &query.Size)
			flags.Var(offsets.optional(&query.MinEdge), "min-edge", "leave out net edges below this")
			flags.BoolVar(&watch, "watch", false, "print again whenever the edges change")
		},
		run: func(ctx context.Context, _ []string) ([]engine.EdgeView, error) {
			list, err := call(ctx, in, ops.Edges, query)
			for _, note := range list.Notes {
				in.note("%s", note)
			}
			return list.Edges, err
		},
		streaming: func() bool { return watch },
		stream: func(ctx context.Context, _ []string, emit func([]engine.EdgeView) error) error {
			return in.watchEdges(ctx, query, emit)
		},
		print: func(w io.Writer, edges []engine.EdgeView) {
			if len(edges) == 0 {
				fmt.Fprintln(w, "No edges. They come from `sf fair set` and `sf pair add`.")
				return
			}
			printEdges(w, edges)
		},
	})
}

func (in *invocation) watchEdges(ctx context.Context, query ops.EdgeQuery, emit func([]engine.EdgeView) error) error {
	if err := in.follow(ctx); err != nil {
		return err
	}
	ticker := time.NewTicker(edgesRefresh)
	defer ticker.Stop()
	var last ops.EdgeList
	for {
		list, err := call(ctx, in, ops.Edges, query)
		if ctx.Err() != nil {
			return nil // an interrupt is how a watch ends
		} else if err != nil {
			return err
		}
		if !reflect.DeepEqual(list, last) {
			if last = list; isTerminal(in.stdout) && !in.json {
				fmt.Fprint(in.stdout, ansi.CursorHomePosition+ansi.EraseScreenBelow)
			}
			if err := emit(list.Edges); err != nil {
				return err
			}
			for _, note := range list.Notes {
				in.note("%s", note)
			}
		}
		query.Again = true
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
}
