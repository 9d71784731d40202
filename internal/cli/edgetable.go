package cli

import (
	"io"
	"strings"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/text"
)

// printEdges writes a row an edge. A pair has a second row for its other leg,
// whose mid stands as the fair price.
func printEdges(w io.Writer, edges []engine.EdgeView) {
	table := text.NewTable(w, "MARKET", "VENUE", "BUY", "BID", "ASK", "FAIR", "EDGE", "EXECUTABLE", "NET", "SIZE", "MAX SIZE", "LIQUIDITY")
	for _, e := range edges {
		top := e.Liquidity
		table.Row(e.Name, string(e.Venue), strings.ToUpper(e.Direction.String()), text.Or(top.Bid), text.Or(top.Ask), e.Fair.String(),
			text.Or(e.Edge.Edge), e.Executable.String(), text.Or(e.Net), e.Size.String(), text.Or(e.MaxSize), top.Score.String())
		if e.Pair == nil {
			continue
		}
		hedge := e.Direction.Opposite()
		if e.Pair.Inverse {
			hedge = e.Direction
		}
		// The blank cells keep the columns of later rows in line.
		table.Row("└ "+e.Pair.Name, string(e.Pair.Venue), strings.ToUpper(hedge.String()), "", "", "", "", "", "", e.Size.String(), "", " ")
	}
	table.Flush()
}
