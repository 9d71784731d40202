package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/feeds"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/policy"
	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/internal/venues"
	"github.com/sf-engine/sf/market"
)

func (in *invocation) scanCommand() *cobra.Command {
	var venue string
	limit := count(25)
	return define(in, command[[]feeds.Listing]{
		use:    "scan WORDS...",
		access: readsMarkets.About(policy.Research),
		short:  "Find open markets",
		long:   "Lists the markets that match all the words, most traded first. It needs no key.",
		examples: []example{
			{"sf scan fed rates", "search both venues"},
			{"sf scan bitcoin --venue polymarket --limit 5", "the five most traded on one venue"},
		},
		args: cobra.MinimumNArgs(1),
		flags: func(flags *pflag.FlagSet) {
			flags.StringVar(&venue, "venue", "", "search only kalshi or polymarket")
			flags.Var(counts.of(&limit), "limit", "the most markets to list")
		},
		run: func(ctx context.Context, args []string) ([]feeds.Listing, error) {
			return in.scan(ctx, strings.Join(args, " "), venue, int(limit))
		},
		print: printListings,
	})
}

func (in *invocation) scan(ctx context.Context, words, venueName string, limit int) ([]feeds.Listing, error) {
	if strings.TrimSpace(words) == "" {
		return nil, fault.New(fault.Usage, "there are no words to search for").WithHint("Try `sf scan fed rates`.")
	}
	v, err := in.reachVenues()
	if err != nil {
		return nil, err
	}
	var venue market.Venue
	if venueName != "" {
		if venue, err = venues.ParseVenue(venueName); err != nil {
			return nil, err
		}
	}
	found, err := v.Search(ctx, words, venue, 0)
	if err != nil {
		return nil, err
	}
	for _, note := range found.Notes {
		in.note("%s", note)
	}
	if len(found.Listings) > limit {
		in.note("Showing %d of %d markets; --limit shows more.", limit, len(found.Listings))
		return found.Listings[:limit], nil
	}
	return found.Listings, nil
}

func printListings(w io.Writer, listings []feeds.Listing) {
	const titleWidth = 70
	if len(listings) == 0 {
		fmt.Fprintln(w, "No open market matches all those words.")
		return
	}
	table := text.NewTable(w, "MARKET", "VENUE", "BID", "ASK", "VOLUME", "CLOSES", "QUESTION")
	for _, l := range listings {
		closes := text.Unknown
		if l.CloseTime != 0 && l.CloseTime != market.Never {
			closes = l.CloseTime.Std().Format(time.DateOnly)
		}
		volume := l.Volume - l.Volume%market.Contract
		table.Row(l.Name, string(l.Venue), text.Or(l.Bid), text.Or(l.Ask), volume.String(), closes, text.Cut(l.Title, titleWidth))
	}
	table.Flush()
}
